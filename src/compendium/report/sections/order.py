"""Which sections a report has, and in what order."""

from compendium.report.results import Results
from compendium.report.sections import clocks, repeats, samples, tests
from compendium.report.sections.blocks import Block

_SECTIONS = {
    "Tests": tests.tests,
    "Repeats and trials": repeats.repeats,
    "Samples to check": samples.checks,
    "Clocks": clocks.clocks,
    "Residuals and cell mix": clocks.residuals,
    "What was read": samples.what_was_read,
}


def sections(results: Results) -> dict[str, list[Block]]:
    """Give the blocks of each section that has any, by its title."""
    blocks = {title: list(section(results)) for title, section in _SECTIONS.items()}
    return {title: content for title, content in blocks.items() if content}
