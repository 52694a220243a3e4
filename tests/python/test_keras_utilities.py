"""tf.keras's images, data sets, downloads, enqueuers and other helpers, on files made here."""

import gzip
import hashlib
import http.server
import itertools
import json
import pickle
import tarfile
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import suiro as tf
from suiro._src.keras.datasets import origins

keras = tf.keras
image = keras.preprocessing.image
PIXELS = np.random.RandomState(0).randint(256, size=(7, 6, 5, 3)).astype("float32")


@pytest.fixture(autouse=True)
def own_graph_and_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KERAS_HOME", str(tmp_path / "keras"))
    with tf.Graph().as_default():
        yield


@pytest.fixture
def folder(tmp_path):
    for number, pixels in enumerate(PIXELS):
        place = tmp_path / "pictures" / "ab"[number % 2] / ("deep" if number == 4 else "")
        place.mkdir(parents=True, exist_ok=True)
        image.save_img(place / f"{number}.png", pixels, scale=False)
    (tmp_path / "pictures/a/notes.txt").write_text("no picture")
    return str(tmp_path / "pictures")


CHANGES = [
    {"rotation_range": 30, "shear_range": 9, "zoom_range": 0.2, "fill_mode": "reflect"},
    {"width_shift_range": 0.3, "height_shift_range": 2, "horizontal_flip": True, "rescale": 0.5},
    {"width_shift_range": [1, 3], "channel_shift_range": 20.0, "vertical_flip": True},
    {
        "brightness_range": (0.5, 1.5),
        "samplewise_center": True,
        "samplewise_std_normalization": True,
    },
    {"featurewise_center": True, "featurewise_std_normalization": True},
    {"featurewise_center": True, "zca_whitening": True, "zca_epsilon": 10.0},
]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("options", CHANGES)
def test_seeded_batches_of_images_are_those_of_keras_preprocessing(options, folder):
    def batches(module):
        generator = module.ImageDataGenerator(validation_split=0.3, **options)
        generator.fit(PIXELS, augment=True, seed=1)
        arrays = generator.flow(PIXELS, np.arange(7), 3, seed=2)
        files = generator.flow_from_directory(
            folder, (6, 5), batch_size=2, seed=3, subset="training"
        )
        found = [*itertools.islice(arrays, 4), arrays[1], files[0], files[2], next(files)]
        return files.filenames, tf.nest.flatten(found)

    expected_names, expected = batches(pytest.importorskip("keras_preprocessing.image"))
    names, found = batches(image)
    assert names == expected_names
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.dtype == theirs.dtype
        assert_allclose(ours, theirs, rtol=1e-3, atol=5e-3)


def test_images_that_a_data_frame_lists(folder):
    pandas = pytest.importorskip("pandas")
    names = ["a/0.png", "b/1.png", "gone.png", "a/2.png"]
    table = pandas.DataFrame(
        {"filename": names, "class": ["x", ["x", "z"], "y", "w"], "n": range(4)}
    )
    flow = image.ImageDataGenerator().flow_from_dataframe
    with pytest.warns(UserWarning, match="1 invalid"):
        x, y, weights = flow(
            table, folder, weight_col="n", target_size=(6, 5), classes=["z", "x"], shuffle=False
        )[0]
    assert_array_equal(x, PIXELS[:2])
    assert (y.tolist(), weights.tolist()) == ([[1, 0], [1, 1]], [0, 1])
    with pytest.raises(TypeError, match="y_col='n'"):
        flow(table[:2], folder, y_col="n")


def test_an_image_survives_a_file_in_either_layout(tmp_path):
    planes = PIXELS[0].transpose(2, 0, 1)
    image.save_img(tmp_path / "a.png", planes, "channels_first", scale=False)
    assert_array_equal(image.img_to_array(image.load_img(tmp_path / "a.png")), PIXELS[0])
    grey = image.load_img(tmp_path / "a.png", color_mode="grayscale", target_size=(3, 4))
    assert image.img_to_array(grey, "channels_first").shape == (1, 3, 4)


def test_get_file_downloads_once_checks_the_hash_and_unpacks(tmp_path):
    (tmp_path / "inner.txt").write_text("hello")
    with tarfile.open(source := tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "inner.txt", "data/inner.txt")
    digest, origin = hashlib.md5(source.read_bytes()).hexdigest(), source.as_uri()
    cache = tmp_path / "keras/datasets"
    assert keras.utils.get_file("data", origin, untar=True) == str(cache / "data")
    assert (cache / "data/inner.txt").read_text() == "hello"
    (cache / "data.tar.gz").write_text("cut short")
    keras.utils.get_file("data.tar.gz", origin, file_hash=digest)
    source.unlink()
    keras.utils.get_file("data.tar.gz", origin, md5_hash=digest)
    with pytest.raises(OSError, match="put the file at .*data.tar.gz"):
        keras.utils.get_file("data.tar.gz", origin, file_hash="0" * 64)
    assert sorted(path.name for path in cache.iterdir()) == ["data", "data.tar.gz"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(origins, "_HASHES", {})
    monkeypatch.setattr("urllib.request.urlretrieve", lambda *_: pytest.fail("it downloaded"))
    (tmp_path / "keras/datasets/fashion-mnist").mkdir(parents=True)
    return tmp_path / "keras/datasets"


def test_data_sets_of_images_come_from_the_cache(cache):
    digits, labels = np.arange(2 * 784).reshape(2, 28, 28).astype("uint8"), np.uint8([3, 1])
    np.savez(cache / "mnist.npz", x_train=digits, y_train=labels, x_test=digits, y_test=labels)
    for kind in ("train", "t10k"):
        for name, header, array in (("images-idx3", 16, digits), ("labels-idx1", 8, labels)):
            contents = gzip.compress(bytes(header) + array.tobytes())
            (cache / f"fashion-mnist/{kind}-{name}-ubyte.gz").write_bytes(contents)
    for module in (keras.datasets.mnist, keras.datasets.fashion_mnist):
        np.testing.assert_equal(module.load_data(), ((digits, labels),) * 2)

    rows = np.arange(2 * 3072).reshape(2, -1).astype("uint8")
    batch = {b"data": rows, b"labels": [3, 1], b"coarse_labels": [5, 6]}
    names = [f"data_batch_{n}" for n in range(1, 6)] + ["test_batch", "train", "test"]
    for folder in ("cifar-10-batches-py", "cifar-100-python"):
        (cache / folder).mkdir()
        (cache / f"{folder}.tar.gz").touch()
        for name in names:
            (cache / folder / name).write_bytes(pickle.dumps(batch))
    (x, y), _ = keras.datasets.cifar10.load_data()
    assert (x.shape, y.shape, y.dtype) == ((10, 32, 32, 3), (10, 1), np.uint8)
    assert_array_equal(x[1, 0, 2], rows[1, [2, 1026, 2050]])
    assert keras.datasets.cifar100.load_data("coarse")[1][1].tolist() == [[5], [6]]


def test_data_sets_of_texts_are_shuffled_and_encoded(cache):
    texts, labels = np.array([[1, 9], [2], [7, 1, 3], [4]], object), np.arange(4)
    np.savez(cache / "reuters.npz", x=texts, y=labels)
    np.savez(cache / "imdb.npz", x_train=texts, y_train=labels, x_test=texts[:1], y_test=[0])
    np.savez(cache / "boston_housing.npz", x=labels[:, None] * 2.0, y=labels)
    order = np.random.RandomState(113).permutation(4)
    (x, y), (rest, _) = keras.datasets.imdb.load_data(num_words=8)
    encoded = [[1, 4, 2], [1, 5], [1, 2, 4, 6], [1, 7]]
    assert (list(x), list(y), rest.tolist()) == (
        [encoded[i] for i in order],
        list(order),
        [encoded[0]],
    )
    (x, y), _ = keras.datasets.reuters.load_data(
        maxlen=3, test_split=0, start_char=None, oov_char=None, skip_top=5
    )
    assert dict(zip(y, x)) == {0: [], 1: [5], 3: [7]}
    (x, y), (_, rest) = keras.datasets.boston_housing.load_data()
    assert [*y, *rest] == list(order) and x[:, 0].tolist() == list(2 * y)


class Squares(keras.utils.Sequence):
    sign = 1

    def __len__(self):
        return 5

    def __getitem__(self, index):
        if self.sign == 0 and index == 2:
            raise KeyError("no batch")
        return self.sign * index**2

    def on_epoch_end(self):
        self.sign -= 2


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("use_multiprocessing", [False, True])
def test_an_enqueuer_keeps_the_order_and_sees_each_epochs_end(use_multiprocessing):
    enqueuer = keras.utils.OrderedEnqueuer(squares := Squares(), use_multiprocessing)
    enqueuer.start(2, 3)
    assert list(itertools.islice(enqueuer.get(), 10)) == [0, 1, 4, 9, 16, 0, -1, -4, -9, -16]
    enqueuer.stop()
    assert squares.sign == -3
    squares.sign = 0
    enqueuer.start()
    with pytest.raises(KeyError, match="no batch"):
        list(enqueuer.get())
    assert not enqueuer.is_running()


def test_threads_share_a_generator_to_its_end():
    enqueuer = keras.utils.GeneratorEnqueuer(number for number in range(50))
    enqueuer.start(3)
    assert sorted(enqueuer.get()) == list(range(50))
    enqueuer.stop()


def line(units=1, activation=None, loss="mse"):
    model = keras.Sequential([keras.layers.Dense(units, activation, input_shape=[2], name="ab")])
    model.compile(keras.optimizers.Adam(0.2), loss, ["accuracy"])
    return model


def test_a_model_fits_rows_of_an_hdf5_file(tmp_path):
    values = np.arange(20.0).reshape(10, 2)
    with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
        file["x"] = values
    rows = keras.utils.HDF5Matrix(tmp_path / "a.h5", "x", 2, 8, lambda x: x / 2)
    assert_array_equal(rows[[3, 0, 3]], values[[5, 2, 5]] / 2)
    with pytest.raises(IndexError):
        rows[6]
    model = line()
    assert_allclose(model.predict(rows), model.predict(values[2:8] / 2))
    assert len(model.fit(rows, np.zeros(6), 4, 2, 0, shuffle="batch").epoch) == 2


def test_estimators_for_scikit_learn():
    x = np.array([[0, 1.0], [1, 0]] * 4)
    wrappers, names = keras.wrappers.scikit_learn, np.array(["no", "yes"] * 4)
    options = {"units": 2, "activation": "softmax", "loss": "categorical_crossentropy"}
    classifier = wrappers.KerasClassifier(line, epochs=30, verbose=0, **options)
    classifier.fit(x, names)
    assert list(classifier.predict(x)) == list(names) and classifier.score(x, names) == 1
    regressor = wrappers.KerasRegressor(line, verbose=0)
    regressor.fit(x, x[:, 0])
    assert regressor.score(x, x[:, 0]) == pytest.approx(
        -np.mean((regressor.predict(x) - x[:, 0]) ** 2)
    )
    with pytest.raises(ValueError, match="depth is not a legal parameter"):
        regressor.set_params(depth=2)


def test_a_picture_of_nested_models(tmp_path):
    x = keras.Input([2], name="x")
    model = keras.Model(x, keras.layers.Add()([x, line(2)(x)]))
    source = keras.utils.model_to_dot(model, show_shapes=True, expand_nested=True).to_string()
    assert source.count("->") == 4 and "ab: Dense|{input:|output:}|{(?, 2)|(?, 2)}" in source
    keras.utils.plot_model(model, tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_remote_monitor_posts_each_epoch():
    received = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monitor = keras.callbacks.RemoteMonitor(
            f"http://127.0.0.1:{server.server_port}", send_as_json=True
        )
        monitor.on_epoch_end(3, {"loss": np.float32(0.5)})
    assert received == [{"epoch": 3, "loss": 0.5}]


def test_embeddings_are_saved_for_the_projector(tmp_path):
    model = keras.Sequential([keras.layers.Embedding(5, 2, input_length=1)])
    model.compile("sgd", "mse")
    words = np.arange(5)[:, None]
    board = keras.callbacks.TensorBoard(
        str(tmp_path), batch_size=2, embeddings_freq=1, embeddings_data=words
    )
    model.fit(words, np.ones([5, 1, 2]), verbose=0, callbacks=[board])
    saved = tf.train.load_variable(str(tmp_path), "embedding_embedding")
    assert_array_equal(saved, model.get_weights()[0])
    assert "embedding_embedding:0" in (tmp_path / "projector_config.pbtxt").read_text()


def test_each_graph_has_one_session_for_all_threads():
    weight, found = keras.backend.variable(1.0), []
    keras.backend.set_value(weight, 2)
    thread = threading.Thread(target=lambda: found.append(keras.backend.get_value(weight)))
    thread.start()
    thread.join()
    assert found == [2]


def test_multi_gpu_model_says_how_many_there_are():
    with pytest.raises(ValueError, match="this machine has"):
        keras.utils.multi_gpu_model(line(), 64)


def test_a_model_with_a_loss_scale_resumes_from_a_file(tmp_path):
    pytest.importorskip("h5py")
    model, x = line(), np.eye(2)
    model.compile(
        keras.mixed_precision.experimental.LossScaleOptimizer(model.optimizer, "dynamic"), "mse"
    )
    model.train_on_batch(x, x[0])
    model.save(tmp_path / "a.h5")
    again = keras.models.load_model(tmp_path / "a.h5")
    for each in (model, again):
        each.train_on_batch(x, x[0])
    assert_array_equal(again.predict(x), model.predict(x))


def test_what_follows_from_a_tensor():
    reachable = tf.python.keras.utils.tf_utils.get_reachable_from_inputs
    x, other = tf.placeholder(tf.float32), tf.constant(1.0)
    y = x + other
    assert reachable([x]) == {x, y.op, y}
    assert reachable([1, x], [other, y]) == {1, x, y}
