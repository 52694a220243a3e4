"""Whatever takes a path takes a file:// URL, and refuses any other."""

import os

import pytest

import suiro as tf


@pytest.fixture(autouse=True)
def session(tmp_path, monkeypatch):
    for name in "here", "there":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def variable(session):
    made = tf.Variable(3.0, name="v")
    session.run(made.initializer)
    return made


def saver(session, place, **options):
    variable(session)
    saver = tf.train.Saver(**options)
    for _ in range(2):
        prefix = saver.save(session, place + "/new/net")
    tf.train.import_meta_graph(place + "/new/net.meta", import_scope="again")
    saver.restore(session, prefix)
    assert tf.train.get_checkpoint_mtimes([prefix])
    assert tf.train.load_variable(place + "/new", "v") == 3


def sharded_saver(session, place):
    saver(session, place, sharded=True)
    assert len(tf.gfile.ListDirectory(place + "/new")) == 4


def old_saver(session, place):
    saver(session, place, sharded=True, write_version=1)


def manager(session, place):
    checkpoint = tf.train.Checkpoint(v=variable(session))
    kept = tf.train.CheckpointManager(checkpoint, place, 1)
    assert [kept.save(), kept.save()][1] == tf.train.latest_checkpoint(place)
    assert not tf.gfile.Exists(place + "/ckpt-1.index")


def saved_model(session, place):
    ends = {"v": variable(session)}
    tf.saved_model.simple_save(session, place, ends, ends)
    assert tf.saved_model.contains_saved_model(place)
    with tf.Graph().as_default(), tf.Session() as other:
        tf.saved_model.load(other, ["serve"], place)
        assert other.run("v:0") == 3


def records(session, place):
    with tf.io.TFRecordWriter(place + "/rows") as writer:
        writer.write(b"row")
    rows = tf.data.TFRecordDataset(tf.data.Dataset.list_files(place + "/r*"))
    assert session.run(rows.make_one_shot_iterator().get_next()) == b"row"


def cache(session, place):
    rows = tf.data.Dataset.range(3).cache(place + "/cache").batch(4)
    assert session.run(rows.make_one_shot_iterator().get_next()).tolist() == [0, 1, 2]
    assert tf.gfile.Exists(place + "/cache.index")


def events(session, place):
    tf.summary.FileWriter(place + "/log", session.graph).close()
    assert len(list(tf.train.summary_iterator(*tf.gfile.Glob(place + "/log/*")))) == 2


def vocabulary(session, place):
    session.run(tf.write_file(place + "/words", "a\nb\n"))
    column = tf.feature_column.categorical_column_with_vocabulary_file("w", place + "/words")
    table = tf.contrib.lookup.index_table_from_file(place + "/words")
    session.run(table.initializer)
    assert (column.vocabulary_size, session.run(table.lookup("b"))) == (2, 1)


def gfile(session, place):
    tf.gfile.MkDir(place + "/d")
    tf.train.write_graph(session.graph, place + "/d", "a")
    tf.gfile.Copy(place + "/d/a", place + "/d/b")
    tf.gfile.Rename(place + "/d/b", place + "/c")
    tf.gfile.Remove(place + "/d/a")
    tf.gfile.DeleteRecursively(place + "/d")
    assert tf.gfile.ListDirectory(place) == ["c"] and tf.gfile.Stat(place + "/c").length > 0


def estimator(session, place):
    def rows():
        return tf.data.Dataset.from_tensors(({"x": [[1.0]]}, [[2.0]]))

    model = tf.estimator.LinearRegressor([tf.feature_column.numeric_column("x")], place)
    model.train(rows).evaluate(rows)
    receiver = tf.estimator.export.build_parsing_serving_input_receiver_fn(
        {"x": tf.FixedLenFeature([1], tf.float32)}
    )
    exporter = tf.estimator.LatestExporter("latest", receiver, exports_to_keep=1)
    exports = [exporter.export(model, place + "/export", None, {}, False) for _ in range(2)]
    assert tf.gfile.Glob(place + "/export/*") == [exports[1].decode()]


USES = [
    saver,
    sharded_saver,
    old_saver,
    manager,
    saved_model,
    records,
    cache,
    events,
    vocabulary,
    gfile,
    estimator,
]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("head", ["file://", "file://localhost"])
def test_a_file_url_is_its_path(session, tmp_path, use, head):
    use(session, f"{head}{tmp_path}/there")
    assert os.listdir(tmp_path / "there") and not os.listdir(".")


@pytest.mark.parametrize("use", USES)
def test_another_scheme_is_refused(session, use):
    with pytest.raises(tf.errors.UnimplementedError, match="'nosuch' not implemented"):
        use(session, "nosuch://place")
    assert not os.listdir(".")


def test_a_relative_path_after_the_scheme_is_refused():
    with pytest.raises(tf.errors.InvalidArgumentError, match="on the host 'run'"):
        tf.gfile.Exists("file://run/net")


@pytest.mark.parametrize("listed", ["gs://bucket/run/net", "file:///gone/net"])
def test_a_folder_that_came_from_a_url_restores_from_itself(session, listed):
    variable(session)
    tf.train.Saver().save(session, "run/net")
    with open("run/checkpoint", "w") as file:
        file.write(f'model_checkpoint_path: "{listed}"')
    assert tf.train.latest_checkpoint("run") == "run/net"
