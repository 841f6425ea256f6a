import io

import pytest

from app.formats.errors import FormatError
from app.formats.taxonomies import read_taxonomy


def read(name, content):
    return [(each["name"], each.get("description") or None) for each in read_taxonomy(io.BytesIO(content), name)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffyes\n\nrefund: Money back, café\r\n".encode()),
        ("a.csv", b'yes\nrefund,"Money back, caf\xe9"\n'),
        ("a.csv", "Id;Description;Intent Name\n1;;yes\n2;Money back, café;refund\n".encode()),
        ("a.tsv", "name\tdescription\nyes\nrefund\tMoney back, café\n".encode("utf-16")),
        ("a.json", b'{"intents": ["yes", {"name": "refund", "description": "Money back, caf\\u00e9"}]}'),
        ("a.json", '{"yes": "", "refund": "Money back, café"}'.encode()),
        ("domain.yml", "intents:\n- yes:\n    use_entities: []\n- refund: Money back, café\nslots: {}\n".encode()),
    ],
)
def test_names_and_descriptions_are_read(name, content):
    assert read(name, content) == [("yes", None), ("refund", "Money back, café")]


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.txt", b"\n", "names no intent"),
        ("a.xlsx", b"PK", "must be one of"),
        ("a.csv", b"refund,Money back, soon\n", "more cells"),
        ("a.json", b"[" * 100_000, "cannot be read"),
        ("a.json", b"[[]]", "is no intent"),
        ("nlu.yml", b"nlu:\n- intent: refund\n", "no list of intents"),
        ("a.yml", b"- &a refund\n- *a\n", "alias"),
        ("a.txt", b"refund\n" * 100_000, "at most"),
    ],
)
def test_any_other_file_is_refused(name, content, complaint):
    with pytest.raises(FormatError, match=complaint):
        read(name, content)
