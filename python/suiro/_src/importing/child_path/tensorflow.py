"""What `import tensorflow` finds in a process that multiprocessing has started afresh."""

import sys

import suiro

sys.modules[__name__] = suiro
suiro.replace_tensorflow()
