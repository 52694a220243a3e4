"""Compares suiro with what TensorFlow 1.14 did on every case in cases/."""

import functools

import pytest
from harness import recording
from harness.declare import areas, cases_of
from harness.observe import observe

import suiro as tf

records_of = functools.cache(recording.load)


@pytest.mark.parametrize(
    ("area", "case"),
    [pytest.param(a, case, id=f"{a}.{case.name}") for a in areas() for case in cases_of(a)],
)
def test_case(area, case):
    record = records_of(area).get(case.name)
    assert record, f"not recorded; run tests/python/record.py {area} on TensorFlow 1.14"
    if "raises" in record:
        with pytest.raises(Exception) as caught:
            observe(tf, case)
        if record["raises"] not in [kind.__name__ for kind in caught.type.__mro__]:
            raise AssertionError(f"TensorFlow raises {record['raises']}") from caught.value
    else:
        recording.compare(observe(tf, case), record, case.options.tolerance)


@pytest.mark.parametrize("area", areas())
def test_every_record_has_a_case(area):
    assert set(records_of(area)) <= {case.name for case in cases_of(area)}
