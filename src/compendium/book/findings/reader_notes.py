"""What the reader noted of a chapter's cohorts."""

from collections import defaultdict
from collections.abc import Iterable

from compendium.book import outputs
from compendium.book.chapter import Chapter
from compendium.book.claims_table import folded
from compendium.cohorts.cohort import Cohort
from compendium.reading.notes import Kind
from compendium.wording import listed

# A page cannot be understood, or trusted, without these.
_URGENT = [Kind.PLANTED, Kind.DOUBT]


def pass_on_notes(chapter: Chapter, cohorts: Iterable[Cohort]) -> None:
    """Say each urgent note once, after the cohorts that it concerns, and fold the others away."""
    urgent, routine = defaultdict(list), []
    for cohort in cohorts:
        pressing = [note for kind in _URGENT for note in cohort.notes_of(kind)]
        for note in dict.fromkeys(cohort.notes):
            if note in pressing:
                urgent[note].append(cohort.name)
            else:
                routine.append(f"{cohort.name}: {note}")
    for note, names in urgent.items():
        chapter.say(f"{listed(names)}. {note}")
    if routine:
        paragraphs = "".join(map(outputs.paragraph, routine))
        title = "How the data were read"
        outputs.show_html(folded(title, paragraphs), title)
