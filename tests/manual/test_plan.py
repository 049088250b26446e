import pandas as pd


def test_the_chapter_runs_on_the_planned_samples(folder, follow):
    follow("docs/howto/plan.md")
    sheet = pd.read_csv(folder / "sheet.csv").query("group == 'control'")
    page = (folder / "mine/kde_construction.html").read_text("utf-8")
    assert f"{len(sheet)} real samples" in page
    assert f"rest on {(sheet['study'] != 'C').sum()} " in page
