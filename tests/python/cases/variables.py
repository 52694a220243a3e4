"""Variables, writing to them, and their initialisers."""

import numpy as np
from harness import Fed, case, each, sample

KINDS = {"ref": False, "resource": True}


def _names(variables):
    return [variable.name for variable in variables]


def _initialized(tf):
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


@each(resource=KINDS)
def creation(tf, resource):
    plain = tf.Variable(1.5, use_resource=resource)
    with tf.name_scope("block"):
        named = tf.Variable([[1, 2]], name="w", dtype=tf.int64, use_resource=resource)
    deferred = tf.Variable(lambda: tf.ones([2]), trainable=False, use_resource=resource)
    text = tf.Variable(["a", "bc"], use_resource=resource, collections=["local_variables"])
    array = tf.Variable(np.arange(3.0), use_resource=resource)
    every = [plain, named, deferred, text, array]
    return {
        "values": every,
        "facts": [
            [v.name, v.op.name, v.dtype, v.shape, v.trainable, v.initializer.name, repr(v)]
            for v in every
        ],
        "reads": [plain.value(), plain.read_value(), plain.initial_value],
        "is": [isinstance(plain, tf.Variable), isinstance(plain, tf.Tensor)],
        "lists": [
            _names(tf.global_variables()),
            _names(tf.trainable_variables()),
            _names(tf.local_variables()),
            _names(tf.trainable_variables("block")),
            _names(tf.all_variables()),
        ],
    }


@each(resource=KINDS)
def operators(tf, resource):
    v = tf.Variable(sample([2, 2]), use_resource=resource)
    flag = tf.Variable(True, use_resource=resource)
    return [
        [v + 1, 2 - v, v * v, v / 2, -v, abs(v), v**2, v @ v, v > 0, v // 2, ~flag, flag & flag],
        [np.ones([2, 2], "float32") * v, v[0], v[:, ::-1], tf.identity(v), tf.stack([v, v])],
        tf.convert_to_tensor(v),
    ]


@each(resource=KINDS, write=["assign", "assign_add", "assign_sub"])
@each(dtype=["float32", "float64", "float16", "int32", "int64", "uint8", "complex64"])
def writes(tf, resource, write, dtype):
    v = tf.Variable(sample([19], dtype), use_resource=resource)
    return getattr(tf, write)(v, sample([19], dtype, seed=1))


@each(resource=KINDS)
def write_methods(tf, resource):
    a, b, c = (tf.Variable([1.0, 2.0], use_resource=resource) for _ in range(3))
    doubled = a.assign(a * 2, name="double")
    return [doubled, doubled.op.name, b.assign_add([1, 1]) * 2, c.assign_sub(c, read_value=False)]


def assign_changes_shape(tf):
    v = tf.Variable([1.0], validate_shape=False)
    return tf.assign(v, tf.concat([v, v], 0), validate_shape=False)


def assign_to_the_result_of_an_assign(tf):
    return tf.assign_add(tf.assign(tf.Variable(1), 5), 2)


def set_shape(tf):
    v = tf.Variable(tf.zeros([2]), validate_shape=False)
    before = v.shape
    v.set_shape([2])
    return [before, v.shape, v + 1]


@each(resource=KINDS, write=["update", "add", "sub"], dtype=["float32", "int32"])
def scatter(tf, resource, write, dtype):
    v = tf.Variable(sample([5, 2], dtype), use_resource=resource)
    indices = [[4, 0], [1, 3 if write == "update" else 4]]
    return getattr(tf, "scatter_" + write)(v, indices, sample([2, 2, 2], dtype, seed=1))


@each(write=["mul", "div", "min", "max"], dtype=["float64", "int64"])
def scatter_combinations(tf, write, dtype):
    v = tf.Variable(sample([4, 3], dtype, -90, 90))
    updates = np.array([[2, -3, 1], [-1, 5, 2], [3, 2, -2]], dtype)
    return getattr(tf, "scatter_" + write)(v, np.array([2, 0, 2]), updates)


@each(resource=KINDS)
def scatter_scalars_and_nothing(tf, resource):
    a, b, c = (tf.Variable(sample([3, 2]), use_resource=resource) for _ in range(3))
    none = tf.scatter_add(c, np.zeros([0], "int32"), np.zeros([0, 2], "float32"))
    return [tf.scatter_add(a, [0, 2], 1.5), tf.scatter_update(b, 1, [7.0, 8.0]), none]


def scatter_strings(tf):
    return tf.scatter_update(tf.Variable(["a", "b", "c"]), [2, 0], ["x", "y"])


@each(resource=KINDS, write=["update", "add", "sub"])
def scatter_nd(tf, resource, write):
    a, b = (tf.Variable(sample([3, 2, 2]), use_resource=resource) for _ in range(2))
    function = getattr(tf, "scatter_nd_" + write)
    return [
        function(a, [[2, 1], [0, 0]], sample([2, 2], seed=1)),
        function(b, [[[1, 1, 0]], [[2, 0, 1]]], sample([2, 1], seed=2)),
    ]


@each(resource=KINDS)
def scatter_methods(tf, resource):
    a, b = (tf.Variable(sample([3, 2]), use_resource=resource) for _ in range(2))
    rows = tf.IndexedSlices(tf.ones([2, 2]), tf.constant([2, 2]))
    return [a.scatter_sub(rows), b.scatter_nd_add([[0, 1]], [4.0])]


@each(resource=KINDS)
def slice_assign(tf, resource):
    a, b, c = (tf.Variable(sample([3, 4]), use_resource=resource) for _ in range(3))
    return [
        a[1].assign([1.0, 2.0, 3.0, 4.0]),
        b[::-2, 1:3].assign(tf.ones([2, 2])),
        c[..., None, -1].assign([[1.0], [2.0], [3.0]]),
    ]


@each(indices={"vector": [2, 0, 2], "matrix": [[1], [1]], "scalar": 1})
def gather_from_resource(tf, indices):
    v = tf.Variable(sample([3, 2]), use_resource=True)
    rows = tf.gather(v, indices)
    (gradient,) = tf.gradients(rows * rows, v)
    return [rows, gradient.values, gradient.indices, gradient.dense_shape]


@each(resource=KINDS)
def count_up_to(tf, resource):
    count = tf.count_up_to(tf.Variable(0, use_resource=resource), 2)
    session = _initialized(tf)
    seen = [session.run(count), session.run(count)]
    try:
        session.run(count)
    except tf.errors.OutOfRangeError:
        seen.append("limit")
    return seen


@each(resource=KINDS)
def fed(tf, resource):
    v = tf.Variable([1.0, 2.0], use_resource=resource)
    return _initialized(tf).run(v * 2, {v: [5, 6]})


@each(resource=KINDS)
def read_after_a_write(tf, resource):
    v = tf.Variable(1, use_resource=resource)
    with tf.control_dependencies([v.assign_add(1)]):
        return v.read_value()


@case(nodes=False)
def loose_arguments(tf):
    first = tf.Variable(np.ones(2), "name", dtype="float32")
    size = first.shape[0]
    return [
        tf.Variable(first),
        tf.Variable(0, dtype=first.dtype.base_dtype),
        tf.Variable([first[0], 2.0]),
        tf.Variable([1, 2], shape=tf.TensorShape([None]), use_resource=True),
        tf.get_variable("a", size, first.dtype, tf.constant_initializer(np.arange(2.0))),
        tf.get_variable("b", (size, np.int64(1)), initializer=tf.constant_initializer(True)),
        tf.get_variable("c", first.shape, tf.int32, tf.random_uniform_initializer(0, 9, 1)),
        tf.get_variable("d", initializer=first, validate_shape=False),
        tf.assert_variables_initialized([first]),
    ]


@each(resource=KINDS)
def eval_and_load(tf, resource):
    v = tf.Variable([1.0, 2.0], use_resource=resource)
    with _initialized(tf) as session:
        v.load([3, 4])
        loaded = v.eval()
        v.load(np.zeros(2), session)
        v.initializer.run()
        return [loaded, v.eval(session)]


@each(resource=KINDS)
def reporting_uninitialized(tf, resource):
    a, b = tf.Variable(1, name="a", use_resource=resource), tf.Variable(2, name="b")
    asked = [tf.report_uninitialized_variables(), tf.is_variable_initialized(a)]
    session = tf.Session()
    before = session.run(asked)
    session.run(tf.variables_initializer([a]))
    between = session.run(asked)
    session.run([tf.initialize_variables([b]), tf.initialize_local_variables()])
    return [before, between, session.run(asked), session.run(tf.report_uninitialized_variables([]))]


@case(nodes=False)
@each(how=["value", "initialized_value"])
def initial_value_from_another(tf, how):
    a = tf.Variable(tf.random_normal([2], seed=1), name="a")
    b = tf.Variable(getattr(a, how)() * 2, name="b")
    session = tf.Session()
    session.run(b.initializer)
    alone = session.run([b, tf.is_variable_initialized(a)])
    session.run(a.assign([1.0, 2.0]))
    session.run(b.initializer)
    return [alone, session.run(b), len(b.graph.get_operations())]


def created_under_control_dependencies(tf):
    unfed = tf.placeholder(tf.float32)
    with tf.control_dependencies([unfed]):
        return tf.Variable(3)


@case(nodes=False)
def created_in_a_branch(tf):
    return tf.cond(tf.constant(True), lambda: tf.Variable(lambda: 2.0) + 1, lambda: 0.0)


def global_step(tf):
    before = tf.train.get_global_step()
    with tf.name_scope("outer"):
        step = tf.train.get_or_create_global_step()
    same = step is tf.train.get_global_step() is tf.train.get_or_create_global_step()
    count = tf.train.global_step(_initialized(tf), step)
    return [before, step, step.name, step.dtype, step.trainable, same, count]


INITIALIZERS = {
    "default": lambda tf: None,
    "zeros": lambda tf: tf.zeros_initializer(),
    "class": lambda tf: tf.ones_initializer,
    "constant": lambda tf: tf.constant_initializer(0.25),
    "padded": lambda tf: tf.constant_initializer([1, 2, 3]),
    "uniform": lambda tf: tf.random_uniform_initializer(-1, 2),
    "normal": lambda tf: tf.random_normal_initializer(1, 0.5, seed=4),
    "truncated": lambda tf: tf.truncated_normal_initializer(stddev=0.1),
    "unit_scaling": lambda tf: tf.uniform_unit_scaling_initializer(1.2),
    "fan_out": lambda tf: tf.variance_scaling_initializer(2.0, "fan_out", "untruncated_normal"),
    "fan_avg": lambda tf: tf.initializers.variance_scaling(3.0, "fan_avg", "normal"),
    "glorot_normal": lambda tf: tf.glorot_normal_initializer(),
    "he_normal": lambda tf: tf.initializers.he_normal(),
    "he_uniform": lambda tf: tf.initializers.he_uniform(seed=2),
    "lecun_normal": lambda tf: tf.initializers.lecun_normal(),
    "lecun_uniform": lambda tf: tf.initializers.lecun_uniform(),
    "function": lambda tf: lambda shape, dtype, partition_info: np.full(shape, 3.0),
}


@case(runs=1)
@each(make=INITIALIZERS)
def initializers(tf, make):
    tf.set_random_seed(7)
    return [
        tf.get_variable("vector", [3], initializer=make(tf)),
        tf.get_variable("matrix", [2, 3], tf.float64, make(tf)),
        tf.get_variable("filter", [2, 2, 1, 3], initializer=make(tf)),
    ]


@case(runs=1)
@each(shape=[[4, 4], [2, 5], [2, 3, 2]])
def orthogonal(tf, shape):
    return tf.get_variable("w", shape, initializer=tf.orthogonal_initializer(1.5, seed=3))


@each(shape=[[2, 2], [2, 3]])
def identity(tf, shape):
    return tf.get_variable("w", shape, initializer=tf.initializers.identity(2.0))


def initializers_called_directly(tf):
    uniform = tf.glorot_uniform_initializer(seed=1)
    copy = type(uniform).from_config(uniform.get_config())
    return [
        [copy([2, 2]), uniform(tf.TensorShape([]).as_list()), tf.zeros_initializer(tf.int32)([2])],
        tf.random_normal_initializer(seed=1)(tf.constant([2]), tf.float64),
        tf.variance_scaling_initializer().get_config(),
        tf.constant_initializer(2).get_config(),
    ]


MISTAKES = {
    "no_value": lambda tf: tf.Variable(),
    "unknown_shape": lambda tf: tf.Variable(tf.placeholder(tf.float32, [None])),
    "wrong_dtype": lambda tf: tf.Variable(tf.ones([1]), dtype=tf.int32),
    "real_as_integer": lambda tf: tf.Variable(1.5, dtype=tf.int32),
    "collections": lambda tf: tf.Variable(1, collections="mine"),
    "constraint": lambda tf: tf.Variable(1, constraint=3),
    "value_in_branch": lambda tf: tf.cond(
        tf.constant(True), lambda: tf.Variable(tf.ones([])) + 1, lambda: 0.0
    ),
    "iterate": lambda tf: list(tf.Variable([1, 2])),
    "load_without_session": lambda tf: tf.Variable(1).load(2),
    "second_global_step": lambda tf: [tf.train.create_global_step() for _ in range(2)],
    "real_global_step": lambda tf: tf.train.assert_global_step(tf.Variable(1.0)),
    "constant_of_tensor": lambda tf: tf.constant_initializer(tf.ones([])),
    "too_many_values": lambda tf: tf.constant_initializer([1, 2, 3])([2]),
    "verify_shape": lambda tf: tf.constant_initializer([1], verify_shape=True)([2]),
    "integer_normal": lambda tf: tf.random_normal_initializer(dtype=tf.int32),
    "scale": lambda tf: tf.variance_scaling_initializer(0.0),
    "mode": lambda tf: tf.variance_scaling_initializer(mode="both"),
    "distribution": lambda tf: tf.variance_scaling_initializer(distribution="flat"),
    "orthogonal_vector": lambda tf: tf.orthogonal_initializer()([3]),
    "identity_cube": lambda tf: tf.initializers.identity()([2, 2, 2]),
}


@case(raises=True)
@each(make=MISTAKES)
def mistakes(tf, make):
    return make(tf)


BAD_WRITES = {
    "shape": lambda tf, v: tf.assign(v, [1.0]),
    "dtype": lambda tf, v: tf.assign(v, tf.ones([3, 2], tf.int32)),
    "add_shape": lambda tf, v: tf.assign_add(v, [1.0, 2.0]),
    "row": lambda tf, v: tf.scatter_add(v, [3], [[1.0, 2.0]]),
    "negative_row": lambda tf, v: tf.scatter_update(v, [-1], [[1.0, 2.0]]),
    "coordinates": lambda tf, v: tf.scatter_nd_add(v, [[0, 2]], [1.0]),
    "gather": lambda tf, v: tf.gather(v, [3]),
}


@case(raises=True)
@each(resource=KINDS, make=BAD_WRITES)
def bad_writes(tf, resource, make):
    return make(tf, tf.Variable(sample([3, 2]), use_resource=resource))


BAD_FED_WRITES = {
    "assign": lambda tf, v, x: tf.assign(v, x),
    "assign_add": lambda tf, v, x: tf.assign_add(v, x),
    "scatter_add": lambda tf, v, x: tf.scatter_add(v, [0, 1], x),
    "scatter_nd_add": lambda tf, v, x: tf.scatter_nd_add(v, [[0], [1]], x),
}


@case(raises=True)
@each(make=BAD_FED_WRITES)
def bad_fed_writes(tf, make):
    x = tf.placeholder(tf.float32)
    return Fed(make(tf, tf.Variable(sample([3, 2])), x), {x: np.ones([2, 3])})


@case(raises=True)
@each(use={"ref_write": ("assign_add", False), "ref": ("add", False), "resource": ("add", True)})
def uninitialized(tf, use):
    use, resource = use
    return getattr(tf, use)(tf.Variable(1.0, collections=["none"], use_resource=resource), 1.0)


@case(nodes=False)
def creator_scopes(tf):
    seen = []

    def doubling(next_creator, **kwargs):
        seen.append(kwargs["name"])
        return next_creator(**{**kwargs, "initial_value": 2 * kwargs["initial_value"]})

    def freezing(next_creator, **kwargs):
        return next_creator(**{**kwargs, "trainable": False, "name": "inner"})

    with tf.variable_creator_scope(doubling):
        first = tf.Variable(1.0, name="first")
        with tf.variable_creator_scope(freezing):
            second = tf.Variable(2.0, True, name="second")
    variables = [first, second, tf.Variable(3.0)]
    return variables, seen, [each.name for each in tf.trainable_variables()]
