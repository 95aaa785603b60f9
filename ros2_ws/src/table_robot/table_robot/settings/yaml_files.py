"""Reading the YAML that people type. Launch files use this, so it needs nothing but PyYAML."""

import json
import reprlib
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer

MAX_BYTES = 65_536
MAX_DEPTH = 16


class _Loader(Composer, yaml.CBaseLoader):
    """Leaves every value as text, for the field's own type to read: `1e-4`, `1` and `no` alike.

    libyaml parses, as it does for ROS: unlike PyYAML's own parser, it allows tabs within a line.
    """

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        Composer.__init__(self)
        self.depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        mark = event.start_mark
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem="write the value out, not an alias", problem_mark=mark
            )
        if self.depth >= MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested over {MAX_DEPTH} deep", problem_mark=mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                problem = f"the key {key.value!r} is repeated"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def parse(text: str | bytes, source: object, limit: int = MAX_BYTES) -> dict[str, Any]:
    """The mapping in a YAML text. Errors begin with `source`."""
    if len(text) > limit:
        raise ValueError(f"{source}: larger than {limit:,} bytes")
    try:
        decoded = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
        content = yaml.load(decoded, _Loader)
    except yaml.MarkedYAMLError as error:
        raise ValueError(f"{source}, {_mistake(error, decoded)}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise ValueError(f"{source}: not UTF-8 text: {str(error).splitlines()[0]}") from error
    if not isinstance(content, dict):
        raise ValueError(f"{source}: expected lines of `key: value`")
    return content


def _mistake(error: yaml.MarkedYAMLError, text: str) -> str:
    """The line, the parser's complaint, and the likely cure."""
    problem, context = str(error.problem), str(error.context)
    mark = error.context_mark if "simple key" in context else error.problem_mark
    number = mark.line if mark else 0
    line = "".join(text.splitlines()[number : number + 1])
    if "\t" in line[: len(line) - len(line.lstrip())]:
        hint = ": use spaces, not tabs"
    elif "\\" in line and "quoted" in context:
        hint = ": write / between folders"
    elif "simple key" in context or "mapping values" in problem:
        hint = ": check the indentation, and that a plain space follows each `key:` and `-`"
    elif "block" in context:
        hint = ": check the indentation"
    else:
        hint = ""
    return f"line {number + 1}: {problem}, at {reprlib.repr(line.strip(' '))}{hint}"


def read(path: str | Path) -> dict[str, Any]:
    """The mapping in a YAML file."""
    with Path(path).expanduser().open("rb") as file:
        return parse(file.read(MAX_BYTES + 1), path)


def find(name: str, shipped: Path, kind: str) -> Path:
    """The file that a user means: one shipped in that folder, by name, or else their own."""
    names = {file.stem: file for file in sorted(shipped.glob("*.yaml"))}
    path = names.get(name, Path(name).expanduser())
    if not path.is_file():
        raise ValueError(f"no {kind} {name!r}: give a YAML file, or one of {', '.join(names)}")
    return path


def merged(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """The values with the changes. A group of keys keeps those that are not changed."""
    result = dict(values)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = result[key] | value if both else value
    return result
