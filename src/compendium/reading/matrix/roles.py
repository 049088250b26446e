"""Columns that belong together: a sample's betas, signals or read counts, and its detection P."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from compendium.errors import InputError, examples
from compendium.reading.formats.cells import filled
from compendium.reading.formats.table import Table
from compendium.reading.probe_ids import PROBE


class Role(Enum):
    """What a column holds of its sample."""

    P = "detection P"
    UNMETHYLATED = "unmethylated"
    METHYLATED = "methylated"
    COVERAGE = "coverage"
    BETA = "beta"
    UNUSED = "unused"


def _pattern(words: str, glued: str = "(?!)") -> re.Pattern[str]:
    """Match `words` at either end of a name. Those in `glued` need no mark to set them off."""
    prefix = rf"^(?:{words}|{glued})(?:[\s._:-]+|$|(?=\d+$))"
    suffix = rf"(?:(?:[\s._:-]+|(?<=\d))(?:{words})|[\s._:-]*(?:{glued}))(?:\.\d+)?$"
    return re.compile(f"{prefix}|{suffix}".replace("~", r"[\s._-]*"), re.IGNORECASE)


_AMOUNT = "(?:~(?:signal|intensity|counts?|reads))*"
_COUNT_OF = "(?:(?:signal|n|num|count)~)?"
# The first that matches counts, and ~ stands for any marks. GenomeStudio's signal A is the
# unmethylated one. Horvath's calculator spells it "Dection".
_ROLES = {
    Role.P: _pattern(
        "(?:poobah~)?p~val(?:ue)?s?|det~p(?:~val(?:ue)?s?)?", "de(?:te)?ction~p(?:~val(?:ue)?s?)?"
    ),
    Role.UNMETHYLATED: _pattern(
        f"{_COUNT_OF}un~meth(?:ylated)?{_AMOUNT}|signal~a|numts",
        f"(?:signal~)?un~methylated{_AMOUNT}",
    ),
    Role.METHYLATED: _pattern(
        f"{_COUNT_OF}meth(?:ylated)?{_AMOUNT}|signal~b|numcs", f"(?:signal~)?methylated{_AMOUNT}"
    ),
    Role.COVERAGE: _pattern("cov(?:erage)?|depth|total(?:~(?:counts?|reads))?|reads"),
    Role.BETA: _pattern("(?:avg|average)~beta|beta(?:~values?)?"),
    Role.UNUSED: _pattern("intensity|(?:avg_nbeads|bead_stderr)(?:_[ab])?|c?m~values?"),
}
# These may as well end a sample's name, so they need a partner column and cells that fit.
_TERSE_ROLES = {
    Role.P: _pattern("p|det(?:ection)?"),
    Role.UNMETHYLATED: _pattern("u|un|uc|n~canonical"),
    Role.METHYLATED: _pattern("m|me|mc|n~mod"),
    Role.UNUSED: _pattern("se|sd|std~err(?:or)?"),
}
_PAST_ANY_PERCENTAGE = re.compile(r"\d{4,}[.,]\d+")
_GENOME_STUDIO = re.compile(r".+\.(AVG_Beta|Signal_A)")
_NEAR_ZERO = re.compile(r"0([.,]0*)?|0[.,]00\d*|<.*|[\d.,]+e-\d+|na", re.IGNORECASE)

Columns = Sequence[Sequence[str]]
_Split = dict[int, tuple[str, Role | None]]


@dataclass(frozen=True)
class Measured:
    """The samples of a table, or its CpGs if those are the columns.

    `columns` gives, for each role that occurs, the column of each name, or -1 where it has none.
    """

    names: list[str]
    columns: dict[Role, np.ndarray]

    def select(self, places: Sequence[int]) -> "Measured":
        """Keep the names at these places."""
        columns = {role: at[list(places)] for role, at in self.columns.items()}
        return Measured([self.names[place] for place in places], columns)

    def used(self) -> np.ndarray:
        """List the columns that have a role."""
        every = np.concatenate(list(self.columns.values()))
        return np.sort(every[every >= 0])


def split_role(name: str) -> tuple[str, Role | None]:
    """Split ``S1 Detection Pval`` into whom it is about and what it holds."""
    if name.upper() == "VALUE":  # As in GEO's table of one sample.
        return "", Role.BETA
    if not PROBE.fullmatch(name):
        for role, pattern in _ROLES.items():
            if pattern.search(name):
                return pattern.sub("", name, count=1).strip(), role
    return name, None


def group_columns(table: Table, columns: Columns, kept: list[int], kind: str) -> Measured:
    """Gather the `kept` columns by their names, which are of this `kind`. One may be empty."""
    header = table.header
    if all(PROBE.fullmatch(header[at]) for at in kept):
        return Measured([header[at] for at in kept], {Role.BETA: np.array(kept, int)})
    split = _split(header, columns, kept)
    with_betas = {stem for stem, role in split.values() if role in (None, Role.BETA)}
    groups: list[tuple[str, dict[Role, int]]] = []
    by_name: dict[str, dict[Role, int]] = {}
    repeated = []
    for at, (stem, role) in split.items():
        last = groups[-1][0] if groups else ""
        # "1.Signal_A" after "SAMPLE 1", and a bare "Detection Pval", go with the column before.
        if not stem or (stem not in with_betas and last in with_betas and last.endswith(stem)):
            stem = last
        if stem not in by_name or (role is None and PROBE.fullmatch(stem)):
            by_name[stem] = {}
            groups.append((stem, by_name[stem]))
        if (role := role or Role.BETA) in by_name[stem] and role != Role.UNUSED:
            repeated.append(stem or header[at])
        by_name[stem][role] = at
    if repeated:
        raise InputError(f"{table.name} repeats {kind}: {examples(Counter(repeated))}.")
    found = {role for _, roles in groups for role in roles}
    return Measured(
        [stem for stem, _ in groups],
        {role: np.array([roles.get(role, -1) for _, roles in groups]) for role in found},
    )


def _split(header: list[str], columns: Columns, kept: list[int]) -> _Split:
    """Give each column's sample and role, and leave out the columns that have neither."""
    split = {at: split_role(header[at]) for at in kept}
    if lone := _one_sample(split):
        return lone
    if any(map(_GENOME_STUDIO.fullmatch, header)):
        # Columns of the array's manifest stand among the samples, and hold no decimals.
        return {
            at: (stem, role)
            for at, (stem, role) in split.items()
            if (stem if role else not _are_whole(columns[at]))
        }
    split = _without_tests(split | _terse_roles(split, columns), header)
    stems = Counter(stem for stem, _ in split.values())
    for at, (stem, role) in split.items():
        if role == Role.COVERAGE and not (stems[stem] > 1 and _are_whole(columns[at])):
            split[at] = header[at], None
    if _have_partners(split, header):
        return split | _shares_beside_coverage(split, columns)
    # Without partner columns, "methylated" or "beta" is only part of a name.
    places = list(split)
    whole: _Split = {at: (header[at], None) for at in places}
    pairs = list(zip(places[::2], places[1::2], strict=False))
    if 2 * len(pairs) == len(places) and all(_is_p(header, columns, *pair) for pair in pairs):
        whole |= dict.fromkeys(places[1::2], ("", Role.P))
    return whole


def _one_sample(split: _Split) -> _Split:
    """Take the betas and the first P of a file whose columns all describe one unnamed sample."""
    betas = [at for at, parts in split.items() if parts == ("", Role.BETA)]
    roles = [role for _, role in split.values()]
    if len(betas) != 1 or None in roles or roles.count(Role.BETA) > 1:
        return {}
    p = [at for at, (_, role) in split.items() if role == Role.P]
    return {at: ("", split[at][1]) for at in betas + p[:1]}


def _terse_roles(split: _Split, columns: Columns) -> _Split:
    """Find pairs such as ``S1_M`` and ``S1_U``, or ``S1`` and ``S1_p``. M1 and U1 are samples."""
    guesses: _Split = {}
    for at, (name, known) in split.items():
        for role, pattern in _TERSE_ROLES.items():
            if known is None and pattern.search(name) and _fit_role(columns[at], role):
                guesses[at] = pattern.sub("", name, count=1).strip(), role
    present = set((split | guesses).values())
    partners: dict[Role | None, list[Role | None]] = {
        Role.P: [None, Role.BETA, Role.METHYLATED],
        Role.UNUSED: [Role.BETA],
        Role.UNMETHYLATED: [Role.METHYLATED],
        Role.METHYLATED: [Role.UNMETHYLATED, Role.COVERAGE],
    }
    return {
        at: (stem, role)
        for at, (stem, role) in guesses.items()
        if not stem.isdigit() and any((stem, other) in present for other in partners[role])
    }


def _fit_role(cells: Sequence[str], role: Role) -> bool:
    if role == Role.UNUSED:
        return True
    if role == Role.P:
        return _are_near_zero(cells)
    return _are_whole(cells) or any(map(_PAST_ANY_PERCENTAGE.fullmatch, cells))


def _shares_beside_coverage(split: _Split, columns: Columns) -> _Split:
    """Take ``S1_meth`` beside ``S1_cov`` for betas, if it cannot count some of those reads."""
    places = {parts: at for at, parts in split.items()}
    pairs = {
        at: zip(columns[at], columns[places[stem, Role.COVERAGE]], strict=True)
        for at, (stem, role) in split.items()
        if role == Role.METHYLATED
        and (stem, Role.COVERAGE) in places
        and (stem, Role.UNMETHYLATED) not in places
    }
    cells = (pair for column in pairs.values() for pair in column if len(filled(pair)) == 2)
    if all(_are_whole(pair) and float(pair[0]) <= float(pair[1]) for pair in cells):
        return {}
    with_betas = {stem for stem, role in split.values() if role in (None, Role.BETA)}
    return {at: (split[at][0], Role.BETA) for at in pairs if split[at][0] not in with_betas}


def _without_tests(split: _Split, header: list[str]) -> _Split:
    """Leave out the P-values of tests, which unlike a detection P belong to no one sample."""
    stems = {stem for stem, role in split.values() if role != Role.P}
    strays = [
        at
        for at, (stem, role) in split.items()
        if role == Role.P and (not stem or stem not in stems) and "ction" not in header[at].lower()
    ]
    one_for_each = 2 * len(strays) > len(stems) and len(strays) <= len(stems)
    return split if one_for_each else {at: split[at] for at in split if at not in strays}


def _have_partners(split: _Split, header: list[str]) -> bool:
    roles = Counter(role for _, role in split.values())
    pairs = min(roles[Role.METHYLATED], roles[Role.UNMETHYLATED])
    if pairs and (4 * pairs > len(split) or any("signal" in header[at].lower() for at in split)):
        return True
    return bool(roles[Role.P] or roles[Role.COVERAGE] or (roles[Role.BETA] and roles[Role.UNUSED]))


def _are_whole(cells: Sequence[str]) -> bool:
    return all(cell.removesuffix(".0").isdigit() for cell in filled(cells))


def _is_p(header: list[str], columns: Columns, beta: int, at: int) -> bool:
    """Recognise ``X1.1`` after ``X1`` as its detection P, if most of it is close to zero."""
    return header[at] in (header[beta], f"{header[beta]}.1") and _are_near_zero(columns[at])


def _are_near_zero(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_NEAR_ZERO.fullmatch(cell)) for cell in cells) > len(cells)
