"""The page: headings, tables and pictures, with every picture also saved beside it."""

import base64
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em }
img { max-width: 100% } figure { margin: 1.5em 0 } figcaption { color: #555 }
table { border-collapse: collapse } td, th { border-bottom: 1px solid #ccc; padding: .2em .8em }
th { text-align: left }
"""


class Page:
    """All text is escaped."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._parts, self._names = folder, list[str](), set[str]()

    def heading(self, text: str) -> None:
        """Begin a section."""
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        """Add a paragraph."""
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Add a table."""
        lines = ["".join(f"<th>{escape(cell)}</th>" for cell in headings)]
        lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
        self._parts.append(f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>")

    def picture(self, name: str, figure: Figure, caption: str) -> None:
        """Add a figure, and save it as a PNG of about that name."""
        name = re.sub(r"[^\w-]+", "_", name)[-100:]
        name += f"_{len(self._names)}" * (name in self._names)
        self._names.add(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        figure.savefig(path := self._folder / f"{name}.png", dpi=90)
        source = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
        image, caption = f'<img src="{source}" alt="{name}">', escape(caption)
        self._parts.append(f"<figure>{image}<figcaption>{caption}</figcaption></figure>")

    def save(self) -> Path:
        """Write `index.html`."""
        head = (
            f'<!doctype html><meta charset="utf-8"><title>BDPI report</title><style>{STYLE}</style>'
        )
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / "index.html"
        path.write_text("\n".join([head, "<h1>BDPI report</h1>", *self._parts]), "utf-8")
        return path
