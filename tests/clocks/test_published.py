import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compendium import read_cohort
from compendium.clocks.catalogue import PUBLISHED
from compendium.clocks.predict import suspect
from compendium.clocks.published import PublishedClock
from compendium.errors import InputError
from compendium.files import SOURCES
from compendium.models.remarks import Concern, remarks_of
from compendium.wheels import biolearn_file

REFERENCE = Path(__file__).parents[1] / "reference/published_clocks.py"
SCRIPT = runpy.run_path(str(REFERENCE))
STORED = pd.read_csv(REFERENCE.with_suffix(".csv"), index_col="clock").drop(columns="tool")
# Zhang's intercept is rounded differently from tool to tool, and MiAge is a numerical search.
TOLERANCES = {"zhang": 0.01, "miage": 0.1}


@pytest.fixture(scope="module")
def arrays():
    return SCRIPT["simulated_arrays"](biolearn_file("sesame_450k_median.csv"))


@pytest.fixture(scope="module")
def real(studies):
    return pd.read_csv(studies / "gse40279_clock_cpgs.csv.gz").filter(regex=r"^c[gh]")


def profile(clock):
    return clock.reference.to_frame("person").T


@pytest.mark.parametrize("name", PUBLISHED)
def test_values_match_another_tool(name, arrays):
    clock, expected = PublishedClock(name), STORED.loc[name].dropna()
    table = clock.predict_table(arrays, **SCRIPT["SHEET"])
    found = table.loc[expected.index, clock.value_column]
    assert len(expected) >= 5
    np.testing.assert_allclose(found, expected, atol=TOLERANCES.get(name, 1e-5))


@pytest.mark.parametrize(("name", "count"), [("grimage", 8), ("grimage2", 10)])
def test_grimages_parts_match_another_tool(name, count, arrays):
    table = PublishedClock(name).predict_table(arrays, **SCRIPT["SHEET"]).add_prefix(f"{name}_")
    expected = STORED.filter(like=f"{name}_", axis=0).T
    assert expected.shape[1] == count
    np.testing.assert_allclose(table[expected.columns], expected, rtol=1e-8)


def test_dunedinpace_treats_ties_and_gaps_as_its_authors_do(arrays):
    for awkward, betas in SCRIPT["awkward_for_pace"](arrays).items():
        expected = STORED.loc[f"dunedinpace with {awkward}"].dropna()
        np.testing.assert_allclose(
            PublishedClock("dunedinpace").predict(betas), expected, atol=1e-5
        )


def test_dunedinpace_needs_its_background_and_is_never_called_an_age():
    clock = PublishedClock("dunedinpace")
    table = clock.predict_table(profile(clock).loc[:, clock.weights != 0])
    assert list(table) == ["dunedinpace", "sites_used", "sites_missing", "note"]
    assert table["note"].item().startswith("no value: only 173 of the clock's 20,000 CpGs")


def test_telomeres_have_a_positive_length():
    clock = PublishedClock("dnamtl")
    assert 6 < clock.predict(profile(clock))[0] < 8


def test_miage_recovers_planted_divisions_from_the_cpgs_that_are_there():
    b, c, d = pd.read_csv(biolearn_file("MiAge.csv"), index_col=0).T.to_numpy()
    clock, divisions = PublishedClock("miage"), np.array([[30], [700], [4000]])
    betas = pd.DataFrame(c + d * b ** (divisions - 1), columns=clock.sites_).iloc[:, 20:]
    np.testing.assert_allclose(clock.predict(betas), divisions.ravel(), rtol=1e-3)


def test_grimage_says_which_samples_lack_an_age_or_a_sex():
    clock = PublishedClock("grimage")
    betas = profile(clock).iloc[[0] * 5].reset_index(drop=True)
    age, sex = [50, 50, np.nan, 50, 600], ["F", "male", "female", None, "male"]
    table = clock.predict_table(betas, age=age, sex=sex)
    assert table["predicted_age"].notna().tolist() == [True, True, False, False, False]
    assert table["predicted_age"][1] - table["predicted_age"][0] == pytest.approx(1.902, abs=1e-3)
    for note, words in zip(table["note"][2:], ["'s age", "'s sex", "impossible"], strict=True):
        assert words in note
    np.testing.assert_array_equal(
        clock.predict(betas.assign(age=age, sex=sex)), table["predicted_age"]
    )
    with pytest.raises(InputError, match="needs each sample's age and sex"):
        clock.predict(betas)


def test_known_ages_of_real_samples(real):
    horvath, hannum = (PublishedClock(name).predict(real[:3]) for name in ("horvath", "hannum"))
    np.testing.assert_allclose(horvath, [52.171, 75.457, 62.613], atol=1e-3)
    np.testing.assert_allclose(hannum, [67.135, 86.168, 68.953], atol=1e-3)


def test_zhang_takes_the_whole_arrays_statistics_in_place_of_the_array(arrays):
    clock, whole = PublishedClock("zhang"), arrays[:2]
    stats = pd.DataFrame(
        {"array_mean": np.nanmean(whole, 1), "array_sd": np.nanstd(whole, 1, ddof=1)},
        whole.index,
    ).assign(array_sites=whole.shape[1])
    table = clock.predict_table(whole[clock.sites_], stats[::-1])
    np.testing.assert_allclose(table["predicted_age"], clock.predict(whole))


def test_zhang_gives_no_age_from_its_own_cpgs_alone():
    clock = PublishedClock("zhang")
    row = clock.predict_table(profile(clock)).iloc[0]
    assert np.isnan(row["predicted_age"])
    assert "whole array (300,000 probes or more), but this one has 514" in row["note"]


def test_a_light_gap_takes_the_reference_value_and_says_so():
    clock = PublishedClock("hannum")
    whole = profile(clock)
    row = clock.predict_table(whole.drop(columns="cg22512670")).iloc[0]
    assert row["predicted_age"] == pytest.approx(clock.predict(whole)[0])
    assert row["note"].startswith("1 of 71 CpGs took reference values")


def test_hannum_on_epic_gives_an_age_and_its_expected_shift():
    clock = PublishedClock("hannum")
    absent = ["cg24079702", "cg14361627", "cg07927379", "cg18473521", "ch.13.39564907R"]
    betas = profile(clock).drop(columns=[*absent, "cg09651136"])
    row = clock.predict_table(betas).iloc[0]
    assert row["predicted_age"] == pytest.approx(clock.predict(profile(clock))[0])
    assert re.fullmatch(r"6 of 71 CpGs .* shift the age by about [23]\.\d years", row["note"])
    refused = clock.set_params(max_shift=1).predict_table(betas).iloc[0]
    assert np.isnan(refused["predicted_age"])
    assert "the limit is 1 (--max-shift)" in refused["note"]


@pytest.mark.parametrize(("array", "refused"), [("epic", []), ("epic_v2", ["dunedinpoam"])])
def test_the_newer_arrays_support_the_clocks(array, refused, studies, arrays):
    probes = pd.read_csv(studies / f"probes/{array}.csv.gz")["probe"].str.split("_").str[0]
    betas = arrays.loc[["A"], arrays.columns.isin(probes)].join(SCRIPT["SHEET"])
    assert [n for n in PUBLISHED if np.isnan(PublishedClock(n).predict(betas)[0])] == refused


def test_the_manual_lists_every_clock_with_its_number_of_cpgs():
    page = (SOURCES / "docs/published_clocks.md").read_text("utf-8")
    for name, recipe in PUBLISHED.items():
        count = np.count_nonzero(PublishedClock(name).weights)
        assert re.search(
            rf"^\| `{name}` .*{re.escape(recipe.citation.doi)}.* {count:,} ", page, re.M
        )


def test_too_many_gaps_give_no_age_and_name_the_rule():
    clock = PublishedClock("horvath")
    assert np.isfinite(clock.predict(profile(clock).iloc[:, 105:])[0])
    row = clock.predict_table(profile(clock).iloc[:, 120:]).iloc[0]
    assert np.isnan(row["predicted_age"])
    assert "34% are missing, and the limit is 30% (--max-missing)" in row["note"]


def test_a_gap_does_not_hide_an_impossible_age():
    clock = PublishedClock("lin")
    betas = (profile(clock) - 0.2 * np.sign(clock.weights)).clip(0, 1).iloc[:, 1:]
    note = clock.predict_table(betas)["note"].item()
    assert "1 of 99 CpGs took reference values" in note
    assert "outside the human lifespan" in note


@pytest.mark.parametrize("name", ["horvath", "hannum", "phenoage", "dunedinpace", "smoking"])
def test_values_changed_as_a_whole_are_suspect(name):
    clock = PublishedClock(name)
    usual = clock.reference
    changed = [usual * 0.8, usual * 0 + 0.5, 0.5 + (usual - 0.5) * 0.6, 1 - usual]
    table = clock.predict_table(pd.DataFrame([usual, *changed]).reset_index(drop=True))
    assert suspect(table).tolist() == [False, True, True, True, True]


@pytest.mark.parametrize("name", ["horvath", "hannum"])
def test_few_real_samples_get_a_note(name, real):
    assert (PublishedClock(name).predict_table(real)["note"] != "").mean() < 0.01


def test_no_published_clock_doubts_the_real_replicates(studies):
    betas = read_cohort(studies / "replicates/betas.csv.gz").betas
    for name in ["horvath", "hannum", "phenoage", "hrsinch-phenoage", "skin-blood", "smoking"]:
        table = PublishedClock(name).predict_table(betas)
        concerns = {remark.concern for note in table["note"] for remark in remarks_of(note)}
        assert concerns <= {Concern.SMALL_GAPS}, name


@pytest.mark.parametrize("name", ["horvath", "hannum", "phenoage", "han", "zhang"])
def test_the_embedded_blood_gets_coverage_and_no_age(name, blood):
    clock = PublishedClock(name)
    table = clock.predict_table(blood.betas[:20])
    assert table["predicted_age"].isna().all()
    assert table["sites_used"].max() == blood.betas.columns.isin(clock.sites_).sum()


@pytest.mark.parametrize("name", ["horvath", "hannum"])
def test_filled_gaps_move_real_ages_by_about_what_the_note_says(name, real):
    clock = PublishedClock(name)
    betas = real[clock.sites_]
    rng = np.random.default_rng(0)
    gaps = rng.random(betas.shape) < rng.uniform(0, 0.1, (len(betas), 1))
    shift = clock.predict(betas.mask(gaps)) - clock.predict(betas)
    answered = ~np.isnan(shift)
    ratio = np.linalg.norm(shift[answered]) / np.linalg.norm(clock.expected_shift(~gaps)[answered])
    assert answered.sum() > 200
    assert 0.6 < ratio < 1.25


@given(
    st.sampled_from(["horvath", "hannum", "han", "epitoc2", "miage", "dunedinpoam"]),
    st.integers(0, 1000),
)
def test_a_sample_does_not_depend_on_the_others_or_on_column_order(name, seed):
    clock, rng = PublishedClock(name), np.random.default_rng(seed)
    betas = pd.DataFrame(rng.random((4, len(clock.sites_))), columns=clock.sites_)
    betas = betas.mask(rng.random(betas.shape) < 0.02)
    alone = clock.predict_table(betas.iloc[[2], ::-1])
    pd.testing.assert_frame_equal(alone, clock.predict_table(betas).iloc[[2]])


def test_bad_use_is_refused():
    clock = PublishedClock("lin")
    with pytest.raises(InputError, match="fractions from 0 to 1"):
        clock.predict(100 * profile(clock))
    with pytest.raises(InputError, match="Did you mean 'hannum'"):
        PublishedClock("hanum").predict(profile(clock))


def test_noise_and_impossible_ages_are_noted():
    clock = PublishedClock("hannum")
    usual = clock.reference
    noise = np.random.default_rng(0).random(len(usual))
    betas = pd.DataFrame(
        [usual, usual * 0 + noise, (usual + 0.2 * np.sign(clock.weights)).clip(0, 1)]
    )
    notes = clock.predict_table(betas.reset_index(drop=True))["note"].str[:11]
    assert list(notes) == ["", "unlike the ", "outside the"]
