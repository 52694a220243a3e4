"""Feeds, fetches and default sessions."""

import collections

import numpy as np
from harness import case, each

Pair = collections.namedtuple("Pair", "left right")

FEEDS = {
    "float32": [
        "3",
        "True",
        "1e40",
        "None",
        "'1.5'",
        "'x'",
        "[]",
        "[[1, 2], (3, 4)]",
        "[[1], [1, 2]]",
        "range(3)",
        "np.float64(0.1)",
        "np.arange(4.0) / 3",
        "np.arange(6, dtype='f4').reshape(2, 3).T[::-1]",
        "np.arange(3, dtype='>f4')",
        "np.frombuffer(bytes(13), 'f4', offset=1)",
        "np.ones((0, 2))",
        "np.broadcast_to(np.float32(2), [2, 2])",
        "[np.ones(2), np.zeros(2)]",
        "{}",
        "tf.constant(1.0)",
    ],
    "float16": ["0.1", "np.ones(2)"],
    "int32": [
        "-2.7",
        "[2.7, -2.7]",
        "True",
        "2**31",
        "[2**32 + 5]",
        "np.array([2**32 + 5])",
        "None",
    ],
    "uint8": ["255", "256", "-1", "[-1, 256]"],
    "int64": ["-2**63"],
    "uint64": ["2**64 - 1"],
    "bool": ["True", "[0.0, 0.5]"],
    "complex64": ["1", "[1j]"],
    "string": ["'\\xe9'", "b'a\\0'", "['a', b'\\0']", "np.array([['ab'], ['c']])", "[]"],
}


@case(raises="maybe", nodes=False)
@each(feed={f"{dtype} {value}": (dtype, value) for dtype in FEEDS for value in FEEDS[dtype]})
def fed_value(tf, feed):
    x = tf.placeholder(feed[0])
    result = tf.Session().run(tf.identity(x), {x: eval(feed[1], {"tf": tf, "np": np})})
    return result, type(result).__name__.rstrip("_")


def plain(value):
    """A result's repr, in a form that NumPy's version does not change."""
    if isinstance(value, dict):
        return type(value).__name__ + plain(list(value.items()))
    if isinstance(value, (list, tuple)):
        return f"{type(value).__name__}({', '.join(map(plain, value))})"
    if isinstance(value, (np.ndarray, np.generic)):
        return f"{type(value).__name__}:{value.tolist()}"
    return repr(value)


@case(raises="maybe", nodes=False)
@each(
    source=[
        "run([c, (c, [c.op]), [], {}, Pair(c, 'c:0'), 'c', b'c:0'])",
        "run({'z': c, 1: {'a': c.op}})",
        "run(collections.OrderedDict([('z', c), ('a', c)]))",
        "run(collections.defaultdict(list, a=c))",
        "run([])",
        "run(tf.IndexedSlices(c, c, c)), run(tf.IndexedSlices(c, c))",
        "run(fetches=y, feed_dict={'x:0': [1, 2]}, options=tf.RunOptions(timeout_in_ms=9000))",
        "run([y, tf.identity(c)], {(x, c): (np.array([1, 2]), 5)})",
        "run([y, tf.identity(c)], {Pair(x, (c,)): Pair(np.array([1, 2]), (5,))})",
        "run(y, {y: [3, 4]}), run(c, {})",
        "run(None)",
        "run([c, None])",
        "run(np.ones(2))",
        "run(3)",
        "run({c})",
        "run('absent:0')",
        "run('c:1')",
        "run('c:')",
        "run('c:0x')",
        "run('c:99999999999999999999')",
        "run(foreign)",
        "run(y)",
        "run(y, {x: [1, 2, 3]})",
        "run(y, {x: 1})",
        "run(y, {'x': [1, 2]})",
        "run(y, {'absent:0': 1})",
        "run(y, {x.op: [1, 2]})",
        "run(c, {foreign: 1})",
        "run(c, {3: 1})",
        "run(y, {(x, c): ([1, 2],)})",
        "session.close(), session.close(), run(c)",
        "tf.Session(graph=tf.Graph()).run('c:0')",
        "tf.Session(graph=tf.Graph()).run(c)",
        "tf.Session(c.graph)",
        "tf.Session(graph=3)",
        "tf.Session(config=3)",
        "c.eval(session=session), y.eval({x: [1, 2]}, session), c.op.run(session=session)",
        "c.eval()",
        "c.op.run()",
        "foreign.eval(session=session)",
        "session.make_callable([y, c.op], [x])([1, 2]), session.make_callable(c)()",
        "session.make_callable(y, x)",
        "session.make_callable('absent')",
        "[device.device_type for device in session.list_devices()][:1]",
    ]
)
def expression(tf, source):
    with tf.Graph().as_default():
        foreign = tf.constant(0)
    x, session = tf.placeholder(tf.int32, [2], name="x"), tf.Session()
    names = {"tf": tf, "np": np, "collections": collections, "Pair": Pair, "foreign": foreign}
    names.update(x=x, y=tf.identity(x), c=tf.constant(7, name="c"))
    return plain(eval(source, {**names, "session": session, "run": session.run}))


def default_sessions(tf):
    c, other = tf.constant(1), tf.Graph()
    seen = [tf.get_default_session() is None]
    with tf.Session(graph=other) as session:
        seen += [tf.get_default_session() is session, tf.get_default_graph() is other]
    first, second = tf.InteractiveSession(), tf.InteractiveSession()
    seen.append(c.eval())
    second.close()
    seen.append(tf.get_default_session() is first)
    first.close()
    return [*seen, tf.get_default_session() is None]


def config(tf):
    config = tf.ConfigProto(device_count={"GPU": 0}, gpu_options=tf.GPUOptions(allow_growth=True))
    config.gpu_options.per_process_gpu_memory_fraction = 0.5
    config.intra_op_parallelism_threads = 1
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    return [
        tf.Session(config=config).run(tf.constant(1)),
        config.gpu_options.allow_growth,
        config.allow_soft_placement,
        config.device_count["GPU"],
        config.graph_options.optimizer_options.opt_level,
        config == tf.ConfigProto(),
        tf.RunOptions.FULL_TRACE,
    ]
