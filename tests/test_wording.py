from compendium.wording import count, listed, with_minus


def test_a_list_reads_as_in_a_sentence():
    assert [listed("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]


def test_only_one_takes_the_singular():
    assert [count(n) for n in (0, 1, 1200)] == ["0 samples", "1 sample", "1,200 samples"]
    assert [count(n, "person", "people") for n in (1, 2)] == ["1 person", "2 people"]


def test_a_number_and_its_exponent_get_true_minus_signs():
    assert with_minus(-0.00012, ".1e") == "−1.2e−04"
