"""The report on the kinds of cohort that users bring, run in this process for speed."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from compendium import InputError, JointClock, WKDEClock, load_clock, save_clock
from compendium.arrays.cells import cell_reference
from compendium.book import outputs
from compendium.book.plans import defaults, source_notebook


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Run the chapter without its lessons; return what it says, and its CSV."""
    shown = []
    monkeypatch.setattr(outputs, "show", lambda content, *_, **more: shown.append((content, more)))
    monkeypatch.setattr(
        "compendium.book.chapter.glue",
        lambda _, html, **__: shown.append(({"text/html": html.data}, {})),
    )
    monkeypatch.setattr("compendium.book.chapter.figure_bytes", lambda figure: b"")

    def run(betas, sheet=None, **parameters):
        betas.T.to_csv(cohort := tmp_path / "betas.csv")
        scope = defaults("your_cohort") | {"cohort": str(cohort)} | parameters
        if sheet is not None:
            scope["samples"] = str(tmp_path / "sheet.csv")
            sheet.rename_axis("sample").to_csv(scope["samples"])
        with plt.rc_context():
            for cell in source_notebook("your_cohort").cells:
                if cell.cell_type == "code" and not {"parameters", "lesson"} & {
                    *cell.metadata.get("tags", [])
                }:
                    exec(cell.source, scope)
        (csv,) = (more["download"]["text"] for _, more in shown if "download" in more)
        text = "\n".join(content.get("text/html", "") for content, _ in shown)
        assert str(tmp_path) not in text
        return text, pd.read_csv(io.StringIO(csv), index_col=0)

    return run


@pytest.fixture
def clock(planted, tmp_path):
    betas, age = planted
    save_clock(JointClock(12).fit(betas[100:], age[100:]), path := tmp_path / "own.npz")
    return str(path)


def test_it_finds_a_planted_effect_a_swap_and_the_cell_mix(report, planted, clock, tmp_path):
    betas, age = (part[:100].copy() for part in planted)
    case = np.arange(100) % 2
    sheet = pd.DataFrame({"age": age + 5 - 5 * case, "arm": np.where(case, "<b>$x$", "control")})
    sheet.loc[age.idxmax(), "age"] -= 40
    mix = np.random.default_rng(0).dirichlet(np.ones(6), 100)
    cells = pd.DataFrame(mix, betas.index) @ cell_reference().T.to_numpy()
    betas = betas.join(cells.set_axis(cell_reference().index, axis=1))
    text, table = report(betas, sheet, clock=clock, group="arm", save_to=str(tmp_path / "saved"))
    assert pd.read_csv(tmp_path / "saved/tests.csv")["estimate"][0] == pytest.approx(5, abs=1.5)
    assert "arm: &lt;b&gt;$x$ vs control. Adjusted for age, there is an effect" in text
    assert "cell mix too" in text
    assert "<b>" not in text
    assert table["unusual"].str.contains("much older").eq(True).idxmax() == age.idxmax()
    np.testing.assert_allclose(table["granulocyte"], mix[:, 0], atol=1e-3)
    assert table["cell_residual"].notna().all()


def test_numbered_groups_have_their_control_and_people_count_once(report, planted, clock):
    betas, age = (part.iloc[np.repeat(np.arange(60), 2)] for part in planted)
    betas = (betas + np.random.default_rng(0).normal(0, 0.01, betas.shape)).reset_index(drop=True)
    person = np.repeat(np.arange(60), 2)
    sheet = pd.DataFrame({"age": age.to_numpy(), "person": person, "dose": 5 * (person % 3)})
    betas.index = sheet.index = [f"S{number}" for number in range(120)]
    text, table = report(betas, sheet, clock=clock, group="dose", control=5)
    assert "dose: 0 vs 5" in text
    assert "dose: 10 vs 5" in text
    assert "Values of the column person repeat" in text
    assert {"predicted_age", "age_low", "delta_age", "age_residual", "dose"} <= set(table)


def test_it_works_without_ages_and_with_reader_overrides(report, planted, tmp_path):
    betas, age = planted
    save_clock(fitted := WKDEClock(12, weighted=False).fit(betas, age), path := tmp_path / "w.npz")
    sheet = pd.DataFrame({"arm": list("ab") * 15}, betas.index[:30])
    options = {"clock": str(path), "group": "arm", "reading": {"scale": "percent"}}
    text, table = report(100 * betas[:30], sheet, **options)
    np.testing.assert_allclose(table["predicted_age"], fitted.predict(betas[:30]))
    assert "delta_age" not in table
    assert "may only mean that some people are older" in text


@pytest.mark.parametrize("sheet", [None, pd.DataFrame({"age": [40], "arm": ["a"]}, ["one"])])
def test_it_works_with_one_sample_and_a_published_clock(report, sheet):
    betas = load_clock("hannum").reference.to_frame("one").T
    text, table = report(betas, sheet, clock="Hannum", group="" if sheet is None else "arm")
    assert f"reads {table['predicted_age']['one']:.1f} years" in text
    assert ("could not be compared" in text) == (sheet is not None)


def test_a_clock_is_not_scored_on_a_study_that_it_was_trained_on(report):
    profile = load_clock("hannum").reference
    betas = pd.DataFrame({f"S{n}": profile * (1 - n / 100) for n in range(12)}).T
    sheet = pd.DataFrame({"age": range(30, 42), "study": "GSE40279"}, betas.index)
    text, _ = report(betas, sheet, clock="hannum")
    assert "It was trained on this study" in text
    assert "median error" not in text.lower()


def test_a_clock_that_the_data_cannot_feed_stops_the_report(report, planted):
    with pytest.raises(InputError, match="horvath: none of the clock's CpGs"):
        report(planted[0][:5], clock="horvath")
