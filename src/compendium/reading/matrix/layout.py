"""Deciding, from a table's first rows, which way round it is and what each column holds."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from compendium.errors import InputError, examples
from compendium.reading import names
from compendium.reading.formats.cells import NUMBER, mostly_numbers
from compendium.reading.formats.opening import Table
from compendium.reading.names import PANEL_SITE, PROBE, plain
from compendium.reading.options import Options, spelled

Measured = dict[str, dict[str, int]]
_ANY_NAME, _NO_NAME = re.compile(".*", re.DOTALL), re.compile("")


@dataclass
class Layout:
    """Where things are in a table.

    `measured` maps each sample (or each CpG, if those are the columns) to the columns of its
    ``beta``, ``methylated``, ``unmethylated`` and ``p``. `other` lists the remaining columns.
    `label` is the column of ids, which samples in rows may lack. `foreign` matches the names that
    are too unlike the CpGs' to be one.
    """

    cpgs_in_rows: bool
    label: int | None
    measured: Measured
    other: list[int]
    foreign: re.Pattern[str]


def find_layout(table: Table, options: Options, sites: Collection[str], ids: set[str]) -> Layout:
    """Lay out a table. The CpGs wanted and a sheet's cells help to orient one with own names."""
    header, columns = table.header, list(zip(*table.head, strict=True))
    if not columns or len(header) < 2:
        raise InputError(f"{table.name} has only one column, so it holds no methylation values.")
    across = any(map(PROBE.fullmatch, header))
    label = next((at for at in _edges(header) if any(map(PROBE.fullmatch, columns[at]))), None)
    if label is not None and PROBE.fullmatch(header[label]):
        raise InputError(
            f"{table.name} starts with the values of {header[label]}. "
            "Add a header that names the samples."
        )
    if across or label is not None:
        way = options.get("cpgs_in", "columns" if across else "rows")
    if label is None or way == "columns":
        label = _id_column(header, columns, options)
        if not across:
            labels = () if label is None else columns[label]
            way = options.get("cpgs_in") or _orientation(table, labels, sites, ids)
    rest = [at for at in range(len(header)) if at != label and (header[at] or any(columns[at]))]
    rest = [at for at in rest if not _is_counter(header[at], columns[at])]
    ignored = set(map(plain, options.listed("not_cpgs")))
    if way == "rows":
        if label is None or all(NUMBER.fullmatch(cell) for cell in columns[label] if cell):
            raise InputError(f"No column of {table.name} names the CpGs. Save it with row names.")
        own = [row[label] for row in table.head if is_site(row[label], row, ignored)]
        foreign = _foreign(own)
        kept = _sample_columns(table, label, rest, foreign, ignored)
    else:
        kept, foreign = _site_columns(header, columns, rest, ignored)
    if not kept:
        raise InputError(
            f"{table.name} has no column of methylation values, only "
            f"{examples(filter(None, header), 8)}. "
            "If it is the sample sheet, give it with --samples."
        )
    measured = _group_columns(table, kept, columns, way)
    used = {at for roles in measured.values() for at in roles.values()}
    return Layout(way == "rows", label, measured, sorted(set(rest) - used), foreign)


def is_site(
    name: str, cells: Sequence[str], ignored: set[str], foreign: re.Pattern[str] = _NO_NAME
) -> bool:
    """Tell a CpG from a fact about the samples, such as age."""
    if ignored and plain(name) in ignored:
        return False
    if PROBE.fullmatch(names.split_role(name)[0]) or PANEL_SITE.fullmatch(name):
        return True
    word = plain(name)
    known = (names.COVARIATE, names.AGE, names.SEX, names.SUMMARY, names.SAMPLE_ID, names.PERSON_ID)
    if foreign.fullmatch(name) or not word or any(pattern.fullmatch(word) for pattern in known):
        return False
    return mostly_numbers(cells)


def _foreign(sites: list[str]) -> re.Pattern[str]:
    """Among probes no other name is a CpG, and among genes' symbols no ordinary word is."""
    first = sites[:1000]
    if 2 * sum(bool(PROBE.match(name)) for name in first) >= len(first):
        return _ANY_NAME
    genes = sum(bool(names.GENE_SYMBOL.match(name) or PANEL_SITE.match(name)) for name in first)
    return names.WORDS if 2 * genes > len(first) else _NO_NAME


def _edges(header: list[str]) -> list[int]:
    """Ids stand near the start of a row, or at its end."""
    return [*range(min(len(header), 30)), *range(max(30, len(header) - 30), len(header))]


def _is_counter(name: str, cells: Sequence[str]) -> bool:
    """Recognise the row numbers that R and pandas write."""
    if len(name) > 12 or not names.UNNAMED.fullmatch(plain(name)) or name.isdigit():
        return False
    return all(cell.isdigit() for cell in cells)


def _id_column(header: list[str], columns: list[tuple[str, ...]], options: Options) -> int | None:
    edges = _edges(header)
    if "id_column" in options and (named := options.column("id_column", header)):
        return header.index(named)
    real = [at for at in edges if any(columns[at]) and not _is_counter(header[at], columns[at])]
    unique = [at for at in real if len(set(columns[at])) == len(columns[at])]
    if real and not header[real[0]]:
        return real[0]
    for pattern in (names.SAMPLE_ID, names.SITE_ID, names.PERSON_ID):
        if found := [at for at in real if pattern.fullmatch(plain(header[at]))]:
            return next((at for at in found if at in unique), found[0])
    words = [at for at in real if not mostly_numbers(columns[at])]
    words = [at for at in words if not names.COVARIATE.fullmatch(plain(header[at]))]
    if found := [at for at in words if at in unique or at == 0]:
        return found[0]
    # Whole numbers under a word such as Tube are ids; under a gene's symbol, percentages.
    numbered = all(map(str.isdigit, columns[0])) and not re.search(r"\d|[A-Z]{2}", header[0])
    if _is_counter(header[0], columns[0]) or (numbered and is_site(header[0], (), set())):
        return 0
    return 0 if 0 in unique and not mostly_numbers(columns[0]) else None


def _orientation(table: Table, labels: Sequence[str], sites: Collection[str], ids: set[str]) -> str:
    """Go by the strongest kind of evidence there is, unless that points both ways."""

    def names_sites(side: Sequence[str]) -> bool:
        return any(
            name in sites or PANEL_SITE.fullmatch(name) or names.AGE.fullmatch(plain(name))
            for name in side
        )

    def names_samples(side: Sequence[str]) -> bool:
        return any((name in ids and not name.isdigit()) or name.startswith("GSM") for name in side)

    across, corner = table.header[bool(labels) :], [plain(name) for name in table.header[:3]]
    for rows, columns in [
        (names_sites(labels), names_sites(across)),
        (names_samples(across), names_samples(labels)),
        [any(map(kind.fullmatch, corner)) for kind in (names.SITE_ID, names.SAMPLE_ID)],
    ]:
        if rows != columns:
            return "rows" if rows else "columns"
    down = examples(labels, 3) or "which were saved without their names"
    raise InputError(
        f"In {table.name} the CpGs could be the rows ({down}) or the columns "
        f"({examples(across, 3)}). Say which with {spelled('cpgs_in', 'rows|columns')}."
    )


def _sample_columns(
    table: Table, label: int, rest: list[int], foreign: re.Pattern[str], ignored: set[str]
) -> list[int]:
    rows = [row for row in table.head if is_site(row[label], row, ignored, foreign)] or table.head
    kept, one_value = [], {"beta", "value", "methylation"} & set(map(plain, table.header))
    totals = names.summaries([table.header[at] for at in rest])
    for at in rest:
        name, word = table.header[at], plain(table.header[at])
        numeric = mostly_numbers([row[at] for row in rows[:50]])
        described = names.ANNOTATION.fullmatch(word) or name in totals
        if not (numeric or described) and (
            names.SAMPLE_ID.fullmatch(word)
            or 2 * len({row[label] for row in rows}) <= len(rows)
            or (one_value and len({row[at] for row in rows}) == 1 < len(rows))
        ):
            raise InputError(
                f"{table.name} is a long table, with CpGs in one column and samples in another "
                f"({name}). Pivot it, so that each sample has a column of its own."
            )
        # A sample whose first cells are all words is a mistake to report, not an annotation.
        if (numeric or re.search(r"\d$", name)) and not described and word not in ignored:
            kept.append(at)
    return kept


def _site_columns(
    header: list[str], columns: list[tuple[str, ...]], rest: list[int], ignored: set[str]
) -> tuple[list[int], re.Pattern[str]]:
    kept = [at for at in rest if is_site(header[at], columns[at], ignored)]
    foreign = _foreign([header[at] for at in kept])
    kept = [at for at in kept if is_site(header[at], (), ignored, foreign)]
    # Among a panel's decimals, whole numbers under a name without digits are a code or a count.
    whole = {at for at in kept if all(cell.isdigit() for cell in columns[at] if cell)}
    codes = {at for at in whole if not re.search(r"\d", header[at])}
    return [at for at in kept if at not in codes or 2 * len(whole) > len(kept)], foreign


def _group_columns(
    table: Table, kept: list[int], columns: list[tuple[str, ...]], way: str
) -> Measured:
    """Gather the columns that are about the same sample."""
    header = table.header
    split = {at: names.split_role(header[at]) for at in kept}
    roles = Counter(role for _, role in split.values())
    if any(map(names.GENOME_STUDIO.fullmatch, header)):
        # Its samples' columns all have a suffix. The others are from the array's manifest.
        split = {at: parts for at, parts in split.items() if all(parts)}
    elif roles == {"": len(kept) - 1, "p": 1} and len(kept) > 2:
        # One P for several samples is that of a test, and masks nothing.
        split = {at: parts for at, parts in split.items() if parts != ("", "p")}
    elif not roles["p"] and 4 * min(roles["methylated"], roles["unmethylated"]) <= len(kept):
        # Without partner columns, "methylated" or "beta" is only part of a name.
        split = {at: (header[at], "") for at in kept}
        pairs = list(zip(kept[::2], kept[1::2], strict=False))
        if 2 * len(pairs) == len(kept) and all(_is_p(header, columns, *pair) for pair in pairs):
            split |= dict.fromkeys(kept[1::2], ("", "p"))
    measured: Measured = {}
    repeated, last = [], "sample"
    for at, (name, role) in split.items():
        if not header[at]:
            raise InputError(f"Column {at + 1} of {table.name} holds values but has no name.")
        last = name = name or last
        if way == "columns" and name in measured and PROBE.fullmatch(name) and not role:
            name = f"{names.site_name(name)}.{at}"  # A replicate, as pandas would name it.
        if (role or "beta") in measured.setdefault(name, {}):
            repeated.append(name)
        if role != "other":
            measured[name][role or "beta"] = at
    if repeated:
        kind = "sample ids" if way == "rows" else "CpG names"
        raise InputError(f"{table.name} repeats {kind}: {examples(Counter(repeated))}.")
    return measured


def _is_p(header: list[str], columns: list[tuple[str, ...]], beta: int, at: int) -> bool:
    """Recognise ``X1.1`` after ``X1`` as its detection P, if most of it is close to zero."""
    if header[at] not in (header[beta], f"{header[beta]}.1"):
        return False
    tiny = re.compile(r"0([.,]0*)?|0[.,]00\d*|<.*|[\d.,]+e-\d+|na", re.IGNORECASE)
    return 2 * sum(bool(tiny.fullmatch(cell)) for cell in columns[at]) > len(columns[at])
