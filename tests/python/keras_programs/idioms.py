"""Idioms of tf.keras, each giving the same numbers on every run.

`python idioms.py` prints them as JSON. recorded.json is what it printed on TensorFlow 1.14.
"""

import json

import model_idioms  # noqa: F401
import numpy as np
import training_idioms  # noqa: F401
from idiom_kit import IDIOMS
from tensorflow import keras

if __name__ == "__main__":
    printed = {}
    for function in IDIOMS:
        keras.backend.clear_session()
        np.random.seed(1)
        numbers = np.concatenate([np.ravel(each) for each in function()])
        printed[function.__name__] = [float(f"{number:.6g}") for number in numbers]
    print("{\n" + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in printed.items()) + "\n}")
