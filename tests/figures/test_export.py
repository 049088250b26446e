import pytest

from compendium.figures.export import figure_bytes
from compendium.figures.theme import panels, stamp

LABELS = ["病例", "$0_$25k", r"a $\oops$", "<b>", "\U00013000"]


def labelled():
    figure, ax = panels()
    ax.bar(LABELS, [1, 10, 100, 1000, 10], label=LABELS[1])
    ax.set(yscale="log", title=LABELS[0])
    ax.legend()
    return figure


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_any_label_can_be_drawn_and_gives_the_same_bytes_each_time(kind, start, caplog):
    first, second = (figure_bytes(labelled(), kind) for _ in range(2))
    assert first.startswith(start)
    assert first == second
    assert "findfont" not in caplog.text


def test_labels_stay_text_and_only_powers_of_ten_are_mathematics():
    svg = figure_bytes(labelled(), "svg").decode()
    for label in ["病例", "$0_$25k", r"a $\oops$", "&lt;b&gt;"]:
        assert f">{label}</text>" in svg
    assert "mathdefault{10^{2}}$</text>" not in svg


@pytest.mark.parametrize(
    ("simulated", "text"), [(True, "SIMULATED DATA: whales"), (False, "Real data: whales")]
)
def test_a_stamp_gives_the_cohort_and_its_kind(simulated, text):
    figure, _ = panels()
    stamp(figure, "whales", simulated=simulated)
    assert [label.get_text() for label in figure.texts] == [text]
