"""Reading large files, each kind on two unlike inputs, against the fastest peer for that kind."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Job
from isal import igzip

from compendium import read_cohort

TILE = 1_000
EPIC, K450 = 865_918, 485_000


def probes(count, start=0):
    return [f"cg{number:08}" for number in range(start, start + count)]


def clock(n_sites):
    """Give 353 CpGs, spread over a file of this many."""
    return [f"cg{number:08}" for number in np.linspace(0, n_sites - 1, 353, dtype=int)]


def tile(n_samples, separator, number="%.7f", gap="", gap_share=0.001):
    """Give 1,000 rows of simulated betas, without ids.

    A tile is far longer than gzip's window, so it compresses no better than fresh values would.
    """
    rng = np.random.default_rng(0)
    cells = np.char.mod(number, rng.beta(0.6, 0.6, (TILE, n_samples)).clip(0.001, 0.999))
    cells[rng.random(cells.shape) < gap_share] = gap
    return [(separator + separator.join(row) + "\n").encode() for row in cells]


def under_ids(rows, start, quote=b""):
    return b"".join(b"%scg%08d%s%s" % (quote, at, quote, row) for at, row in enumerate(rows, start))


def write_series_matrix(folder, scale):
    """Write 485,000 × 650. More rows repeat one packed tile, ids and all, which is quick."""
    rows = tile(650, "\t")
    ids = "\t".join(f'"GSM{number}"' for number in range(650))
    header = f"!Sample_geo_accession\t{ids}\n!series_matrix_table_begin\nID_REF\t{ids}\n"
    with (folder / "matrix").open("wb") as file:
        file.write(igzip.compress(header.encode()))
        for start in range(0, K450, TILE):
            file.write(igzip.compress(under_ids(rows, start, b'"'), 2))
        filler = igzip.compress(under_ids(rows, K450, b'"'), 2)
        file.writelines([filler] * (K450 * (scale - 1) // TILE))
        file.write(igzip.compress(b"!series_matrix_table_end\n"))


def write_plain_csv(folder, scale):
    """Write 200,000 × 300 with four decimals and no gaps, as pandas would."""
    rows = tile(300, ",", "%.4f", gap_share=0)
    with (folder / "matrix").open("wb") as file:
        file.write(",".join(["ID_REF", *(f"S{number}" for number in range(300))]).encode() + b"\n")
        file.writelines(under_ids(rows, start) for start in range(0, 200_000 * scale, TILE))


def write_r_csv(folder, scale):
    """Write 865,000 × 32 with quoted ids, 15 digits and 2 % NA, as R's write.csv would."""
    rows = tile(32, ",", "%.15g", "NA", 0.02)
    with (folder / "matrix").open("wb") as file:
        file.write(",".join(['"ID_REF"', *(f'"S{at}"' for at in range(32))]).encode() + b"\n")
        file.writelines(under_ids(rows, start, b'"') for start in range(0, 865_000 * scale, TILE))


def write_parquet(n_samples, n_sites, dtype, folder, scale):
    """Write samples in rows. Ten times the size is ten times the samples."""
    rng, count = np.random.default_rng(0), n_samples * scale
    columns = [pa.array(rng.beta(0.6, 0.6, count).astype(dtype)) for _ in range(TILE)]
    ids = pa.array([f"S{number}" for number in range(count)])
    table = pa.table(
        [ids, *(columns[at % TILE] for at in range(n_sites))], ["sample", *probes(n_sites)]
    )
    pq.write_table(table, folder / "matrix")


def ours(sites):
    return lambda folder: partial(read_cohort, folder / "matrix", sites=sites)


def with_pandas(folder):
    return lambda: pd.read_table(
        folder / "matrix", compression="gzip", skiprows=2, index_col=0, nrows=K450
    )


def with_polars(sites):
    def read(path):
        table = pl.scan_csv(path, null_values="NA")
        return (table.filter(pl.col("ID_REF").is_in(sites)) if sites else table).collect()

    return lambda folder: partial(read, folder / "matrix")


def with_pyarrow(sites):
    def read(path):
        with pq.ParquetFile(path, thrift_string_size_limit=10**9) as file:
            return file.read(["sample", *sites])

    return lambda folder: partial(read, folder / "matrix")


def csv_jobs(name, write, n_sites):
    sites = clock(n_sites)
    return [
        Job(f"Read all of {name}", "polars", 1, write, ours(None), with_polars(None)),
        Job(f"Take 353 CpGs from {name}", "polars", 2, write, ours(sites), with_polars(sites)),
    ]


def parquet_job(n_samples, n_sites, dtype):
    return Job(
        f"Take 353 CpGs from parquet with {n_samples} samples in rows × {n_sites:,} ({dtype})",
        "pyarrow",
        0.5,
        partial(write_parquet, n_samples, n_sites, dtype),
        ours(clock(n_sites)),
        with_pyarrow(clock(n_sites)),
    )


JOBS = [
    *csv_jobs("a plain CSV of 200,000 × 300", write_plain_csv, 200_000),
    *csv_jobs("R's CSV of 865,000 × 32", write_r_csv, 865_000),
    parquet_job(10, EPIC, "float64"),
    parquet_job(100, K450, "float32"),
    Job(
        "Take 353 CpGs from a gzipped 485,000 × 650 series matrix",
        "pandas.read_table",
        6,
        write_series_matrix,
        ours(clock(K450)),
        with_pandas,
    ),
]
