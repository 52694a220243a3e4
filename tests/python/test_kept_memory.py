"""What is kept takes its own size: slices do not hold their sources, and plans share weights."""

import textwrap

import pytest
from test_threads import ends_cleanly

# Each slice is cut from 4 MiB, and a hundred are kept.
SLICES = """
def peak_mib():
    with open("/proc/self/status") as status:
        return int(status.read().split("VmHWM:")[1].split()[0]) >> 10

def source(i):
    return tf.fill([1 << 10, 1 << 10], tf.cast(i, tf.float32))

def read(dataset):
    return session.run(dataset.make_one_shot_iterator().get_next())

D, n, session = tf.data.Dataset, tf.placeholder(tf.int32, []), tf.Session()
row = source(n)[3]
session.run(row, {n: 0})
before = peak_mib()
"""

KEEPERS = {
    "fetches": "kept = [session.run(row, {n: i}) for i in range(100)]",
    "slots": "for _ in range(100): session.run(tf.reduce_sum(row[:8]), {n: 1})",
    "variables": """
        for _ in range(100):
            session.run(tf.Variable(row, use_resource=True).initializer, {n: 1})
    """,
    "queue": """
        put = tf.FIFOQueue(100, tf.float32).enqueue(row)
        for i in range(100): session.run(put, {n: i})
    """,
    "shuffled_queue": """
        queue = tf.RandomShuffleQueue(2000, 0, tf.float32, [[1 << 10]], seed=1)
        put, take = queue.enqueue_many(source(n)), queue.dequeue_many(1020)
        for i in range(100):
            session.run(put, {n: i}), session.run(take.op)
    """,
    "tensor_array": "session.run(tf.map_fn(lambda i: source(i)[3], tf.range(100), tf.float32))",
    "stack": """
        x = tf.ones([1 << 10])
        y = tf.while_loop(lambda i, _: i < 100, lambda i, y: (i + 1, y * source(i)[3]), [0, x])[1]
        session.run(tf.gradients(y, x))
    """,
    "folded": """
        for i in range(100):
            wide = tf.tile(tf.constant(np.ones([1, 1 << 10], np.float32)), [250, 1])
            y = tf.add_n([(wide + k)[3] * tf.cast(n, tf.float32) for k in range(4)])
            session.run(y, {n: 1}), session.run(y, {n: 1})
    """,
    "shuffle": "read(D.range(100).map(lambda i: source(i)[3]).shuffle(100))",
    "unbatch": "read(D.range(100).map(lambda i: source(i)[:]).unbatch().shard(1024, 0).batch(100))",
    "flat_map": """
        read(D.range(100).flat_map(lambda i: D.from_tensor_slices(source(i)).take(1)).batch(100))
    """,
}


@pytest.mark.parametrize("keeper", KEEPERS)
def test_a_kept_slice_does_not_hold_its_source(keeper):
    ends_cleanly(SLICES + textwrap.dedent(KEEPERS[keeper]) + "\nassert peak_mib() - before < 100")


@pytest.mark.parametrize("weights", ["tf.Variable(values)", "tf.constant(values) * 2"])
def test_plans_share_their_weights(weights):
    ends_cleanly(
        SLICES
        + textwrap.dedent(f"""
            x = tf.placeholder(tf.float32, [1, 16, 16, 256])
            values = np.random.RandomState(0).rand(3, 3, 256, 256).astype(np.float32)
            y = tf.nn.conv2d(x, {weights}, [1, 1, 1, 1], "SAME")
            session.run(tf.global_variables_initializer())
            feed = {{x: np.ones([1, 16, 16, 256], np.float32)}}
            whole = session.run(y, feed)
            for channel in range(45):
                if channel == 5:
                    before = peak_mib()
                part = y[..., channel]
                for _ in range(3):
                    assert np.array_equal(session.run(part, feed), whole[..., channel])
            assert peak_mib() - before < 40
        """)
    )


@pytest.mark.parametrize(
    "holding",
    [
        "shuffle(10**9)",
        "batch(10**9)",
        "cache().skip(10**9)",
        "shuffle(10**9).prefetch(1)",
        "shuffle(10**9).apply(tf.data.experimental.ignore_errors())",
    ],
)
def test_a_dataset_that_fills_the_memory_raises(holding):
    ends_cleanly(f"""
        import resource
        element = tf.data.Dataset.range(10**10).{holding}.make_one_shot_iterator().get_next()
        session, three = tf.Session(), tf.constant(1) + 2
        session.run(three)
        with open("/proc/self/statm") as sizes:
            used = int(sizes.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (60 << 20), resource.RLIM_INFINITY))
        for _ in range(2):
            try:
                session.run(element)
            except tf.errors.ResourceExhaustedError:
                continue
            raise AssertionError("it cannot have fitted")
        assert session.run(three) == 3
    """)
