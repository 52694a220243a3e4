"""What the recorded cases of tf.keras's layers cannot show."""

import ast
import base64
import importlib
import json
import marshal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import sample

import suiro as tf
from suiro._src.keras import backend
from suiro._src.keras.layers.lambda_layer import refusing_code

layers = tf.keras.layers


@pytest.fixture(autouse=True)
def fresh_graph():
    backend.clear_session()
    yield
    backend.clear_session()


def run(fetches):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(fetches)


def made(kind, **config):
    return layers.deserialize({"class_name": kind, "config": config})


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def test_tf_layers_are_keras_layers():
    assert issubclass(tf.layers.Conv2D, layers.Conv2D)
    assert issubclass(tf.nn.rnn_cell.GRUCell, layers.Layer)


def test_tf_layers_import_little_of_keras():
    program = (
        "import sys, suiro as tf; tf.layers.dense(tf.ones([1, 2]), 3, 'relu'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = ("keras.engine.training", "keras.backend.arrays", "keras.layers.recurrent", "h5py")
    heavy += ("keras.engine.conditionals", "ops.cond_ops", "ops.sparse_ops")
    assert "suiro._src.keras.layers.core" in loaded
    assert not [name for name in loaded if name.endswith(heavy)]


def test_backend_finds_each_name_where_it_is_declared():
    for node in ast.walk(ast.parse(Path(backend.__file__).read_text())):
        if isinstance(node, ast.ImportFrom):
            for each in node.names:
                declared = getattr(importlib.import_module(node.module), each.name)
                assert getattr(backend, each.asname or each.name) is declared, each.name


def test_a_cell_may_have_an_attribute_called_layers():
    cell = tf.nn.rnn_cell.GRUCell(2)
    cell._layers = 3
    cell(tf.ones([1, 2]), tf.ones([1, 2]))
    assert len(cell.weights) == 4


def test_tensorflow_cells_work_in_both_directions():
    layer = layers.Bidirectional(layers.RNN(tf.nn.rnn_cell.LSTMCell(3, forget_bias=0.5)))
    assert run(layer(tf.constant(sample([2, 4, 5])))).shape == (2, 6)
    assert layer.backward_layer.cell.get_config()["forget_bias"] == 0.5
    assert len(set(layer.weights)) == 4


def test_an_override_that_would_be_ignored_is_refused():
    with pytest.raises(NotImplementedError, match="_fused"):
        type("Cell", (layers.LSTMCell,), {"_compute_carry_and_output": print})


def _cudnn_gates(kernel, count):
    """For each gate, the matrix that cuDNN multiplies a column of inputs by."""
    return [part.reshape(part.shape[::-1]) for part in np.hsplit(kernel, count)]


@pytest.mark.parametrize("kind", ["CuDNNLSTM", "CuDNNGRU"])
def test_cudnn_layers_follow_cudnns_equations(kind):
    x, count = sample([2, 4, 5]), 4 if kind == "CuDNNLSTM" else 3
    layer = getattr(layers, kind)(3, bias_initializer="normal")
    found, (kernel, recurrent, bias) = run([layer(tf.constant(x)), layer.weights])
    biases = bias.reshape(2, count, 3)
    h = c = np.zeros([2, 3])
    for step in x.transpose(1, 0, 2):
        a = [step @ w.T + b for w, b in zip(_cudnn_gates(kernel, count), biases[0])]
        b = [h @ w.T + b for w, b in zip(_cudnn_gates(recurrent, count), biases[1])]
        if kind == "CuDNNLSTM":
            c = sigmoid(a[1] + b[1]) * c + sigmoid(a[0] + b[0]) * np.tanh(a[2] + b[2])
            h = sigmoid(a[3] + b[3]) * np.tanh(c)
        else:
            z = sigmoid(a[0] + b[0])
            h = z * h + (1 - z) * np.tanh(a[2] + sigmoid(a[1] + b[1]) * b[2])
    np.testing.assert_allclose(found, h, atol=1e-5)
    assert type(layer).from_config(layer.get_config()).get_config() == layer.get_config()


def test_reshape_works_out_the_missing_size():
    assert layers.Reshape((2, -1))(tf.placeholder("float32", [None, 6])).shape[1:] == [2, 3]
    with pytest.raises(ValueError, match="cannot"):
        layers.Reshape((4, -1))(tf.placeholder("float32", [None, 6]))


def test_a_stateful_bidirectional_layer_can_be_reset():
    layer = layers.Bidirectional(layers.GRU(2, stateful=True), batch_input_shape=(2, 3, 4))
    model, x = tf.keras.Sequential([layer]), sample([2, 3, 4])
    first, second = model.predict(x), model.predict(x)
    model.reset_states()
    assert not np.allclose(first, second)
    np.testing.assert_array_equal(model.predict(x), first)


def test_grouped_convolution():
    x = tf.constant(sample([1, 4, 4, 4]))
    layer = made("Conv2D", filters=6, kernel_size=2, groups=2, use_bias=False)
    found = layer(x)
    pairs = zip(tf.split(x, 2, 3), tf.split(layer.kernel, 2, 3))
    expected = tf.concat([tf.nn.conv2d(*pair, 1, "VALID") for pair in pairs], 3)
    np.testing.assert_allclose(*run([found, expected]), atol=1e-5)


@pytest.mark.parametrize(("half", "expected"), [(True, [0, 1, 3, 4]), (False, [0, 2, 4, 4])])
def test_bilinear_upsampling_keeps_its_centres(half, expected):
    layer = made("UpSampling2D", size=[1, 2], interpolation="bilinear", _half_pixel_centers=half)
    copy = made("UpSampling2D", **layer.get_config())
    assert run(copy(tf.reshape([0.0, 4.0], [1, 1, 2, 1]))).ravel().tolist() == expected


def test_a_model_with_augmentation_predicts_and_refuses_to_train():
    flip = made("RandomFlip", name="flip", mode="horizontal", batch_input_shape=[None, 2, 2, 1])
    model, x = tf.keras.Sequential([flip, layers.Dense(1)]), sample([3, 2, 2, 1])
    np.testing.assert_allclose(model.predict(x), x @ model.get_weights()[0], atol=1e-6)
    assert flip.get_config()["mode"] == "horizontal"
    model.compile("sgd", "mse")
    with pytest.raises(tf.errors.InvalidArgumentError, match="RandomFlip layer 'flip'"):
        model.train_on_batch(x, x)


def _lambda_config(code):
    function = [base64.b64encode(code).decode(), None, None]
    return {"name": "twice", "function": function, "function_type": "lambda"}


def test_a_lambda_of_this_python_loads_without_our_stamp():
    code = marshal.dumps((lambda x: tf.abs(x[:, 0]) * 2 if x is not None else 0).__code__)
    assert run(made("Lambda", **_lambda_config(code))(tf.constant([[-3.0]]))) == [6]


def test_a_lambda_of_another_python_says_what_to_do():
    # `lambda t: t` as Python 3.7 marshals it, and one of ours with another version's stamp.
    old = bytes.fromhex(
        "e30100000000000000010000000100000043000000"
        "73040000007c00530029014ea9002901da0174720100000072010000007a0161da016101000000f300000000"
    )
    ours = base64.b64decode(layers.Lambda(lambda t: t).get_config()["function"][0])
    for code in (old, ours[:-4] + b"\x00\x00\r\n", b""):
        with pytest.raises(ValueError, match=r"Lambda layer 'twice'.*custom_objects"):
            made("Lambda", **_lambda_config(code))
    described = {"class_name": "Lambda", "config": _lambda_config(old)}
    assert run(layers.deserialize(described, {"twice": lambda t: t * 2})(tf.ones([1]))) == [2]


def test_a_lambdas_code_can_be_refused():
    config = layers.Lambda(lambda t: t).get_config()
    with refusing_code("--trust"), pytest.raises(ValueError, match="--trust"):
        made("Lambda", **config)


def test_a_lambda_owns_the_variables_that_it_makes():
    layer = layers.Lambda(lambda t: t * tf.Variable(2.0))
    outputs = [layer(tf.ones([1])), layer(tf.ones([1]))]
    assert layer.trainable_weights == tf.global_variables()
    assert run(tf.gradients(outputs, layer.weights)) == [2]


_OF_TENSORFLOW_2 = json.loads((Path(__file__).parent / "recorded/tf2_layers.json").read_text())


@pytest.mark.parametrize("record", _OF_TENSORFLOW_2, ids=lambda record: record["class_name"])
def test_layers_of_tensorflow_2(record):
    """Recorded by record_tf2_layers.py."""
    layer = made(record["class_name"], **record["config"])
    x = [tf.constant(sample(shape, seed=seed)) for seed, shape in enumerate(record["shapes"])]
    outputs = layer(*x, **record["call"])
    layer.set_weights([np.array(weight) for weight in record["weights"]])
    found = backend.get_session().run(outputs)
    np.testing.assert_allclose(found, record["outputs"], atol=2e-5)
    assert made(record["class_name"], **layer.get_config()).get_config() == layer.get_config()
