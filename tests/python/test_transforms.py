"""Gradients and ops that TensorFlow 1.14 cannot serve as the reference for."""

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf


def run(fetches):
    with tf.Session() as session:
        return session.run(fetches)


@pytest.mark.parametrize("lengths", [[6], [7], [12], [4, 5]])
def test_real_transform_gradients(lengths):
    suffix = "2D" if len(lengths) == 2 else ""
    forward, inverse = getattr(tf.raw_ops, "RFFT" + suffix), getattr(tf.raw_ops, "IRFFT" + suffix)

    def filtered(x):
        spectrum = forward(x, lengths, Tcomplex=tf.complex128)
        return inverse(spectrum * spectrum * (1 + 2j), lengths, Treal=tf.float64)

    check_gradients(tf, filtered, sample([3, 8]))


def test_second_derivatives():
    square = sample([3, 3]) + 3 * np.eye(3)
    check_gradients(tf, lambda x: tf.cholesky(x @ tf.transpose(x)), square)
    check_gradients(tf, lambda x: tf.matrix_inverse(x, adjoint=True), square)
    check_gradients(tf, lambda x: tf.linalg.slogdet(x)[1], square)
    check_gradients(
        tf,
        lambda x, w: tf.nn.conv3d(x, w, 2, "SAME"),
        sample([1, 3, 4, 3, 2]),
        sample([2, 2, 2, 2, 3]),
    )


def test_sparse_gradients():
    def rearranged(values):
        sparse = tf.sparse_reorder(tf.SparseTensor([[2, 1], [0, 2], [0, 0]], values, [4, 3]))
        filled, _ = tf.sparse_fill_empty_rows(sparse, values[0])
        return tf.sparse_tensor_to_dense(tf.sparse_slice(filled, [0, 0], [3, 2]), values[1])

    check_gradients(tf, rearranged, sample([3]))


def test_ngrams():
    grams, splits = run(
        tf.raw_ops.StringNGrams(
            list("abcd"),
            [0, 3, 3, 4],
            separator=" ",
            ngram_widths=[3],
            left_pad="<",
            right_pad=">",
            pad_width=1,
            preserve_short_sequences=False,
        )
    )
    assert grams.tolist() == [b"< a b", b"a b c", b"b c >", b"< d >"]
    assert splits.tolist() == [0, 3, 3, 4]


def test_soft_suppression_lowers_scores():
    boxes = np.float32([[0, 0, 1, 1], [0, 0, 1, 0.5], [2, 2, 3, 3]])
    chosen, scores, count = run(
        tf.raw_ops.NonMaxSuppressionV5(boxes, [0.9, 0.8, 0.7], 3, 1.0, 0.0, 0.5)
    )
    assert (chosen.tolist(), count) == ([0, 2, 1], 3)
    np.testing.assert_allclose(scores, [0.9, 0.7, 0.8 * np.exp(-0.25)], rtol=1e-6)


def test_unigram_sampler_follows_the_counts():
    sampler = tf.nn.fixed_unigram_candidate_sampler(
        [[1]], 1, 4000, False, 4, num_reserved_ids=1, unigrams=[1, 0, 3], seed=1
    )
    np.testing.assert_allclose(np.bincount(run(sampler[0])) / 4000, [0, 0.25, 0, 0.75], atol=0.03)


def test_list_filled_in_a_loop():
    ops, items = tf.raw_ops, {"element_shape": tf.constant([], tf.int32), "element_dtype": tf.int32}
    _, filled = tf.while_loop(
        lambda i, _: i < 5000,
        lambda i, held: (i + 1, ops.TensorListSetItem(held, i, 2 * i)),
        (0, ops.TensorListReserve(num_elements=5000, **items)),
    )
    np.testing.assert_array_equal(run(ops.TensorListStack(filled, **items)), 2 * np.arange(5000))


def test_tables_share_by_name():
    ops = tf.raw_ops
    first, second = (
        ops.HashTableV2(key_dtype=tf.int32, value_dtype=tf.string, shared_name="words")
        for _ in range(2)
    )
    with tf.Session() as session:
        session.run(ops.LookupTableImportV2(first, [3], ["three"]))
        assert session.run(ops.LookupTableFindV2(second, [3, 4], "?")).tolist() == [b"three", b"?"]


def test_first_versions_of_ops():
    ops = tf.raw_ops
    variable = ops.Variable(shape=[], dtype=tf.float32)
    joined = ops.Concat(0, [ops.Assign(variable, [1.0, 4.0]), [2.0]])
    assert run(ops.TopK(joined, k=2)).values.tolist() == [4, 2]
    assert run(ops.InTopK([[1.0, 3.0, 2.0]] * 2, [2, 0], k=2)).tolist() == [True, False]
    normalized = ops.BatchNormWithGlobalNormalization(
        [[[[5.0]]]],
        [1.0],
        [3.0],
        [0.5],
        [3.0],
        variance_epsilon=1.0,
        scale_after_normalization=True,
    )
    assert run(normalized).item() == 6.5
    check_gradients(tf, lambda x, y: ops.Concat(1, [x, y]), sample([2, 1]), sample([2, 3]))
