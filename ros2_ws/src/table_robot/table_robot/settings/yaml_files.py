"""Reading the YAML that people type. Launch files use this, so it needs nothing but PyYAML."""

from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 65_536
MAX_DEPTH = 16


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, for the field's own type to read: `1e-4`, `1` and `no` alike."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark = self.peek_event().start_mark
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
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tab = ": use spaces, not tabs" if "\\t" in str(error.problem) else ""
        raise ValueError(f"{source}, line {line}: {error.problem}{tab}") from error
    except yaml.YAMLError as error:
        raise ValueError(f"{source}: not UTF-8 text: {str(error).splitlines()[0]}") from error
    if not isinstance(content, dict):
        raise ValueError(f"{source}: expected lines of `key: value`")
    return content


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
