"""State other than variables in checkpoints, and the paths that name files."""

import contextlib
import os
import tempfile

from harness import case, each


@contextlib.contextmanager
def _in_new_folder():
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield folder
        finally:
            os.chdir(before)


def _tables(tf):
    with tf.name_scope("scope"):
        ids = tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, -1, name="ids")
    rows = tf.contrib.lookup.MutableHashTable(tf.int64, tf.float32, [0.0, -1.0])
    return ids, rows


def table_nodes(tf):
    _tables(tf)
    tf.Variable(1.0, name="u")
    return tf.train.Saver().saver_def.restore_op_name


@case(nodes=False)
@each(kind=["saver", "sharded", "objects"])
def tables(tf, kind):
    ids, rows = _tables(tf)
    tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, 0, name="unsaved", checkpoint=False)
    with _in_new_folder(), tf.Session() as first, tf.Session() as second:
        first.run([ids.insert(["a", "b"], [1, 2]), rows.insert([7], [[3.0, 4.0]])])
        second.run(ids.insert(["c"], [3]))
        if kind == "objects":
            checkpoint = tf.train.Checkpoint(ids=ids, rows=rows)
            prefix = checkpoint.save("./net", first)
            checkpoint.restore(prefix).assert_consumed().run_restore_ops(second)
        else:
            saver = tf.train.Saver(sharded=kind == "sharded")
            prefix = saver.save(first, "./net")
            saver.restore(second, prefix)
        found = second.run([ids.lookup(["a", "b", "c"]), rows.lookup([7, 8])])
        return tf.train.list_variables(prefix), found


@case(raises="maybe")
@each(pattern=["*.txt", "a.txt", "d/*", "*/*.txt", "absent", "absent/*", "a.txt/*", "d/x*/y", ""])
def glob(tf, pattern):
    with _in_new_folder(), tf.Session() as session:
        os.mkdir("d")
        for name in "a.txt", "d/b.txt":
            open(name, "w").close()
        return sorted(tf.gfile.Glob(pattern)), session.run(tf.matching_files(pattern)).tolist()


@case(nodes=False)
def file_urls(tf):
    with _in_new_folder() as folder, tf.Session() as session:
        url = "file://" + folder + "/run"
        session.run(tf.Variable(1.0).initializer)
        saver = tf.train.Saver(max_to_keep=1)
        tf.gfile.MakeDirs(url)
        paths = [saver.save(session, url + "/net", step) for step in (1, 2)]
        paths += [tf.train.latest_checkpoint(url), tf.train.latest_checkpoint("run")]
        paths += sorted(tf.gfile.Glob(url + "/*")) + [step[0] for step in tf.gfile.Walk(url)]
        with tf.gfile.GFile(url + "/checkpoint") as file:
            return [path.replace(folder, "") for path in paths], file.read(), os.listdir(".")
