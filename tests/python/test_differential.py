"""Compares suiro with what TensorFlow 1.15.5 gave for each problem in differential/."""

import functools

import numpy as np
import pytest
from differential import records
from differential.draws import FLAVOURS
from differential.judge import differences
from differential.problems import PROBLEMS
from differential.trials import Trial

recording = functools.cache(records.load)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_problem(problem):
    trials = [Trial(problem, flavour, 0) for flavour in FLAVOURS]
    assert trials[0] in recording(), "not recorded; see docs/testing.md"
    assert not [line for trial in trials for line in differences(trial, recording()[trial])]


@pytest.mark.parametrize("spoil", [lambda v: v * 1.001 + 1e-3, lambda v: np.nan, lambda v: np.inf])
def test_a_wrong_element_is_found(spoil):
    trial = Trial("unary/tanh", "zeros", 0)
    theirs = records.load()[trial]
    for seen in theirs:
        seen["dx0"][2][0] = spoil(seen["dx0"][2][0])
    assert len(differences(trial, theirs)) == 2
