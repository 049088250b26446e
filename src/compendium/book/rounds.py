"""Which chapters may run side by side, and how they share the cores."""

from typing import NamedTuple

from compendium.book.inputs import series_in
from compendium.book.plans import Plan

# On GEO's series each of these takes up to half of a laptop's memory.
_WHOLE_ARRAY_CHAPTERS = ("epm_universal", "pbb_moderators")


class Round(NamedTuple):
    """Some chapters, how many of them run at once, and the processes and threads of each."""

    chapters: list[str]
    at_once: int
    processes: int
    threads: int

    @property
    def environment(self) -> dict[str, str]:
        """The variables that hold a chapter to its share."""
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(self.threads))
        return threads | {"COMPENDIUM_JOBS": str(self.processes)}


def rounds(chapters: list[str], plan: Plan, cores: int) -> list[Round]:
    """Run the small chapters together, and then those that hold whole arrays, one at a time."""
    large = [c for c in chapters if c in _WHOLE_ARRAY_CHAPTERS and series_in(plan.get(c, {}))]
    small = [chapter for chapter in chapters if chapter not in large]
    planned = []
    if small:
        at_once = min(cores, len(small))
        share = cores // at_once
        planned.append(Round(small, at_once, processes=share, threads=share))
    if large:
        # Further processes would need a copy of the arrays, and threads do not.
        planned.append(Round(large, at_once=1, processes=1, threads=cores))
    return planned
