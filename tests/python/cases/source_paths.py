"""What programs import from TensorFlow's source files, and that has no public name."""

from importlib import import_module

from harness import Fed, case, each, sample


@each(chosen=[0, 1, 2])
def switch_and_merge(tf, chosen):
    flow = import_module(f"{tf.__name__}.python.ops.control_flow_ops")
    selector, x = tf.placeholder(tf.int32, []), tf.constant([1.0, 2.0])
    results = [flow.switch(x, tf.equal(selector, n))[1] * (n + 2.0) for n in range(3)]
    return Fed(list(flow.merge(results)), {selector: chosen})


@case(nodes=False)
def linear_is_made_once(tf):
    cells = import_module(f"{tf.__name__}.contrib.rnn.python.ops.core_rnn_cell")
    parts = [tf.constant(sample([2, 3])), tf.constant(sample([2, 1]))]
    project = cells._Linear(parts, 2, True, tf.ones_initializer(), tf.constant_initializer(0.5))
    names = [variable.name for variable in tf.global_variables()]
    return project(parts), project(parts[::-1]), names
