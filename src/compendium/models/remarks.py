"""A sample's note: remarks that add up, each of a kind that code can ask for."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Concern(Enum):
    """What a remark is about."""

    NO_RESULT = auto()
    # The values themselves are not those of one well-measured sample.
    SUSPECT = auto()
    GAPS = auto()
    # Gaps too few or too light to matter.
    SMALL_GAPS = auto()
    # The clock was not made for this age or tissue.
    SCOPE = auto()
    OTHER = auto()


class Remark(NamedTuple):
    """One reason for caution, and any `outcome` that it led to, such as "no age"."""

    concern: Concern
    reason: str
    outcome: str = ""

    @property
    def text(self) -> str:
        """The remark as a note has it."""
        return f"{self.outcome}: {self.reason}" if self.outcome else self.reason


class Note(str):
    """The text of a ``note`` cell, which keeps the remarks that it was joined from."""

    remarks: tuple[Remark, ...]


def remarks_of(note: str) -> tuple[Remark, ...]:
    """Take a note apart."""
    if isinstance(note, Note):
        return note.remarks
    return (Remark(Concern.OTHER, note),) if note else ()


def note_of(reasons: Iterable[str]) -> Note:
    """Join the reasons that are not empty into a note, which `remarks_of` can take apart again."""
    return _joined(tuple(Remark(Concern.OTHER, reason) for reason in reasons if reason))


def with_remark(
    notes: ArrayLike, concern: Concern, texts: ArrayLike, outcome: str = ""
) -> np.ndarray:
    """Return the notes with a remark added to each sample whose text is not empty."""
    result = np.array(notes, dtype=object)
    added = np.broadcast_to(np.asarray(texts, dtype=object), result.shape)
    for row in np.flatnonzero(added != ""):
        result[row] = with_remarks(result[row], Remark(concern, str(added[row]), outcome))
    return result


def with_remarks(note: str, *remarks: Remark | None) -> str:
    """Return one sample's note with these remarks added."""
    return _joined((*remarks_of(note), *filter(None, remarks)))


def without_remark(note: str, unwanted: Remark) -> str:
    """Return the note with its other remarks."""
    return _joined(tuple(remark for remark in remarks_of(note) if remark != unwanted))


def has_concern(notes: Iterable[str], concern: Concern) -> np.ndarray:
    """Mark the notes that hold a remark of this kind."""
    return np.array(
        [any(remark.concern is concern for remark in remarks_of(note)) for note in notes], bool
    )


def _joined(remarks: tuple[Remark, ...]) -> Note:
    note = Note("; ".join(remark.text for remark in remarks))
    note.remarks = remarks
    return note
