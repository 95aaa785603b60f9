"""Keywords for `gymnasium.make`, from the text of a file or a command line."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, ValidationError

DECIMALS = "write numbers without a comma, and decimals with a point"


def _typed(value: Any) -> Any:
    """An environment declares no types, so the text itself has to tell."""
    if isinstance(value, dict):
        if any(key.isdigit() and member == "" for key, member in value.items()):  # as in {a: 0,5}
            raise ValueError(DECIMALS)
        return {key: _typed(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_typed, value))
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?\d+,\d+", value):
        raise ValueError(f"{value}: {DECIMALS}")
    for kind in (int, float):
        try:
            return kind(value)
        except ValueError:
            continue
    try:
        return None if value.lower() in ("null", "none") else _TRUTH.validate_python(value)
    except ValidationError:
        return value


_TRUTH = TypeAdapter(bool)
Arguments = Annotated[dict[str, Any], BeforeValidator(_typed)]
