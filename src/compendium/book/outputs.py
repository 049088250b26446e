"""What a chapter shows, as notebook outputs. Users' text is escaped here, and only here."""

import base64
import json
from collections.abc import Iterable
from html import escape
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import pandas as pd

from compendium.wording import with_minus

if TYPE_CHECKING:
    from nbformat import NotebookNode

_KEY = "compendium"


def show(content: dict[str, str], metadata: dict[str, Any] | None = None, **record: Any) -> None:
    """Display `content`, by MIME type. `record` travels with it, for the build to pick up."""
    from IPython.display import display

    display(content, raw=True, metadata=(metadata or {}) | ({_KEY: record} if record else {}))


def records(notebook: "NotebookNode", kind: str) -> list[Any]:
    """Collect the records of one kind from an executed notebook."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    found = [output.get("metadata", {}).get(_KEY, {}) for output in outputs]
    return [record[kind] for record in found if kind in record]


def number(value: object) -> str:
    """Write a value for people: whole numbers whole, the rest to three significant digits."""
    if not isinstance(value, Real) or isinstance(value, bool):
        return "–" if value is None or value is pd.NA else str(value)
    if pd.isna(value):
        return "–"
    if isinstance(value, Integral) or 100 <= abs(float(value)) < 1e15:
        return f"{float(value):,.0f}"
    return with_minus(float(value), ".3g")


def paragraph(text: str, kind: str = "computed") -> str:
    """Return text as an HTML paragraph."""
    return f'<p class="{kind} mathjax_ignore">{escape(text)}</p>'


def notice(title: str, lines: Iterable[str], kind: str = "note") -> str:
    """Return a box with a title."""
    body = "".join(paragraph(line) for line in lines)
    return f'<div class="admonition {kind}">{paragraph(title, "admonition-title")}{body}</div>'


def flatten(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Turn a table into text cells, its index included unless that only counts rows."""
    frame = pd.DataFrame(table)
    counts_rows = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    flat = frame.reset_index(drop=counts_rows, allow_duplicates=True).astype(object).map(number)
    flat.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in flat.columns
    ]
    return flat.rename(
        columns=lambda name: "" if name == "index" or name.startswith("level_") else name
    )


def table_html(flat: pd.DataFrame) -> str:
    """Return a flattened table as HTML that scrolls on a narrow screen."""
    with pd.option_context("display.max_colwidth", None):
        html = flat.to_html(index=False, border=0)
    return f'<div class="results mathjax_ignore">{html}</div>'


def show_image(image: str, caption: str, alt: str, live: str = "", **record: Any) -> None:
    """Display a base64 PNG with its alt text, and any `live` HTML for it, above its caption."""
    show({"image/png": image, "text/plain": alt}, {"image/png": {"alt": alt}}, **record)
    show_html(live + paragraph(caption, "figure-caption"), caption)


def show_table(flat: pd.DataFrame, caption: str, **record: Any) -> None:
    """Display a flattened table under its caption."""
    show_html(paragraph(caption, "table-caption") + table_html(flat), caption, **record)


def show_html(html: str, plain: str, **record: Any) -> None:
    """Display HTML, with plain text for a terminal."""
    show({"text/html": html, "text/plain": plain}, **record)


def download_link(name: str, text: str) -> str:
    """Return a link that holds a whole CSV, so that the page needs no other file."""
    address = "data:text/csv;base64," + base64.b64encode(text.encode()).decode()
    return f'<p><a download="{escape(name)}" href="{address}">Download {escape(name)}</a></p>'


def explorable_html(steps: dict[str, Any], source: str) -> str:
    """Return the holder that ``explore.js`` turns into a plot with a slider."""
    content = escape(json.dumps(steps, separators=(",", ":")))
    stamp = paragraph(source, "table-note")
    return f'<div class="explorable mathjax_ignore" data-figure="{content}">{stamp}</div>'
