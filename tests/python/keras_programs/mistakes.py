"""Prints, as JSON, the errors of some misuses of tf.keras."""

import json
import re

import tensorflow as tf

model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(1,))])
model.compile("sgd", "mse")
data = tf.data.Dataset.from_tensors(([[1.0]], [[2.0]]))
errors = []
for mistake in (
    lambda: model.fit(data.repeat().prefetch(1)),
    lambda: model.fit(data, batch_size=2),
    lambda: model.evaluate(data.repeat().take(0)),
    lambda: model.compile("sgd", tf.keras.losses.MeanSquaredError("sum")),
    lambda: tf.keras.metrics.Precision(top_k=2),
    lambda: tf.keras.metrics.Precision(dtype="float64"),
    lambda: tf.keras.layers.LSTM(2, time_major=True),
    lambda: tf.keras.optimizers.RMSprop(momentum=0.9),
    lambda: tf.keras.estimator,
):
    try:
        mistake()
    except (AttributeError, NotImplementedError, ValueError) as error:
        errors.append(
            f"{type(error).__name__}: {re.sub('<Dataset .*>', '<Dataset ...>', str(error))}"
        )
print(json.dumps(errors))
