"""The parts of tf.keras that layers and models are made with."""

from suiro._src.importing.registry import export, module

for _name in "activations backend callbacks constraints initializers losses metrics".split():
    module(f"tf.keras.{_name}", forwards_to=f"keras.{_name}")
for _name in ("optimizers", "regularizers"):
    module(f"tf.keras.{_name}", forwards_to=f"keras.{_name}")
export("keras.utils.sequences", "Sequence", to="tf.keras.utils")
export("keras.utils.arrays", "normalize to_categorical", to="tf.keras.utils")
