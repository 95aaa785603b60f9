"""The trained policies that ship with the project."""

from pathlib import Path

from bdpi.storage import archive

SHIPPED = Path(__file__).parents[1] / "shipped"


def find_model(name: str) -> Path:
    """The file that a user means: their own, or else a shipped one, by its name."""
    shipped = {file.parent.name: file for file in SHIPPED.glob(f"*/{archive.NAME_IN_FOLDER}")}
    own = archive.locate(name)
    return own if own.is_file() else shipped.get(name.removeprefix("models/"), own)
