"""Importing, exporting and freezing GraphDefs."""

import numpy as np
import pytest
from google.protobuf import text_format

import suiro as tf

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
X = 'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }'


@pytest.fixture(autouse=True)
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def load(text, **options):
    tf.import_graph_def(text_format.Parse(text, tf.GraphDef()), **{"name": "", **options})


def constant_node(dtype, shape, values):
    dims = " ".join(f"dim {{ size: {size} }}" for size in shape)
    return f"""node {{ name: "c" op: "Const" attr {{ key: "dtype" value {{ type: {dtype} }} }}
        attr {{ key: "value" value {{ tensor {{
            dtype: {dtype} tensor_shape {{ {dims} }} {values} }} }} }} }}"""


def described(build):
    with tf.Graph().as_default() as graph:
        build()
    return graph.as_graph_def()


def cube_by_loop():
    x = tf.placeholder(tf.float32, [], "x")
    body = lambda i, y: (i + 1, tf.cond(x > 0, lambda: y * x, lambda: y - x))  # noqa: E731
    tf.identity(tf.while_loop(lambda i, _: i < 2, body, [0, x])[1], "y")


@pytest.mark.parametrize(
    "dtype", ["float16", "float64", "complex64", "int8", "uint16", "uint64", "int64", "bool"]
)
@pytest.mark.parametrize("values", [[1, 0, 3], [3, 3], [], -2])
def test_constants_survive(session, dtype, values):
    values = np.array(values).astype(dtype)
    (c,) = tf.import_graph_def(described(lambda: tf.constant(values)), None, ["Const:0"])
    np.testing.assert_array_equal(session.run(c), values, strict=True)


@pytest.mark.parametrize(
    ("dtype", "values", "expected"),
    [
        ("DT_FLOAT", "float_val: [1, 2]", [1, 2, 2, 2, 2]),
        ("DT_INT8", "int_val: -3", [-3] * 5),
        ("DT_DOUBLE", "", [0] * 5),
        ("DT_HALF", "half_val: 15360", [1] * 5),
        ("DT_STRING", 'string_val: ["a", "b"]', [b"a"] + [b"b"] * 4),
        ("DT_STRING", r'tensor_content: "\1\2\0\0\0abc"', [b"a", b"bc", b"", b"", b""]),
    ],
)
def test_short_lists_repeat_their_last_value(session, dtype, values, expected):
    load(constant_node(dtype, [5], values))
    assert session.run("c:0").tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (constant_node("DT_FLOAT", [2**40], "float_val: 1"), "limit of 2 GiB"),
        (constant_node("DT_FLOAT", [2**40], 'tensor_content: "abcd"'), "4 bytes of content"),
        (constant_node("DT_FLOAT", [2**40, 2**40], ""), "too many elements"),
        (constant_node("DT_FLOAT", [-1], ""), "cannot have the shape"),
        (constant_node("DT_FLOAT", [1], "float_val: [1, 2]"), "lists 2 values"),
        (X + X, "two nodes have that name"),
        ('node { name: "y" op: "Neg" input: "z" }', "'y': its input 'z' is neither"),
        (X + 'node { name: "y" op: "Neg" input: "x:1" }', "output 1 of 'x'"),
        (X + 'node { name: "y" op: "Add" input: "x" }', "takes 2 inputs, but has 1"),
        (
            X + 'node { name: "y" op: "StackPushV2" input: "x"'
            ' attr { key: "T" value { type: DT_BFLOAT16 } } }',
            "takes 2 inputs, but has 1",
        ),
        ('node { name: "y" op: "Neg" input: "y" }', "cycle"),
        ('node { name: "y" op: "Placeholder" }', "attr dtype is missing"),
        ('node { name: "y" }', "not a GraphDef"),
        (X + "versions { min_consumer: 99999 }", "needs version 99999"),
    ],
)
def test_a_malformed_graph_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_a_node_may_have_any_number_of_inputs(session):
    with tf.Graph().as_default() as wide:
        tf.add_n([tf.placeholder(tf.int32, [], "x")] * 300_000, "sum")
    tf.import_graph_def(wide.as_graph_def(), name="")
    assert session.run("sum:0", {"x:0": 2}) == 600_000


def test_scopes_input_map_and_return_elements(session):
    graph_def = described(cube_by_loop)
    (y,) = tf.import_graph_def(graph_def, {"x:0": 2.0}, ["y:0"])
    z, op = tf.import_graph_def(graph_def, {"x": y}, ["y:0", "y"])
    assert (y.name, op.name, session.run(z)) == ("import/y:0", "import_1/y", 512)
    with pytest.raises(ValueError, match="input_map names 'w:0'"):
        tf.import_graph_def(graph_def, {"w:0": y})
    with pytest.raises(ValueError, match="is int32, but must be float32"):
        tf.import_graph_def(graph_def, {"x:0": tf.constant(1)})
    with pytest.raises(ValueError, match="no 'w'"):
        tf.import_graph_def(graph_def, return_elements=["w"])
    with pytest.raises(TypeError, match="must be a GraphDef"):
        tf.import_graph_def(b"")


def test_taken_names_get_a_suffix(session):
    tf.constant(5.0, name="x")
    (y,) = tf.import_graph_def(described(cube_by_loop), None, ["y:0"], "")
    assert session.run(y, {"x_1:0": 3}) == 27
    assert tf.constant(0, name="y").name == "y_1:0"


def test_nodes_in_any_order(session):
    graph_def = described(cube_by_loop)
    tf.import_graph_def(tf.GraphDef(node=reversed(graph_def.node)), name="")
    assert session.run("y:0", {"x:0": 3}) == 27


def test_a_deep_graph(session):
    nodes = [{"name": f"n{i}", "op": "Neg", "input": [f"n{i - 1}"]} for i in range(30_001, 0, -1)]
    nodes.append({"name": "n0", "op": "Placeholder", "attr": {"dtype": tf.AttrValue(type=1)}})
    part = tf.graph_util.extract_sub_graph(tf.GraphDef(node=nodes), ["n30001"])
    tf.import_graph_def(part, name="")
    assert session.run("n30001:0", {"n0:0": 2}) == -2


@pytest.mark.parametrize(("producer", "rank"), [(21, None), (22, 0)])
def test_an_empty_placeholder_shape_depends_on_the_version(producer, rank):
    load(
        X[:-1]
        + f'attr {{ key: "shape" value {{ shape {{}} }} }} }} versions {{ producer: {producer} }}'
    )
    assert tf.get_default_graph().get_tensor_by_name("x:0").shape.ndims == rank


@pytest.mark.parametrize(("value", "slope"), [(2, 12), (-2, -1)])
def test_gradients_pass_through_a_stripped_loop(session, value, slope):
    graph_def = tf.graph_util.extract_sub_graph(described(cube_by_loop), ["y"])
    x, y = tf.import_graph_def(graph_def, None, ["x:0", "y:0"])
    assert session.run(tf.gradients(y, x), {x: value}) == [slope]


def test_a_merge_that_is_no_cond_has_no_gradient():
    graph_def = described(cube_by_loop)
    graph_def.node.add(name="p", op="Placeholder", attr={"dtype": tf.AttrValue(type=10)})
    graph_def.node.add(name="s", op="Switch", input=["x", "p"])
    graph_def.node.add(name="m", op="Merge", input=["s:1", "x"], attr={"N": tf.AttrValue(i=2)})
    with pytest.raises(LookupError, match="Merge 'import/m'"):
        tf.gradients(*tf.import_graph_def(graph_def, None, ["m:0", "x:0"]))


def test_importing_inside_a_loop(session):
    graph_def = described(cube_by_loop)
    x = tf.constant([1.0, 2.0, -1.0])
    y = tf.map_fn(lambda item: tf.import_graph_def(graph_def, {"x:0": item}, ["y:0"])[0], x)
    assert session.run(y).tolist() == [1, 8, 1]
    assert session.run(tf.gradients(y, x)[0]).tolist() == [3, 12, -1]


def test_unknown_ops_are_kept_and_listed(session):
    text = X + f"""
        node {{ name: "a" op: "Frobnicate" input: "x"
                attr {{ key: "f" value {{ func {{ name: "g" }} }} }} }}
        node {{ name: "b" op: "Neg" input: "a:1" {FLOAT} }}
        node {{ name: "c" op: "Neg" input: "x" {FLOAT}
                attr {{ key: "twice" value {{ b: true }} }} }}
        node {{ name: "d" op: "Neg" input: "x" {FLOAT}
                attr {{ key: "twice" value {{ b: false }} }} }}
        library {{ function {{ signature {{ name: "g" }} }} }}"""  # fmt: skip
    load(text)
    with pytest.raises(tf.errors.UnimplementedError, match=r"Frobnicate.*\n.*Neg with twice = "):
        session.run(["b:0", "c:0"], {"x:0": 1})
    assert session.run(["b:0", "d:0"], {"a:1": 3, "x:0": 1}) == [-3, -1]
    given, exported = text_format.Parse(text, tf.GraphDef()), session.graph_def
    assert (exported.node[1:4], exported.library) == (given.node[1:4], given.library)


def test_a_datasets_function_follows_its_nodes(session):
    numbers = lambda: tf.data.Dataset.range(3).map(lambda n: n + 5)  # noqa: E731
    graph_def = described(lambda: tf.identity(numbers().make_one_shot_iterator().get_next(), "y"))
    (y,) = tf.import_graph_def(tf.graph_util.extract_sub_graph(graph_def, ["y"]), None, ["y:0"])
    assert [session.run(y), session.run(y)] == [5, 6]


def test_tensorflows_datasets_are_kept(session):
    graph_def = described(lambda: (tf.constant("", name="s"), tf.constant(0, tf.int64, name="n")))
    graph_def.node.add(name="records", op="TFRecordDataset", input=["s", "s", "n"])
    tf.import_graph_def(graph_def, name="")
    assert session.graph_def.node[-1] == graph_def.node[-1]


def test_functions_are_inlined_unless_recursive(session):
    def function(name, op):
        attr = "T" if op == "Neg" else "U"
        return f"""function {{ signature {{ name: "{name}" input_arg {{ name: "a" type_attr: "U" }}
                                            output_arg {{ name: "y" type_attr: "U" }} }}
            node_def {{ name: "n" op: "{op}" input: "a"
                        attr {{ key: "{attr}" value {{ placeholder: "U" }} }} }}
            ret {{ key: "y" value: "n:y:0" }} }}"""

    calls = [
        f'node {{ name: "{f}" op: "{f}" input: "x" {FLOAT.replace("T", "U", 1)} }}' for f in "GH"
    ]
    library = function("F", "Neg") + function("G", "F") + function("H", "H")
    load(X + "".join(calls) + f"library {{ {library} }}")
    assert session.run("G:0", {"x:0": 4}) == -4
    with pytest.raises(tf.errors.UnimplementedError, match=r"H \("):
        session.run("H:0", {"x:0": 4})


def test_tensors_and_shapes_as_messages():
    message = tf.make_tensor_proto([1, 2], tf.float64, [3])
    np.testing.assert_array_equal(tf.make_ndarray(message), np.array([1.0, 2, 2]), strict=True)
    assert tf.TensorShape(message.tensor_shape) == [3]
    assert tf.TensorShape(tf.TensorShape([None, 2]).as_proto()).as_list() == [None, 2]
    assert tf.TensorShape(tf.TensorShape(None).as_proto()).ndims is None


def test_node_def():
    with tf.device("/cpu:0"), tf.control_dependencies([tf.no_op()]):
        node = tf.matmul([[1.0]], [[2.0]], transpose_a=True).op.node_def
    assert (node.op, node.device) == ("MatMul", "/device:CPU:0")
    assert node.input[:2] == ["MatMul/a", "MatMul/b"]
    assert node.attr["transpose_a"].b and node.attr["T"].type == tf.float32.as_datatype_enum


@pytest.mark.parametrize("use_resource", [False, True])
def test_freezing(session, use_resource):
    table = tf.Variable([1.0, 2.0], use_resource=use_resource)
    tf.add(tf.gather(table, 1), tf.cond(tf.constant(True), lambda: table * 2, lambda: table), "y")
    write = tf.group(table.assign_add([1.0, 1.0]))
    session.run(table.initializer)
    freeze = tf.graph_util.convert_variables_to_constants
    (y,) = tf.import_graph_def(freeze(session, session.graph_def, ["y"]), None, ["y:0"])
    session.run(write)
    assert session.run(y).tolist() == [4, 6]
    spared = freeze(session, session.graph_def, ["y"], variable_names_blacklist=["Variable"])
    assert table.op.type in [node.op for node in spared.node]
    with pytest.raises(ValueError, match="writes to it"):
        freeze(session, session.graph_def, [write.name])
    with pytest.raises(AssertionError, match="y:0 is not in graph"):
        freeze(session, session.graph_def, ["y:0"])


def test_remove_training_nodes():
    graph_def = described(lambda: -tf.identity(tf.check_numerics(tf.constant(1.0), "bad")))
    nodes = tf.graph_util.remove_training_nodes(graph_def).node
    assert [(node.op, node.input) for node in nodes] == [("Const", []), ("Neg", ["Const"])]
