"""The profiler, traces and printed plans, and the options of `suiro run` that give them."""

import json
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import suiro as tf
from suiro.python.client import timeline

TRACED = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)


@pytest.fixture
def x():
    with tf.Graph().as_default():
        yield tf.placeholder(tf.float32, [None, 64], "x")


def model(x):
    w = tf.Variable(np.full([64, 32], 0.01, np.float32), name="w")
    product = tf.matmul(x, w)
    active = tf.nn.relu(product + np.arange(32, dtype=np.float32))
    squashed = tf.tanh(active)
    scaled = squashed * 3.0
    return tf.train.GradientDescentOptimizer(1e-6).minimize(tf.reduce_sum(scaled * scaled))


def started(x):
    train, session = model(x), tf.Session()
    session.run(tf.global_variables_initializer())
    return session, train, {x: np.ones([512, 64], np.float32)}


def by(key, rows):
    return {row[key]: row for row in rows}


def slices(text):
    return [event for event in json.loads(text)["traceEvents"] if event["ph"] == "X"]


def test_ops_and_lines_are_credited_through_fusion(x):
    session, train, feeds = started(x)
    session.run(train, feeds)
    with tf.debugging.Profiler() as profiler:
        for _ in range(5):
            session.run(train, feeds)
    session.run(train, feeds)
    profile = json.loads(profiler.to_json())
    assert [(runs["fetches"], runs["count"]) for runs in profile["runs"]] == [(train.name, 5)]
    assert "MatMul+Add+Relu [512,32]" in by("detail", profile["steps"])
    ops, lines = by("name", profile["ops"]), by("detail", profile["lines"])
    assert "Fused" not in ops
    assert [ops[op]["calls"] for op in ("MatMul", "Relu", "Tanh", "TanhGrad")] == [10, 5, 5, 5]
    for line in ("product = tf.matmul(x, w)", "squashed = tf.tanh(active)"):
        assert 0 < lines[line]["gradient_seconds"] < lines[line]["seconds"]
        assert lines[line]["name"].startswith(__file__ + ":")
    totals = [sum(row["seconds"] for row in profile[table]) for table in ("ops", "lines", "steps")]
    assert totals == pytest.approx([totals[0]] * 3, abs=1e-6)
    assert totals[0] < profile["runs"][0]["seconds"] < profile["seconds"]
    assert "squashed = tf.tanh(active)" in str(profiler)
    assert len(profiler.to_string(rows=1)) < len(str(profiler))


def test_memory_is_credited_to_what_holds_it_at_the_peak(x):
    size = tf.placeholder(tf.int32, [])
    early = tf.reduce_sum(tf.fill([size], 1.0, name="early"))
    kept = tf.fill([2 * size], early, name="kept")
    late = tf.fill([3 * size], tf.reduce_sum(kept), name="late")
    with tf.debugging.Profiler() as profiler:
        tf.Session().run([kept, late], {size: 250_000})
    profile = json.loads(profiler.to_json())
    steps = [by("name", profile["steps"])[name] for name in ("early", "kept", "late")]
    assert [round(step["allocated_bytes"] / 1e6, 2) for step in steps] == [1, 2, 3]
    assert [round(step["bytes_at_peak"] / 1e6, 2) for step in steps] == [0, 2, 3]
    assert round(profile["peak_bytes"] / 1e6, 2) == 5


def test_waiting_and_inner_runs_are_not_an_ops_time(x):
    queue = tf.FIFOQueue(1, tf.float32, [])
    put, take = queue.enqueue(1.0), queue.dequeue(name="take")
    data = tf.data.Dataset.range(3).map(
        lambda i: tf.py_func(lambda: time.sleep(0.02) or 1, [], "int64")
    )
    batch = data.batch(3).make_one_shot_iterator().get_next()
    session = tf.Session()
    with tf.debugging.Profiler() as profiler:
        thread = threading.Timer(0.1, session.run, [put])
        thread.start()
        session.run(take)
        thread.join()
        session.run(batch)
    profile = json.loads(profiler.to_json())
    runs, ops = by("fetches", profile["runs"]), by("name", profile["ops"])
    assert runs["take"]["waiting_seconds"] > 0 == runs[put.name]["waiting_seconds"]
    assert ops["PyFunc"]["calls"] == 3
    del runs[put.name], ops[put.type]  # Only one thread's times add up: the other's overlap them.
    for rows in (runs, ops):
        own = sum(row["seconds"] for row in rows.values())
        assert own + runs["take"]["waiting_seconds"] < profile["seconds"]


def test_a_profile_outlives_its_graphs_and_failed_runs(tmp_path):
    with tf.debugging.Profiler() as profiler:
        for size in range(1, 30):
            with tf.Graph().as_default(), tf.Session() as session:
                values = tf.placeholder(tf.float32)
                with pytest.raises(tf.errors.InvalidArgumentError):
                    session.run(tf.reshape(tf.exp(values), [99]), {values: np.ones(size)})
        with pytest.raises(RuntimeError, match="another Profiler"), tf.debugging.Profiler():
            pass
        with pytest.raises(RuntimeError, match="only after"):
            str(profiler)
    assert by("name", json.loads(profiler.to_json())["ops"])["Exp"]["calls"] == 29


def test_a_long_trace_is_sampled_and_totals_are_not(x, tmp_path):
    body = lambda i, v: (i + 1, tf.cumsum(v) / 9)  # noqa: E731
    y, session = tf.while_loop(lambda i, v: i < 100, body, (0, x)), tf.Session()
    with tf.debugging.Profiler() as profiler:
        for _ in range(130):
            session.run(y, {x: np.ones([1, 64])})
    profiler.save_trace(tmp_path / "trace.json")
    text = (tmp_path / "trace.json").read_text()
    kept = sum(event["cat"] == "Op" for event in slices(text))
    omitted = json.loads(text)["otherData"]["omitted_events"]
    calls = sum(row["calls"] for row in json.loads(profiler.to_json())["steps"])
    assert 20_000 < kept < 22_000 and kept + omitted == calls


def test_timeline_gives_the_profilers_trace(x, tmp_path):
    session, train, feeds = started(x)
    metadata = tf.RunMetadata()
    session.run(train, feeds, TRACED, metadata)
    with tf.debugging.Profiler() as profiler:
        session.run(train, feeds, TRACED, metadata)
    profiler.save_trace(tmp_path / "trace.json")
    stats = tf.RunMetadata.FromString(metadata.SerializeToString()).step_stats
    events = slices(timeline.Timeline(stats).generate_chrome_trace_format())
    *own, run = slices((tmp_path / "trace.json").read_text())
    assert [(e["name"], e["args"]) for e in events] == [(e["name"], e["args"]) for e in own]
    assert run["ts"] <= own[0]["ts"] and own[-1]["ts"] <= run["ts"] + run["dur"]
    assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in zip(events, events[1:]))
    product = next(event["args"] for event in events if event["name"] == "MatMul")
    assert product["fused"] == "MatMul MatMul, Add add, Relu Relu" and product["input0"] == "x"

    node = next(node for node in stats.dev_stats[0].node_stats if node.node_name == "MatMul")
    assert abs(node.all_start_micros / 1e6 - time.time()) < 600
    assert node.output[0].tensor_description.allocation_description.requested_bytes == 512 * 32 * 4
    for show in (False, True):
        text = timeline.Timeline(stats).generate_chrome_trace_format(show_memory=show)
        assert ('"Memory"' in text) == show
    session.run(train, feeds, run_metadata=metadata)
    assert not metadata.step_stats.dev_stats
    with pytest.raises(TypeError, match="RunMetadata"):
        session.run(train, feeds, TRACED, stats)


def test_timeline_draws_arrows_between_threads():
    stats = tf.RunMetadata().step_stats
    nodes = stats.dev_stats.add(device="cpu").node_stats
    nodes.add(node_name='a"', timeline_label='a" = Const()', all_start_micros=7, thread_id=5)
    nodes.add(node_name="b", timeline_label='b = Neg(a")', all_start_micros=9, all_end_rel_micros=3)
    for show, phases in ((True, "MXXsf"), (False, "MXX")):
        text = timeline.Timeline(stats).generate_chrome_trace_format(show_dataflow=show)
        assert "".join(event["ph"] for event in json.loads(text)["traceEvents"]) == phases
    assert [(e["name"], e["ts"], e["dur"]) for e in slices(text)] == [
        ("Const", 0, 0),
        ("Neg", 2, 3),
    ]


def test_profiler_hook(x, tmp_path):
    step = tf.train.get_or_create_global_step().assign_add(1)
    hook = tf.train.ProfilerHook(save_steps=2, output_dir=tmp_path)
    with tf.train.MonitoredSession(hooks=[hook]) as session:
        for _ in range(5):
            session.run(step)
    traces = sorted(tmp_path.glob("timeline-*"))
    assert [path.name for path in traces] == ["timeline-2.json", "timeline-4.json"]
    assert "AssignAdd" in [event["name"] for event in slices(traces[0].read_text())]


def test_plans_are_described_and_printed_once(x, capfd):
    session, train, feeds = started(x)
    plan = session.describe_plan(train, feeds)
    assert plan.startswith("%0 float32[512,64] = feed 'x'\n")
    assert "ReadVariableOp('w')" in plan and ": MatMul + Add + Relu\n" in plan
    assert (session.run("w:0") == np.float32(0.01)).all()
    with tf.debugging.print_plans():
        for _ in range(3):
            session.run(train, feeds)
    session.run(x, feeds)
    assert capfd.readouterr().err == f"The plan for {train.name}:\n{plan}\n"


PROGRAM = """\
import os, sys, tensorflow as tf
os.chdir("/")
x = tf.placeholder(tf.float32)
y = tf.where(x > 0, tf.log(x), x)  # caf\xe9
print(tf.Session().run(y, {x: float(sys.argv[1])}))
sys.exit(3)
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "main.py").write_bytes(b"# coding: latin-1\n" + PROGRAM.encode("latin-1"))
    package = os.path.dirname(os.path.dirname(tf.__file__))

    def run(*words):
        done = subprocess.run(
            [sys.executable, "-m", "suiro", "run", *words],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": package},
            capture_output=True,
            text=True,
            timeout=120,
        )
        return done.returncode, done.stdout, done.stderr

    return run


def test_the_profile_and_plan_options(command, tmp_path):
    status, out, err = command("--profile", "--plain", "--plan", "main.py", "1")
    assert (status, out) == (3, "0.0\n") and "main.py:5  y = tf.where" in err
    assert "The plan for Select:" in err
    assert "Log" in [event["name"] for event in slices((tmp_path / "suiro-trace.json").read_text())]
    status, out, err = command("--json", "--profile=other.json", "main.py", "1")
    assert "Log" in by("name", json.loads(out.splitlines()[-1])["ops"])
    assert slices((tmp_path / "other.json").read_text())


def test_the_find_nan_option(command):
    status, out, err = command("--find-nan", "main.py", "0")
    assert (status, out) == (1, "") and "Log 'Log' (main.py:5) made an infinity" in err
    assert command("--find-nan=harmful", "main.py", "0") == (3, "0.0\n", "")


@pytest.mark.parametrize(
    "option", ["--json", "--find-nan=x", "--profile=no/t.json", "--profile=main.py", "--profile="]
)
def test_a_bad_option_is_refused_before_the_program_runs(command, option):
    status, out, err = command(option, "main.py", "1")
    assert (status, out) == (2, "") and err.startswith("suiro: ")


def test_static_counts_are_printed_and_refuse_what_they_cannot_count(x, capsys):
    tf.Variable(np.zeros([30, 50]), name="layer/kernel")
    assert tf.profiler.profile().children[0].total_parameters == 1500
    assert "1,500 params  layer\n" in capsys.readouterr().out
    options = {**tf.profiler.ProfileOptionBuilder.float_operation(), "min_float_ops": 9}
    with pytest.raises(NotImplementedError, match="min_float_ops"):
        tf.profiler.profile(options=options)
    with pytest.raises(AttributeError, match="suiro run --profile"):
        tf.profiler.ProfileOptionBuilder().with_max_depth(2)
