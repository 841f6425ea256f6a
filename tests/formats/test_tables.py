import gzip
from datetime import datetime

import pytest

from app.formats.errors import FormatError
from tests.formats.files import load, workbook

PAIRS = [("Où est ma carte, £5?", "card"), ("two\nlines", None), ("NA", "null"), ("007", "card")]
CSV = 'text,label\n"Où est ma carte, £5?",card\n"two\nlines",\nNA,null\n007,card\n'
SEMICOLONS = 'text;label\nOù est ma carte, £5?;card\n"two\nlines";\nNA;null\n007;card\n'
TABS = SEMICOLONS.replace(";", "\t")
ROWS = [["text", "label"], *PAIRS]

SAVED = {
    "plain.csv": CSV,
    "semicolons.csv": SEMICOLONS,
    "pipes.csv": SEMICOLONS.replace(";", "|"),
    "tabs.tsv": TABS,
    "commas.tsv": CSV,
    "excel-hint.csv": "sep=;\r\n" + SEMICOLONS,
    "bom.csv": CSV.encode("utf-8-sig"),
    "unicode-text.txt": TABS.encode("utf-16"),
    "big-endian.csv": CSV.encode("utf-16-be"),
    "windows.csv": SEMICOLONS.encode("cp1252"),
    "crlf.csv": CSV.replace("\n", "\r\n").replace("two\r\n", "two\n"),
    "old-mac.csv": CSV.replace("\n", "\r").replace("two\r", "two\n"),
    "empty-rows.csv": "\n" + CSV.replace("NA,", "\n,\n  \nNA,") + ",\n",
    "title.csv": "Messages\n\n" + CSV,
    "title-with-no-gap.csv": "Messages;\n" + SEMICOLONS,
    "export-details.csv": "Exported by,Ann\nDate,2025-01-31\n\n" + CSV,
    "fenced.csv": f"```csv\n{CSV}```\n",
    "no-header.csv": CSV.removeprefix("text,label\n"),
    "spaces.csv": ' Text , LABEL \n "Où est ma carte, £5?" , card \n "two\nlines" , \n NA , null \n 007 , card ',
    "joined.csv": CSV.replace("NA,", "\ufefftext,label\nNA,"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "no-extension": CSV,
    "book.xlsx": workbook(Log=ROWS),
    "book.xlsx.gz": gzip.compress(workbook(Log=ROWS)),
    "book-misnamed.csv": workbook(Log=ROWS),
    "book-with-notes.xlsx": workbook(Notes=[["Exported on Monday"]], Log=[[], *([None, *row] for row in ROWS)]),
    "book-no-header.xlsx": workbook(Log=PAIRS),
    "book-stray-cell.xlsx": workbook(Log=[*ROWS[:-1], [*ROWS[-1], "check this"]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(name):
    assert load(SAVED[name], name).pairs == PAIRS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("I’m owed €20", "cp1252"),
        ("Não recebi o cartão", "cp1252"),
        ("Größe ändern", "cp1252"),
        ("Где моя карта? Я жду уже неделю", "cp1251"),
        ("カードはどこですか。まだ届きません", "cp932"),
        ("Gdzie jest moja karta? Czekam już tydzień i wciąż nie przyszła, proszę o pomoc", "cp1250"),
        ("Πού είναι η κάρτα μου; Περιμένω εδώ και μία εβδομάδα", "cp1253"),
        ("café", "utf-8"),
    ],
)
@pytest.mark.parametrize("n_before", [0, 5000])
def test_the_encoding_is_found_wherever_the_first_accent_is(text, encoding, n_before):
    content = "text,label\n" + "where is my new card,card\n" * n_before + f'"{text}",card\n'
    assert load(content.encode(encoding)).texts[-1] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Kde je moje karta? Čekám už týden a pořád nepřišla", "cp1250"),
        ("Kartım nerede? Bir haftadır bekliyorum ve değişiklik yok", "cp1254"),
        ("Где моя карта? Я жду уже неделю", "cp1251"),
        ("我的信用卡還沒有寄到，請問什麼時候會收到", "cp950"),
    ],
)
def test_english_rows_do_not_outvote_another_language(text, encoding):
    content = "text\n" + ("where is my new card\n" * 50 + f"{text}\n") * 20
    assert set(load(content.encode(encoding)).texts) == {"where is my new card", text}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Где моя карта? Я жду уже неделю", "cp866"),
        ("Ich möchte die Gebühr für März zurück", "mac-roman"),
        ("Kartım nerede", "cp1254"),
        ("Siparişim gelmedi", "cp1254"),
        ("Kur mano kortelė?", "cp1257"),
    ],
)
def test_an_encoding_that_cannot_be_told_for_sure_must_be_named(text, encoding):
    content = f"text,label\nwhere is my new card,card\n{text},card\n".encode(encoding)
    with pytest.raises(FormatError, match=r"encoding is unclear.*`encoding`"):
        load(content)
    assert load(content, encoding=encoding).texts[-1] == text


def test_one_stray_byte_does_not_garble_a_utf8_file():
    with pytest.raises(FormatError, match="UTF-8 in part"):
        load("text\nI’m at the café\n".encode() + "it’s late\n".encode("cp1252"))


def test_a_byte_outside_the_encoding_is_located():
    with pytest.raises(FormatError, match=r"not utf-8 text at line 3.*`encoding`"):
        load(b"text\nfine\ncaf\xe9\n", encoding="utf-8")


def test_commas_under_a_lone_text_header_are_text():
    assert load('text\nhi, you\nyes, please\n"a ""b"", c"\n').texts == ["hi, you", "yes, please", 'a "b", c']


def test_the_header_decides_the_delimiter_whatever_the_texts_hold():
    assert load("text,label\n" + "a|b|c|d\n" * 20).texts == ["a|b|c|d"] * 20


def test_plain_text_is_one_utterance_a_line():
    loaded = load('hi, where is my card\r\n\r\n"NA"\n', "log.txt")
    assert loaded.pairs == [("hi, where is my card", None), ('"NA"', None)]


def test_labels_that_are_also_column_names_do_not_make_a_header():
    content = "what time is it,time\ntell my mum hi,message\nwhat hour is it,time\n"
    assert load(content).texts == ["what time is it", "tell my mum hi", "what hour is it"]


def test_a_table_with_no_header_may_start_with_its_labels():
    assert load("greet,hello there\nbye,see you later\n").pairs == [("hello there", "greet"), ("see you later", "bye")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\nok,a\n"never closed,b\nswallowed,c\n', "quote that opens at line 3"),
        ('text,label\n"never closed,b\nswallowed,c\n"next, text",d\n', "quote that opens at line 2"),
        ("text,label\nok,a\nhello, world,b\n", "3 cells at line 3"),
        ("where is my card\nhello, world\nrefund me\n", "format=text"),
        ("col_a,col_b\nwhere is my card,card\nmy card is late,card\n", "'col_a', 'col_b'.*`text_column`"),
        ("customer,where is my card\nagent,on its way\n", "`text_column`"),
        ("text,label\n", "no utterances"),
        ("", "no utterances"),
    ],
)
def test_a_table_that_would_be_misread_is_refused_with_the_cause(content, message):
    with pytest.raises(FormatError, match=message):
        load(content)


def test_options_overrule_what_would_be_found():
    content = "7:text:a\n8:label:b\n"
    loaded = load(content, "log.dat", format="csv", delimiter=":", header=False, text_column="2", label_column="3")
    assert loaded.pairs == [("text", "a"), ("label", "b")]
    assert load("Anliegen\nKarte fehlt\n", header=True).texts == ["Karte fehlt"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("log.pdf", {}),
        ("log.csv", {"format": "pdf"}),
        ("log.csv", {"encoding": "hex"}),
        ("log.csv", {"delimiter": "ab"}),
    ],
)
def test_an_unknown_format_or_a_bad_option_is_named(name, options):
    with pytest.raises(FormatError, match=f"`{next(iter(options), 'format')}`"):
        load("hello\n", name, **options)


def test_dialogflow_phrases_continue_their_intent_and_lose_their_markup():
    loaded = load(
        "Intent Display Name,Language,Phrase\n"
        'Paint,en,"make it (blue)[@sys.color, color] (please)"\n,,repaint it\nHours,en,when do you open\n'
    )
    assert loaded.pairs == [("make it blue (please)", "Paint"), ("repaint it", "Paint"), ("when do you open", "Hours")]
    assert loaded.report.shape == "dialogflow"


def test_workbook_cells_become_the_text_that_excel_shows():
    moment = datetime.fromisoformat("2025-01-31T09:30")
    loaded = load(workbook(Log=[["text", "label", "date"], [42, 7.0, moment], ["a_x000D_\nb"]]), "log.xlsx")
    assert loaded.pairs == [("42", "7"), ("a\r\nb", None)]
    assert loaded.times == ["2025-01-31T09:30:00+00:00", None]


@pytest.mark.parametrize("failed", ["#N/A", "#REF!", "#BEZUG!", "=VLOOKUP(A3,D:E,2)"])
def test_a_formula_with_no_value_is_no_label_and_is_noted(failed):
    loaded = load(workbook(Log=[["text", "label"], ["a", "#1"], ["b", failed], [failed, "c"]]), "log.xlsx")
    assert loaded.pairs == [("a", "#1"), ("b", None)]
    assert "formula failed or was never calculated: 1" in loaded.report.notes[0]
    assert loaded.report.skipped == {"formula with no value": 1}


def test_a_label_column_that_gives_no_label_is_noted():
    assert "'intent' gave no utterance a label" in load("text,intent\na,\n").report.notes[0]


def test_two_sheets_of_utterances_need_a_choice():
    content = workbook(May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(FormatError, match="`sheet` to one of 'May', 'June'"):
        load(content, "log.xlsx")
    assert load(content, "log.xlsx", sheet="june").texts == ["b"]
