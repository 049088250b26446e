"""Count the samples of clean real studies that get a note: ``notes.py COHORT...``.

Prints the Markdown table of docs/published_clocks.md.
"""

import sys

import pandas as pd

from compendium import read_cohort
from compendium.clocks.load import BEST_KNOWN, load_clocks
from compendium.clocks.several import needs, predict_clocks


def count_notes(sources):
    clocks = load_clocks([*BEST_KNOWN, "wkde"])
    for source in sources:
        cohort = read_cohort(source, **needs(clocks))
        for name, clock in clocks.items():
            if (found := predict_clocks({name: clock}, cohort)).tables:
                yield name, len(cohort), (found.table()["note"] != "").sum()


if __name__ == "__main__":
    counts = pd.DataFrame(count_notes(sys.argv[1:]), columns=["clock", "samples", "noted"])
    print("| Clock | Files | Samples | With a note | Highest share in a file |")
    print("|---|---|---|---|---|")
    for name, files in counts.groupby("clock", sort=False):
        samples, noted = files["samples"].sum(), files["noted"].sum()
        worst = files.loc[(files["noted"] / files["samples"]).idxmax()]
        cells = [f"`{name}`", len(files), f"{samples:,}", f"{noted} ({noted / samples:.1%})"]
        print("|", " | ".join(map(str, [*cells, f"{worst['noted']} of {worst['samples']}"])), "|")
