"""A small, fast dataflow-graph engine with TensorFlow 1's API: `import suiro as tf`.

The public modules have no files: the tables in _src/api say what each of them holds.
"""

from suiro._src.importing import finder as _finder
from suiro._src.util import nvidia as _nvidia

_finder.install(globals())
_nvidia.name_packages()
