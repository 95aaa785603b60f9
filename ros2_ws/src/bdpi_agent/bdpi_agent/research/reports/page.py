"""The page: headings, tables and pictures, with every picture also saved beside it."""

import base64
import io
import itertools
import os
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from bdpi.storage.archive import write_atomically

TITLE = "BDPI report"
HEAD = f'<!doctype html><meta charset="utf-8"><title>{TITLE}</title>'  # marks a page as ours
VIEWPORT = '<meta name="viewport" content="width=device-width">'
PICTURE_MARK = f"tEXtSource\0{TITLE}".encode()  # a text chunk, as a PNG stores it
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em }
img { max-width: 100% } figure { margin: 1.5em 0 } figcaption { color: #555 }
table { border-collapse: collapse } td, th { border-bottom: 1px solid #ccc; padding: .2em .8em }
th { text-align: left } h2 { overflow-wrap: anywhere }
dl { display: flex; flex-wrap: wrap; gap: .8em } dd { margin: 0 } dt, small { color: #555 }
dl div { flex: 1 1 10em; background: #f2f4f7; border-radius: .5em; padding: .7em 1em }
dd strong { display: block; font-size: 1.7em }
"""


class Page:
    """All text is escaped. Only files that an earlier report wrote are ever replaced."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._parts, self._names = folder, list[str](), set[str]()
        self._path = folder / "index.html"
        self._earlier = self._path.read_bytes() if self._path.is_file() else b""
        if os.path.lexists(self._path) and not self._earlier.startswith(HEAD.encode()):
            raise ValueError(f"{self._path} exists and is no report: choose another --out")

    def heading(self, text: str) -> None:
        """Begin a section."""
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        """Add a paragraph."""
        self._parts.append(f"<p>{escape(text)}</p>")

    def figures(self, figures: Sequence[Sequence[str]]) -> None:
        """Add a row of large figures, each given as its name, its value and a remark."""
        tile = "<div><dt>{}</dt><dd><strong>{}</strong><small>{}</small></dd></div>"
        tiles = (tile.format(*map(escape, figure)) for figure in figures)
        self._parts.append(f"<dl>{''.join(tiles)}</dl>")

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Add a table."""
        lines = ["".join(f"<th>{escape(cell)}</th>" for cell in headings)]
        lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
        self._parts.append(f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>")

    def picture(self, name: str, figure: Figure, caption: str) -> None:
        """Add a figure, and save it as a PNG of about that name."""
        stem = re.sub(r"[^\w-]+", "_", name)[-100:]
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        self._names.add(name := next(filter(self._is_free, names)))
        figure.savefig(png := io.BytesIO(), format="png", dpi=90, metadata={"Source": TITLE})
        self._write(self._folder / f"{name}.png", png.getvalue())
        source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        image, caption = f'<img src="{source}" alt="{name}">', escape(caption)
        self._parts.append(f"<figure>{image}<figcaption>{caption}</figcaption></figure>")

    def save(self) -> Path:
        """Write `index.html`."""
        lines = [f"{HEAD}{VIEWPORT}<style>{STYLE}</style>", f"<h1>{TITLE}</h1>", *self._parts]
        self._write(self._path, "\n".join(lines).encode())
        return self._path

    def _is_free(self, name: str) -> bool:
        """A picture is an earlier report's if it says so, or if the earlier page holds it."""
        path = self._folder / f"{name}.png"
        if name in self._names or not path.is_file():
            return name not in self._names and not os.path.lexists(path)
        png = path.read_bytes()
        return PICTURE_MARK in png or b'base64,%b"' % base64.b64encode(png) in self._earlier

    def _write(self, path: Path, content: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
