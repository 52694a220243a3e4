"""What recordings cannot show of Estimators: their folders, and what stands in for a TPU."""

import os

import pytest

import suiro as tf


def source():
    return tf.data.Dataset.from_tensors(({"x": [[1.0], [2.0]]}, [1.0, 3.0])).repeat()


def receiver():
    x = {"x": tf.placeholder(tf.float32, [None, 1])}
    return tf.estimator.export.ServingInputReceiver(x, x)


@pytest.fixture
def model(tmp_path):
    return tf.estimator.LinearRegressor([tf.feature_column.numeric_column("x")], tmp_path)


def test_the_best_exporter_remembers_earlier_runs_and_keeps_few(model, tmp_path):
    def exports_after(steps, **options):
        exporter = tf.estimator.BestExporter("best", receiver, exports_to_keep=1, **options)
        evaluation = tf.estimator.EvalSpec(source, 1, exporters=exporter)
        training = tf.estimator.TrainSpec(source, steps)
        return tf.estimator.train_and_evaluate(model, training, evaluation)[1]

    [first], [second] = exports_after(1), exports_after(2)
    assert exports_after(3, compare_fn=lambda **_: False) == [None]
    assert first != second
    assert os.listdir(tmp_path / "export/best") == [os.path.basename(second).decode()]


def test_a_failed_export_leaves_nothing(model, tmp_path):
    with pytest.raises(FileNotFoundError):
        model.train(source, steps=1).export_saved_model(tmp_path / "out", receiver, {"a": "absent"})
    assert os.listdir(tmp_path / "out") == []


def test_a_tpu_is_refused_and_one_shard_needs_no_combining():
    tpu = tf.contrib.tpu
    with pytest.raises(NotImplementedError, match="use_tpu=False"):
        tpu.TPUEstimator(lambda features: None, config=tpu.RunConfig())
    with tf.Graph().as_default(), tf.Session() as session:
        weight = tf.Variable(1.0)
        step = tpu.CrossShardOptimizer(tf.train.GradientDescentOptimizer(0.5)).minimize(weight * 4)
        session.run(weight.initializer)
        session.run(step)
        assert session.run(weight) == -1
