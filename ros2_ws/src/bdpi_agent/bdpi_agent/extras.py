"""Parts of the project that are installed only on request."""

from importlib.util import find_spec


def require_extra(module: str, extra: str, user: str) -> None:
    """Say how to install what is missing."""
    if not find_spec(module):
        raise ValueError(
            f"{user} needs an extra: run pip install '.[{extra}]' in the project's folder"
        )
