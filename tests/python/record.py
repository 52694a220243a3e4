"""Records what TensorFlow 1.14 does on the cases: `record.py [AREA...]`, by default every area."""

import os
import sys
import traceback
import warnings

from harness import recording
from harness.declare import areas, cases_of
from harness.observe import observe


def import_tensorflow():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    warnings.simplefilter("ignore")
    import tensorflow as tf

    if not hasattr(tf, "pywrap_tensorflow") or not tf.__version__.startswith(("1.14.", "1.15.")):
        sys.exit("record.py needs a Python with TensorFlow 1.14 or 1.15 installed")
    tf.compat.v1.logging.set_verbosity("ERROR")
    return tf


def record(tf, case):
    try:
        seen = observe(tf, case)
    except Exception as error:
        if not case.options.raises:
            raise
        return {"case": case.name, "raises": type(error).__name__}
    if case.options.raises is True:
        raise AssertionError("the case is marked raises=True, but raised nothing")
    return {"case": case.name, **recording.encode(seen)}


def main(chosen):
    tf = import_tensorflow()
    failures = 0
    for area in chosen or areas():
        records = []
        for case in cases_of(area):
            try:
                records.append(record(tf, case))
            except Exception:
                failures += 1
                print(f"{area}.{case.name} was not recorded:\n{traceback.format_exc(3)[-1200:]}")
        recording.save(area, records)
        print(f"{area}: recorded {len(records)} cases")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
