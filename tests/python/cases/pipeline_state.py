"""What datasets' functions do besides giving results, caches in files, and servers' state."""

import os
import tempfile

from harness import case, each


def _drain(tf, session, element):
    values = []
    try:
        while True:
            values.append(session.run(element))
    except tf.errors.OutOfRangeError:
        return values


def _outcome(tf, session, fetch):
    try:
        return session.run(fetch)
    except tf.errors.OpError as error:
        return type(error).__name__


def _twice(dataset, join):
    return join(dataset, dataset)


_RANDOM = {
    "map": lambda tf, D, draw: D.range(2).map(draw),
    "repeat": lambda tf, D, draw: D.range(2).map(draw).repeat(2),
    "prefetch": lambda tf, D, draw: D.range(2).map(draw).prefetch(9).repeat(2),
    "inner_map": lambda tf, D, draw: D.range(2).flat_map(lambda _: D.range(2).map(draw)),
    "filter": lambda tf, D, draw: D.range(6).filter(lambda _: draw() < 500).repeat(2),
    "zip": lambda tf, D, draw: _twice(D.range(2).map(draw), lambda *both: D.zip(both)).repeat(2),
    "concatenate": lambda tf, D, draw: _twice(D.range(2).map(draw), D.concatenate),
    "outside": lambda tf, D, draw: D.from_tensors(draw()).repeat(2),
}


@case(nodes=False, runs=1)
@each(pipeline=list(_RANDOM))
def random_ops_start_again(tf, pipeline):
    def draw(*_):
        return tf.random_uniform([], 0, 1000, tf.int32, seed=3)

    dataset, session = _RANDOM[pipeline](tf, tf.data.Dataset, draw), tf.Session()
    first, second = dataset.make_initializable_iterator(), dataset.make_initializable_iterator()
    passes = []
    for iterator in (first, first, second):
        session.run(iterator.initializer)
        passes.append(_drain(tf, session, iterator.get_next()))
    return passes


@case(nodes=False)
def random_ops_start_again_in_reduce(tf):
    def step(total, _):
        return total * 1000 + tf.random_uniform([], 0, 1000, tf.int32, seed=3)

    return tf.data.Dataset.range(2).reduce(0, step)


def _thrice(tf, work):
    return tf.while_loop(lambda i: i < 3, lambda i: (work(), i + 1)[1], [0])


def _lifted(tf, v):
    with tf.init_scope():
        v.assign_add(1)


_EFFECTS = {
    "write": lambda tf, v, queue, x: v.assign_add(1),
    "enqueue": lambda tf, v, queue, x: queue.enqueue(1),
    "assert": lambda tf, v, queue, x: tf.Assert(x < 1, [x]),
    "branch": lambda tf, v, queue, x: tf.cond(x > 0, lambda: (v.assign_add(5), x)[1], lambda: x),
    "loops": lambda tf, v, queue, x: _thrice(tf, lambda: _thrice(tf, lambda: v.assign_add(1))),
    "lifted": lambda tf, v, queue, x: _lifted(tf, v),
    "unread_dataset": lambda tf, v, queue, x: tf.data.Dataset.range(x).map(
        lambda _: v.assign_add(1)
    ),
}

_CALLERS = {
    "map": lambda tf, data, work: data.map(lambda x: (work(x), x)[1]),
    "filter": lambda tf, data, work: data.filter(lambda x: (work(x), True)[1]),
    "flat_map": lambda tf, data, work: data.flat_map(
        lambda x: (work(x), tf.data.Dataset.from_tensors(x))[1]
    ),
    "scan": lambda tf, data, work: data.apply(
        tf.data.experimental.scan(0, lambda state, x: (work(x), (state, x))[1])
    ),
    "take_while": lambda tf, data, work: data.apply(
        tf.data.experimental.take_while(lambda x: (work(x), True)[1])
    ),
}


def _effects_of(tf, caller, effect):
    v, queue = tf.Variable(0, use_resource=True), tf.FIFOQueue(9, tf.int32, [[]])
    dataset = caller(tf, tf.data.Dataset.range(2), lambda x: effect(tf, v, queue, x))
    iterator, session = dataset.make_initializable_iterator(), tf.Session()
    element = iterator.get_next()
    session.run([v.initializer, iterator.initializer])
    return [_outcome(tf, session, each) for each in (element, element, v, queue.size())]


@case(nodes=False, runs=1)
@each(effect=list(_EFFECTS))
def unreturned_effects(tf, effect):
    return _effects_of(tf, _CALLERS["map"], _EFFECTS[effect])


@case(nodes=False, runs=1)
@each(caller=list(_CALLERS))
def every_function_keeps_its_effects(tf, caller):
    return _effects_of(tf, _CALLERS[caller], _EFFECTS["write"])


@case(nodes=False, runs=1)
def a_function_runs_in_the_order_written(tf):
    v, session = tf.Variable(0, use_resource=True), tf.Session()
    dataset = tf.data.Dataset.range(3).map(lambda _: (v + 0, v.assign_add(1), v + 0))
    iterator = dataset.make_initializable_iterator()
    session.run([v.initializer, iterator.initializer])
    return _drain(tf, session, iterator.get_next())


@case(nodes=False, runs=1)
@each(width=[2, 11], count=[0, 12])
def cache_files(tf, width, count):
    def read(count):
        rows = tf.data.Dataset.range(count).map(
            lambda i: (tf.as_string(i), *(tf.range(i) + k for k in range(width - 1)))
        )
        element = rows.cache(prefix).repeat(2).make_one_shot_iterator().get_next()
        return [(row[0], int(row[-1].sum())) for row in _drain(tf, tf.Session(), element)]

    with tempfile.TemporaryDirectory() as folder:
        prefix = os.path.join(folder, "kept")
        passes = read(count), read(3)
        stored = tf.train.NewCheckpointReader(prefix).get_variable_to_shape_map()
        return passes, sorted(stored), [name for name in os.listdir(folder) if "lock" in name]


@case(nodes=False, runs=1)
def cache_lock(tf):
    def next_of(name):
        dataset = tf.data.Dataset.range(3).cache(os.path.join(folder, name))
        return dataset.make_one_shot_iterator().get_next()

    with tempfile.TemporaryDirectory() as folder:
        element, session = next_of("kept"), tf.Session()
        seen = [session.run(element), os.path.exists(os.path.join(folder, "kept_0.lockfile"))]
        session.close()
        seen.append(os.listdir(folder))
        with open(os.path.join(folder, "kept_0.lockfile"), "w"):
            pass
        return seen, [_outcome(tf, tf.Session(), each) for each in (element, next_of("no/folder"))]


@case(nodes=False, runs=1)
def sessions_of_one_server(tf):
    server, one = tf.train.Server.create_local_server(), tf.constant(1, tf.int64)
    variables = [tf.Variable(1), tf.Variable(2, use_resource=True)]
    queues = [tf.FIFOQueue(5, tf.int32), tf.FIFOQueue(5, tf.int32, shared_name="named")]
    with tf.container("other"):
        variables.append(tf.Variable(3))
        queues.append(tf.FIFOQueue(5, tf.int32, shared_name="named"))
    pairs = tf.lookup.KeyValueTensorInitializer([1], [2], tf.int64, tf.int64)
    fixed = tf.lookup.StaticHashTable(pairs, -1)
    mutable = tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1)
    numbers = tf.data.Dataset.range(9).map(lambda i: i + 1)
    iterators = [numbers.make_initializable_iterator(name) for name in (None, "numbers")]
    probes = [*variables, *(queue.size() for queue in queues), fixed.lookup(one), mutable.size()]
    probes += [iterator.get_next() for iterator in iterators]
    filling = [each.initializer for each in variables + iterators] + [tf.tables_initializer()]
    filling += [mutable.insert(one, one), *(queue.enqueue(1) for queue in queues)]

    def look(session):
        return [_outcome(tf, session, probe) for probe in probes]

    with tf.Session(server.target) as first:
        first.run(filling)
    second = tf.Session(server.target)
    isolated = tf.Session(server.target, config=tf.ConfigProto(isolate_session_state=True))
    seen = [look(second), look(isolated), look(tf.Session())]
    seen.append(look(tf.Session(tf.train.Server.create_local_server().target)))
    tf.Session.reset(server.target, ["other"])
    seen += [look(second), look(tf.Session(server.target))]
    tf.Session.reset(server.target)
    return [*seen, look(tf.Session(server.target))]
