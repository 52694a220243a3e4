"""Monitored sessions, hooks, the Supervisor, clusters and Estimators."""

import os
import tempfile

import numpy as np
from harness import case


def _saved_steps(tf, folder):
    paths = tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths
    return [os.path.basename(path) for path in paths]


@case(nodes=False)
def resumes_and_stops(tf):
    seen = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            with tf.Graph().as_default():
                tf.assign_add(tf.train.get_or_create_global_step(), 1, name="advance")
                with tf.train.MonitoredTrainingSession(
                    checkpoint_dir=folder, hooks=[tf.train.StopAtStepHook(num_steps=1)]
                ) as sess:
                    seen.append(sess.should_stop())
                    seen.append(
                        sess.run_step_fn(lambda step_context: step_context.session.run("advance:0"))
                    )
                    sess.run(tf.train.get_global_step())
                    seen.append(sess.should_stop())
        return seen, _saved_steps(tf, folder)


@case(nodes=False)
def calls_hooks_until_the_input_ends(tf):
    number = tf.train.range_input_producer(3, num_epochs=1, shuffle=False).dequeue()
    scale = tf.placeholder(tf.int32, [])
    calls = []

    class Hook(tf.train.SessionRunHook):
        def begin(self):
            self.scaled = number * scale

        def before_run(self, run_context):
            return tf.train.SessionRunArgs({"scaled": self.scaled}, {scale: 10})

        def after_run(self, run_context, run_values):
            calls.append(run_values.results)

        def end(self, session):
            calls.append("end")

    with tf.train.MonitoredSession(hooks=[Hook()]) as sess:
        while not sess.should_stop():
            calls.append(sess.run(number))
    return calls


@case(raises=True)
def a_runners_error_reaches_the_caller(tf):
    batch = tf.train.batch([tf.check_numerics(tf.log(tf.random_uniform([]) - 2), "")], 2)
    with tf.train.MonitoredSession() as sess:
        sess.run(batch)


@case(raises=True)
def nan_loss(tf):
    loss = tf.constant(np.nan)
    with tf.train.SingularMonitoredSession([tf.train.NanTensorHook(loss)]) as sess:
        sess.run(loss)


@case(nodes=False)
def supervisor(tf):
    seen = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            with tf.Graph().as_default():
                step = tf.Variable(5, name="global_step")
                add = step.assign_add(tf.train.range_input_producer(4, num_epochs=1).dequeue())
                supervisor = tf.train.Supervisor(logdir=folder, save_model_secs=0)
                with supervisor.managed_session() as sess:
                    for _ in range(4):
                        sess.run(add)
                    seen.append(sess.run(step))
                    supervisor.saver.save(sess, supervisor.save_path, supervisor.global_step)
                    sess.run(add)
        return seen, _saved_steps(tf, folder)


@case(nodes=False)
def clusters(tf):
    cluster = tf.train.ClusterSpec({"ps": ["a:1", "b:1"], "worker": {2: "c:1"}})
    with tf.device(tf.train.replica_device_setter(cluster=cluster)):
        variables = [tf.Variable(1.0) for _ in range(3)]
        total = tf.add_n(variables)
    devices = [each.device for each in [*variables, total]]
    return devices, str(sorted(cluster.as_dict().items())), cluster.num_tasks("worker")


def _regressor(tf, folder):
    def model_fn(features, labels, mode, params):
        guess = tf.layers.dense(features["x"], 1, kernel_initializer=tf.zeros_initializer())[:, 0]
        if mode == tf.estimator.ModeKeys.PREDICT:
            return tf.estimator.EstimatorSpec(mode, {"guess": guess, "x": features["x"]})
        loss = tf.reduce_mean(tf.square(guess - labels))
        optimizer = tf.train.GradientDescentOptimizer(params["rate"])
        step = optimizer.minimize(loss, tf.train.get_global_step())
        metrics = {"mean": tf.metrics.mean(guess)}
        return tf.estimator.EstimatorSpec(mode, None, loss, step, metrics)

    return tf.estimator.Estimator(model_fn, folder, params={"rate": 0.1})


@case(nodes=False)
def estimator(tf):
    x = {"x": np.linspace(-1, 1, 14, dtype=np.float32).reshape(7, 2)}
    y = x["x"] @ np.float32([2, -1])
    arrays = tf.estimator.inputs.numpy_input_fn(x, y, batch_size=3, shuffle=False)

    def dataset():
        return tf.data.Dataset.from_tensor_slices((x, y)).batch(4).repeat()

    with tempfile.TemporaryDirectory() as folder:
        model = _regressor(tf, folder).train(arrays).train(dataset, steps=2)
        results = [model.evaluate(arrays), list(model.predict(arrays, ["guess"]))]
        specs = tf.estimator.TrainSpec(dataset, max_steps=9), tf.estimator.EvalSpec(dataset, 2)
        results.append(tf.estimator.train_and_evaluate(model, *specs)[0])
        model.train(dataset, max_steps=4)
        return results, model.get_variable_names(), model.get_variable_value("global_step")
