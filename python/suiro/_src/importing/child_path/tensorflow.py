"""What `import tensorflow` finds in a process that multiprocessing has started afresh."""

import sys

from suiro._src.importing.finder import replace_tensorflow

sys.modules[__name__] = sys.modules["suiro"]
replace_tensorflow()
