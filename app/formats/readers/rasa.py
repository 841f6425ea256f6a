"""Rasa's NLU training data. It is read as nodes, so `no` and `007` stay text and every example has a line."""

import re
from collections.abc import Iterator

import yaml

from app.formats.errors import FormatError, TooLargeError
from app.formats.limits import Limits
from app.formats.markup import RASA
from app.formats.options import NO_COLUMN
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import trimmed

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NLU_KEY = re.compile(r"^nlu:\s*^ *(?:- |#)", re.MULTILINE)
_INTENT_HEADING = re.compile(r"^## *intent *:(.+)", re.MULTILINE)
_COMMENT = re.compile(r"<!--[^<>]*-->")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def recognise(source: Source) -> bool:
    return bool(_NLU_KEY.search(source.head))


def read(source: Source) -> Iterator[Row]:
    items = _field(_document(source), "nlu")
    if not isinstance(items, yaml.SequenceNode):
        raise FormatError("The YAML file has no `nlu` list. Upload Rasa's NLU data, not its domain, stories or rules.")
    with_labels = (source.options.label_column or "").casefold() != NO_COLUMN
    for item in items.value:
        if (intent := _field(item, "intent")) is None:
            yield Row(record=_place(item), skip="not an intent")
            continue
        label = _scalar(intent) if with_labels else None
        for row in _examples(_field(item, "examples")):
            row.text, row.label = RASA.plain(row.text), label
            yield row


def recognise_markdown(source: Source) -> bool:
    return bool(_INTENT_HEADING.search(source.head))


def read_markdown(source: Source) -> Iterator[Row]:
    """The format before Rasa 2."""
    with_labels = (source.options.label_column or "").casefold() != NO_COLUMN
    intent = None
    for number, line in enumerate(source.lines(), 1):
        place, line = f"line {number}", trimmed(_COMMENT.sub("", line))
        if line.startswith("##"):
            heading = _INTENT_HEADING.match(line)
            intent = heading and heading[1]
        elif intent and line.startswith(("-", "*", "+")):
            yield Row(record=place, text=RASA.plain(line[1:]), label=intent if with_labels else None)
        elif line:
            yield Row(record=place, skip="no dash before the example" if intent else "not an intent")


def _examples(examples: yaml.Node | None) -> Iterator[Row]:
    if isinstance(examples, yaml.SequenceNode):
        for example in examples.value:
            yield Row(record=_place(example), text=_scalar(_field(example, "text") or example))
    elif examples is not None:
        for offset, match in enumerate(_LINE.finditer(_scalar(examples)), 1):
            place, line = _place(examples, offset), match[0].strip()
            if line.startswith("-"):
                yield Row(record=place, text=line[1:])
            else:  # Rasa passes over these too.
                yield Row(record=place, skip="no dash before the example" if line else "empty row")


def _document(source: Source) -> yaml.Node | None:
    text = source.text().read(source.limits.yaml_bytes + 1)
    if len(text) > source.limits.yaml_bytes:
        raise TooLargeError(f"The YAML file is over the limit of {source.limits.yaml_bytes:,} bytes. Split it.")
    try:
        check_structure(text, source.limits)
        document: yaml.Node | None = yaml.compose(text, _LOADER)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise FormatError(f"The YAML is not valid at line {line}: {error.problem}. Correct it there.") from error
    except yaml.YAMLError as error:
        raise FormatError(f"The YAML is not valid: {' '.join(str(error).split())}. Remove that character.") from error
    return document


def check_structure(text: str, limits: Limits) -> None:
    """Look at the events before any tree is built: that takes recursion, and memory for every node."""
    depth = 0
    for count, event in enumerate(yaml.parse(text, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise FormatError(f"There is a YAML alias at {_place(event)}. Write out what it stands for.")
        if depth > limits.nesting:
            raise FormatError(f"The YAML at {_place(event)} is nested over {limits.nesting} deep. Flatten it.")
        if count > limits.yaml_nodes:
            raise TooLargeError(f"The YAML file has over {limits.yaml_nodes:,} keys and values. Split it.")


def _field(node: yaml.Node | None, name: str) -> yaml.Node | None:
    if not isinstance(node, yaml.MappingNode):
        return None
    values: list[yaml.Node] = [value for key, value in node.value if key.value == name]
    if len(values) > 1:
        raise FormatError(f"`{name}` is given twice, again at {_place(values[1])}. Merge the two or remove one.")
    return values[0] if values else None


def _scalar(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise FormatError(f"Expected text at {_place(node)}, not a list or a mapping. Put quotes round it.")
    return str(node.value)


def _place(node: yaml.Node | yaml.Event, offset: int = 0) -> str:
    return f"line {(node.start_mark.line if node.start_mark else 0) + 1 + offset}"
