"""Batch normalization's options, over steps of training and then in inference."""

from harness import case, each, sample


def _history(tf, normalize, shape, flag="fed"):
    """The outputs and gradients of three training steps and a test, and the final variables."""
    x, training = tf.placeholder("float32", [None, *shape[1:]]), tf.placeholder(tf.bool, [])
    y = normalize(x, training if flag == "fed" else flag)
    fetches = [y, tf.gradients(y * sample(shape, seed=9), [x, *tf.trainable_variables()])]
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        results = []
        for step in range(4):
            feeds = {x: (1 + step) * sample(shape, seed=step) + step, training: step < 3}
            results.append(session.run(fetches, feeds))
            session.run(updates, feeds)
        return y.shape, results, session.run({v.name: v for v in tf.global_variables()})


_OPTIONS = {
    "renorm": {"renorm": True, "renorm_momentum": 0.7},
    "clipped": {"renorm": True, "renorm_clipping": {"rmin": 0.9, "rmax": 1.2, "dmax": 0.1}},
    "virtual": {"virtual_batch_size": 3},
    "virtual_renorm": {"virtual_batch_size": 3, "renorm": True},
}


@case(nodes=False, tolerance=2e-4)
@each(options=_OPTIONS, axis=[-1, 1], flag=["fed", True, False])
def layer_options(tf, options, axis, flag):
    def normalize(x, training):
        return tf.layers.batch_normalization(x, axis, 0.6, training=training, **options)

    return _history(tf, normalize, [6, 2, 2, 3], flag)


@case(nodes=False, tolerance=2e-4)
@each(renorm=[False, True], scale=[False, True])
def adjustment(tf, renorm, scale):
    def adjust(shape):
        return 1 + tf.to_float(tf.range(shape[-1])), tf.fill(shape[-1:], 0.25)

    def normalize(x, training):
        return tf.contrib.layers.batch_norm(
            x, 0.5, scale=scale, is_training=training, renorm=renorm, adjustment=adjust
        )

    return _history(tf, normalize, [5, 3])


@case(nodes=False, tolerance=2e-4)
def batch_weights(tf):
    def normalize(x, training):
        weights = [1.0, 0.0, 2.5, 1.0]
        return tf.contrib.layers.batch_norm(x, 0.5, is_training=training, batch_weights=weights)

    return _history(tf, normalize, [4, 2, 1, 3])


@case(raises=True)
@each(
    options={
        "clipping": {"renorm": True, "renorm_clipping": {"max": 1.0}},
        "no_batch": {"virtual_batch_size": 0},
        "batch_axis": {"virtual_batch_size": 2, "axis": 0},
    }
)
def bad_options(tf, options):
    return tf.layers.batch_normalization(tf.ones([4, 3]), training=True, **options)
