"""What the chapter on deaths found."""

from compendium.book.findings.lbc_survival.ledger import claims
from compendium.book.findings.lbc_survival.nhanes import show_nhanes
from compendium.book.findings.lbc_survival.sentences import (
    answer,
    censoring,
    count_hits,
    describe,
    model_notes,
    real_scan,
    replication,
    say_if_narrow,
    site_ratios,
)

__all__ = [
    "answer",
    "censoring",
    "claims",
    "count_hits",
    "describe",
    "model_notes",
    "real_scan",
    "replication",
    "say_if_narrow",
    "show_nhanes",
    "site_ratios",
]
