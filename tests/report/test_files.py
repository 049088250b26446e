import re
from copy import deepcopy
from dataclasses import replace

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from fixtures.study import case_control, clocks

from compendium import InputError, load_clock, make_report, save_clock
from compendium.report.numbers import number, p_value

LABELS = {"control": "对照", "case": "<script>$0_$25k"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    cohort = case_control(40, shift=4)
    cohort.samples["group"] = cohort.samples["group"].map(LABELS)
    cohort.samples.loc["S3", "age"] = 75
    report = make_report(cohort, clocks=clocks(), test="group", baseline={"group": "对照"})
    return report, report.save(tmp_path_factory.mktemp("report")).parent


def test_the_page_leads_with_the_findings_and_needs_no_other_file(saved):
    report, folder = saved
    page = BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")
    assert page.h2.text == "Findings"
    assert page.dt.text == "group: <script>$0_$25k vs 对照"
    assert number(report.tests["estimate"][0], signed=True) in page.dd.text
    assert "These data are simulated" in page.header.text
    assert not page.select("script, link, pre, code")
    assert all(image["src"].startswith("data:") and image["alt"] for image in page("img"))
    assert len(page("img")) == len(list(folder.glob("figures/*.svg"))) == 5


def test_figures_keep_labels_as_text_and_mark_what_failed(saved):
    drawing = (saved[1] / "figures/column_1.svg").read_text("utf-8")
    for text in ["对照 (20)", "&lt;script&gt;$0_$25k (19)", "left out of the fits", "SIMULATED"]:
        assert text in drawing


def test_the_tables_hold_the_reports_numbers(saved):
    report, folder = saved
    samples = pd.read_csv(folder / "samples.csv", index_col="sample")
    assert list(samples["check"].dropna().index) == ["S3"]
    assert {"own", "own_low", "own_residual", "own_cell_residual", "nk"} <= set(samples)
    tests = pd.read_csv(folder / "tests.csv")
    assert list(tests)[:7] == ["clock", "term", "estimate", "low", "high", "p", "p_adjusted"]
    assert list(tests["p"]) == pytest.approx(list(report.tests["p"]), rel=1e-5)


def test_the_methods_cite_what_was_run_and_no_more(saved):
    text = (saved[1] / "methods.md").read_text("utf-8").partition("## References")[0]
    keys = re.findall(r"@article\{(\w+),", (saved[1] / "references.bib").read_text("utf-8"))
    cited = {
        f"{name.lower()}{year}" for name, year in re.findall(r"\((\w+)[\w .]* (\d{4})\)", text)
    }
    assert (
        cited
        == set(keys)
        == {"holm1979", "houseman2012", "mackinnon1985", "reinius2012", "wang2021"}
    )
    assert "the 1 sample that failed" in text


def test_a_second_report_replaces_the_first_but_no_file_of_the_users(tmp_path):
    cohort = case_control(20)
    make_report(cohort, clocks=clocks(), test="group").save(tmp_path)
    (tmp_path / "figures/mine.svg").write_text("mine")
    plain = make_report(cohort.subset(["S0"]), clocks=clocks())
    plain.save(tmp_path)
    assert not (tmp_path / "figures/effect_1.svg").exists()
    assert (tmp_path / "figures/mine.svg").exists()
    (tmp_path / "methods.md").write_text("edited")
    with pytest.raises(InputError, match=r"changes to methods\.md"):
        plain.save(tmp_path)


def test_the_command_goes_from_files_to_the_page(command, tmp_path):
    cohort = case_control(40, shift=4)
    cohort.betas.T.to_csv(tmp_path / "betas.csv")
    cohort.samples.assign(plate=[1, 1, 2, 2, 3] * 8).to_csv(tmp_path / "sheet.csv")
    save_clock(clocks()["own"], tmp_path / "own.npz")
    given = ["report", "betas.csv", "--samples", "sheet.csv", "--clock", "own.npz,horvath"]
    code, printed, said = command(
        *given, "--test", "Group", "--adjust", "sex,plate", "--out", "out"
    )
    assert (code, printed) == (0, "")
    assert "cannot support horvath" in said
    first = pd.read_csv(tmp_path / "out/tests.csv").iloc[0]
    assert first["adjusted_for"] == "age, sex and plate"
    assert first["low"] < 4 < first["high"]

    code, _, said = command(*given, "--test", "gruop", "--out", "refused")
    assert code == 1
    assert "Did you mean 'group'" in said
    assert not (tmp_path / "refused").exists()

    code, _, said = command("report", "betas.csv", "--samples", "out/samples.csv", "--out", "out")
    assert code == 1
    assert "is an input of this run" in said


def test_a_study_in_which_every_array_fails_still_gets_its_page(tmp_path):
    cohort = case_control(12)
    signals = {"log_methylated": 9, "log_unmethylated": 9, "intensity_passes": False}
    cohort = replace(cohort, samples=cohort.samples.assign(failed_probes=0.2, **signals))
    report = make_report(cohort, clocks=clocks(), test="group")
    assert "12 of the 12 samples of the cohort failed" in report.warnings[0]
    assert report.tests["samples"][0] == 12
    assert (report.save(tmp_path).parent / "figures/signals.svg").exists()


def test_data_that_no_clock_can_read_are_refused():
    with pytest.raises(InputError, match=r"No clock can run on simulated\. hannum: only"):
        make_report(case_control(4), clocks={"hannum": load_clock("hannum")})


@pytest.mark.parametrize(
    ("value", "text"), [(-1.234, "−1.23"), (0.01234, "0.012"), (45.67, "45.7"), (12345.6, "12,346")]
)
def test_numbers_keep_the_digits_that_matter(value, text):
    assert number(value) == text


def test_a_p_value_is_never_rounded_across_the_threshold():
    assert [p_value(p) for p in (0.04996 - 1e-4, 0.5, 2e-7)] == ["0.0499", "0.50", "2.0e−7"]


def test_a_sheet_column_is_kept_beside_a_clock_of_the_same_name():
    cohort = case_control(40, shift=4)
    cohort.samples["smoking"] = cohort.samples["group"]
    samples = make_report(cohort, clocks={"smoking": clocks()["own"]}, test="smoking").samples
    assert list(samples["stated_smoking"]) == list(cohort.samples["group"])
    assert samples["smoking"].corr(samples["age"]) > 0.9


def test_a_shared_name_is_not_taken_as_proof_that_a_clock_saw_the_study(tmp_path):
    cohort, clock = case_control(40, shift=4), deepcopy(clocks()["own"])
    clock.training_["studies"] = list(cohort.studies)
    page = make_report(cohort, clocks={"own": clock}).save(tmp_path).read_text("utf-8")
    assert "trained on a study of the same name" in page
    assert "trained on this study" not in page
