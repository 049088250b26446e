"""Chapters that analyse several cohorts side by side, each with settings of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from compendium.book.chapter import Chapter, as_arguments
from compendium.book.plans import check_kind
from compendium.cohorts.cohort import Cohort
from compendium.cohorts.training import measured_in, unrelated
from compendium.errors import InputError


def read_entry(chapter: Chapter, entry: Any, **options: Any) -> Cohort:
    """Read a cohort as `Chapter.read` does. A mapping may also set its ``name`` and ``study``."""
    given = as_arguments(entry)
    name, study = str(given.pop("name", "")), given.pop("study", None)
    cohort = chapter.read(given, name=name, **options)
    sheet = cohort.samples.assign(study=study) if study else cohort.samples
    return replace(cohort, samples=sheet)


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
        given = as_arguments(entry)
        own = {key: _setting(key, given.pop(key, usual), usual) for key, usual in defaults.items()}
        cohort = read_entry(chapter, given, **options)
        if cohort.name in cohorts:
            raise InputError(f"Two cohorts are called {cohort.name!r}. Give each its own name.")
        cohorts[cohort.name], settings[cohort.name] = cohort, own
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
