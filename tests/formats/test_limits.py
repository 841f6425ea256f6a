import gzip
import io
import tracemalloc
import zipfile

import pytest

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.options import ReaderOptions
from app.formats.reading import read
from app.formats.report import Report
from tests.formats.files import load, workbook

SMALL = Limits(
    packing_ratio=10_000, record_bytes=2**16, workbook_string_bytes=2**17, yaml_bytes=2**16, yaml_nodes=100, rows=1000
)
BOMB = 20 * 2**20
SHEET = "xl/worksheets/sheet1.xml"


def workbook_with(parts):
    original, file = zipfile.ZipFile(io.BytesIO(workbook(Log=[["text"], ["hi"]]))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as changed:
        for name in {*original.namelist(), *parts}:
            changed.writestr(name, parts[name] if name in parts else original.read(name))
    return file.getvalue()


def packed(start, unit):
    return gzip.compress(start + unit * (BOMB // len(unit)), 1)


def peak_memory(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


BOMBS = {
    "one-line.txt": lambda: packed(b"", b"a"),
    "empty-lines.csv": lambda: packed(b"text\n", b"\n"),
    "open-quote.csv": lambda: packed(b'text,label\n"', b"a b c d e f g\n"),
    "one-string.json": lambda: packed(b'{"text": "', b"a"),
    "one-record.json": lambda: packed(b'[{"text": [', b"1,"),
    "columns.json": lambda: packed(b'{"text": [', b'"a",'),
    "nulls.json": lambda: packed(b"[", b"null,"),
    "long.yml": lambda: packed(b"nlu:\n", b"- a\n"),
    "nodes.yml": lambda: b"nlu:\n" + b"- a\n" * 200,
    "cell.xlsx": lambda: workbook_with({SHEET: b"<worksheet>" + b"a" * BOMB}),
    "rows.xlsx": lambda: workbook_with({SHEET: b"<worksheet>" + b"<row/>" * (BOMB // 6)}),
    "strings.xlsx": lambda: workbook_with({"xl/sharedStrings.xml": b"<si></si>" * (BOMB // 9)}),
    "styles.xlsx": lambda: workbook_with({"xl/styles.xml": b" " * BOMB}),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_in_a_fraction_of_its_size(name):
    content = BOMBS[name]()

    def refuse():
        with pytest.raises(TooLargeError, match=r"limit|over"):
            load(content, name, SMALL, encoding="utf-8")

    assert peak_memory(refuse) < BOMB / 4


@pytest.mark.parametrize(
    ("name", "content"), [("log.csv", gzip.compress(b"text\n" + b"hi\n" * 400)), ("log.xlsx", workbook(Log=[["text"]]))]
)
def test_the_unpacked_size_is_limited(name, content):
    with pytest.raises(TooLargeError, match="1,000 bytes"):
        load(content, name, Limits(unpacked_bytes=1000))


def shown_in_every_row(text, n_rows):
    """A workbook that stores one string, and refers to it from each row."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rows = '<row><c t="s"><v>0</v></c></row>' * n_rows
    strings = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    types = zipfile.ZipFile(io.BytesIO(workbook(Log=[]))).read("[Content_Types].xml").decode()
    declared = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{strings}"/></Types>'
    return workbook_with(
        {
            SHEET: f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst {main}><si><t>{text}</t></si></sst>",
            "[Content_Types].xml": types.replace("</Types>", declared),
        }
    )


SMALL_WORKBOOKS = {
    "tags between rows": lambda: workbook_with({SHEET: b"<worksheet>" + (b"<a/>" * 2**16 + b"<row/>") * 80}),
    "many parts": lambda: workbook_with({f"xl/worksheets/sheet{number}.xml": b" " * 2**21 for number in range(10)}),
    "one string in every row": lambda: shown_in_every_row("word " * 6000, 2000),
}


@pytest.mark.parametrize("name", SMALL_WORKBOOKS)
def test_a_small_workbook_may_not_unpack_to_a_huge_one(name):
    content = SMALL_WORKBOOKS[name]()
    with pytest.raises(TooLargeError, match=f"unpacked workbook .* bytes for an upload of {len(content):,}"):
        load(content, "log.xlsx")


REFUSED = {
    "deep.json": ('{"text": "a", "b": ' + "[" * 65 + "]" * 65 + "}", "nested over 64"),
    "deeper.json": ("[" * 50_000, "nested over 64"),
    "deep.yml": ("nlu: " + "[" * 65 + "]" * 65, "nested over 64"),
    "aliases.yml": ("a: &a [x, x]\nb: &b [*a, *a]\nnlu: [*b, *b]", "alias at line 2"),
    "labels.csv": ("text,label\n" + "".join(f"hi,{label}\n" for label in "abcd"), "3 different labels by line 5"),
    "label.csv": ("text,label\nhi," + "a" * 201, "label at line 2 has 201 characters"),
    "columns.csv": ("text" + ",a" * 2000, "2,000 columns"),
    "fields.json": ("{" + ",".join(f'"{number}": 1' for number in range(2001)) + "}", "2,000 different fields"),
    "entities.xlsx": (
        workbook_with({SHEET: '<!DOCTYPE a [<!ENTITY b "c">]><worksheet>&b;</worksheet>'}),
        "not a readable",
    ),
    "cut.csv.gz": (gzip.compress(b"text\nhi\n")[:-5], "damaged or cut short"),
    "old.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as plain .xlsx"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_past_a_limit_is_refused_with_the_limit(name):
    content, message = REFUSED[name]
    with pytest.raises(FormatError, match=message):
        load(content, name, Limits(labels=3))


def test_a_text_may_reach_its_limit_but_not_pass_it():
    assert load("text\n" + "a" * 100_000).texts == ["a" * 100_000]
    with pytest.raises(FormatError, match="text at line 2 has 100,001 characters"):
        load("text\n" + "a" * 100_001)


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [("log.csv", "text,id\n", "{},1\n", ""), ("log.json", "[", '{{"text": "{}"}},', '"last"]')],
)
def test_memory_does_not_grow_with_the_rows(name, start, row, end):
    def peak(n_rows):
        file = io.BytesIO((start + row.format("word " * 100) * n_rows + end).encode())
        return peak_memory(lambda: sum(1 for _ in read(file, name, ReaderOptions(), Report())))

    assert peak(10_000) < 1.2 * peak(2000)
