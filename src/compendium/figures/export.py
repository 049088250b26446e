"""A figure as the bytes of a file, whatever a user's labels hold."""

import io
import warnings
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from compendium.figures.theme import FONT

# No date or version, so that the same figure is the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Creator": None, "Date": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}
# Text stays text, which a browser can draw in any script and a journal can edit.
_VECTOR_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "compendium",
    "pdf.fonttype": 42,
}


def figure_bytes(figure: Figure, kind: str = "png") -> bytes:
    """Return a figure as ``png``, ``svg`` or ``pdf``."""
    for text in _labels(figure):
        text.set_parse_math(False)
        if fallbacks := _fallback_fonts(text.get_text()):
            text.set_fontfamily([FONT, *fallbacks])
    buffer = io.BytesIO()
    with mpl.rc_context(_VECTOR_SETTINGS), warnings.catch_warnings():
        # A letter that no installed font has is drawn as a box, which is no reason to fail.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        figure.savefig(buffer, format=kind, dpi=140, facecolor="white", metadata=_METADATA[kind])
    return buffer.getvalue()


def _labels(figure: Figure) -> list[Text]:
    """List all text but the ticks of log axes, which alone are meant as mathematics."""
    powers: set[Text] = set()
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        # Asking for the ticks fills in their text, which otherwise waits for the drawing.
        ticks = axis.get_ticklabels(which="both")
        if axis.get_scale() != "linear":
            powers.update(ticks)
    return [text for text in figure.findobj(Text) if text not in powers and text.get_text()]


def _fallback_fonts(text: str) -> list[str]:
    """Name installed fonts that have the letters which the theme's font lacks."""
    lacking = {ord(letter) for letter in text if letter.isprintable()} - _letters(FONT)
    found = []
    for family in _regular_fonts():
        if lacking and lacking & _letters(family):
            lacking -= _letters(family)
            found.append(family)
    return found


@cache
def _regular_fonts() -> dict[str, str]:
    """Map each family to its file. Matplotlib complains of a family that has no regular weight."""
    return {
        font.name: font.fname
        for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name)
        if (font.weight, font.style) == (400, "normal") and not font.name.startswith("Last Resort")
    }


@cache
def _letters(family: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(_regular_fonts()[family]).get_charmap())
