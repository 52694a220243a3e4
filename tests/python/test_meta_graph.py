"""MetaGraphs and SavedModels. tests/interop exchanges them with TensorFlow itself."""

import subprocess
import sys
from pathlib import Path

import pytest

import suiro as tf
from suiro.core.protobuf.saved_model_pb2 import SavedModel
from suiro.python.tools.freeze_graph import freeze_graph


@pytest.fixture(autouse=True)
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def build():
    x = tf.placeholder(tf.float32, [], "x")
    return x, tf.multiply(tf.Variable(3.0, name="w"), x, "y")


def exported(*arguments, **options):
    with tf.Graph().as_default():
        build()
        return tf.train.export_meta_graph(*arguments, **options)


def test_models_survive_a_round_trip(tmp_path):
    script = Path(__file__).parent.parent / "interop" / "exchange.py"
    command = [sys.executable, "-m", "suiro", "run", script, "--write", tmp_path]
    done = subprocess.run([*command, "--check", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_collections(session):
    values = {"words": [b"a", b"b"], "counts": [1, 2], "rates": [0.5]}
    with tf.Graph().as_default() as graph:
        y = build()[1]
        tf.Variable(1, trainable=False, collections=[tf.GraphKeys.LOCAL_VARIABLES], name="n")
        for key, items in {**values, "nodes": [y, y.op], "other": [object()]}.items():
            graph.get_collection_ref(key).extend(items)
        meta_graph = tf.train.export_meta_graph(strip_default_attrs=True)
    assert "shared_name" not in meta_graph.graph_def.node[2].attr
    assert tf.train.import_meta_graph(meta_graph, import_scope="in") is not None
    assert {key: tf.get_collection(key) for key in values} == values
    assert [item.name for item in tf.get_collection("nodes")] == ["in/y:0", "in/y"]
    (w,), (n,) = tf.global_variables(), tf.local_variables()
    assert tf.trainable_variables()[0] is w and not n.trainable
    session.run(tf.global_variables_initializer())
    assert session.run(w + 1) == 4


def test_a_scope_exports_with_unbound_inputs(session):
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, name="x")
        with tf.name_scope("part"):
            tf.multiply(x, tf.Variable(2.0), "y")
        meta_graph = tf.train.export_meta_graph(export_scope="part")
    with pytest.raises(ValueError, match=r"\$unbound_inputs_x"):
        tf.train.import_meta_graph(meta_graph)
    tf.train.import_meta_graph(meta_graph, input_map={"$unbound_inputs_x": tf.constant(4.0)})
    session.run(tf.global_variables_initializer())
    assert session.run("y:0") == 8


def test_a_loop_without_back_prop_stays_so():
    with tf.Graph().as_default():
        x = tf.constant(1.0, name="x")
        tf.identity(tf.while_loop(lambda y: y < 9, lambda y: y * 2, [x], back_prop=False), "y")
        meta_graph = tf.train.export_meta_graph()
    assert tf.train.import_meta_graph(meta_graph) is None
    assert tf.gradients(*map(tf.get_default_graph().get_tensor_by_name, ["y:0", "x:0"])) == [None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "模型 [1].meta"
    exported(path, as_text=True)
    path.write_text("# 注\n" + path.read_text(), encoding, newline="\r\n")
    tf.train.import_meta_graph(path)
    assert [w.name for w in tf.trainable_variables()] == ["w:0"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (lambda meta: b"", "it is empty"),
        (lambda meta: meta.SerializeToString()[:99], "cut off"),
        (lambda meta: meta.graph_def.SerializeToString(), "it is a GraphDef"),
        (lambda meta: str(meta.graph_def).encode(), "it is a GraphDef"),
        (lambda meta: SavedModel(meta_graphs=[meta]).SerializeToString(), "it is a SavedModel"),
        (lambda meta: b"graph_def {\n nod {} }", "line 2, column .*nod"),
        (lambda meta: b"graph_def { node {" + b"attr { value { func {" * 999, "line 1"),
        (lambda meta: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, contents, cause):
    (tmp_path / "wrong").write_bytes(contents(exported()))
    with pytest.raises(OSError, match=f"wrong' is not a MetaGraphDef: .*{cause}"):
        tf.train.import_meta_graph(tmp_path / "wrong")


def test_an_index_is_no_graph(session, tmp_path):
    build()
    session.run(tf.global_variables_initializer())
    prefix = tf.train.Saver().save(session, tmp_path / "model")
    with pytest.raises(OSError, match="part of a checkpoint"):
        tf.train.import_meta_graph(prefix + ".index")


@pytest.mark.parametrize("source", ["input_graph", "input_meta_graph", "input_saved_model_dir"])
def test_the_freezing_tool(session, tmp_path, source):
    with tf.Graph().as_default() as graph, tf.Session() as first:
        x, y = build()
        first.run(tf.global_variables_initializer())
        files = {"input_graph": tf.train.write_graph(graph, tmp_path, "graph.pbtxt")}
        prefix = tf.train.Saver().save(first, tmp_path / "model")
        tf.saved_model.simple_save(first, tmp_path / "served", {"x": x}, {"y": y})
    files.update(input_meta_graph=prefix + ".meta", input_saved_model_dir=tmp_path / "served")
    graph_file = files.pop("input_graph") if source == "input_graph" else ""
    options = {key: path for key, path in files.items() if key == source}
    frozen = tmp_path / "frozen.pb"
    freeze_graph(graph_file, "", False, prefix, "y, x", "", "", frozen, True, "", **options)
    tf.import_graph_def(tf.GraphDef.FromString(frozen.read_bytes()), name="")
    assert session.run("y:0", {"x:0": 2}) == 6


def write_with_asset(tmp_path, as_text=False):
    (tmp_path / "words.txt").write_text("one")
    with tf.Graph().as_default(), tf.Session() as session:
        x, y = build()
        asset = tf.constant(str(tmp_path / "words.txt"))
        path = tf.Variable("", collections=[], trainable=False, name="path")
        session.run(tf.global_variables_initializer())
        signature = tf.saved_model.predict_signature_def({"x": x}, {"y": y})
        assert tf.saved_model.is_valid_signature(signature)
        builder = tf.saved_model.Builder(tmp_path / "model")
        builder.add_meta_graph_and_variables(
            session, ["serve"], {"times": signature}, [asset], main_op=path.assign(asset).op
        )
        builder.add_meta_graph(["train", "gpu"])
        builder.save(as_text)
    return (tmp_path / "model").rename(tmp_path / "moved")


@pytest.mark.parametrize("as_text", [False, True])
def test_a_moved_saved_model_uses_its_own_assets(session, tmp_path, as_text):
    folder = write_with_asset(tmp_path, as_text)
    meta_graph = tf.saved_model.load(session, ["serve"], folder, import_scope="m")
    info = meta_graph.signature_def["times"].outputs["y"]
    y = tf.saved_model.get_tensor_from_tensor_info(info, import_scope="m")
    assert session.run(y, {"m/x:0": 2}) == 6
    path = Path(session.run("m/path:0").decode())
    assert (path, path.read_text()) == (folder / "assets" / "words.txt", "one")


def test_what_a_saved_model_refuses(session, tmp_path):
    folder = write_with_asset(tmp_path)
    with pytest.raises(RuntimeError, match=r"its graphs have \[\[serve\], \[train, gpu\]\]"):
        tf.saved_model.load(session, ["train"], folder)
    with pytest.raises(OSError, match="try '.*moved'"):
        tf.saved_model.load(session, ["serve"], tmp_path)
    with pytest.raises(AssertionError, match="not empty"):
        tf.saved_model.Builder(folder)
    main = folder / "saved_model.pb"
    main.write_bytes(main.read_bytes().replace(b"\twords.txt", b"\t../../s.t"))
    with pytest.raises(ValueError, match="outside its folder"):
        tf.saved_model.load(session, ["serve"], folder)
