"""What the chapter on the variation score found. Tables are those of `predict_cohort`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from compendium.book.chapter import Chapter
from compendium.book.findings import paper_design as design
from compendium.book.findings.paper_design import show_stored as show_stored
from compendium.clocks.predict import predict_cohort
from compendium.cohorts.cohort import Cohort
from compendium.figures import variation_score as draw
from compendium.models.wkde.clock import WKDEClock
from compendium.models.wkde.splits import PER_BIN, Splits
from compendium.reading.sex_words import FEMALE, MALE
from compendium.stats.acceleration import compare_groups
from compendium.stats.groups import rank_sum

_BY_SEX = ["delta_age", "variation_score"]
_FEWEST_OF_EACH_SEX = 10
_UNEQUAL_AGES = "Our women and men differ in age, and the paper's test does not adjust for that."


def by_hand(chapter: Chapter, score: np.ndarray, validated: pd.DataFrame) -> None:
    """Offer the prose the typical score, and how far the lesson's own is from the package's."""
    packaged = validated["variation_score"]
    chapter.glue(rounding=round((score - packaged).abs().median(), 2), typical=packaged.median())


def parts(chapter: Chapter, between: np.ndarray, within: np.ndarray) -> None:
    """Offer the prose the two parts of the score, which are given as variances."""
    chapter.glue(
        between=np.median(np.sqrt(between)),
        within=np.median(np.sqrt(within)),
        share=100 * np.median(between / (between + within)),
    )


def sexes(chapter: Chapter, results: Mapping[str, pd.DataFrame], everyone: Cohort) -> None:
    """Show the paper's comparison of women with men, or the stored one if either is absent."""
    women, men = _women_and_men(results, everyone)
    if min(len(women), len(men)) < _FEWEST_OF_EACH_SEX:
        chapter.say("This cohort does not label enough of both sexes. Here are studies that do.")
        chapter.stored("sexes")
        chapter.stored("sexes_at_equal_age")
        return
    p_values = {column: rank_sum(women[column], men[column]).pvalue for column in _BY_SEX}
    chapter.figure(
        draw.sexes(women, men, p_values),
        "Delta age and the variation score by sex, in the training and validation samples of one "
        "split, with the p-values of rank-sum tests. The women's median age is "
        f"{women['age'].median():.0f} and the men's {men['age'].median():.0f}.",
        alt="Box plots of delta age and of the variation score for women and men.",
        store="sexes",
        data=everyone,
    )
    both, sex = pd.concat([women, men]), everyone.samples["sex"]
    delta, score = (
        compare_groups(both[column], sex, both[["age"]], FEMALE).loc[MALE] for column in _BY_SEX
    )
    chapter.say(
        f"At equal age, the men's delta age differs from the women's by {delta['difference']:.2f} "
        f"years (p = {delta['p']:.2g}), and their score by {score['difference']:.2f} "
        f"(p = {score['p']:.2g}).",
        store="sexes_at_equal_age",
    )


def claims(chapter: Chapter, splits: Splits, clock: WKDEClock) -> None:
    """Record the claims of Fig. 3, refitting `clock` on every split, and give the answer."""
    rows = []
    for split in splits:
        fitted = chapter.fit(clock, split.training)
        results = {
            side: predict_cohort(fitted, people).dropna(subset="predicted_age")
            for side, people in split.sides.items()
        }
        rows.append(_measure(results) | _test_sexes(results, splits.cohort))
    found = pd.DataFrame(rows)

    unlike = design.other_design(splits, len(clock.sites_))
    reasons = {"peak_age": unlike}
    for side in ["training", "validation"]:
        reasons[f"{side}_coverage"] = unlike
        # The score follows an arch, so all of these hang on which ages were sampled.
        for column in ["age", "predicted_age", "delta_age"]:
            reasons[f"{side}_{column}"] = unlike or design.SPREAD_OF_AGES
    if "sex_age" in found:
        confounded = _UNEQUAL_AGES if found["sex_age"].median() < 0.05 else ""
        reasons |= {f"sex_{column}": unlike or confounded for column in _BY_SEX}
    for id, reason in reasons.items():
        design.record(chapter, id, found[id], splits, reason)
    _answer(chapter, splits, found)


def peak_age(table: pd.DataFrame) -> float:
    """Return the middle of the five-year bin with the highest median score.

    A bin of under 15 people does not compete, since its median is mostly chance.
    """
    by_age = table.groupby(table["age"] // 5 * 5 + 2.5)["variation_score"]
    medians = by_age.median()[by_age.size() >= PER_BIN]
    return float(medians.idxmax()) if len(medians) else np.nan


def _measure(results: Mapping[str, pd.DataFrame]) -> dict[str, float]:
    # Validation alone has too few people outside 25 to 75 for the peak to fall anywhere else.
    found = {"peak_age": peak_age(pd.concat(results.values()))}
    for side, table in results.items():
        score = table["variation_score"]
        found[f"{side}_coverage"] = 100 * (table["delta_age"].abs() <= score).mean()
        found[f"{side}_width"] = 2 * score.median()
        for column in ["age", "predicted_age", "delta_age"]:
            found[f"{side}_{column}"] = table[column].corr(score) ** 2
    return found


def _women_and_men(
    results: Mapping[str, pd.DataFrame], everyone: Cohort
) -> tuple[pd.DataFrame, pd.DataFrame]:
    pooled = pd.concat(results.values())
    sex = everyone.samples["sex"][pooled.index]
    return pooled[sex == FEMALE], pooled[sex == MALE]


def _test_sexes(results: Mapping[str, pd.DataFrame], everyone: Cohort) -> dict[str, float]:
    women, men = _women_and_men(results, everyone)
    if min(len(women), len(men)) < _FEWEST_OF_EACH_SEX:
        return {}
    columns = [*_BY_SEX, "age"]
    return {f"sex_{column}": rank_sum(women[column], men[column]).pvalue for column in columns}


def _answer(chapter: Chapter, splits: Splits, found: pd.DataFrame) -> None:
    text = (
        f"{design.setting(splits)}, {design.spread(found['validation_coverage'], unit=' %')} of "
        "real ages lie within one score of the prediction, where the paper has 99 %. That band is "
        f"{found['validation_width'].median():.0f} years wide."
    )
    if not splits.by_rule:
        stored = design.stored_values(chapter)["validation_coverage"]
        text += f" In a stored run on unseen real studies, it holds {stored:.1f} %."
    chapter.answer(f"{text} The score is a measure of spread among CpGs, and no error bar.")
