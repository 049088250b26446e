"""What the reader noted of a chapter's cohorts, as far as it bears on the results."""

from collections import defaultdict
from collections.abc import Iterable

from compendium.book.chapter import Chapter
from compendium.cohorts.cohort import Cohort
from compendium.figures.wording import listed
from compendium.reading.notes import Kind


def pass_on_notes(chapter: Chapter, cohorts: Iterable[Cohort]) -> None:
    """Say each note once, after the cohorts that it concerns, but for those on a file's layout."""
    names = defaultdict(list)
    for cohort in cohorts:
        routine = cohort.notes_of(Kind.READ_AS)
        for note in dict.fromkeys(cohort.notes):
            if note not in routine:
                names[note].append(cohort.name)
    for note, concerned in names.items():
        chapter.say(f"{listed(concerned)}. {note}")
