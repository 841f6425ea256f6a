import pytest

from app.formats.errors import FormatError
from tests.formats.files import load

NLU = """\
version: "3.1"
nlu:
- intent: no
  examples: |
    - pay [Ann](person) [ten](amount:10) from [savings]{"entity": "account"}
    - fly to [Rome][{"entity": "city"}, {"entity": "goal"}] [sic]
    forgot the dash
    - 007
- synonym: savings
  examples: |
    - pink pig
- intent: faq/hours
  examples:
  - text: |
      when do you open
    metadata: {mood: calm}
"""


def test_both_forms_of_examples_are_read_as_text_without_markup():
    loaded = load(NLU, "nlu.yml")
    assert loaded.pairs == [
        ("pay Ann ten from savings", "no"),
        ("fly to Rome [sic]", "no"),
        ("007", "no"),
        ("when do you open", "faq/hours"),
    ]
    assert [(row.place, row.reason) for row in loaded.report.skipped_rows] == [
        ("line 7", "no dash before the example"),
        ("line 9", "not an intent"),
    ]


def test_labels_can_be_left_out():
    assert {label for _, label in load(NLU, "nlu.yml", label_column="none").pairs} == {None}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("intents:\n- greet\n", "no `nlu` list"),
        ("nlu:\n- intent: a\n   examples: b\n", "not valid at line 3"),
        ("nlu:\n- intent: [a]\n", "Expected text at line 2"),
        ("nlu:\n- intent: a\n  examples: '- b'\n  examples: '- c'\n", "`examples` is given twice"),
    ],
)
def test_other_yaml_is_refused_with_the_cause(content, message):
    with pytest.raises(FormatError, match=message):
        load(content, "nlu.yml")
