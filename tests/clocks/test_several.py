from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from compendium import InputError, load_clock
from compendium.clocks.about import describe_clock
from compendium.clocks.load import load_clocks, named_clocks
from compendium.clocks.predict import predict_cohort
from compendium.clocks.several import needs, predict_clocks
from compendium.models.linear import AverageClock

AGES = np.linspace(25, 70, 12)


def test_several_clocks_give_what_each_gives_alone_and_the_rest_their_reasons(people):
    cohort = people(AGES, clocks=["grimage", "dnamtl"])
    clocks = load_clocks("blood,hannum,grimage,dnamtl,dunedinpace")
    found = predict_clocks(clocks, cohort)
    wide = found.wide()
    assert list(wide)[:6] == [
        "blood",
        "blood_low",
        "blood_high",
        "hannum",
        "grimage",
        "grimage_gdf15",
    ]
    assert list(wide)[-2:] == ["dnamtl", "note"]
    for name in found.tables:
        alone = predict_cohort(clocks[name], cohort)
        np.testing.assert_array_equal(wide[name], alone[clocks[name].value_column])
    assert list(found.skipped) == ["dunedinpace"]
    assert "--max-missing" in found.skipped["dunedinpace"]


def test_grimage_without_a_sheet_is_skipped_for_that_reason(people):
    cohort = people(AGES, clocks=["grimage"], age=np.nan)
    assert (
        "needs the sample's age"
        in predict_clocks(load_clocks("grimage"), cohort).skipped["grimage"]
    )


def test_only_an_age_gets_a_delta(people):
    table = predict_cohort(load_clock("dnamtl"), people(AGES, clocks=["dnamtl"]))
    assert list(table) == ["dnamtl", "age", "sites_used", "sites_missing", "note"]


def test_the_files_own_gaps_are_said_once_and_a_samples_on_its_row(people):
    cohort = people(AGES, clocks=["lin"])
    heaviest = load_clock("hannum").weights.abs().nlargest(4).index
    cohort = replace(cohort, betas=cohort.betas.drop(columns=heaviest[:2]))
    cohort.betas.loc["S1", heaviest[2:]] = np.nan
    cohort.betas.loc["S2", "cg22512670"] = np.nan
    found = predict_clocks(load_clocks("hannum,lin"), cohort)
    assert "hannum: in every sample, 2 of 71 CpGs" in found.cautions[0].text
    notes = found.wide()["note"]
    assert list(notes.index[notes.str.contains("reference values")]) == ["S1"]
    assert notes["S1"].startswith("hannum: 2 of the other 69 CpGs took reference values")


def test_a_trifle_that_the_file_lacks_is_said_once_even_for_one_clock(people):
    cohort = people([*AGES, 8])
    cohort = replace(cohort, betas=cohort.betas.drop(columns="cg22512670"))
    found = predict_clocks(load_clocks("hannum"), cohort)
    assert "in every sample, 1 of 71 CpGs" in found.cautions[-1].text
    table = found.table()
    assert (table["sites_missing"] == 1).all()
    assert list(table.index[table["note"] != ""]) == ["S12"]
    assert "reference values" not in table["note"]["S12"]


def test_a_row_does_not_depend_on_the_other_samples(people):
    cohort, clocks = people([8, *AGES], clocks=["dunedinpace"]), load_clocks("hannum,dunedinpace")
    cohort.betas.iloc[0, ::9] = np.nan
    together, alone = (
        predict_clocks(clocks, part).wide() for part in [cohort, cohort.subset(["S0"])]
    )
    pd.testing.assert_frame_equal(alone, together[:1])
    assert "hannum: its stated age is outside" in alone["note"].item()


def test_only_zhangs_clock_makes_the_reader_look_at_every_probe():
    assert needs(load_clocks("hannum,zhang"))["whole_array_stats"]
    assert needs(load_clocks("hannum")) == {
        "sites": list(load_clock("hannum").sites_),
        "whole_array_stats": False,
    }


def test_a_level_is_refused_where_no_clock_has_an_interval(people):
    with pytest.raises(InputError, match="hannum, lin gives none"):
        predict_clocks(load_clocks("hannum,lin"), people(AGES), level=0.95)


def test_every_published_clock_is_described_and_only_years_are_ages():
    abouts = {name: describe_clock(clock) for name, clock in named_clocks().items()}
    assert len(abouts) >= 37
    not_ages = {"pace", "telomere length", "gestation", "cell divisions", "trait"}
    assert not any(about.is_age for about in abouts.values() if about.kind in not_ages)
    assert (abouts["grimage2"].inputs, abouts["blood"].tissue) == (("age", "sex"), "blood")
    assert abouts["dunedinpace"].citation.bibtex().startswith("@article{belsky2022,\n  author = {")


def test_a_published_clock_ends_a_pipeline_and_fitting_leaves_it_alone(people):
    cohort, clock = people(AGES), load_clock("hannum")
    pipeline = make_pipeline(FunctionTransformer(lambda percent: percent / 100), clock)
    pipeline.fit(100 * cohort.betas, AGES[::-1])
    np.testing.assert_allclose(pipeline.predict(100 * cohort.betas), clock.predict(cohort.betas))


def test_published_and_frozen_clocks_feed_a_later_step(people):
    cohort = people(AGES, clocks=["grimage"])
    table = cohort.betas.join(cohort.samples[["age", "sex"]])
    fitted = AverageClock(5).fit(cohort.betas, AGES)
    clocks = make_union(load_clock("hannum"), load_clock("grimage"), FrozenEstimator(fitted))
    outcome = 3 * fitted.predict(cohort.betas) - load_clock("grimage").predict(table)
    pipeline = make_pipeline(clocks, LinearRegression())
    assert cross_val_score(pipeline, table, outcome, cv=2).min() == pytest.approx(1)
