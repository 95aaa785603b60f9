"""One connection to PyBullet."""

import os
from functools import cache, partial
from typing import Any


@cache
def _pybullet() -> Any:
    """Import PyBullet without the banner that it writes to standard error."""
    saved, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        import pybullet
    except ImportError as error:
        raise ValueError("the simulator needs PyBullet: pip install pybullet") from error
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(null)
    return pybullet


class Bullet:
    """PyBullet's functions and constants, bound to a world of their own."""

    def __init__(self, gui: bool) -> None:
        if gui and not os.environ.get("DISPLAY"):
            raise ValueError("the PyBullet window needs a screen, and DISPLAY is not set")
        self._client = _pybullet().connect(_pybullet().GUI if gui else _pybullet().DIRECT)

    def __getattr__(self, name: str) -> Any:
        found = getattr(_pybullet(), name)
        if callable(found) and name != "error":
            found = partial(found, physicsClientId=self._client)
        setattr(self, name, found)
        return found
