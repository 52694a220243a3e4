"""A small and a large use of every op that does real work, for the tests and `make bench-ops`.

The cases also run on TensorFlow, so they keep to Python 3.7 and import neither suiro nor pytest.
"""

import importlib
import pkgutil

from op_cases.declare import CASES

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["CASES"]
