"""Print mepylome's seconds for the noob betas of a folder, and how far they are from ours.

It gets the faster of its two ways: all pairs at once, or one after another. Its manifest is
loaded, and its indices are built, before the clock starts.
"""

import sys
import time
from pathlib import Path

import pandas as pd
from mepylome import Manifest, MethylData, RawData

folder = Path(sys.argv[1])
manifest = Manifest(raw_path=folder / "manifest.csv", proc_path=folder / "processed.csv.gz")
stems = sorted(str(path).partition("_Grn.idat")[0] for path in folder.glob("arrays/*_Grn.idat*"))


def noob(batch):
    return MethylData(RawData(batch, manifest=manifest), prep="noob")


def seconds(batches):
    start = time.perf_counter()
    betas = [noob(batch).betas for batch in batches]
    assert sum(table.shape[1] for table in betas) == len(stems)
    return time.perf_counter() - start


# Its own betas have an offset of 100.
first = noob(stems[:1])
theirs = (first.methylated_df / (first.methylated_df + first.unmethylated_df)).iloc[:, 0]
ours = pd.read_csv(folder / "first.csv", index_col=0).iloc[:, 0]
error = (theirs[ours.index] - ours).abs().max()
print(min(seconds([stems]), seconds([[stem] for stem in stems])), error)
