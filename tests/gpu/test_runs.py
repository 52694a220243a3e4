"""Where work goes, what crosses between the host and a card, and what happens when it fails."""

import os
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest
from sides import assert_close, compare, counting, cpu_session, host_steps, normal

import suiro as tf


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture
def where_faster(monkeypatch):
    monkeypatch.setenv("SUIRO_GPU", "1")


def started(session=None):
    session = session or tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def run_program(program, *flags, tmp_path, **environment):
    script = tmp_path / "program.py"
    script.write_text("import numpy as np, tensorflow as tf\n" + textwrap.dedent(program))
    command = [sys.executable, "-m", "suiro", "run", *flags, script]
    return subprocess.run(
        command,
        cwd=tmp_path,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )


def regression(width):
    x, w = tf.placeholder(tf.float32, [None, width]), tf.Variable(normal(width, width) / width)
    loss = tf.reduce_mean(tf.square(tf.matmul(x, w) - 1))
    return x, w, loss, tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)


def test_small_work_never_starts_the_driver(tmp_path):
    program = """
        count, x = tf.Variable(0), tf.placeholder(tf.float32, [None, 4])
        session = tf.Session()
        session.run(count.initializer)
        session.run([count.assign_add(1), tf.matmul(x, tf.ones([4, 2]))], {x: np.ones([1, 4])})
        assert "libcuda" not in open("/proc/self/maps").read()
        """
    assert run_program(program, tmp_path=tmp_path, SUIRO_GPU="1").returncode == 0


def test_large_work_goes_to_the_card_and_its_variables_draw_small_work(where_faster):
    x, _, loss, train = regression(256)
    session = started()
    small, large = {x: normal(1, 256)}, {x: normal(256, 256)}
    assert "Gpu" not in host_steps(session, loss, small)
    session.run(loss, small)
    session.run(train, large)
    with counting() as counts:
        session.run(loss, small)
    assert counts["library_calls"] == 1 and counts["downloaded_bytes"] < 1000


def test_pins_are_obeyed_and_preparing_input_stays_on_the_host(where_faster):
    text = tf.placeholder(tf.string, [None])
    with tf.device("/gpu:0"):
        w = tf.Variable(normal(3, 3))
    numbers = tf.string_to_number(text)
    shown = tf.as_string(numbers * 2)
    y = tf.matmul(tf.reshape(numbers, [-1, 3]), w)
    with tf.device("/cpu:0"):
        z = tf.tanh(y)
    session, feeds = started(), {text: ["1", "2", "3"]}
    steps = host_steps(session, [shown, z], feeds)
    assert steps == ["StringToNumber", "CopyToGpu", "Mul", "AsString", "Gpu", "CopyToHost", "Tanh"]
    assert_close(session.run(z, feeds), started(cpu_session()).run(z, feeds), 1e-6)


def test_variables_that_are_shared_from_the_cpu_stay_on_the_card(where_faster):
    words = tf.placeholder(tf.int32, [None])
    with tf.device("/cpu:0"):
        table, w = tf.Variable(normal(50, 4)), tf.Variable(normal(4, 4))
        rows = tf.nn.embedding_lookup(table, words)
    with tf.device("/gpu:0"):
        loss = tf.reduce_sum(tf.tanh(tf.matmul(rows, w)))
    train = tf.train.AdamOptimizer().minimize(loss)
    assert host_steps(started(), train, {words: [1, 2]}) == ["Gpu"]


def test_restoring_and_reading_variables_compile_nothing(where_faster, tmp_path):
    x, w, _, train = regression(256)
    session, saver = started(), tf.train.Saver()
    session.run(train, {x: normal(256, 256)})
    with counting() as counts:
        saver.restore(session, saver.save(session, str(tmp_path / "model")))
        session.run(tf.reduce_sum(w))
    assert counts["compilations"] == 0


def test_a_sum_of_shallow_products_is_one_product():
    def build(x, y):
        terms = [tf.matmul(a, b, True) for a, b in zip(tf.unstack(x), tf.unstack(y))]
        return tf.identity(tf.add_n(terms))

    with counting() as counts:
        compare(build, normal(9, 2, 8), normal(9, 2, 12, seed=1))
    assert counts["library_calls"] == 1


def test_the_profile_shows_each_copy_with_its_cause(tmp_path):
    program = """
        x = tf.placeholder(tf.float32, [4, 4])
        y = tf.linalg.inv(tf.matmul(x, x), name="inverse") * 2
        tf.Session().run(y, {x: np.eye(4)})
        """
    shown = run_program(program, "--profile", tmp_path=tmp_path).stderr
    for copy in ("CopyToHost", "CopyToGpu"):
        assert any(copy in line and "inverse" in line for line in shown.splitlines()), shown


def test_the_first_nan_is_found_in_variables_that_a_card_wrote(tmp_path):
    program = """
        w = tf.Variable([1.0, 2.0])
        session = tf.Session()
        session.run(w.initializer)
        session.run(w.assign_sub([3.0, 0.0]))
        session.run(tf.log(w, name="culprit"))
        """
    assert "culprit" in run_program(program, "--find-nan", tmp_path=tmp_path).stderr


def test_changing_batch_sizes_run_on_the_card_and_are_remembered():
    x, _, loss, train = regression(8)
    card, cpu = started(), started(cpu_session())
    for compilations in (3, 0):
        with counting() as counts:
            for feeds in ({x: normal(rows, 8)} for rows in (1, 5, 300)):
                assert_close(
                    card.run([loss, train], feeds)[0], cpu.run([loss, train], feeds)[0], 1e-5
                )
        assert (counts["compilations"], counts["library_calls"]) == (compilations, 6)


def test_a_recurrent_network_with_lengths_and_dropout_is_one_region():
    x, lengths = tf.placeholder(tf.float32, [None, None, 3]), tf.placeholder(tf.int32, [None])
    cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.LSTMCell(4), 0.8, seed=1)
    tf.set_random_seed(1)
    outputs, _ = tf.nn.bidirectional_dynamic_rnn(cell, cell, x, lengths, dtype=tf.float32)
    loss = tf.reduce_sum(tf.square(tf.concat(outputs, 2)))
    train = tf.train.AdamOptimizer(0.01).minimize(loss)
    card, cpu = started(), started(cpu_session())
    for seed in range(4):
        feeds = {x: normal(2, 5, 3, seed=seed), lengths: [seed + 1, 3]}
        assert_close(card.run([loss, train], feeds)[0], cpu.run([loss, train], feeds)[0], 1e-5)
    steps = host_steps(card, [loss, train], feeds)
    assert steps.count("Gpu") == 1 and "CopyToHost" not in steps and "loop" not in steps


def test_a_loop_that_its_data_ends_keeps_its_tensors_on_the_card():
    x = tf.placeholder(tf.float32, [40, 40])

    def body(i, y, kept):
        return i + 1, tf.matmul(y, x), kept.write(i, y)

    start = (0, x, tf.TensorArray(tf.float32, 0, dynamic_size=True))
    count, _, kept = tf.while_loop(lambda i, y, _: tf.reduce_max(y) > 1e-3, body, start)
    total = tf.reduce_sum(kept.stack())
    fetches, feeds = [count, total, tf.norm(tf.gradients(total, x)[0])], {x: normal(40, 40) / 20}
    with counting() as counts:
        got = tf.Session().run(fetches, feeds)
    for a, b in zip(got, cpu_session().run(fetches, feeds)):
        assert_close(a, b, 1e-5)
    assert got[0] > 3 and counts["downloaded_bytes"] < 40 * 40 * 4


def test_a_loop_too_long_to_unroll_is_driven_by_the_host():
    def build(x, count):
        return tf.identity(
            tf.while_loop(lambda i, y: i < count, lambda i, y: (i + 1, y + 1), (0, x))[1]
        )

    (y,) = compare(build, np.zeros(3, np.float32), np.array(25_000, np.int32))
    assert y.tolist() == [25_000] * 3


def test_summaries_and_python_leave_a_training_step_in_few_regions():
    x, w, loss, train = regression(8)
    fetches = [tf.summary.histogram("w", w), tf.py_func(np.negative, [loss], tf.float32), loss]
    card, feeds = started(), {x: normal(4, 8)}
    assert host_steps(card, [fetches, train], feeds).count("Gpu") <= 3
    (_, negated, value), _ = card.run([fetches, train], feeds)
    assert negated == -value


def test_variables_swap_in_one_run():
    a, b = tf.Variable([1.0, 2.0], use_resource=True), tf.Variable([3.0, 4.0], use_resource=True)
    olds = [a.read_value(), b.read_value()]
    with tf.control_dependencies(olds):
        swap = tf.group(a.assign(olds[1]), b.assign(olds[0][::-1]))
    session = started()
    for _ in range(3):
        session.run(swap)
    assert np.array(session.run([a, b])).tolist() == [[4, 3], [1, 2]]


def test_checkpoints_move_between_devices(tmp_path):
    x, w, _, train = regression(8)
    saver, feeds = tf.train.Saver(), {x: normal(4, 8)}
    sessions = [started(), cpu_session(), tf.Session()]
    for session, following in zip(sessions, sessions[1:]):
        session.run(train, feeds)
        saver.restore(following, saver.save(session, str(tmp_path / "model")))
        np.testing.assert_array_equal(session.run(w), following.run(w))
    reference = started(cpu_session())
    for _ in range(3):
        reference.run(train, feeds)
    sessions[2].run(train, feeds)
    assert_close(sessions[2].run(w), reference.run(w), 1e-6)


def test_a_bad_index_names_its_node_and_changes_nothing():
    table, count = tf.Variable(np.zeros((40, 2), np.float32)), tf.Variable(0)
    rows = tf.placeholder(tf.int32, [None])
    write = tf.scatter_add(table, rows, tf.ones([tf.size(rows), 2]), name="write")
    with tf.control_dependencies([write]):
        step = count.assign_add(1)
    session = started()
    for _ in range(3):
        session.run(step, {rows: [1, 1, 2]})
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"'write'.*indices\[2\] = 40 is not in"
    ):
        session.run(step, {rows: [1, 1, 40]})
    assert session.run(step, {rows: [0, 0, 0]}) == 4
    assert session.run(table)[:3, 0].tolist() == [3, 6, 3]


def test_a_failed_check_on_either_side_stops_the_update_behind_it():
    w, x = tf.Variable(1.0), tf.placeholder(tf.float32, [])
    session = started()
    for check in (tf.check_numerics(tf.log(x), "log"), tf.Assert(tf.exp(x) > 1, [x])):
        with tf.control_dependencies([check]):
            update = w.assign_add(1.0)
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(update, {x: -1})
    assert session.run(w) == 1


def test_running_out_of_memory_names_the_largest_tensor_and_spares_the_session():
    size = tf.placeholder(tf.int32, [])
    x = tf.random_normal([size, 64])
    total = tf.reduce_sum(tf.matmul(x, x, transpose_b=True, name="huge"))
    session = tf.Session()
    with pytest.raises(tf.errors.ResourceExhaustedError, match="MiB for MatMul 'huge'"):
        session.run(total, {size: 400_000})
    assert np.isfinite(session.run(total, {size: 4}))


def test_closing_a_session_returns_its_memory(tmp_path):
    program = """
        w = tf.Variable(tf.ones([512, 512]))
        with tf.Session() as session:
            session.run(w.initializer)
            session.run(tf.matmul(w, w))
            assert tf.gpu_counters()["bytes_held"] >= 2 << 20
        assert tf.gpu_counters()["bytes_held"] == 0
        """
    done = run_program(program, tmp_path=tmp_path)
    assert done.returncode == 0, done.stderr


def test_towers_on_two_cards_give_one_card_s_numbers():
    w, x = tf.Variable(normal(6, 6)), tf.placeholder(tf.float32, [8, 6])
    slopes = []
    for number, part in enumerate(tf.split(x, 2)):
        with tf.device(f"/gpu:{number}"):
            slopes += tf.gradients(tf.tanh(tf.matmul(part, w)), w)
    train = w.assign_sub(0.1 * tf.add_n(slopes))
    card, cpu = started(), started(cpu_session())
    for seed in range(3):
        feeds = {x: normal(8, 6, seed=seed)}
        assert_close(card.run(train, feeds), cpu.run(train, feeds), 1e-5)


def test_no_update_is_lost_between_threads_on_the_card_and_the_host():
    count = tf.Variable([0.0, 0.0])
    on_card = count.assign_add([1.0, 1.0]).op
    with tf.device("/cpu:0"):
        on_host = tf.assign_add(count, [1.0, 1.0]).op
    session = started()

    def work(step):
        for _ in range(200):
            session.run(step)

    threads = [threading.Thread(target=work, args=[step]) for step in (on_card, on_card, on_host)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert session.run(count).tolist() == [600, 600]


def test_a_forked_child_gets_an_error_for_the_card_and_can_use_the_cpu(tmp_path):
    program = """
        import os
        w = tf.Variable([1.0, 2.0])
        session, step = tf.Session(), w.assign(w * 2)
        session.run(w.initializer), session.run(step)
        if os.fork() == 0:
            try:
                session.run(step)
            except tf.errors.FailedPreconditionError as error:
                print(error.message, tf.Session().run(tf.exp([0.0, 0.0])), flush=True)
            session.close()
            os._exit(0)
        assert os.wait()[1] == 0 and session.run(step).tolist() == [4, 8]
        """
    done = run_program(program, tmp_path=tmp_path)
    assert done.returncode == 0 and "'spawn' method [1. 1.]" in done.stdout, done


@pytest.mark.skipif("stand_in" not in os.environ.get("LD_LIBRARY_PATH", ""), reason="a real card")
class TestOtherMachines:
    PROGRAM = """
        x, w = tf.placeholder(tf.float32, [1, 9, 9, 2]), np.random.RandomState(0).randn(3, 3, 2, 4)
        w = tf.constant(w, tf.float32)
        y = tf.nn.conv2d(x, w, [1, 2, 2, 1], "SAME")
        fetches, feeds = [y, *tf.gradients(y * y, [x, w])], {x: np.arange(162).reshape(x.shape)}
        cpu = tf.Session(config=tf.ConfigProto(device_count={"GPU": 0}))
        for _ in range(2):
            for got, wanted in zip(tf.Session().run(fetches, feeds), cpu.run(fetches, feeds)):
                np.testing.assert_allclose(got, wanted, 1e-4, 1e-2)
        print(tf.gpu_counters()["library_calls"])
        """

    def test_an_old_driver_gives_one_notice_and_the_cpu(self, tmp_path):
        done = run_program(self.PROGRAM, tmp_path=tmp_path, SUIRO_STAND_IN_DRIVER="11080")
        assert done.stdout == "0\n" and done.stderr.count("uses no GPU") == 1, done

    def test_convolutions_become_products_where_the_library_has_no_way(self, tmp_path):
        done = run_program(self.PROGRAM, tmp_path=tmp_path, SUIRO_STAND_IN_NO_ENGINE="1")
        assert done.stdout == "6\n", done
