from dataclasses import replace

from fixtures.pages import Page, dialled

from compendium.book import outputs
from compendium.book.findings.reader_notes import pass_on_notes
from compendium.reading.notes import Kind, Note


def test_a_doubt_is_said_once_and_routine_notes_are_folded_as_text(monkeypatch):
    shown, page = [], Page("purified_cells")
    monkeypatch.setattr(outputs, "show_html", lambda html, plain: shown.append(html))
    notes = Note(Kind.DOUBT, "Ages may be months."), Note(Kind.CHANGED, "Read <LOD as gaps.")
    pass_on_notes(page, [replace(dialled(name, [50]), notes=notes) for name in "AB"])
    assert page.said == ["A and B. Ages may be months."]
    assert shown[0].startswith("<details") and "B: Read &lt;LOD as gaps." in shown[0]
