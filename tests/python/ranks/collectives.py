"""Checks each collective against NumPy, on any number of ranks."""

import os

import horovod.tensorflow as hvd
import numpy as np
import pytest
import tensorflow as tf
from horovod.tensorflow.compression import Compressor
from numpy.testing import assert_allclose, assert_array_equal

hvd.init()
RANK, SIZE = hvd.rank(), hvd.size()
session = tf.Session()


def sample(rank, shape, dtype="float32"):
    return (np.random.RandomState(rank).randn(*shape) * np.ones(shape) * 3).astype(dtype)


def everyones(shape, dtype="float32"):
    return [sample(rank, shape, dtype) for rank in range(SIZE)]


def check(output, expected, feeds=None):
    """Runs the plan as built, and then the optimised one."""
    for _ in range(2):
        assert_array_equal(session.run(output, feeds), expected, strict=True)


def reductions():
    functions = {hvd.Sum: np.add, hvd.Min: np.minimum, hvd.Max: np.maximum}
    functions[hvd.Product] = np.multiply
    for dtype in ["float16", "float32", "float64", "int8", "uint8", "int16", "int32", "int64"]:
        x = tf.placeholder(dtype)
        for op, function in functions.items():
            reduced = hvd.allreduce(x, op=op)
            for shape in [(), (0, 2), (2,), (7, 613)]:
                terms = [term.astype(dtype) for term in np.abs(everyones(shape))]
                total = terms[0].astype("float32" if dtype == "float16" else dtype)
                for term in terms[1:]:
                    total = function(total, term)
                check(reduced, total.astype(dtype), {x: terms[RANK]})


def averages():
    terms = everyones([1_000_003])  # Several chunks, which no number of ranks divides.
    x = tf.placeholder(tf.float32)
    fed = terms[RANK].copy()
    check(hvd.allreduce(x), sum(terms) / SIZE, {x: fed})
    assert_array_equal(fed, terms[RANK])
    check(hvd.allreduce(x, average=False), sum(terms), {x: fed})
    scaled = hvd.allreduce(x, op=hvd.Sum, prescale_factor=0.5, postscale_factor=3)
    check(scaled, sum(term / 2 for term in terms) * 3, {x: fed})
    long = tf.range(9_000_001) + RANK  # More than one chunk of messages.
    expected = (long - RANK) * SIZE + sum(range(SIZE))
    assert session.run(tf.reduce_all(tf.equal(hvd.allreduce(long, op=hvd.Sum), expected)))
    check(hvd.allreduce(RANK), np.float64(SIZE - 1) / 2)


def compression():
    for dtype in ["float32", "float64"]:
        terms = [np.append(term, 60000).astype(dtype) for term in everyones([5000])]
        total = sum(term.astype("float16").astype("float32") for term in terms)
        reduced = hvd.allreduce(terms[RANK], compression=hvd.Compression.fp16)
        check(reduced, (total / SIZE).astype("float16").astype(dtype))

    class Whole(Compressor):
        compress = staticmethod(lambda tensor: (tf.cast(tensor, tf.int32), tensor.dtype))
        decompress = staticmethod(tf.cast)

    check(hvd.allreduce(1.75, op=hvd.Sum, compression=Whole), np.float32(SIZE))


def groups():
    kinds = [((3,), "float32"), ((2, 2), "float64"), ((), "float32"), ((0,), "float32")]
    kinds += [((4,), "int32")] + [((300_000,), "float32")] * 4
    tensors = [tf.constant(sample(RANK, *kind)) for kind in kinds]
    *reduced, none = hvd.grouped_allreduce([*tensors, None], op=hvd.Sum)
    assert none is None
    assert len({tensor.op for tensor in reduced}) == 4
    for value, kind in zip(session.run(reduced), kinds):
        assert_array_equal(value, sum(everyones(*kind)), strict=True)


def sparse_rows():
    slices = tf.IndexedSlices(tf.ones([RANK, 2]), tf.range(RANK), tf.constant([SIZE, 2]))
    counts = np.arange(SIZE, dtype="float32")[::-1, None].repeat(2, 1)
    check(tf.convert_to_tensor(hvd.allreduce(slices)), counts / SIZE)


def gathers_and_broadcasts():
    for dtype in ["bool", "uint8", "float16", "int64", "complex64"]:
        parts = [sample(rank, [rank * 2, 3]).clip(0).astype(dtype) for rank in range(SIZE)]
        gathered = hvd.allgather(parts[RANK])
        assert gathered.shape.as_list() == [None, 3]
        check(gathered, np.concatenate(parts))
        terms = [term.clip(0).astype(dtype) for term in everyones([5, 3])]
        for root in range(SIZE):
            check(hvd.broadcast(terms[RANK], root), terms[root])
    assert hvd.allgather_object("x" * RANK) == ["x" * rank for rank in range(SIZE)]
    assert hvd.broadcast_object({"from": RANK}, SIZE - 1) == {"from": SIZE - 1}


def gradients():
    """Of the sum of all ranks' losses, to the second order, by finite differences."""
    for collective, rows in [
        (hvd.allreduce, 2),
        (lambda x: hvd.allreduce(x, op=hvd.Sum, prescale_factor=0.5), 2),
        (lambda x: hvd.grouped_allreduce([x * x, x, x])[0], 2),
        (hvd.allgather, RANK + 1),
        (lambda x: hvd.broadcast(x, SIZE - 1), 2),
    ]:
        x = tf.placeholder(tf.float64, [None, 3])
        at, along = sample(RANK, [rows, 3], "float64"), sample(RANK + 9, [rows, 3], "float64")
        loss = tf.reduce_sum(tf.sin(collective(x) * (RANK + 1) / 4))
        for _ in range(2):
            (gradient,) = tf.gradients(loss, x)
            total = hvd.allreduce(loss, op=hvd.Sum)
            slope = hvd.allreduce(tf.reduce_sum(gradient * along), op=hvd.Sum)
            above, below = (session.run(total, {x: at + step * along}) for step in (1e-6, -1e-6))
            assert_allclose(session.run(slope, {x: at}), (above - below) / 2e-6, 1e-5)
            loss = tf.reduce_sum(gradient * gradient)


def control_flow():
    def body(i, x):
        return i + 1, tf.cond(i < 2, lambda: hvd.allreduce(x, op=hvd.Sum), lambda: x + 1)

    start = tf.constant(1.0)
    _, end = tf.while_loop(lambda i, x: i < 4, body, (0, start))
    check(hvd.allreduce(end, op=hvd.Max), np.float32(SIZE**2 + 2))
    check(tf.gradients(end, start)[0], np.float32(SIZE**2))


def different_fetches():
    first, second = hvd.allreduce(1.0, op=hvd.Sum), hvd.allreduce(2.0, op=hvd.Sum)
    total = tf.Variable(0.0)
    session.run(total.initializer)
    step = total.assign_add(first + second)
    for count in (1, 2):
        assert session.run([step, second] if RANK == 0 else [step])[0] == count * 3 * SIZE


def disagreements():
    odd = RANK == SIZE - 1
    last = f"but rank {SIZE - 1} has"
    for build, message in [
        (lambda: hvd.allreduce(tf.ones([2 + odd]), name="a"), rf"'a'.*\[2\], {last}.*\[3\]"),
        (lambda: hvd.allreduce(tf.ones([2, 3][:: 1 - 2 * odd])), rf"\[2,3\], {last}.*\[3,2\]"),
        (lambda: hvd.broadcast(1 if odd else 1.0, 0), f"float32.*{last}.*int32"),
        (lambda: hvd.allreduce(1.0, name="ab"[odd]), f"'a'.*{last}.*'b'"),
        (lambda: hvd.allreduce(1.0, op=int(odd)), f"average.*{last}.*sum"),
        (lambda: hvd.broadcast(1.0, int(odd)), f"from rank 0.*{last}.*from rank 1"),
        (lambda: hvd.allgather(tf.ones([1, 2 + odd])), rf"\[\?,2\], {last}.*\[\?,3\]"),
        (lambda: (hvd.allgather if odd else hvd.allreduce)([1.0]), f"{last} an allgather"),
        (lambda: hvd.grouped_allreduce([1.0] * (2 - odd)), rf"\(tensor 1\).*{last} nothing more"),
    ]:
        with tf.Graph().as_default(), tf.Session() as own:
            with pytest.raises(tf.errors.FailedPreconditionError, match=f"disagree.*{message}"):
                own.run(build())
            assert own.run(hvd.allreduce(1, op=hvd.Sum, name="after")) == SIZE


def time_limits():
    """A run that is stopped still gives the other ranks its part."""
    value, signal = hvd.allreduce(1, op=hvd.Sum), f"stopped{SIZE}"
    if RANK == 0:
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(value, options=tf.RunOptions(timeout_in_ms=30))
        open(signal, "w").close()
    else:
        while not os.path.exists(signal):
            os.sched_yield()
        assert session.run(value) == SIZE
    assert session.run(value) == SIZE


def forks():
    value = hvd.allreduce(1.0)
    if (child := os.fork()) == 0:
        try:
            session.run(value)
        except tf.errors.FailedPreconditionError:
            os._exit(7)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def joining_again():
    hvd.shutdown()
    assert not hvd.is_initialized()
    hvd.init()
    assert hvd.allgather_object(hvd.rank()) == list(range(SIZE))


reductions()
averages()
compression()
groups()
sparse_rows()
gathers_and_broadcasts()
gradients()
control_flow()
different_fetches()
if SIZE > 1:
    disagreements()
    time_limits()
    forks()
joining_again()
places = hvd.allgather_object((hvd.local_rank(), hvd.local_size(), hvd.cross_rank()))
if RANK == 0:
    print(places, hvd.cross_size(), hvd.is_homogeneous())
