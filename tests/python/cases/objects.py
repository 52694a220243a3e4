"""Object-based checkpoints, modules and gradient tapes."""

import os
from pathlib import Path

from harness import case, each, scratch


def _variable(tf, value, **options):
    return tf.Variable(value, use_resource=True, **options)


def _model(tf, scale=1.0):
    class Holder(tf.Module):
        def __init__(self):
            super().__init__()
            self.z = _variable(tf, scale, name="z")
            self.parts = [tf.Variable(2 * scale), {"k/x.y": _variable(tf, 3 * scale), "other": 5}]
            self.again = self.z

    def scaled():
        with tf.variable_scope("inner"):
            return tf.get_variable("w", initializer=4 * scale)

    start = tf.constant_initializer(scale / 2)
    cells = tf.nn.rnn_cell
    cell = cells.MultiRNNCell(
        [
            cells.DropoutWrapper(cells.LSTMCell(2, True, initializer=start, num_proj=2)),
            cells.GRUCell(2, kernel_initializer=start),
        ]
    )
    parts = {
        "holder": Holder(),
        "dense": tf.layers.Dense(2, kernel_initializer=start),
        "norm": tf.layers.BatchNormalization(),
        "cell": cell,
        "template": tf.make_template("shared", scaled),
        "optimizer": tf.train.AdamOptimizer(),
        "step": tf.train.get_or_create_global_step(),
    }
    x = parts["norm"](tf.ones([1, 3]))
    cell(x, cell.zero_state(1, tf.float32))
    loss = parts["dense"](x) * parts["holder"].z * parts["template"]()
    return tf.train.Checkpoint(**parts), parts["optimizer"].minimize(loss, parts["step"])


def _outcome(check):
    try:
        check()
    except AssertionError:
        return "fails"
    return "holds"


def _outcomes(status):
    checks = "assert_consumed", "assert_existing_objects_matched", "assert_nontrivial_match"
    return [_outcome(getattr(status, name)) for name in checks]


@case(nodes=False)
def keys_and_values(tf):
    checkpoint, step = _model(tf)
    with scratch(), tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        prefixes = [checkpoint.save("made/net"), checkpoint.save("made/net", session)]
        reader = tf.train.load_checkpoint("made")
        keys = sorted(key for key in reader.get_variable_to_shape_map() if "VARIABLE_VALUE" in key)
        listed = Path("made/checkpoint").read_text()
        return prefixes, listed, [(key, reader.get_tensor(key)) for key in keys]


@each(by=["objects", "names"])
@case(nodes=False)
def restored_into_another_graph(tf, by):
    with scratch():
        with tf.Graph().as_default(), tf.Session() as session:
            checkpoint, step = _model(tf)
            session.run(tf.global_variables_initializer())
            session.run(step)
            prefix = checkpoint.save("./net")
        with tf.Graph().as_default(), tf.Session() as session:
            checkpoint, step = _model(tf, 7.0)
            variables = tf.global_variables()
            if by == "objects":
                checkpoint.restore(prefix).assert_consumed().run_restore_ops()
            else:
                tf.train.Saver().restore(session, prefix)
            session.run(step)
            return session.run(variables)


@each(
    held={"same": "ab", "fewer": "a", "more": "abc", "others": "c"},
    saved=[True, False],
)
@case(nodes=False)
def partial_matches(tf, held, saved):
    with scratch(), tf.Session() as session:
        first = tf.train.Checkpoint(a=_variable(tf, 1), b=_variable(tf, 2))
        session.run(tf.global_variables_initializer())
        prefix = first.write("./net") if held == "c" else first.save("./net")
        variables = {name: _variable(tf, 9) for name in held}
        second = tf.train.Checkpoint(**variables)
        status = second.restore(prefix if saved else None)
        status.initialize_or_restore()
        return _outcomes(status), session.run([variables, second.save_counter])


@case(nodes=False)
def objects_added_after_restore(tf):
    with scratch(), tf.Session() as session:
        first = tf.train.Checkpoint(inner=tf.train.Checkpoint(a=_variable(tf, 1)))
        session.run(tf.global_variables_initializer())
        second = tf.train.Checkpoint()
        status = second.restore(first.save("./net"))
        before = _outcome(status.assert_consumed)
        second.inner = tf.train.Checkpoint(a=_variable(tf, 9))
        status.assert_consumed().run_restore_ops()
        return before, session.run(second.inner.a)


@case(nodes=False)
def restored_from_a_saver(tf):
    variable = _variable(tf, 1, name="v")
    checkpoint = tf.train.Checkpoint(anything=variable)
    with scratch(), tf.Session() as session:
        session.run([variable.initializer, checkpoint.save_counter.initializer])
        prefix = tf.train.Saver().save(session, "./net", write_meta_graph=False)
        session.run(variable.assign(5))
        checkpoint.restore(prefix).run_restore_ops()
        return session.run(variable)


@each(keep=[None, 2], hours=[None, 1e-12])
@case(nodes=False)
def manager(tf, keep, hours):
    variable = _variable(tf, 11)
    checkpoint = tf.train.Checkpoint(v=variable)
    with scratch(), tf.Session() as session:
        session.run(variable.initializer)
        first = tf.train.CheckpointManager(checkpoint, "run", keep, hours)
        seen = [first.latest_checkpoint, first.save(), first.save(), first.save(variable)]
        second = tf.train.CheckpointManager(checkpoint, "run", keep, hours, "net")
        seen += [second.latest_checkpoint, second.checkpoints, second.save(), second.save(5)]
        files = sorted(name for name in os.listdir("run") if name.endswith(".index"))
        return seen, second.checkpoints, files, tf.train.latest_checkpoint("run")


@each(
    mistake={
        "number": lambda tf: tf.train.Checkpoint(a=1),
        "keep_none": lambda tf: tf.train.CheckpointManager(tf.train.Checkpoint(), ".", 0),
        "absent": lambda tf: tf.train.Checkpoint().restore("./no_such_checkpoint"),
        "nothing": lambda tf: tf.train.Checkpoint().restore(None).run_restore_ops(),
        "module_name": lambda tf: tf.Module("a b"),
    },
)
@case(raises=True)
def mistakes(tf, mistake):
    mistake(tf)


@case()
def module(tf):
    class InnerPart(tf.Module):
        def __init__(self, name=None):
            super().__init__(name)
            with self.name_scope:
                self.w = tf.Variable(2.0, name="w")
                self.count = tf.Variable(0, False, name="count")

        @tf.Module.with_name_scope
        def __call__(self, x):
            return x * self.w

    outer = tf.Module()
    outer.parts = [InnerPart(), InnerPart("second")]
    outer.z = {"b": tf.Variable(1.0, name="b"), "same": outer.parts[0]}
    listed = outer.variables, outer.trainable_variables, outer.submodules
    return outer.parts[1](3.0), [[each.name for each in group] for group in listed]


@each(watches=[True, False], unconnected=["none", "zero"])
@case(nodes=False)
def tape(tf, watches, unconnected):
    w, frozen = _variable(tf, 2.0), _variable(tf, 3.0, trainable=False)
    x, unwatched = tf.constant([1.0, 2.0]), tf.constant(5.0)
    outside = x * w
    with tf.GradientTape(True, watches) as recorder:
        recorder.watch(x)
        inner = x * w * frozen
        with recorder.stop_recording():
            paused = x * x
        y = inner * inner * unwatched + outside * paused
    later = y * x
    sources = {"w": w, "rest": [x, frozen, unwatched, inner]}
    found = [
        recorder.gradient(y, sources, unconnected_gradients=unconnected),
        recorder.gradient(y, x, tf.constant([0.0, 3.0])),
        recorder.gradient(later, x),
    ]
    return found, [each.name for each in recorder.watched_variables()]


@case(nodes=False)
def nested_tapes(tf):
    x = tf.constant(3.0)
    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as inner:
            inner.watch(x)
            y = x * x * x
        slope = inner.gradient(y, x)
    return slope, outer.gradient(slope, x)


@case(raises=True)
def tape_used_twice(tf):
    w = _variable(tf, 2.0)
    with tf.GradientTape() as recorder:
        y = w * w
    recorder.gradient(y, w)
    recorder.gradient(y, w)
