from dataclasses import replace
from unittest.mock import Mock

import pandas as pd
import pytest

from compendium import InputError
from compendium.arrays.scanned import read_signals
from compendium.book.findings import signals_to_betas as findings


def test_the_answer_compares_with_the_truth_only_where_it_is_known():
    array, chapter = read_signals("simulated:array"), Mock()
    raw, clean = array.truth + 0.05, (array.truth + 0.01).mask(array.detection_p > 0.01)
    findings.answer(chapter, array, raw, clean)
    findings.answer(chapter, replace(array, truth=None), raw, clean)
    simulated, real = (call.args[0] for call in chapter.answer.call_args_list)
    assert "simulated array by 0.040" in simulated
    assert simulated.endswith("from 0.050 to 0.010.")
    assert "this array by 0.040" in real
    assert "true values" not in real


def test_failed_probes_are_counted():
    chapter, betas = Mock(), pd.Series([0.1, 0.4, 0.6, 0.9])
    findings.failures(chapter, betas, betas.between(0.3, 0.7))
    assert "50.0% of the probes fail" in chapter.say.call_args.args[0]
    findings.failures(chapter, betas, betas > 1)
    assert chapter.say.call_args.args[0].startswith("No probe")


def test_a_cohort_of_betas_has_no_signals():
    with pytest.raises(InputError, match="no IDAT files at embedded:blood"):
        read_signals("embedded:blood")
