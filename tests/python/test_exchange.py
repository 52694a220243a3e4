"""What a graph keeps on its way out and in, and what a failed import leaves."""

import numpy as np
import pytest
from google.protobuf import text_format

import suiro as tf

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'


@pytest.fixture(autouse=True)
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def function(name, arguments, op, inputs):
    declared = " ".join(f'input_arg {{ name: "{each}" type: DT_FLOAT }}' for each in arguments)
    taken = " ".join(f'input: "{each}"' for each in inputs)
    return f"""function {{
        signature {{ name: "{name}" {declared} output_arg {{ name: "r" type: DT_FLOAT }} }}
        node_def {{ name: "n" op: "{op}" {taken} {FLOAT} }} ret {{ key: "r" value: "n:z:0" }} }}"""


def with_own_gradient(call):
    """F(a) is a + a, and its gradient is said to be a * g."""
    text = f"""node {{ name: "x" op: "Placeholder" attr {{ key: "dtype" value {{ type: 1 }} }} }}
        node {{ name: "y" input: "x" {call} }}
        library {{ {function("F", "a", "Add", "aa")} {function("G", "ag", "Mul", "ag")}
            gradient {{ function_name: "F" gradient_func: "G" }} }} versions {{ producer: 38 }}"""
    return text_format.Parse(text, tf.GraphDef())


@pytest.mark.parametrize(
    "call", ['op: "F"', 'op: "PartitionedCall" attr { key: "f" value { func { name: "F" } } }']
)
def test_a_function_keeps_its_gradient(session, call):
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(with_own_gradient(call), name="")
    for graph_def in with_own_gradient(call), graph.as_graph_def():
        x, y = tf.import_graph_def(graph_def, return_elements=["x:0", "y:0"])
        (slope,) = tf.gradients(5 * y, x)
        assert session.run([y, slope, *tf.gradients(slope, x)], {x: 3}) == [6, 15, 5]


def test_a_function_keeps_its_gradient_in_a_loop(session):
    def twice(i, value):
        return i + 1, *tf.import_graph_def(with_own_gradient('op: "F"'), {"x": value}, ["y:0"])

    x = tf.placeholder(tf.float32)
    y = tf.while_loop(lambda i, _: i < 2, twice, [0, x])[1]
    assert session.run([y, *tf.gradients(y, x)], {x: 3}) == [12, 3 * 6]


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize("in_branch", [False, True])
def test_no_exported_depthwise_convolution_is_dilated(session, data_format, padding, in_branch):
    random = np.random.default_rng(0)
    x, weights = (tf.constant(random.normal(size=s)) for s in ([1, 7, 7, 7], [2, 3, 7, 2]))
    dilations = [1, 3, 2, 1] if data_format == "NHWC" else [1, 1, 3, 2]

    def convolved():
        return tf.nn.depthwise_conv2d_native(x, weights, [1] * 4, padding, data_format, dilations)

    y = tf.cond(x[0, 0, 0, 0] < 9, convolved, lambda: x) if in_branch else convolved()
    results = [y, *tf.gradients(tf.sin(y), [x, weights])]
    graph_def = tf.train.export_meta_graph(strip_default_attrs=True).graph_def
    listed = [node.attr["dilations"].list.i for node in graph_def.node if "Depthwise" in node.op]
    assert listed == [[1, 1, 1, 1]] * 3
    again = tf.import_graph_def(graph_def, return_elements=[each.name for each in results])
    for got, wanted in zip(session.run(again), session.run(results)):
        np.testing.assert_allclose(got, wanted, atol=1e-12)


def test_an_export_keeps_the_attrs_that_tensorflow_requires(session):
    parsed = tf.parse_example([b""], {"x": tf.FixedLenFeature([], tf.int64, 7)})["x"]
    graph_def = tf.train.export_meta_graph(strip_default_attrs=True).graph_def
    (node,) = (node for node in graph_def.node if node.op == "ParseExample")
    # suiro 0.1.0 left it out.
    assert node.attr.pop("Nsparse").HasField("i")
    assert session.run(*tf.import_graph_def(graph_def, return_elements=[parsed.name])) == [7]


def test_only_a_constant_that_was_filled_is_written_as_one_value(session):
    tf.constant(np.ones(500, np.float32), name="given")
    tf.constant(1.0, shape=[500], name="filled")
    session.run(tf.Variable(tf.ones([500]), name="frozen").initializer)
    names = ["given", "filled", "frozen"]
    frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, names)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(frozen, name="")
    sizes = {n.name: len(n.attr["value"].tensor.tensor_content) for n in graph.as_graph_def().node}
    assert sizes == {"given": 2000, "filled": 0, "frozen": 2000}


def square():
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [2, 2], "x")
        tf.add_to_collection("results", tf.matmul(tf.negative(x, "minus"), x, name="y"))
        return graph.as_graph_def(), tf.train.export_meta_graph()


def test_a_failed_import_leaves_no_node(session):
    graph_def, meta_graph = square()
    meta_graph.collection_def["results"].node_list.value.append("absent:0")
    row = tf.constant([[1.0, 2.0]])
    failures = [
        lambda: tf.import_graph_def(graph_def, {"x": row}, name=""),
        lambda: tf.import_graph_def(graph_def, return_elements=["y:1"], name=""),
        lambda: tf.train.import_meta_graph(meta_graph),
    ]
    for failure in failures:
        with pytest.raises((ValueError, KeyError)):
            failure()
        assert session.graph.get_operations() == [row.op] and not row.consumers()
    assert tf.negative(row, "minus").op.name == "minus"
    (y,) = tf.import_graph_def(graph_def, {"x": tf.eye(2)}, ["y:0"], name="")
    assert y.name == "y:0" and session.run(y).tolist() == [[-1, 0], [0, -1]]


def test_a_loop_survives_an_import_that_fails_in_it(session):
    row = tf.constant([[1.0, 2.0]])

    def body(total):
        with pytest.raises(ValueError):
            tf.import_graph_def(square()[0], {"x": row})
        return total + tf.reduce_sum(row)

    assert session.run(tf.while_loop(lambda total: total < 5, body, [0.0])) == 6
