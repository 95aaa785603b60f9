"""Checking settings against their typed definition, and saying in one line what is wrong."""

import math
import re
import reprlib
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

T = TypeVar("T")
MOST_PROBLEMS = 3
SHAPES = dict.fromkeys(
    ("model_type", "dict_type"), "should hold keys, as `{key: value}` or on indented lines"
) | dict.fromkeys(
    ("tuple_type", "list_type"), "should be a list, as `[a, b]` or on lines that begin with `- `"
)


class Strict(BaseModel):
    """Settings that refuse unknown keys, NaN and infinity, and never change."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def validate(kind: type[T], content: dict[str, Any], source: object = None) -> T:
    """Build a pydantic model or a dataclass from plain values. Errors begin with `source`."""
    try:
        return TypeAdapter(kind).validate_python(content)
    except ValidationError as error:
        raise ValueError(f"{source}: {explain(error)}" if source else explain(error)) from error


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    """Gather keys such as `learner.gamma`, as ROS writes them, under their group."""
    content = {key: value for key, value in flat.items() if "." not in key}
    for key, value in flat.items():
        group, dot, member = key.partition(".")
        if dot and isinstance(content.setdefault(group, {}), dict):
            content[group][member] = value
    return content


def explain(error: BaseException) -> str:
    """Any error as one line."""
    if isinstance(error, ValidationError):
        problems = sorted(error.errors(), key=lambda problem: problem["type"] == "missing")
        return "; ".join(map(_describe, problems[:MOST_PROBLEMS]))
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).split())


def _describe(problem: Any) -> str:
    place, value = ".".join(map(str, problem["loc"])), problem["input"]
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        key = str(problem["loc"][-1])
        hint = " (keys are in lower case)" if key != key.lower() else ""
        hint = " (put a space after the colon)" if ":" in key else hint
        return f"unknown key {place!r}" + (
            " (write decimals with a point)" if key.isdigit() else hint
        )
    if problem["type"] == "missing":
        return f"{place} is missing"
    if problem["type"] == "value_error":
        return f"{place}: {problem['ctx']['error']}".removeprefix(": ")
    if not place:
        return str(problem["msg"])
    if problem["type"] in SHAPES:
        return f"{place} is {reprlib.repr(value)}: {SHAPES[problem['type']]}"
    comma = isinstance(value, str) and re.fullmatch(r"[-+]?\d+,\d+", value)
    hint = " (write numbers without a comma, and decimals with a point)" if comma else ""
    if problem.get("ctx") in ({"le": math.tau}, {"ge": -math.tau}):
        hint = " (angles are in radians, not degrees)"
    return f"{place} is {reprlib.repr(value)}: {problem['msg'].removeprefix('Input ')}{hint}"
