"""Lists, counts and signs as a sentence has them, for messages, figures and pages alike."""

from collections.abc import Iterable


def listed(items: Iterable[str]) -> str:
    """Join items as a sentence does: "a, b and c"."""
    names = list(items)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def count(total: float, noun: str = "sample", plural: str = "") -> str:
    """Write a count with its noun. The `plural` is by default the noun with an s."""
    return f"{total:,.0f} {noun if total == 1 else plural or noun + 's'}"


def with_minus(value: float, style: str) -> str:
    """Format a number with a true minus sign, because a line can break after a hyphen."""
    return format(value, style).replace("-", "−")
