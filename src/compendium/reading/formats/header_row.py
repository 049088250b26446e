"""Finding the separator and the header in the first lines of a table."""

import csv
from collections import Counter

from compendium.errors import InputError
from compendium.reading import names
from compendium.reading.formats.cells import NUMBER, mostly_numbers
from compendium.reading.probe_ids import PROBE

# TCGA's archive and Firehose name the samples in one line, and what each column holds in the next.
_TCGA_CORNER = ["Hybridization REF", "Composite Element REF"]


def find_separator(lines: list[str]) -> str:
    """Choose the separator that gives the most lines the same number of cells."""

    def agreeing(separator: str) -> int:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            widths = Counter(len(row) for row in rows if len(row) > 1)
        except csv.Error:
            return 0
        return max((widths[width] + widths[width - 1] for width in widths), default=0)

    scores = {mark: agreeing(mark) for mark in "\t;,|" if any(mark in line for line in lines)}
    best = max(scores, key=scores.__getitem__, default=" ")
    # Spaces, which R writes by default, also stand inside titles and names.
    return " " if not scores or 2 * scores[best] < len(lines) <= 2 * agreeing(" ") else best


def find_header(rows: list[list[str]], name: str) -> tuple[int, list[str]]:
    """Return how many rows come before the data, and a name for every column."""
    if _is_one_sample_without_header(rows):
        return 0, ["ID_REF", "VALUE"]
    if [row[0] for row in rows[:2]] == _TCGA_CORNER and len(rows) > 2:
        pairs = zip(rows[0], rows[1], strict=False)
        return 2, [sample if field == "Beta_value" else field for sample, field in pairs]
    at = _header_position(rows)
    header, body = rows[at], rows[at + 1 :]
    if not body:
        raise InputError(f"{name} has a header but no rows of data.")
    usual_width = Counter(map(len, body)).most_common(1)[0][0]
    return at + 1, _completed(header, body, name) if usual_width == len(header) + 1 else header


def _is_one_sample_without_header(rows: list[list[str]]) -> bool:
    """Recognise a list of probes and values, as the Genomic Data Commons gives it."""
    pairs = all(len(row) == 2 for row in rows)
    return pairs and bool(PROBE.fullmatch(rows[0][0])) and mostly_numbers(rows[0][1:])


def _header_position(rows: list[list[str]]) -> int:
    last = rows[len(rows) // 2 :]
    filled = sorted(sum(map(bool, row)) for row in last)[len(last) // 2]
    full = [at for at, row in enumerate(rows) if sum(map(bool, row)) >= filled - 1]
    if len(rows) > 2 and not any(rows[0][1:]) and not any(map(NUMBER.fullmatch, rows[1])):
        full = [at for at in full if at] or full  # A title, above a table of two columns.
    # Samples may have numbers for names, so a row that starts like a header is not data.
    data = (at for at in full if _holds_data(rows[at]) and not _names_ids(rows[at][0]))
    above = next(data, len(rows))
    marked = [at for at in range(max(above, full[0] + 1)) if _marks_header(rows[at], filled)]
    return ([at for at in marked if at in full] or marked or full)[0]


def _completed(header: list[str], body: list[list[str]], name: str) -> list[str]:
    """Complete a header that is one cell shorter than the rows."""
    if any(len(row) > len(header) and row[-1] for row in body):
        # R's write.table gives the row names no cell in the header. But if the header names the
        # ids and numbers would fall under that name, the rows are too long, and will be refused.
        too_long = _names_ids(header[0]) and not body[0][0].isdigit() and _holds_data(body[0][1:2])
        return header if too_long or not header[0] else ["", *header]
    if not _names_ids(header[0]):
        raise InputError(
            f"The header of {name} is one cell short and its last column is empty, so the names "
            "could belong to either of two columns. Give the first column a name, such as id."
        )
    return header


def _holds_data(row: list[str]) -> bool:
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in row[:50]) > len(row[:50])


def _names_ids(cell: str) -> bool:
    word = names.plain(cell)
    return word in ("", "id") or any(p.fullmatch(word) for p in (names.SAMPLE_ID, names.SITE_ID))


def _marks_header(row: list[str], filled: int) -> bool:
    """Tell a header from a title, or from a row of group names, by what it names."""
    cells = [cell for cell in row if cell]
    if 2 * len(cells) < filled or cells[0].endswith(":"):
        return False
    if not row[0] and len(set(cells)) < max(len(cells), filled - 1):
        return False
    if any(map(NUMBER.fullmatch, row[:50])):
        return _names_ids(row[0])
    return _names_ids(row[0]) or any(
        PROBE.fullmatch(cell) or names.AGE.fullmatch(names.plain(cell)) for cell in row[1:50]
    )
