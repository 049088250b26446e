"""A chapter's answer comes from real data: those of this run, or else those of the stored one."""

from collections.abc import Sequence

from compendium.book.chapter import Chapter
from compendium.book.stored import stored_text
from compendium.cohorts.cohort import Cohort


def answer_from_this_run(chapter: Chapter, summary: str, data: Sequence[Cohort]) -> None:
    """Say the summary here and at the top of the page, and mark it to be stored."""
    chapter.say(summary, data=data, store="summary")
    chapter.answer(summary)


def answer_from_stored(chapter: Chapter, introduction: str, results: Sequence[str]) -> None:
    """Show stored results and then their summary, which also goes to the top of the page."""
    chapter.say(introduction)
    for name in [*results, "summary"]:
        chapter.stored(name)
    chapter.answer(
        f"{stored_text(chapter.name, 'summary')} That is a stored result, from real data."
    )
