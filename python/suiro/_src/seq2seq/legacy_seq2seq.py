"""Sequence models over lists that hold a tensor for each step."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

from suiro._src.framework import dtypes, name_scope
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    cond_ops,
    math_ops,
    matmul_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.rnn.static_rnn import static_rnn
from suiro._src.rnn.wrappers import EmbeddingWrapper, OutputProjectionWrapper
from suiro._src.util import nest
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.initializers import zeros_initializer
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope

_Decoded = tuple[list[Any], Any]


def _unroll(step: Any, inputs: Any, state: Any, loop_function: Any) -> _Decoded:
    outputs: list[Any] = []
    for time, given in enumerate(inputs):
        if time and loop_function is not None:
            with variable_scope("loop_function", reuse=True):
                given = loop_function(outputs[-1], time)
        if time:
            get_variable_scope().reuse_variables()
        output, state = step(given, state)
        outputs.append(output)
    return outputs, state


def rnn_decoder(
    decoder_inputs: Any, initial_state: Any, cell: Any, loop_function: Any = None, scope: Any = None
) -> _Decoded:
    """The outputs and last state. `loop_function(output, i)` replaces inputs after the first."""
    with variable_scope(scope or "rnn_decoder"):
        return _unroll(cell, decoder_inputs, initial_state, loop_function)


def basic_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    dtype: Any = dtypes.float32,
    scope: Any = None,
) -> _Decoded:
    """An encoder and a decoder, each with a copy of the cell."""
    with variable_scope(scope or "basic_rnn_seq2seq"):
        _, state = static_rnn(copy.deepcopy(cell), encoder_inputs, dtype=dtype)
        return rnn_decoder(decoder_inputs, state, cell)


def tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    loop_function: Any = None,
    dtype: Any = dtypes.float32,
    scope: Any = None,
) -> _Decoded:
    """An encoder and a decoder that share their variables."""
    with variable_scope("combined_tied_rnn_seq2seq") as outer:
        scope = scope or "tied_rnn_seq2seq"
        _, state = static_rnn(cell, encoder_inputs, dtype=dtype, scope=scope)
        outer.reuse_variables()
        return rnn_decoder(decoder_inputs, state, cell, loop_function, scope)


def _embedded(
    symbols: Any, shape: list[int], projection: Any, feed_previous: bool, train_fed: bool
) -> tuple[list[Any], Any]:
    """The embedded symbols, and the loop function if there is to be one."""
    table = get_variable("embedding", shape)

    def likeliest(output: Any, _: int) -> Any:
        logits = output if projection is None else nn_ops.xw_plus_b(output, *projection)
        fed = nn_ops.embedding_lookup(table, reduction_ops.argmax(logits, 1))
        return fed if train_fed else basic_ops.stop_gradient(fed)

    inputs = [nn_ops.embedding_lookup(table, each) for each in symbols]
    return inputs, likeliest if feed_previous else None


def embedding_rnn_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> _Decoded:
    """A decoder of symbols. With `feed_previous` it reads its own likeliest ones."""
    with variable_scope(scope or "embedding_rnn_decoder"):
        inputs, loop = _embedded(
            decoder_inputs,
            [num_symbols, embedding_size],
            output_projection,
            feed_previous,
            update_embedding_for_previous,
        )
        return rnn_decoder(inputs, initial_state, cell, loop)


def _encoded(cell: Any, inputs: Any, symbols: int, size: int) -> _Decoded:
    encoder = EmbeddingWrapper(copy.deepcopy(cell), symbols, size)
    return static_rnn(encoder, inputs, dtype=get_variable_scope().dtype)


def _decoded(decode: Callable[..., _Decoded], feed_previous: Any) -> _Decoded:
    if isinstance(feed_previous, bool):
        return decode(feed_previous=feed_previous)

    def branch(feed: bool) -> _Decoded:
        with variable_scope(get_variable_scope(), reuse=not feed):
            return decode(feed_previous=feed, update_embedding_for_previous=False)

    outputs, state = cond_ops.cond(
        feed_previous, lambda: branch(True), lambda: branch(False), strict=True
    )
    return outputs, state


def embedding_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> _Decoded:
    """An encoder and a decoder of symbols. Without `output_projection`, the outputs are logits."""
    with variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, state = _encoded(cell, encoder_inputs, num_encoder_symbols, embedding_size)
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols)
        decode = partial(
            embedding_rnn_decoder,
            decoder_inputs,
            state,
            cell,
            num_decoder_symbols,
            embedding_size,
            output_projection,
        )
        return _decoded(decode, feed_previous)


def _linear(parts: Any, size: Any) -> Any:
    x = array_ops.concat(nest.flatten(parts), 1)
    kernel = get_variable("kernel", [x.shape[1], size], x.dtype)
    bias = get_variable("bias", [size], x.dtype, zeros_initializer())
    return nn_ops.xw_plus_b(x, kernel, bias)


def attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    output_size: int | None = None,
    num_heads: int = 1,
    loop_function: Any = None,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> _Decoded:
    """A decoder that attends to `attention_states`, of shape [batch, time, size]."""
    size = attention_states.shape[2].value
    if not decoder_inputs or num_heads < 1 or size is None:
        raise ValueError(
            f"attention needs an input, a head and states of known size, not "
            f"{len(decoder_inputs)}, {num_heads} and {attention_states.shape}"
        )

    def read(query: Any) -> list[Any]:
        contexts = []
        for head, (keys, direction) in enumerate(heads):
            with variable_scope(f"Attention_{head}"):
                scores = reduction_ops.reduce_sum(
                    direction * unary_ops.tanh(keys + _linear(query, size)[:, None]), 2
                )
                contexts.append(
                    reduction_ops.reduce_sum(
                        nn_ops.softmax(scores)[:, :, None] * attention_states, 1
                    )
                )
        return contexts

    def step(given: Any, carried: Any) -> Any:
        state, contexts = carried
        output, state = cell(_linear([given, contexts], given.shape[1]), state)
        with variable_scope(get_variable_scope(), reuse=initial_state_attention):
            contexts = read(state)
        with variable_scope("AttnOutputProjection"):
            return _linear([output, contexts], output_size or cell.output_size), (state, contexts)

    with variable_scope(scope or "attention_decoder", dtype=dtype):
        heads = []
        for head in range(num_heads):
            kernel = get_variable(f"AttnW_{head}", [1, 1, size, size])
            keys = matmul_ops.tensordot(attention_states, kernel[0, 0], 1)
            heads.append((keys, get_variable(f"AttnV_{head}", [size])))
        nothing = [array_ops.zeros_like(attention_states[:, 0])] * num_heads
        start = initial_state, read(initial_state) if initial_state_attention else nothing
        outputs, (state, _) = _unroll(step, decoder_inputs, start, loop_function)
        return outputs, state


def embedding_attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: int | None = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> _Decoded:
    """A decoder of symbols, with attention."""
    with variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        inputs, loop = _embedded(
            decoder_inputs,
            [num_symbols, embedding_size],
            output_projection,
            feed_previous,
            update_embedding_for_previous,
        )
        return attention_decoder(
            inputs,
            initial_state,
            attention_states,
            cell,
            output_size,
            num_heads,
            loop,
            initial_state_attention=initial_state_attention,
        )


def embedding_attention_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> _Decoded:
    """An encoder of symbols, and a decoder that attends to its outputs."""
    with variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        outputs, state = _encoded(cell, encoder_inputs, num_encoder_symbols, embedding_size)
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols)
        decode = partial(
            embedding_attention_decoder,
            decoder_inputs,
            state,
            array_ops.stack(outputs, 1),
            cell,
            num_decoder_symbols,
            embedding_size,
            num_heads,
            output_projection=output_projection,
            initial_state_attention=initial_state_attention,
        )
        return _decoded(decode, feed_previous)


def sequence_loss_by_example(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Any:
    """The weighted cross-entropy of each sequence."""
    if not len(logits) == len(targets) == len(weights):
        raise ValueError(
            f"there are {len(logits)} logits, {len(targets)} targets, {len(weights)} weights"
        )

    def usual(labels: Any, logits: Any) -> Any:
        labels = array_ops.reshape(labels, [-1])
        return nn_ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)

    loss = softmax_loss_function or usual
    with name_scope(name, "sequence_loss_by_example", logits):
        total = math_ops.add_n(
            [loss(labels=t, logits=x) * w for x, t, w in zip(logits, targets, weights)]
        )
        return total / (math_ops.add_n(weights) + 1e-12) if average_across_timesteps else total


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Any:
    """The weighted cross-entropy of a batch of sequences."""
    with name_scope(name, "sequence_loss", logits):
        total = reduction_ops.reduce_sum(
            sequence_loss_by_example(
                logits, targets, weights, average_across_timesteps, softmax_loss_function
            )
        )
        return (
            total / cast_ops.cast(array_ops.shape(targets[0])[0], total.dtype)
            if average_across_batch
            else total
        )


def model_with_buckets(
    encoder_inputs: Any,
    decoder_inputs: Any,
    targets: Any,
    weights: Any,
    buckets: Any,
    seq2seq: Any,
    softmax_loss_function: Any = None,
    per_example_loss: bool = False,
    name: str | None = None,
) -> tuple[list[Any], list[Any]]:
    """The outputs and the loss for each pair of lengths in `buckets`, with shared variables."""
    lengths = len(encoder_inputs), min(len(targets), len(weights))
    if lengths[0] < buckets[-1][0] or lengths[1] < buckets[-1][1]:
        raise ValueError(
            f"inputs and targets of lengths {lengths} do not fill bucket {buckets[-1]}"
        )
    loss: Any = sequence_loss_by_example if per_example_loss else sequence_loss
    outputs: list[Any] = []
    losses = []
    with name_scope(name, "model_with_buckets", encoder_inputs):
        for source, target in buckets:
            with variable_scope(get_variable_scope(), reuse=bool(outputs)):
                outputs.append(seq2seq(encoder_inputs[:source], decoder_inputs[:target])[0])
                losses.append(
                    loss(
                        outputs[-1],
                        targets[:target],
                        weights[:target],
                        softmax_loss_function=softmax_loss_function,
                    )
                )
    return outputs, losses
