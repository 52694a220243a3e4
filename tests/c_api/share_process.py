"""Usage: share_process.py LIBSUIRO LIBTENSORFLOW. Both and the extension work in one process."""

import ctypes
import itertools
import subprocess
import sys
import tempfile


def use_extension():
    import suiro as tf

    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        session.run(tf.Variable(2.0, name="v").initializer)
        tf.train.Saver().save(session, folder + "/net")
        assert tf.train.load_variable(folder, "v") == 2


def load(path):
    library = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
    if "tensorflow" in path.rpartition("/")[2]:
        library.TF_GetAllOpList.restype = ctypes.c_void_p
        assert library.TF_GetAllOpList()


if len(sys.argv) == 3:
    for order in itertools.permutations([*sys.argv[1:], "extension"]):
        subprocess.run([sys.executable, __file__, *order], check=True)
else:
    for part in sys.argv[1:]:
        use_extension() if part == "extension" else load(part)
