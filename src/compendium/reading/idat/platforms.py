"""Illumina's methylation arrays, told apart by the number of addresses in a file."""

# The ranges of minfi (read.meth.R) and mepylome (arrays.py). EPIC was scanned in two layouts.
_HUMAN = {
    range(55_200, 55_401): "27K",
    range(622_000, 623_001): "450K",
    range(1_032_000, 1_033_001): "EPIC",
    range(1_050_000, 1_053_001): "EPIC",
    range(1_100_000, 1_108_001): "EPICv2",
}
_OTHERS = {
    range(41_000, 41_101): "the mammalian array",
    range(54_700, 54_801): "the allergy array",
    range(315_000, 362_001): "the mouse array",
    range(384_400, 384_601): "the Methylation Screening Array",
}
PLATFORMS = tuple(dict.fromkeys(_HUMAN.values()))


def platform_of(n_addresses: int, slack: float = 0) -> str | None:
    """Name the array that has this many addresses, give or take the share `slack`."""
    for counts, name in _HUMAN.items():
        if counts.start * (1 - slack) <= n_addresses < counts.stop * (1 + slack):
            return name
    return None


def other_array(n_addresses: int) -> str | None:
    """Name an array that is known, but not read."""
    return next((name for counts, name in _OTHERS.items() if n_addresses in counts), None)
