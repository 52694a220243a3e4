"""Prints what TensorFlow gives, a line of JSON for each trial that is named on standard input.

`python -m differential.oracle`, with a Python that has TensorFlow 1.15.5.
"""

import json
import os
import sys
import warnings

from .records import encode
from .trials import Trial, observe


def main():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    warnings.simplefilter("ignore")
    import tensorflow as tf

    if not hasattr(tf, "pywrap_tensorflow") or tf.__version__ != "1.15.5":
        sys.exit("the oracle needs a Python with TensorFlow 1.15.5 installed")
    tf.compat.v1.logging.set_verbosity("ERROR")
    # Graph rewrites would change where infinities become NaN.
    config = tf.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0

    # Some empty tensors crash TensorFlow, so a child does the work, and another goes on from there.
    waiting = [Trial(*trial) for trial in json.load(sys.stdin)]
    while waiting:
        reader, writer = os.pipe()
        if os.fork() == 0:
            with open(writer, "w") as out:
                for trial in waiting:
                    seen = [observe(tf, trial, dtype, config) for dtype in ("float32", "float64")]
                    print(json.dumps(list(map(encode, seen))), file=out, flush=True)
            os._exit(0)
        os.close(writer)
        with open(reader) as lines:
            done = [line for line in lines if line.endswith("\n")]
        os.wait()
        if len(done) < len(waiting):
            done.append(json.dumps([{"error": "crash"}] * 2) + "\n")
        sys.stdout.writelines(done)
        waiting = waiting[len(done) :]


if __name__ == "__main__":
    main()
