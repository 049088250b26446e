"""Files that are not read, named for what they are, with what to do."""

import re

from compendium.errors import InputError
from compendium.reading import names
from compendium.reading.formats.table import Table
from compendium.reading.probe_ids import PROBE

SIGNATURE_BYTES = 512

_SAVE = "Save it as CSV or parquet"
_UNPACK = "Unpack it, and give the file or the folder inside"
_FROM_SEQUENCING = (
    "Make one table with a row for each CpG and two columns of read counts for each sample, as in "
    "ID_REF,S1_meth,S1_unmeth, or one column of fractions. For a clock that was built on arrays, "
    "name each row by the probe at its position (cg16867657), from Illumina's manifest for your "
    "genome build. To train your own clock, names such as chr6:11044877 will do"
)
_FROM_READS = f"Call methylation first, as with Bismark. Then: {_FROM_SEQUENCING}"
_SIGNATURES = {
    rb"ARROW1|FEA1": f"a feather file. {_SAVE}",
    rb".{257}ustar": f"a tar archive. {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": f"packed with 7-Zip, RAR or zstd. {_UNPACK}",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted workbook. Save it as xlsx or CSV",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run any code when opened. {_SAVE}",
    rb"\x93NUMPY": f"a NumPy array, which has no ids. {_SAVE}, with the ids of CpGs and samples",
    rb"\$FL[23]|<stata_dta>|\0{12}\xc2\xea\x81|HEADER RECORD\*": (
        f"a file of SPSS, Stata or SAS. {_SAVE}"
    ),
    rb"%PDF": "a PDF document. Give the table as CSV or xlsx",
    rb"IDAT": "an IDAT file under another name. Name it like 200000000001_R01C01_Grn.idat",
    rb"(?i:\s*<(!doctype|html|\?xml))": "a web page, not a table. Download the file itself",
    rb"version https://git-lfs": "a pointer of Git LFS, not the file. Run git lfs pull",
    rb"BAM\x01|CRAM|@HD\t|@\S[^\n]*\n[ACGTN]{20}": f"a file of sequenced reads. {_FROM_READS}",
    rb"Bismark methylation extractor": (
        f"a list of calls on single reads. Run bismark2bedGraph. Then: {_FROM_SEQUENCING}"
    ),
    rb"\^(DATABASE|SERIES|PLATFORM|SAMPLE) =": (
        "a SOFT file of GEO. Give the series matrix, or the accession, as in geo:GSE52588"
    ),
    rb"\x26\xfc\x8f\x88|\xeb\xf2\x89\x87": f"a bigWig or bigBed track. {_FROM_SEQUENCING}",
}
_CHROMOSOME = re.compile(
    r"[0-9]{1,2}|[XYM]|MT|(chr|scaffold|contig)\w+|(N[CW]_|[A-Z]{2,6})\d{6,}\.\d+", re.IGNORECASE
)
_CHROMOSOME_COLUMN = re.compile(r"chr|chrom(osome)?|seqnames?")


def refuse_other_formats(start: bytes, name: str) -> None:
    """Refuse a file whose first bytes are those of a format that is not read."""
    for signature, what in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name} is {what}.")


def refuse_sequencing_calls(table: Table) -> None:
    """Refuse a table whose rows are known only by chromosome and position."""
    header = [names.plain(name) for name in table.header]
    if {"coverage", "freqc"} <= set(header):
        program = "methylKit"
    elif "called sites" in header:
        program = "nanopolish"
    elif _is_position(table.header) and all(map(_is_position, table.head)):
        program = "Bismark, modkit, MethylDackel or a like program"
    elif _CHROMOSOME_COLUMN.fullmatch(header[0]) and not _names_its_sites(table):
        program = "DSS, bedtools or a like program"
    else:
        return
    raise InputError(
        f"{table.name} holds methylation calls from sequencing, by position in the genome, as "
        f"{program} writes them. {_FROM_SEQUENCING}."
    )


def _is_position(row: list[str]) -> bool:
    """Recognise a chromosome with its position. CGmap has the base between the two."""
    position = row[2:3] if row[1:2] in (["C"], ["G"]) else row[1:2]
    return bool(_CHROMOSOME.fullmatch(row[0])) and "".join(position).isdigit()


def _names_its_sites(table: Table) -> bool:
    """Whether some column gives each row a name of its own, or the rows are not positions."""
    if not all(map(_is_position, table.head[1:])) or any(map(PROBE.fullmatch, table.head[0])):
        return True
    columns = list(zip(*table.head, strict=True))[1:]
    return any(len(set(cells)) == len(cells) and cells[0][:1].isalpha() for cells in columns)
