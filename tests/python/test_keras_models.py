"""tf.keras's models, where suiro does more than TensorFlow 1.15 or no recording can tell."""

import copy
import io
import json
import pickle
import subprocess
import sys
import tarfile
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

import suiro as tf
from suiro import keras
from suiro.keras import layers

PROGRAMS = Path(__file__).with_name("keras_programs")
X = np.random.RandomState(0).uniform(-1, 1, (12, 4)).astype("float32")
Y = X.sum(1, keepdims=True)


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def compiled(*first):
    model = keras.Sequential([keras.Input((4,), name="x"), *first, layers.Dense(1, name="y")])
    model.compile("adam", "mse", ["mae"])
    return model


@pytest.mark.parametrize("shape", [(1,), (1, 1, 1)])
@pytest.mark.parametrize("way", ["distributed", "shared"])
def test_averages_move_for_one_call_after_the_other(way, shape):
    inner = keras.Sequential([layers.BatchNormalization(momentum=0.5, input_shape=shape)])
    x = keras.Input((1, *shape))
    if way == "distributed":
        y, means = layers.TimeDistributed(inner)(x), (1, 1)
    else:
        y, means = (inner(x[:, 0]) + inner(10 * x[:, 0]))[:, None], (1, 10)
    model = keras.Model(x, y)
    model.compile("sgd", "mse")
    batch, expected = np.reshape([0.0, 2.0], (2, 1, *shape)), 0
    for _ in range(4):
        model.train_on_batch(batch, batch)
        for mean in means:
            expected = (expected + mean) / 2
        assert_allclose(inner.get_weights()[2], [expected], rtol=1e-6)


@pytest.fixture(scope="module")
def newer_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newer")
    with tarfile.open(PROGRAMS / "saved_by_newer.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def assert_predicts_and_resumes(folder, name, tmp_path):
    expected = json.loads((folder / "expected.json").read_text())[name]
    model, x = keras.models.load_model(folder / f"{name}.h5"), np.array(expected["x"])
    assert_allclose(model.predict(x), expected["saved"], atol=1e-5)
    model.save(tmp_path / "again.h5")
    again = keras.models.load_model(tmp_path / "again.h5")
    again.train_on_batch(x, np.eye(3)[[0, 1, 2, 1]])
    assert_allclose(again.predict(x), expected["resumed"], atol=1e-5)


@pytest.mark.skipif(not find_spec("keras"), reason="needs the keras extra")
def test_files_of_standalone_keras_predict_and_resume(tmp_path):
    assert command("run", PROGRAMS / "older_files.py", tmp_path).returncode == 0
    for name in ("convolutional", "recurrent", "nested", "adagrad", "adadelta"):
        assert_predicts_and_resumes(tmp_path, name, tmp_path)


@pytest.mark.parametrize("writer", ["tf_keras", "keras"])
@pytest.mark.parametrize("name", ["convolutional", "recurrent", "nested", "with_ops", "attending"])
def test_files_of_tensorflow_2_predict_and_resume(newer_files, tmp_path, writer, name):
    assert_predicts_and_resumes(newer_files / writer, name, tmp_path)


def rewritten(path, old, new):
    with h5py.File(path, "r+") as file:
        assert old in file.attrs["model_config"]
        file.attrs["model_config"] = file.attrs["model_config"].replace(old, new)
    return path


def test_a_layer_that_cannot_be_loaded_is_named(tmp_path):
    compiled().save(path := tmp_path / "model.h5")
    with pytest.raises(TypeError, match="lora_rank.*'y'"):
        keras.models.load_model(rewritten(path, '"units"', '"lora_rank": 2, "units"'))
    with pytest.raises(ValueError, match="Unknown layer: Mystery.*'y'"):
        keras.models.load_model(rewritten(path, '"Dense"', '"Mystery"'))


@pytest.mark.parametrize(("version", "row"), [("2.2.4", [0, 2, 4, 4]), ("2.4.0", [0, 1, 3, 4])])
def test_bilinear_upsampling_samples_as_its_writer_did(tmp_path, version, row):
    layer = layers.UpSampling2D((1, 2), interpolation="bilinear", input_shape=(1, 2, 1))
    keras.Sequential([layer]).save(path := tmp_path / "model.h5")
    with h5py.File(path, "r+") as file:
        file.attrs["keras_version"] = version
    keras.models.load_model(path).save(path)
    assert_allclose(keras.models.load_model(path).predict([[[[[0], [4]]]]]).ravel(), row)


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_weights_pass_between_cudnn_and_plain_layers(tmp_path, kind):
    options = {"reset_after": True} if kind == "GRU" else {}
    plain = getattr(layers, kind)(3, recurrent_activation="sigmoid", **options)
    first, second = (
        keras.Sequential([layers.Bidirectional(layer, input_shape=(2, 2))])
        for layer in (plain, getattr(layers, f"CuDNN{kind}")(3))
    )
    for source, target in ((first, second), (second, first)):
        source.set_weights([np.random.rand(*each.shape) for each in source.get_weights()])
        source.save_weights(tmp_path / "weights.h5")
        target.load_weights(tmp_path / "weights.h5")
        steps = X.reshape(-1, 2, 2)
        assert_allclose(target.predict(steps), source.predict(steps), atol=1e-5)


def test_an_inner_model_loads_after_it_is_unfrozen(tmp_path):
    def make():
        stack = [
            layers.Dense(3, name="a"),
            layers.BatchNormalization(name="b"),
            layers.Dense(2, name="c"),
        ]
        return compiled(keras.Sequential([keras.Input((4,)), *stack]))

    model = make()
    model.layers[0].layers[0].trainable = False
    model.save_weights(tmp_path / "weights.h5")
    expected = model.predict(X)
    with tf.Graph().as_default():
        (other := make()).load_weights(tmp_path / "weights.h5")
        assert_allclose(other.predict(X), expected)


def test_a_failed_save_or_load_changes_nothing(tmp_path):
    model = compiled(layers.Dense(3))
    model.save(path := tmp_path / "model.h5")
    contents = path.read_bytes()
    model.loss_weights = object()
    with pytest.raises(TypeError, match="Not JSON Serializable"):
        model.save(path)
    assert path.read_bytes() == contents
    assert list(tmp_path.iterdir()) == [path]
    other = keras.Sequential([layers.Dense(3, input_shape=(4,)), layers.Dense(2, name="last")])
    before = other.predict(X)
    with pytest.raises(ValueError, match=r"'last'.*shape \(3, 1\)"):
        other.load_weights(path)
    assert_allclose(other.predict(X), before)


def test_a_model_is_saved_in_memory_as_yaml_and_as_a_saved_model(tmp_path):
    model = compiled(layers.Dense(3), layers.Dropout(0.5))
    model.fit(X, Y, verbose=0)
    model.save(buffer := io.BytesIO())
    for _ in range(2):
        model.save(tmp_path / "export", save_format="tf")
    served = tf.contrib.predictor.from_saved_model(tmp_path / "export")({"x": X})["y"]
    assert_allclose(served, model.predict(X))
    copies = [keras.models.load_model(each) for each in (buffer, tmp_path / "export")]
    assert keras.models.model_from_yaml(model.to_yaml()).to_yaml() == model.to_yaml()
    for each in (model, *copies):
        assert keras.backend.get_value(each.optimizer.iterations) == 1
        assert_allclose(each.predict(X), served)


class Scaled(keras.Model):
    def __init__(self):
        super().__init__()
        self.inner, self.gains = layers.Dense(1), []
        self.gains.append(tf.Variable(2.0))

    def call(self, x):
        return self.inner(x) * self.gains[0]


def test_a_subclass_keeps_its_own_weights_in_every_format(tmp_path):
    model = Scaled()
    model.compile("sgd", "mse")
    model.fit(X, Y, verbose=0)
    assert model.get_weights()[-1] != 2
    for name in ("weights.h5", "weights"):
        model.save_weights(tmp_path / name)
        (other := Scaled()).build((None, 4))
        other.load_weights(tmp_path / name)
        assert_allclose(other.predict(X), model.predict(X))
    keras.experimental.export_saved_model(model, tmp_path / "export", serving_only=True)
    served = tf.contrib.predictor.from_saved_model(tmp_path / "export")({"input_1": X})
    assert_allclose(served["output_1"], model.predict(X))


class Branching(layers.Layer):
    def call(self, x, training=None):
        scale = 1.0
        if training and self.trainable:
            scale = 2.0
            x += 1
        x = -x if not training else super().call(x)
        if tf.reduce_sum(x) > 100:
            return tf.zeros_like(x)
        return x * scale


@pytest.mark.parametrize("as_tensor", [False, True])
def test_if_in_call_tests_tensors_and_python_values(as_tensor):
    flags = [tf.constant(each) if as_tensor else each for each in (True, False)]
    results = [Branching()(tf.constant(x), training=flag) for x in (3.0, 200.0) for flag in flags]
    assert tf.Session().run(results) == [8, -3, 0, -200]


def test_a_variable_between_layers_stays_live_in_another_model():
    gain, x = keras.backend.variable(2.0), keras.Input((4,))
    inner, outer = keras.Model(x, x * gain), keras.Input((4,))
    model = keras.Model(outer, inner(outer))
    keras.backend.set_value(gain, 3.0)
    assert_allclose(model.predict(X), 3 * X)


def test_a_loop_between_layers_asks_for_a_lambda():
    x = keras.Input((4,))
    with pytest.raises(ValueError, match="Lambda"):
        keras.Model(x, layers.Dense(1)(tf.map_fn(tf.tanh, x)))


def test_a_very_deep_model_needs_no_recursion():
    y = x = keras.Input((4,))
    for _ in range(1200):
        y = -y
    assert_allclose(keras.Model(x, y).predict(X), X)


def test_data_of_every_kind_gives_the_same_step(tmp_path):
    from scipy import sparse

    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["x"] = X
        model, losses = compiled(), []
        model.compile(keras.optimizers.SGD(0.1), "mse")
        start = model.get_weights()
        for x in (X, X.tolist(), np.asfortranarray(X), sparse.coo_matrix(X), file["x"], {"x": X}):
            np.random.seed(0)
            model.set_weights(start)
            losses.append(model.fit(x, Y[:, 0].tolist(), 5, verbose=0).history["loss"][0])
    assert_allclose(losses, losses[0], rtol=1e-6)


def test_classes_are_weighted_in_a_dataset():
    model, labels, weights = compiled(), (Y > 0) * 1, {0: 0.5, 1: 3.0}
    model.compile(keras.optimizers.SGD(0.0), "mse")
    data = tf.data.Dataset.from_tensors((X, labels))
    found = model.fit(data, class_weight=weights, verbose=0).history["loss"]
    assert_allclose(found, model.train_on_batch(X, labels, class_weight=weights))


def test_using_a_model_again_adds_no_nodes(graph):
    model, data = compiled(), tf.data.Dataset.from_tensors((X, Y))
    for _ in range(2):
        model.fit(X, Y, sample_weight=Y[:, 0], validation_data=data, verbose=0)
        model.fit(data, verbose=0)
        model.set_weights(model.get_weights())
        model.evaluate(data, verbose=0)
        model.predict(X)
        graph.finalize()


def test_predicting_in_a_callback_does_not_cancel_a_stop():
    def stop(epoch, logs):
        model.stop_training = True
        model.predict(X, callbacks=[keras.callbacks.Callback()])

    model = compiled()
    stopper = keras.callbacks.LambdaCallback(on_epoch_end=stop)
    assert model.fit(X, Y, epochs=3, callbacks=[stopper], verbose=0).epoch == [0]


def test_progress_shows_each_epochs_results(capsys):
    history = compiled().fit(X, Y, 4, 2, verbose=2, validation_split=0.25).history
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == ["Train on 9 samples, validate on 3 samples", "Epoch 1/2"]
    assert lines[-1].endswith(" - ".join(f"{k}: {v[-1]:.4f}" for k, v in history.items()))


def test_a_deep_copy_of_a_layer_is_built_by_itself():
    first = layers.TimeDistributed(layers.Dense(2))
    second = copy.deepcopy(first)
    for layer in (first, second):
        layer(tf.ones([1, 2, 3]))
    assert len({*first.weights, *second.weights}) == 4


def test_an_estimator_keeps_moving_averages_and_takes_a_subclass(tmp_path):
    class Stack(keras.Model):
        def __init__(self):
            super().__init__()
            self.parts = [layers.Dense(3), layers.Dense(1)]

        def call(self, x):
            return self.parts[1](self.parts[0](x))

    def input_fn():
        return tf.data.Dataset.from_tensors((X, Y))

    model = compiled(layers.BatchNormalization(momentum=0.5))
    model.fit(X, Y, verbose=0)
    estimator = keras.estimator.model_to_estimator(model, model_dir=tmp_path / "a")
    assert_allclose([each["y"] for each in estimator.predict(input_fn)], model.predict(X), 1e-5)
    (model := Stack()).compile(tf.train.GradientDescentOptimizer(0.1), "mse")
    estimator = keras.estimator.model_to_estimator(model, model_dir=tmp_path / "b")
    estimator.train(lambda: input_fn().repeat(200))
    assert estimator.evaluate(input_fn)["loss"] < 1e-3


def command(*words):
    return subprocess.run([sys.executable, "-m", "suiro", *words], capture_output=True, text=True)


def test_the_commands_take_hdf5_and_run_its_code_only_if_allowed(tmp_path):
    model = compiled(layers.Lambda(lambda x: x * 2, name="twice"), layers.BatchNormalization())
    model.save(path := tmp_path / "model.h5")
    model.save_weights(tmp_path / "weights.h5")
    np.save(rows := tmp_path / "x.npy", X)
    refused = command("predict", path, "--input", rows)
    assert refused.returncode == 1
    assert "'twice'" in refused.stderr and "--allow-code" in refused.stderr
    report = json.loads(command("inspect", path, "--allow-code", "--json").stdout)
    assert (report["kind"], report["inputs"][0]["shape"]) == ("HDF5", [None, 4])
    assert "y/kernel" in command("inspect", tmp_path / "weights.h5").stdout
    assert command("freeze", path, "--allow-code", "-o", tmp_path / "frozen.pb").returncode == 0
    for number, source in enumerate([[path, "--allow-code"], [tmp_path / "frozen.pb"]]):
        command("predict", *source, "--input", rows, "-o", tmp_path / f"{number}.npy")
        assert_allclose(np.load(tmp_path / f"{number}.npy"), model.predict(X), rtol=1e-5)


def test_tf_keras_imports_neither_keras_nor_h5py():
    program = (
        "import sys, suiro as tf\n"
        "model = tf.keras.Sequential([tf.keras.layers.Dense(1)])\n"
        "model.compile('sgd', 'mse')\n"
        "model.fit([[1.0], [2.0]], [1.0, 2.0], verbose=0)\n"
        "print({'keras', 'h5py'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_sparse_input_takes_scipys_matrices():
    from scipy import sparse

    x = keras.Input((4,), sparse=True)
    model = keras.Model(x, layers.Dense(1, kernel_initializer="ones")(x))
    assert_allclose(model.predict(sparse.csr_matrix(X), batch_size=5), Y, atol=1e-6)


def test_a_layers_loss_counts_once_in_a_model_inside_another():
    class Penalty(layers.Layer):
        def call(self, x):
            self.add_loss(tf.reduce_sum(x))
            return x

    model = keras.Sequential([keras.Input((4,)), keras.Sequential([Penalty(input_shape=(4,))])])
    model.compile("sgd")
    assert_allclose(model.test_on_batch(X), X.sum(), rtol=1e-5)


def as_keras_2_pickled(group):
    tree = {"_is_group": True, **group.attrs}
    for name in group.attrs.get("layer_names", [] if group.name != "/" else list(group)):
        name = name if isinstance(name, str) else name.decode()
        tree[name] = as_keras_2_pickled(group[name])
    for name in map(bytes.decode, group.attrs.get("weight_names", [])):
        tree |= {name: pickle.dumps(group[name][()]), f"_{name}_pickled": True}
    return tree


def test_a_model_is_pickled_and_copied_with_its_state(tmp_path):
    model = compiled(layers.Dense(3))
    model.fit(X, Y, verbose=0)
    model.save(tmp_path / "model.h5")
    with h5py.File(tmp_path / "model.h5") as file:
        (old := keras.Sequential.__new__(keras.Sequential)).__setstate__(as_keras_2_pickled(file))
    copies = [model, old, pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    for each in copies:
        each.train_on_batch(X, Y)
    for each in copies:
        assert_allclose(each.predict(X), model.predict(X), rtol=1e-6)


def test_tensorflow_2s_options_of_a_metric_are_understood(tmp_path):
    model = compiled()
    model.compile("sgd", "mse", [keras.metrics.AUC(name="area")])
    model.save(path := tmp_path / "model.h5")
    newer = '"multi_label": false, "num_labels": null, "from_logits": false, "curve"'
    with h5py.File(path, "r+") as file:
        file.attrs["training_config"] = file.attrs["training_config"].replace('"curve"', newer)
    assert keras.models.load_model(path).metrics_names == ["loss", "area"]
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(OSError, match="model.h5.*truncated"):
        keras.models.load_model(path)
