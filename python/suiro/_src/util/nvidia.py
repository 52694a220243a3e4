"""Tells the CUDA plugin where NVIDIA's Python packages are.

By itself it looks beside suiro's package, which is not enough in a checkout, or where packages come
from several folders.
"""

import os
import sys


def name_packages() -> None:
    candidates = (os.path.join(entry, "nvidia") for entry in sys.path if isinstance(entry, str))
    # A relative path may mean another folder by the time that the plugin reads it.
    folders = [path for path in candidates if os.path.isabs(path) and os.path.isdir(path)]
    if folders:
        # Unlike os.environ, this leaves what the program sees as it was.
        os.putenv("SUIRO_NVIDIA_PACKAGES", os.pathsep.join(folders))
