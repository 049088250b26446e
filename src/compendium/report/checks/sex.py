"""Is each sample of the sex that the sheet states?"""

import pandas as pd

from compendium.arrays.sex import sex_from_betas
from compendium.cohorts.cohort import Cohort
from compendium.errors import InputError
from compendium.report.checks.check import Check, Flag, flagged

TITLE = "Sex"
_FEWEST_PROBES = 10
# A sheet in the wrong order gets about half of the sexes wrong, and reversed codes all of them.
_WRONG_SHEET = 1 / 3
_MOST_SLIPS = 10


def predict_sex(cohort: Cohort) -> pd.DataFrame:
    """Return each sample's ``sex``, and its ``X`` and ``Y`` scores if betas told it."""
    if "signal_sex" in cohort.samples and cohort.samples["signal_sex"].notna().any():
        return cohort.samples["signal_sex"].to_frame("sex")
    try:
        return sex_from_betas(cohort.betas, min_probes=_FEWEST_PROBES)
    except InputError:
        return pd.DataFrame({"sex": None}, cohort.samples.index)


def check_sex(stated: pd.Series, predicted: pd.DataFrame) -> Check:
    """Compare the stated sex with that from `predict_sex`."""
    scores = predicted.reindex(columns=["X", "Y"])
    unclear = flagged(
        scores["X"] * scores["Y"] > 0,
        "its X and Y probes disagree about its sex: mixed DNA, or an unusual karyotype",
        failed=False,
    )
    called = predicted["sex"]
    if called.isna().all():
        return Check(TITLE, "The data have too few probes on X and Y.", ran=False)
    if not (known := stated.notna() & called.notna()).any():
        return Check(TITLE, "The sheet states no sex to compare with.", unclear, ran=False)
    how = f"Compared the stated sex of {known.sum():,} samples with their X and Y probes."
    wrong = known & (stated != called)
    if wrong.sum() > max(_MOST_SLIPS, _WRONG_SHEET * known.sum()):
        warning = (
            f"The stated sex is wrong for {wrong.sum():,} of {known.sum():,} samples. Either its "
            "codes are reversed, or the sheet's rows do not belong to these samples."
        )
        return Check(TITLE, how, unclear, warning)
    mismatches = [
        Flag(sample, f"sex mismatch: stated {stated[sample]}, but reads {called[sample]}")
        for sample in stated.index[wrong]
    ]
    return Check(TITLE, how, mismatches + unclear)
