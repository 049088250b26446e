"""What the pacemaker for all blood found: its sentences and tables, and its claims."""

from compendium.book.findings.epm_universal.ledger import claims
from compendium.book.findings.epm_universal.prose import (
    accuracy_found,
    answer,
    choice,
    detections,
    merging,
    moderators,
    preparation,
    r2_table,
    sex,
)

__all__ = [
    "accuracy_found",
    "answer",
    "choice",
    "claims",
    "detections",
    "merging",
    "moderators",
    "preparation",
    "r2_table",
    "sex",
]
