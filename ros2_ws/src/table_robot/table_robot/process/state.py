"""Where a robot's facts are kept from one run to the next."""

import os
from pathlib import Path


def state_folder() -> Path:
    """By the XDG base directory specification, which ignores a relative path."""
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    return (state if state.is_absolute() else Path.home() / ".local" / "state") / "bdpi"
