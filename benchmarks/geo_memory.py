"""The peak memory of each chapter of the geo plan: ``python benchmarks/geo_memory.py FOLDER``.

The mirror is simulated. Its seven series of whole arrays have their real numbers of samples and
probes, and about as many CpGs that follow age as the pacemaker paper found. It takes 4 GB of
FOLDER, and is kept for the next run. The other series are small: only a clock's CpGs are kept of
them, and `benchmarking` shows what it takes to pass over a large file.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import psutil
from isal import igzip

from compendium.book.execute import execute
from compendium.book.plans import chapters, read_plan

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fixtures import geo_plan as small

SERIES_MATRICES = {
    "GSE40279": 656,
    "GSE41169": 95,
    "GSE42861": 689,
    "GSE51032": 845,
    "GSE64495": 113,
}
PROBES_450K, PROBES_EPIC = 485_512, 817_000
CORRELATED, CLUSTERS = 17_000, 55
# The paper does not give the second. Clustering takes 40 bytes times the square of these.
TIGHT = {PROBES_450K: 7_000, PROBES_EPIC: 2_000}
BLOCK = 1_000
MOST_BYTES = 12e9


def simulated_blocks(sheet, n_probes, n_tight):
    """Yield blocks of probes × samples, in thousandths. Half vary, and a few are gaps (0)."""
    probe_rng, sample_rng = np.random.default_rng(0), np.random.default_rng(len(sheet))
    years = sheet["age"].to_numpy(np.float32) - 55
    shared = sample_rng.normal(0, 15, (CLUSTERS, len(sheet))).astype(np.float32)
    noise = sample_rng.standard_normal(20_000_000, np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(noise, len(sheet))
    for start in range(0, n_probes, BLOCK):
        block = windows[sample_rng.integers(len(windows), size=BLOCK)]
        if start < CORRELATED:
            block *= 12 if start < n_tight else 50
            rates = probe_rng.choice([-1, 1], BLOCK) * probe_rng.uniform(1.5, 4, BLOCK)
            block += 500 + np.outer(rates, years) + shared[np.arange(BLOCK) % CLUSTERS]
        else:
            block *= probe_rng.choice([15, 50], (BLOCK, 1))
            block += probe_rng.uniform(100, 900, (BLOCK, 1))
        block = block.clip(1, 999).astype(np.int16)
        # Some CpGs are too often missing to be kept, so that dropping them takes a copy.
        if start >= CORRELATED:
            block[0, ::3] = 0
        yield block[: n_probes - start]


def write_table(path, sheet, n_probes, columns, *, start="", end="", sep="\t", with_p=False):
    """Write the probes that the chapters ask for by name, and fill up with made-up ones."""
    named = small.measure(sheet, 5_000).mul(1000).round().astype(int)
    # Looking up cells of one width is many times faster than formatting a billion numbers.
    cells = ["#####", *(f"0.{value:03}" for value in range(1, 1000))]
    cells = np.array([sep + cell + f"{sep}0" * with_p for cell in cells], "S")
    names = iter(probe_names(named.index, n_probes))
    blocks = simulated_blocks(sheet, n_probes - len(named), TIGHT[n_probes])
    with igzip.open(path, "wb", compresslevel=0) as file:
        file.write((start + sep.join(["ID_REF", *columns]) + "\n").encode())
        for block in chain([named.to_numpy()], blocks):
            text = b"".join(next(names).encode() + row.tobytes() + b"\n" for row in cells[block])
            file.write(text.replace(b"#####", b"NA"))
        file.write(end.encode())


def probe_names(named, n_probes):
    return [*named, *(f"cg8{number:07}" for number in range(n_probes - len(named)))]


def write_mirror(root):
    small.write_mirror(root)
    mirror = small.Mirror(root)
    for series, size in SERIES_MATRICES.items():
        sheet = small.people(series, size)
        start = small.header(series, sheet, small.reanalysed_keys(series, sheet), PROBES_450K)
        path = mirror.path(series, f"matrix/{series}_series_matrix.txt.gz")
        write_table(path, sheet, PROBES_450K, sheet.index, start=start, end=small.TABLE_END)
    mirror.manifest(probe_names(small.measure(sheet, 5_000).index, PROBES_450K))

    sheet = small.population_series(mirror, 732)
    for part, half in enumerate([sheet[:366], sheet[366:]], 1):
        columns = [name + ending for name in half["name"] for ending in ("", ".1")]
        path = mirror.path("GSE87571", f"suppl/GSE87571_matrix{part}of2.txt.gz")
        write_table(path, half, PROBES_450K, columns, with_p=True)

    sheet = small.exposed_series(mirror, 679)
    path = mirror.path("GSE116339", "suppl/GSE116339_Processed_Matrix.csv.gz")
    write_table(path, sheet, PROBES_EPIC, sheet["name"], sep=",")


def peak_bytes(chapter, parameters, environment):
    """Run a chapter, and watch the memory of its kernel. Stop one that passes `MOST_BYTES`."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(execute, chapter, parameters, environment)
        while wait([run], timeout=0.1).not_done:
            with suppress(psutil.NoSuchProcess):
                kernels = psutil.Process().children(recursive=True)
                peak = max(peak, sum(kernel.memory_info().rss for kernel in kernels))
                for kernel in kernels if peak > MOST_BYTES else []:
                    kernel.kill()
        run.result()
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("chapters", nargs="*", default=chapters()[:-1])
    options = parser.parse_args()
    mirror = options.folder.resolve() / "mirror"
    if not mirror.is_dir():
        write_mirror(unfinished := mirror.with_name("unfinished"))
        unfinished.rename(mirror)
    print("| Chapter | Peak memory | Time |\n|---|---|---|", flush=True)
    for chapter in options.chapters:
        with tempfile.TemporaryDirectory() as cache:
            environment = {"COMPENDIUM_GEO": str(mirror), "COMPENDIUM_CACHE": cache}
            start = time.perf_counter()
            peak = peak_bytes(chapter, read_plan("geo").get(chapter, {}), environment)
        seconds = time.perf_counter() - start
        print(f"| {chapter} | {peak / 1e9:.1f} GB | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
