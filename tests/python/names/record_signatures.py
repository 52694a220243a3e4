"""Records the parameters of TensorFlow 1.15.5's public functions and classes, with its Python."""

import inspect
import json
import lzma
from pathlib import Path

import tensorflow as tf
from record import names_in, public_modules

LEFT_OUT = ("tf.compat.v2", "tf.raw_ops", "tf.pywrap_tensorflow", "tf.flags", "tf.app.flags")


def parameters(value):
    """Their names in order, each followed by `=` if it has a default."""
    function = value.__init__ if inspect.isclass(value) else value
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return None
    named = inspect.signature(function).parameters.values()
    named = [each for each in named if each.kind == each.POSITIONAL_OR_KEYWORD]
    words = [each.name + "=" * (each.default is not each.empty) for each in named]
    return " ".join(words[inspect.isclass(value) :])


def main():
    assert tf.__version__ == "1.15.5"
    found = {
        f"{path}.{name}": parameters(getattr(module, name, None))
        for path, module in public_modules("tf", tf)
        if not path.startswith(LEFT_OUT)
        for name in names_in(module)
        if name[0] != "_"
    }
    text = json.dumps({path: found[path] for path in sorted(found) if found[path]}, indent=0)
    Path(__file__).with_name("signatures_1_15.json.xz").write_bytes(lzma.compress(text.encode()))


if __name__ == "__main__":
    main()
