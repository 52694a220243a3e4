"""Savers, checkpoints and the `checkpoint` file."""

import hashlib
import os
from pathlib import Path

import numpy as np
from harness import case, each, sample, scratch


def _started(tf):
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def _save(tf, saver, path="./net", **options):
    return saver.save(_started(tf), path, write_meta_graph=False, **options)


def _digest(path):
    return hashlib.sha1(Path(path).read_bytes()).hexdigest()


def _contents(tf, prefix):
    reader = tf.train.NewCheckpointReader(prefix)
    return {key: reader.get_tensor(key) for key in sorted(reader.get_variable_to_shape_map())}


@each(options={"plain": {}, "sharded": {"sharded": True}, "reshape": {"reshape": True}})
@each(version=[1, 2])
def round_trip(tf, options, version):
    variables = [tf.Variable([1.0, 2.0], name="b"), tf.Variable(3, name="a", use_resource=True)]
    saver = tf.train.Saver(write_version=version, max_to_keep=3, **options)
    with scratch(), tf.Session() as session:
        prefix = _save(tf, saver, global_step=7)
        saver.restore(session, tf.train.latest_checkpoint("."))
        return (
            prefix,
            sorted(os.listdir(".")),
            saver.saver_def.SerializeToString(),
            session.run(variables),
        )


@case(nodes=False)
@each(version=[1, 2])
def every_type(tf, version):
    # TensorFlow's reader gives only some types from a V1 file.
    rarer = ["float16", "complex64", "complex128"] if version == 2 else []
    for dtype in ["float32", "float64", "int8", "int16", "int32", "int64", *rarer]:
        tf.Variable(sample([2, 3], dtype, -100, 100), name=dtype)
    tf.Variable(sample([3], "uint8", 0, 255), name="uint8")
    tf.Variable([True, False] if version == 2 else 0, name="bool")
    tf.Variable([b"", b"a\0b", b"x" * 300], name="string")
    tf.Variable(np.zeros([0, 2], "float32"), name="void")
    with scratch():
        prefix = _save(tf, tf.train.Saver(write_version=version))
        data = version == 2 and _digest("net.data-00000-of-00001")
        return _contents(tf, prefix), data, tf.train.list_variables(".")


@case(nodes=False)
@each(save=["SaveV2", "SaveSlices"])
def slices(tf, save):
    whole = sample([200, 3])
    with scratch(), tf.Session() as session:
        specs = ["200 3 0,70:-", "200 3 70,130:0,1", "200 3 70,130:1,2"]
        names = {"tensor_names": ["w"] * 3}
        parts = [whole[:70], whole[70:, :1], whole[70:, 1:]]
        if save == "SaveV2":
            op = tf.raw_ops.SaveV2(prefix="./net", shape_and_slices=specs, tensors=parts, **names)
        else:
            op = tf.raw_ops.SaveSlices(
                filename="./net", shapes_and_slices=specs, data=parts, **names
            )
        session.run(op)
        read = tf.raw_ops.RestoreV2(
            prefix="./net",
            shape_and_slices=["", "200 3 68,4:0,2", "200 3 0,70:-"],
            dtypes=[tf.float32] * 3,
            **names,
        )
        return session.run(read), [part.shape for part in read], tf.train.list_variables("./net")


@case(nodes=False)
def merged_shards(tf):
    with scratch(), tf.Session() as session:
        for part in range(2):
            save = tf.raw_ops.SaveV2(
                prefix=f"temp/{part}",
                tensor_names=[f"own{part}", "shared"],
                shape_and_slices=["", f"2 {part},1"],
                tensors=[tf.constant(part), tf.constant([part + 0.5])],
            )
            session.run(save)
        parts = {"checkpoint_prefixes": ["temp/0", "temp/1"], "destination_prefix": "./net"}
        session.run(tf.raw_ops.MergeV2Checkpoints(**parts))
        return sorted(os.listdir(".")), _contents(tf, "./net")


@each(keep=[None, 0, 2], path=["./net", "run/net", "absolute"], relative=[False, True])
def old_checkpoints(tf, keep, path, relative):
    tf.Variable(1.0)
    saver = tf.train.Saver(max_to_keep=keep, save_relative_paths=relative, pad_step_number=relative)
    with scratch() as root, _started(tf) as session:
        path = root + "/run/net" if path == "absolute" else path
        folder = os.path.dirname(path)
        for step in (1, 2, 3, 2):
            saver.save(session, path, np.int64(step), write_meta_graph=False)
        texts = [
            Path(folder, "checkpoint").read_text(),
            str(tf.train.get_checkpoint_state(folder)),
            tf.train.latest_checkpoint(folder),
            *saver.last_checkpoints,
        ]
        return [text.replace(root, "ROOT") for text in texts], sorted(os.listdir(folder))


def recovered_checkpoints(tf):
    step = tf.Variable(4)
    first, second = tf.train.Saver(), tf.train.Saver(max_to_keep=1)
    with scratch():
        old = _save(tf, first, global_step=step, latest_filename="best")
        second.recover_last_checkpoints([old, "./gone"])
        recovered = second.last_checkpoints
        _save(tf, second, global_step=5)
        return recovered, sorted(os.listdir(".")), tf.train.checkpoint_exists(old)


@case(nodes=False)
def forms_of_var_list(tf):
    a, b = tf.Variable([1, 2], name="a"), tf.Variable([[3], [4]], name="b")
    with scratch(), tf.Session() as session:
        prefix = _save(tf, tf.train.Saver({"x": a, "y": b.op.outputs[0]}))
        swapped = tf.train.Saver({"y": a, "x": b}, reshape=True)
        tf.train.Saver(saver_def=swapped.as_saver_def()).restore(session, prefix)
        listed = _save(tf, tf.train.Saver((b, a)), "./listed")
        return session.run([a, b]), tf.train.list_variables(listed)


@case(nodes=False)
def reader(tf):
    tf.Variable([[1.5]], name="net/w"), tf.Variable(2, name="step")
    with scratch():
        found = tf.train.NewCheckpointReader(_save(tf, tf.train.Saver()))
        return (
            found.debug_string(),
            sorted(found.get_variable_to_dtype_map().items()),
            [found.has_tensor("step"), found.has_tensor("net")],
            tf.train.load_variable(".", "net/w:0"),
        )


@case(nodes=False)
@each(
    mapping={"root": {"/": "new/"}, "scope": {"old/": "new/old/"}, "name": {"old/w": "new/old/w"}},
    resource=[False, True],
)
def init_from_checkpoint(tf, mapping, resource):
    with scratch():
        with tf.Graph().as_default():
            tf.Variable([1.0, 2.0], name="old/w"), tf.Variable(3.0, name="old/b")
            _save(tf, tf.train.Saver())
        with tf.variable_scope("new/old", initializer=tf.zeros_initializer, use_resource=resource):
            variables = tf.get_variable("w", [2]), tf.get_variable("b", [])
        tf.train.init_from_checkpoint(".", mapping)
        return _started(tf).run(variables)


def _restore(tf, value, name="v", prefix="./net"):
    tf.Variable(value, name=name)
    tf.train.Saver().restore(tf.Session(), prefix)


@case(raises=True)
@each(
    mistake={
        "no_variables": lambda tf: tf.train.Saver(),
        "tensor": lambda tf: tf.train.Saver([tf.constant(1.0)]),
        "bare_variable": lambda tf: tf.train.Saver(tf.Variable(1.0)),
        "two_keys": lambda tf: tf.train.Saver(dict.fromkeys("ab", tf.Variable(1.0))),
        "missing_key": lambda tf: _restore(tf, [0.0, 0.0], "w"),
        "other_shape": lambda tf: _restore(tf, [0.0]),
        "other_type": lambda tf: _restore(tf, [0, 0]),
        "no_path": lambda tf: _restore(tf, 0.0, prefix=None),
        "absent": lambda tf: _restore(tf, 0.0, prefix="./other"),
        "index": lambda tf: tf.train.NewCheckpointReader("./net.data-00000-of-00001"),
        "absent_reader": lambda tf: tf.train.NewCheckpointReader("./other"),
        "absent_tensor": lambda tf: tf.train.load_variable("./net", "w"),
        "no_session": lambda tf: tf.train.Saver([tf.Variable(1)]).save(None, "./x"),
        "uninitialized": lambda tf: tf.train.Saver([tf.Variable(1)]).save(tf.Session(), "./x"),
        "named_checkpoint": lambda tf: _save(tf, tf.train.Saver([tf.Variable(1)]), "./checkpoint"),
        "init_key": lambda tf: tf.train.init_from_checkpoint(".", {"w": tf.Variable([0.0, 0.0])}),
        "init_shape": lambda tf: tf.train.init_from_checkpoint(".", {"v": tf.Variable(0.0)}),
    }
)
def mistakes(tf, mistake):
    with scratch():
        with tf.Graph().as_default():
            tf.Variable([1.0, 2.0], name="v")
            _save(tf, tf.train.Saver())
        mistake(tf)
