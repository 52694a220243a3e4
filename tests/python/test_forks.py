"""A forked child can use whatever its parent's other threads were using."""

import textwrap

import pytest
from test_threads import ends_cleanly

FORKING = """
def in_child(check):
    if os.fork() == 0:
        signal.alarm(20)
        try:
            check()
            os._exit(0)
        except BaseException:
            __import__("traceback").print_exc()
        os._exit(1)
    assert os.wait()[1] == 0

D, session = tf.data.Dataset, tf.Session()
"""


def forks_cleanly(*parts):
    ends_cleanly(FORKING + "\n".join(map(textwrap.dedent, parts)))


BUSY = {
    "convolution": """
        w = tf.Variable(tf.ones([3, 3, 128, 128]))
        y = tf.nn.conv2d(tf.random_normal([1, 16, 16, 128]), w, [1, 1, 1, 1], "SAME")
        session.run(w.initializer)
        update = w.assign(w * 1.0).op
        work = lambda: (session.run(update), session.run(y))
    """,
    "table": """
        table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1, checkpoint=False)
        insert = table.insert(np.arange(20_000), np.arange(20_000))
        work = lambda: session.run(insert)
    """,
    "queue": """
        queue = tf.FIFOQueue(10**6, tf.int32, [[]])
        put, take = queue.enqueue_many([tf.range(5000)]), queue.dequeue_many(5000)
        work = lambda: (session.run(put), session.run(take))
    """,
    "iterator": """
        rows = D.range(10**9).shuffle(100).prefetch(3).batch(200).prefetch(2)
        batch = rows.make_one_shot_iterator().get_next()
        work = lambda: [session.run(batch) for _ in range(4)]
    """,
    "parallel map": """
        session = tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=3))
        noise = lambda _: tf.reduce_sum(tf.random_normal([30_000], seed=1))
        rows = D.range(10**9).interleave(lambda _: D.range(9), 2, 1, 2).map(noise, 3).batch(20)
        batch = rows.make_one_shot_iterator().get_next()
        work = lambda: session.run(batch)
    """,
    "planning": """
        y = tf.constant(1.0)
        for _ in range(300):
            y = tf.tanh(y)
        work = lambda: tf.Session(graph=y.graph).run(y)
    """,
    "records": """
        writer = tf.io.TFRecordWriter(os.devnull, "GZIP")
        record = os.urandom(1 << 18)
        work = lambda: writer.write(record)
    """,
}


@pytest.mark.parametrize("busy", BUSY)
def test_a_child_can_do_what_another_thread_was_doing(busy):
    forks_cleanly(
        BUSY[busy],
        """
        keep_calling(work)
        for _ in range(12):
            time.sleep(0.002)
            in_child(work)
        """,
    )


def test_a_child_can_use_a_queue_that_threads_were_waiting_on():
    forks_cleanly("""
        empty, full = tf.FIFOQueue(1, tf.int32, [[]]), tf.FIFOQueue(1, tf.int32, [[]])
        for waiting in [empty.dequeue(), empty.dequeue(), full.enqueue_many([[1, 2]])]:
            threading.Thread(target=session.run, args=[waiting], daemon=True).start()
        while session.run(full.size()) == 0:
            time.sleep(0.01)
        time.sleep(0.05)

        def check():
            assert session.run([empty.dequeue(), empty.enqueue(5)])[0] == 5
            session.run(full.close())
            assert list(session.run(full.dequeue_up_to(9))) == [1]
            session.close()

        in_child(check)
    """)


@pytest.mark.parametrize(
    "source",
    [
        "D.range(400)",
        "D.from_generator(lambda: (time.sleep(0.0005) or i for i in range(400)), tf.int64)",
        "D.range(400).map(lambda i: tf.py_func(lambda i: time.sleep(0.001) or i, [i], i.dtype), 4)",
        "D.range(400).cache(path + '.cache')",
        "tf.data.TextLineDataset(path).map(lambda line: tf.string_to_number(line, tf.int64))",
    ],
)
def test_parent_and_child_both_go_on_with_a_prefetching_dataset(source, tmp_path):
    (tmp_path / "lines").write_text("".join(f"{i:01000}\n" for i in range(400)))
    forks_cleanly(f"""
        path = {str(tmp_path / "lines")!r}
        element = {source}.prefetch(50).make_one_shot_iterator().get_next()
        assert session.run(element) == 0

        def check():
            assert [session.run(element) for _ in range(399)] == list(range(1, 400))

        in_child(check)
        check()
    """)


def test_a_child_is_told_of_an_element_that_was_half_made():
    forks_cleanly("""
        parent, stuck = os.getpid(), threading.Event()

        def numbers():
            yield 1
            if os.getpid() == parent:
                stuck.set()
                time.sleep(1000)
            yield 2

        iterator = D.from_generator(numbers, tf.int32).prefetch(4).make_initializable_iterator()
        element = iterator.get_next()
        session.run(iterator.initializer), session.run(element), stuck.wait()

        def check():
            try:
                session.run(element)
            except tf.errors.FailedPreconditionError as error:
                assert "forked" in error.message
                session.run(iterator.initializer)
            assert [session.run(element), session.run(element)] == [1, 2]

        in_child(check)
    """)
