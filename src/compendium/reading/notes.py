"""What was decided about a cohort, as sentences that a program can sort without reading them."""

from collections import Counter
from enum import Enum, auto


class Kind(Enum):
    """What a note is about."""

    READ_AS = auto()  # How a file was understood: its orientation, scale or units.
    LEFT_OUT = auto()  # Rows, columns or CpGs that are not in the cohort.
    CHANGED = auto()  # Values that were masked, clipped, merged or filled in.
    JOIN = auto()  # Samples that a sheet matched loosely, or not at all.
    UNKNOWN = auto()  # An age, a sex, a group or a CpG that could not be had.
    DOUBT = auto()  # Something that was accepted, but may well be a mistake.
    PLANTED = auto()  # The effect that a simulated cohort was given.


class Note(str):
    """A sentence for the user. Programs go by its `kind`, never by its wording."""

    kind: Kind

    def __new__(cls, kind: Kind, text: str) -> "Note":
        note = super().__new__(cls, text)
        note.kind = kind
        return note

    def __reduce__(self) -> tuple[type["Note"], tuple[Kind, str]]:
        return Note, (self.kind, str(self))


def counted(counts: Counter[Note]) -> list[Note]:
    """Fill each note's ``{}`` with its count, and pass over those that count nothing."""
    return [Note(note.kind, note.format(f"{count:,}")) for note, count in counts.items() if count]
