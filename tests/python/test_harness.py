"""The comparisons that other tests rely on do notice a wrong answer."""

import json

import numpy as np
import pytest
from harness import check_gradients, recording, sample

import suiro as tf


def compare(actual, recorded):
    record = json.loads(json.dumps(recording.encode({"runs": [{"x": recorded}]})))
    recording.compare({"runs": [{"x": actual}]}, record)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "int32"])
@pytest.mark.parametrize("size", [5, 1000])
def test_one_wrong_element_shows(dtype, size):
    right = sample([size], dtype)
    compare(right, right)
    wrong = right.copy()
    wrong[1] += 1
    for actual in (wrong, right[None], right.astype("complex128")):
        with pytest.raises(AssertionError):
            compare(actual, right)


@pytest.mark.parametrize("size", [5, 1000])
def test_a_stray_nan_shows(size):
    wrong = np.zeros(size)
    wrong[1] = np.nan
    compare(wrong, wrong)
    with pytest.raises(AssertionError):
        compare(wrong, np.zeros(size))


def test_a_wrong_derivative_shows_at_its_order():
    def flat_gradient(x):
        fixed = tf.stop_gradient(x)
        return fixed * (2 * x - fixed)

    check_gradients(tf, flat_gradient, sample([3]), order=1)
    with pytest.raises(AssertionError, match="derivative 2"):
        check_gradients(tf, flat_gradient, sample([3]))
