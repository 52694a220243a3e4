"""Nothing is lost: interrupted saves, failed restores, moved folders and damaged files."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import suiro as tf

DATA = "net.data-00000-of-00001"


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tf.Graph().as_default():
        yield


def started():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def save(values, path="./net", **options):
    with tf.Graph().as_default():
        for name, value in values.items():
            tf.Variable(value, name=name)
        return tf.train.Saver(**options).save(started(), path, write_meta_graph=False)


def contents(prefix):
    reader = tf.train.load_checkpoint(prefix)
    return {
        key: np.asarray(reader.get_tensor(key)).tolist()
        for key, _ in tf.train.list_variables(prefix)
    }


def flip(path, at):
    data = bytearray(Path(path).read_bytes())
    data[at] ^= 0x10
    Path(path).write_bytes(data)


@pytest.mark.parametrize("sharded", [False, True])
def test_a_frozen_or_killed_save_leaves_a_whole_checkpoint(sharded):
    program = f"""
import suiro as tf
a, b = tf.Variable([0] * 999, name="a"), tf.Variable(0, name="b")
step = tf.group(a.assign(a + 1), b.assign_add(1))
saver, session = tf.train.Saver(sharded={sharded}), tf.Session()
session.run(tf.global_variables_initializer())
saver.save(session, "live/net", write_meta_graph=False)
print(flush=True)
while True:
    session.run(step)
    saver.save(session, "live/net", write_meta_graph=False)
"""
    environment = {**os.environ, "PYTHONPATH": str(Path(tf.__file__).parents[1])}
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as writer:
        try:
            writer.stdout.readline()
            for _ in range(150):
                read_meanwhile = tf.train.load_checkpoint("live")
                assert set(read_meanwhile.get_tensor("a")) == {read_meanwhile.get_tensor("b")}
                writer.send_signal(signal.SIGSTOP)
                assert os.WIFSTOPPED(os.waitpid(writer.pid, os.WUNTRACED)[1])
                left = contents("live")
                writer.send_signal(signal.SIGCONT)
                assert set(left["a"]) == {left["b"]}
        finally:
            writer.kill()
    save({"a": 1}, "live/net")
    assert contents("live") == {"a": 1}
    assert [name for name in sorted(os.listdir("live")) if "net." in name] == [DATA, "net.index"]


@pytest.mark.parametrize("options", [{}, {"sharded": True}, {"write_version": 1}])
def test_a_full_disk_keeps_the_old_checkpoint_and_leaves_nothing(options):
    save({"v": [1.0]}, **options)
    files = sorted(os.listdir())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(tf.errors.ResourceExhaustedError, match="cannot write './net"):
            save({"v": np.ones(999)}, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (contents("."), sorted(os.listdir())) == ({"v": [1.0]}, files)


def test_savers_on_several_threads_do_not_mix_their_files():
    def keep_saving(value):
        for _ in range(15):
            save({"v": [value] * 9})
            seen.append(len(set(contents("./net")["v"])))

    seen = []
    threads = [threading.Thread(target=keep_saving, args=[value]) for value in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == [1] * 45


def test_another_spelling_of_a_path_does_not_remove_the_checkpoint():
    tf.Variable(1, name="v")
    saver = tf.train.Saver(max_to_keep=1)
    for path in ("net", "./net", os.path.abspath("net")):
        saver.save(started(), path, write_meta_graph=False)
    assert contents(".") == {"v": 1}


@pytest.mark.parametrize("size", [3, 9_000_000], ids=["staged", "in_place"])
@pytest.mark.parametrize("fault", [None, "key", "shape", "type", "byte", "truncation"])
def test_a_restore_changes_all_variables_or_none(size, fault):
    last = {"key": {"zz": 2.0}, "shape": {"z": [2.0]}, "type": {"z": 2}}.get(fault, {"z": 2.0})
    save({"a": np.full(size, 2, "float32"), **last})
    if fault == "byte":
        flip(DATA, -1)
    if fault == "truncation":
        os.truncate(DATA, 4 * size + 1)
    first = tf.Variable(tf.ones([size]), name="a")
    total = tf.reduce_max(first) + tf.reduce_min(first) + tf.Variable(1.0, name="z")
    saver, session = tf.train.Saver(), started()
    fetched = [session.run([total, first]) for _ in range(3)]
    if fault is None:
        saver.restore(session, "./net")
    else:
        with pytest.raises(tf.OpError, match="net"):
            saver.restore(session, "./net")
    assert session.run(total) == (3 if fault else 6)
    assert fetched[-1][1].max() == 1


def test_missing_keys_are_all_listed_beside_the_closest():
    save({"encoder/kernel": [1.0], "encoder/bias": 1.0, "step": 0, "decoder/gamma": 1.0})
    tf.Variable([1.0], name="encoder_1/kernel"), tf.Variable(1.0, name="encoder_1/bias")
    tf.Variable(0, name="step")
    with pytest.raises(tf.errors.NotFoundError) as raised:
        tf.train.Saver().restore(tf.Session(), "./net")
    assert raised.value.message.splitlines()[:3] == [
        "2 keys not found in checkpoint './net':",
        "  encoder_1/bias  closest: encoder/bias []",
        "  encoder_1/kernel  closest: encoder/kernel [1]",
    ]


@pytest.mark.parametrize("name", ["a b", "layers=[64,32]", "実験", "x*?", "back\\slash"])
@pytest.mark.parametrize("options", [{}, {"write_version": 1, "sharded": True}], ids=["v2", "v1"])
def test_a_copied_folder_restores_from_itself(name, options):
    save({"v": 1}, Path(name, "net").absolute(), **options)
    shutil.copytree(name, f"copy of {name}")
    save({"v": 2}, Path(name, "net").absolute(), **options)
    assert [contents(f"copy of {name}"), contents(name)] == [{"v": 1}, {"v": 2}]


def test_a_partial_copy_does_not_remove_the_originals_checkpoints():
    tf.Variable(1)
    saver = tf.train.Saver(max_to_keep=2)
    for step in (1, 2):
        saver.save(started(), os.path.abspath("run/net"), step, write_meta_graph=False)
    shutil.copytree("run", "copy", ignore=shutil.ignore_patterns("net-1*"))
    saver.recover_last_checkpoints(tf.train.get_checkpoint_state("copy").all_model_checkpoint_paths)
    assert saver.last_checkpoints == ["copy/net-2"]


LINE = 'model_checkpoint_path: "{}"\n'


@pytest.mark.parametrize(
    "written",
    [
        LINE.format("net").replace("\n", "\r\n").encode("utf-8-sig"),
        LINE.format("net").encode("utf-16"),
        LINE.format("net").encode("utf-16-be"),
        LINE.format("C:\\\\Users\\\\me\\\\run\\\\net").encode(),
        LINE.format("C:\\Users\\me\\run\\net").encode(),
        LINE.format("D:\\train\\net").encode(),
        LINE.format("D:\\\\表\\\\net").encode("shift-jis"),
        LINE.format("./run/net").encode(),
        (LINE.format("older") + LINE.format("net")).encode(),
        "model_checkpoint_path:\u00a0\u201cnet\u201d".encode(),
    ],
)
def test_checkpoint_files_as_people_leave_them(written):
    save({"v": 1}, "run/net")
    Path("run/checkpoint").write_bytes(written)
    assert tf.train.latest_checkpoint("run") == "run/net"


def test_a_damaged_checkpoint_file_is_not_taken_for_none():
    Path("checkpoint").write_text(LINE.format("net") + 'all_model_checkpoint_paths: "ne')
    with pytest.raises(tf.errors.DataLossError, match="'./checkpoint' is damaged: line 2"):
        tf.train.latest_checkpoint(".")


@pytest.mark.parametrize("name", ["net.index", DATA, "net"])
def test_damage_anywhere_is_reported_or_harmless(name):
    values = {"s": [b"ab", b""], "v": [1, 2]}
    save(values, write_version=1 if name == "net" else 2)
    whole = Path(name).read_bytes()
    cut = (whole[:size] for size in range(len(whole)))
    flipped = (whole[:i] + bytes([whole[i] ^ 0x81]) + whole[i + 1 :] for i in range(len(whole)))
    reported = 0
    for damaged in itertools.chain(cut, flipped):
        Path(name).write_bytes(damaged)
        try:
            assert contents("./net") == values
        except tf.errors.DataLossError as error:
            assert name in error.message
            reported += 1
    assert reported > 1.5 * len(whole)


@pytest.mark.parametrize("name", ["net.index", DATA, "checkpoint"])
def test_a_git_lfs_pointer_is_recognised(name):
    save({"v": np.ones(99)})
    Path(name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 792\n")
    with pytest.raises(tf.errors.DataLossError, match=f"{name}'.*git lfs pull"):
        contents(".")


@pytest.mark.parametrize(
    ("given", "cure"),
    [
        ("./net.index", "give the prefix './net'"),
        (DATA, "give the prefix 'net'"),
        (".", "give latest_checkpoint"),
        ("./net-5", "the folder has 'net'"),
    ],
)
def test_a_mistaken_path_gets_the_right_one(given, cure):
    save({"v": 1})
    with pytest.raises(tf.OpError, match=cure):
        tf.train.NewCheckpointReader(given)


def test_an_index_of_many_blocks():
    values = {f"{'scope/' * 100}{i}": i for i in range(40)}
    values |= {f"{i}{'x' * 9000}": i for i in range(40)}
    assert contents(save(values)) == contents(save(values, "v1", write_version=1)) == values


def test_a_saver_def_serves_any_graph_with_its_nodes():
    save({"v": 5})
    tf.Variable(0, name="v")
    saver = tf.train.Saver()
    with tf.Graph().as_default():
        variable, session = tf.Variable(0, name="v"), tf.Session()
        with pytest.raises(TypeError, match="save/restore_all"):
            saver.restore(session, "./net")
        tf.train.Saver()
        saver.restore(session, Path("net"))
        assert session.run(variable) == 5
