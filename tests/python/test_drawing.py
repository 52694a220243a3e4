"""What a picture shows. Pictures are read back from Graphviz, as a viewer would get them."""

import itertools
import json
import random
import subprocess
from xml.etree import ElementTree

import pytest

import suiro as tf


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


class Seen:
    """`boxes` gives each title's other lines, and `arrows` each pair of titles' attributes."""

    def __init__(self, **options):
        done = subprocess.run(
            ["dot", "-Tjson"], input=tf.draw(**options).dot.encode(), capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")
        layout = json.loads(done.stdout)
        self.legend = self._words(layout)
        words = {o["_gvid"]: self._words(o) for o in layout.get("objects", ())}
        nodes = [o for o in layout.get("objects", ()) if not o["name"].startswith("cluster")]
        self.count = len(nodes)
        self.boxes = {words[o["_gvid"]][0]: words[o["_gvid"]][1:] for o in nodes}
        self.shapes = {words[o["_gvid"]][0]: o["shape"] for o in nodes}
        self.frames = [words[o["_gvid"]][0] for o in layout.get("objects", ()) if o not in nodes]
        self.arrows = {
            (words[e["tail"]][0], words[e["head"]][0]): e for e in layout.get("edges", ())
        }

    @staticmethod
    def _words(item):
        return [step["text"] for step in item.get("_ldraw_", ()) if step["op"] == "T"]

    def label(self, start, end):
        return self.arrows[start, end]["label"].strip()


def convolutional_network():
    x = tf.placeholder(tf.float32, [None, 28, 28, 1], name="images")
    labels = tf.placeholder(tf.int64, [None], name="labels")
    for layer in range(1, 5):
        x = tf.layers.conv2d(x, 4, 3, activation=tf.nn.relu, name=f"conv{layer}")
    logits = tf.layers.dense(tf.layers.flatten(x), 10, name="logits")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits, scope="loss")
    tf.train.AdamOptimizer().minimize(loss)
    tf.global_variables_initializer()
    tf.train.Saver()
    return logits


def test_a_counter_is_drawn_whole():
    tf.Variable(0, name="count").assign_add(1)
    tf.global_variables_initializer()
    seen = Seen()
    assert set(seen.boxes) == {"count", "0", "1", "count/Assign", "AssignAdd", "init"}
    assert seen.boxes["count"] == ["variable, int32 scalar"]
    assert len({seen.shapes[title] for title in ("count", "1", "AssignAdd")}) == 3
    assert seen.label("count", "AssignAdd") == "writes"
    assert seen.arrows["count/Assign", "init"]["style"] == "dashed"
    assert "style" not in seen.arrows["1", "AssignAdd"]


def test_layers_gradients_and_optimizers_fold():
    convolutional_network()
    seen = Seen()
    assert seen.boxes["conv2"] == ["Conv2D, BiasAdd, Relu", "3 ops · 148 weights in 2 variables"]
    assert seen.label("conv1", "conv2") == "[?,26,26,4]"
    assert seen.label("labels", "loss") == "int64 [?]"
    assert [pair for pair in seen.arrows if "gradients" in pair] == [
        ("loss", "gradients"),
        ("gradients", "Adam"),
    ]
    assert "updates 10 variables" in seen.boxes["Adam"]
    assert not {"save", "init"} & set(seen.boxes)
    assert seen.legend[-1].startswith("Not shown:")


def test_fetches_and_feeds_bound_the_picture():
    logits = convolutional_network()
    seen = Seen(fetches={"any nest": logits}, feeds={"conv3/Relu:0": None}, boxes=12)
    assert set(seen.boxes) == {"conv3/Relu", "conv4", "flatten", "logits", "logits/BiasAdd"}
    assert seen.boxes["conv3/Relu"] == ["input, float32 [?,22,22,4]"]


def test_expand_opens_a_scope():
    convolutional_network()
    seen = Seen(expand="conv2")
    assert seen.frames == ["conv2"]
    assert seen.boxes["kernel"] == ["variable, float32 [3,3,4,4]"]
    assert ("kernel", "Conv2D") in seen.arrows
    assert Seen(expand=["gradients"]).frames == ["gradients"]
    with pytest.raises(KeyError, match="no scope 'kernel'.*such as 'conv1/kernel'"):
        tf.draw(expand="kernel")


def test_all_draws_every_node(graph):
    x = tf.placeholder(tf.float32, [None, 2])
    tf.train.GradientDescentOptimizer(1).minimize(tf.reduce_sum(tf.layers.dense(x, 1)))
    assert Seen(all=True).count == len(graph.get_operations())


def test_names_that_start_alike_join():
    x = tf.placeholder(tf.float32, [2])
    for block in range(10):
        for word in "abcdef":
            x = tf.tanh(x, name=f"block{block}_{word}")
    assert ("block3*", "block4*") in Seen().arrows
    assert ("block3_f", "block4*") in Seen(expand="block3*").arrows


def test_a_long_graph_without_scopes_is_cut_between_its_layers():
    x = tf.placeholder(tf.float32, [None, 8])
    for _ in range(400):
        x += tf.tanh(tf.matmul(x, tf.Variable(tf.zeros([8, 8]))))
    tf.train.AdamOptimizer().minimize(tf.reduce_sum(x))
    seen = Seen()
    assert 10 < seen.count <= 48
    assert len(seen.arrows) == seen.count - 1
    assert all(title.startswith("MatMul") for title in seen.boxes if "…" in title)


@pytest.mark.parametrize("seed", range(6))
def test_each_op_is_in_one_box(seed):
    choose = random.Random(seed)
    values, count = [tf.placeholder(tf.float32, [2])], choose.choice([20, 300])
    for _ in range(count):
        scope = "".join(choose.choices(["", "a/", "a_1/", "b_x/", "b_y/"], k=seed % 4))
        with tf.name_scope(scope):
            values.append(tf.add(values[-1], choose.choice(values[-9:]), name=f"n{len(values)}"))
    seen = Seen(boxes=choose.choice([1, 5, 48]))
    totals = [lines[-1].split() for lines in seen.boxes.values()]
    folded = [int(words[0]) for words in totals if words[-1] == "ops"]
    assert sum(folded) + sum(lines[0] == "Add" for lines in seen.boxes.values()) == count


def test_crowds_of_inputs_and_outputs_join():
    letters = ["".join(pair) for pair in itertools.product("abcdefghij", repeat=2)]
    total = tf.add_n([tf.placeholder(tf.float32, [2], f"in{name}") for name in letters])
    for name in letters:
        tf.tanh(total, name=f"heads/{name}")
    seen = Seen()
    assert seen.boxes["inaa … injj"] == ["100 placeholders"]
    assert seen.count <= 60


def test_arrows_give_way_in_a_dense_graph():
    values = [tf.placeholder(tf.float32, [2])]
    for _ in range(40):
        values.append(tf.add_n([values[0], *values]))
    seen = Seen()
    assert len(seen.arrows) == 39
    assert "741 arrows skipping" in seen.legend[-1]
    assert seen.boxes["AddN_7"] == ["reads Placeholder"]


def test_a_recurrent_layer_and_a_regularizer_take_a_box_each():
    x = tf.placeholder(tf.float32, [None, None, 4])
    cell = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(4) for _ in range(3)])
    x = tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)[0][:, -1]
    for _ in range(4):
        x = tf.layers.dense(x, 4)
    with tf.name_scope("decay"):
        tf.add_n([tf.reduce_sum(tf.abs(v)) for v in tf.trainable_variables()])
    seen = Seen()
    assert "with a loop · 324 weights in 12 variables" in seen.boxes["rnn"][-1]
    assert "reads 20 variables" in seen.boxes["decay"]


def test_a_loop_points_back():
    tf.while_loop(lambda i: i < 3, lambda i: i + 1, [tf.placeholder(tf.int32, [])])
    assert Seen().arrows["Merge", "NextIteration"]["dir"] == "back"


NAMES = [
    "<script>alert(1)</script>",
    '"]}',
    "a&amp;b&c;",
    "\\N\\G\\n",
    "a\\",
    "]]>",
    "水路",
    "\x01",
]


@pytest.mark.parametrize("as_scope", [False, True])
def test_names_stay_text(as_scope):
    graph_def = tf.GraphDef()
    names = [name.replace("/", "|") for name in NAMES]
    for name in names:
        for ending in ["/a", "/b"] if as_scope else [""]:
            graph_def.node.add(name=name + ending, op="<b>Odd</b>")
    tf.import_graph_def(graph_def, name="")
    picture = ElementTree.fromstring(tf.draw(expand=names if as_scope else ()).svg())
    texts = {element.text for element in picture.iter() if element.tag.endswith("}text")}
    assert texts >= {*names[:-1], "\ufffd", "cannot run <b>Odd</b>"}
    assert not any(element.tag.endswith("script") for element in picture.iter())


def test_formats(graph, tmp_path):
    tf.constant(1) + 2
    starts = {"svg": b"<?xml", "PNG": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph"}
    for ending, start in starts.items():
        tf.draw(graph, tmp_path / f"new/graph.{ending}")
        assert (tmp_path / f"new/graph.{ending}").read_bytes().startswith(start)
    with pytest.raises(ValueError, match="end it in .svg"):
        tf.draw(graph, tmp_path / "graph.jpg")


def test_a_graph_shows_itself_in_a_notebook(graph, monkeypatch, tmp_path):
    assert "no nodes" in graph._repr_svg_()
    tf.placeholder(tf.float32, name="later")
    assert ">later</text>" in graph._repr_svg_()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert graph._repr_svg_() is None
    with pytest.raises(tf.errors.UnavailableError, match="install graphviz"):
        tf.draw(graph, tmp_path / "graph.svg")


def test_mistakes(graph):
    x = tf.constant(1)
    with pytest.raises(TypeError, match="goes in fetches"):
        tf.draw(x)
    with pytest.raises(ValueError, match="another graph"):
        tf.draw(tf.Graph(), fetches=x)
    with pytest.raises(ValueError, match="boxes must be"):
        tf.draw(boxes=0)
    with pytest.raises(ValueError, match="give its fetches"):
        tf.draw(feeds=x)
