from dataclasses import replace

import pandas as pd
import pytest

from compendium.book import chapter as toolkit
from compendium.book import outputs
from compendium.figures.theme import panels
from compendium.models.linear import AverageClock


@pytest.fixture
def shown(monkeypatch):
    """Everything that a chapter displays or glues, as (content, record)."""
    seen = []
    monkeypatch.setattr(
        outputs, "show", lambda content, metadata=None, **record: seen.append((content, record))
    )
    monkeypatch.setattr(
        toolkit, "glue", lambda name, value, display: seen.append((value.data, name))
    )
    return seen


def test_a_stand_in_is_labelled_on_the_page_the_figure_and_the_ledger(shown, blood):
    chapter = toolkit.Chapter("weighting")
    chapter.uses("made up", simulated=True)
    figure, _ = panels()
    chapter.figure(figure, "caption", "alt")
    chapter.claim("weighted_small_validation_error", 4, replace(blood, simulated=True))
    chapter.download(pd.DataFrame({"p": [0.1]}), "scan.csv")
    assert shown[-1][1]["download"]["name"] == "simulated_scan.csv"
    chapter.finish()
    assert [text.get_text() for text in figure.texts] == ["SIMULATED DATA: made up (simulated)"]
    assert "This page uses simulated data" in shown[-2][0]
    assert shown[-1][1]["claims"][0]["verdict"] == "stand-in only"


def test_users_text_stays_text(shown):
    chapter = toolkit.Chapter("weighting")
    chapter.say("<script>")
    chapter.table(pd.DataFrame({"<script>": ["<script>"]}, ["<script>"]), "<script>")
    figure, ax = panels()
    ax.set_title(r"costs $5 \oops or $6")
    chapter.figure(figure, "<script>", "alt")
    html = "".join(content.get("text/html", "") for content, _ in shown)
    assert (html.count("<script>"), html.count("&lt;script&gt;")) == (0, 6)


def test_fits_are_cached_by_data_settings_and_code(blood, monkeypatch):
    fitted, fit = [], AverageClock._fit
    monkeypatch.setattr(AverageClock, "_fit", lambda *given: fitted.append(fit(*given)))
    chapter, few = toolkit.Chapter("weighting"), blood.subset(blood.betas.index[:50])
    for n_sites, cohort in [(3, few), (3, few), (4, few), (3, few.subset(few.age > 30))]:
        chapter.fit(AverageClock(n_sites), cohort)
    assert len(fitted) == 3
    monkeypatch.setattr("compendium.cache.code_version", lambda: "later")
    chapter.fit(AverageClock(3), few)
    assert len(fitted) == 4


def test_each_file_of_a_list_may_have_options_of_its_own(planted):
    table = planted[0].assign(age=24)
    found = toolkit.Chapter("weighting").read(
        [table[:2], {"source": table[2:4], "age_unit": "months"}], sites=table.columns[:3]
    )
    assert (found.betas.shape, list(found.age)) == ((4, 3), [24, 24, 2, 2])
