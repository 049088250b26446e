"""Chapters that analyse several cohorts side by side, each with settings of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from compendium.book.chapter import Chapter
from compendium.book.plans import check_kind
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.training import measured_in, unrelated
from compendium.errors import InputError


def read_entries(
    chapter: Chapter,
    entries: Any,
    defaults: Mapping[str, Any],
    *,
    most: int | None = None,
    **options: Any,
) -> tuple[dict[str, Cohort], dict[str, dict[str, Any]]]:
    """Read each item of a list as a cohort of its own. Return the cohorts and settings by name.

    An item that is a mapping may set its ``name``, its ``study``, any of `defaults`, and any
    argument of `read_cohort`, in place of those in `options`. More than `most` items are refused.
    """
    if not entries:
        raise InputError("The list of cohorts is empty. Name at least one.")
    entries = entries if isinstance(entries, list) else [entries]
    if most and len(entries) > most:
        raise InputError(f"This chapter compares at most {most} cohorts, not {len(entries)}.")
    cohorts: dict[str, Cohort] = {}
    settings = {}
    for entry in entries:
        given = dict(entry) if isinstance(entry, Mapping) else {"source": entry}
        own = {key: _setting(key, given.pop(key, usual), usual) for key, usual in defaults.items()}
        name, study = str(given.pop("name", "")), given.pop("study", None)
        cohort = chapter.read(given, role=name, **options)
        name = name or cohort.name
        if name in cohorts:
            raise InputError(f"Two cohorts are called {name!r}. Give each a name of its own.")
        sheet = cohort.samples.assign(study=study) if study else cohort.samples
        cohorts[name] = replace(cohort, name=name, samples=sheet)
        settings[name] = own
    return cohorts, settings


def training_sets(
    pool: Cohort,
    cohorts: Mapping[str, Cohort],
    n: int | None,
    seed: int = 0,
    *,
    required: bool = True,
) -> dict[str, Cohort]:
    """Give each cohort up to `n` unrelated people of `pool`, at the CpGs that it measured.

    The people are the same for all. A cohort with none of the pool's CpGs is refused; or, if a
    clock is not `required`, no cohort gets a training set, so that all are analysed alike.
    """
    strangers = unrelated(pool, list(cohorts.values()), n, seed)
    found = {name: measured_in(cohort, strangers, required) for name, cohort in cohorts.items()}
    return {} if any(training.betas.empty for training in found.values()) else found


def _setting(key: str, value: Any, usual: Any) -> Any:
    if isinstance(usual, list) and isinstance(value, str):
        return [value]
    if isinstance(usual, bool):
        check_kind(key, value, usual)
    return value
