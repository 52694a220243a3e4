"""Helpers, which choose a BasicDecoder's symbols and next inputs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from suiro._src.framework import TensorShape, convert_to_tensor, dtypes, name_scope
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    cond_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    random_ops,
    reduction_ops,
)
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.seq2seq.decoding import swap_batch_and_time


def embedder(embedding: Any) -> Callable[[Any], Any]:
    """A function of ids, from a function or a table."""
    return embedding if callable(embedding) else partial(nn_ops.embedding_lookup, embedding)


def _of_rank(value: Any, rank: int, name: str) -> Any:
    tensor = convert_to_tensor(value, preferred_dtype=dtypes.int32, name=name)
    if tensor.shape.ndims not in (rank, None):
        raise ValueError(f"{name} must have rank {rank}, but has shape {tensor.shape}")
    return tensor


def _draw(logits: Any, seed: int | None) -> Any:
    return random_ops.multinomial(logits, 1, seed, output_dtype=dtypes.int32)[:, 0]


class Helper:
    """The base of helpers. By default a symbol is the number of the greatest output."""

    _batch_size: Any
    _ids_shape: Any = ()
    _ids_dtype: Any = dtypes.int32

    @property
    def batch_size(self) -> Any:
        return self._batch_size

    @property
    def sample_ids_shape(self) -> Any:
        return TensorShape(self._ids_shape)

    @property
    def sample_ids_dtype(self) -> Any:
        return self._ids_dtype

    def initialize(self, name: str | None = None) -> tuple[Any, Any]:
        """Which sequences are finished at the start, and the first inputs."""
        raise NotImplementedError(f"{type(self).__name__} must define initialize")

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        """The symbols for a step's outputs."""
        return reduction_ops.argmax(outputs, -1, output_type=dtypes.int32)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> tuple[Any, Any, Any]:
        """Which sequences are finished, the next inputs and the next state."""
        raise NotImplementedError(f"{type(self).__name__} must define next_inputs")


class TrainingHelper(Helper):
    """Reads the inputs from a given sequence."""

    def __init__(
        self, inputs: Any, sequence_length: Any, time_major: bool = False, name: str | None = None
    ) -> None:
        with name_scope(name, "TrainingHelper", [inputs, sequence_length]):
            self.inputs = convert_to_tensor(inputs, name="inputs")
            self.sequence_length = _of_rank(sequence_length, 1, "sequence_length")
            steps = self.inputs if time_major else swap_batch_and_time(self.inputs)
            self._steps = TensorArray(
                steps.dtype, array_ops.shape(steps)[0], element_shape=steps.shape[1:]
            ).unstack(steps)
            self._zeros = array_ops.zeros_like(steps[0])
            self._batch_size = array_ops.size(self.sequence_length)

    def _at(self, time: Any) -> tuple[Any, Any]:
        finished = cast_ops.to_int32(self.sequence_length) <= time
        return finished, cond_ops.cond(
            reduction_ops.reduce_all(finished), lambda: self._zeros, lambda: self._steps.read(time)
        )

    def initialize(self, name: str | None = None) -> tuple[Any, Any]:
        return self._at(0)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> tuple[Any, Any, Any]:
        return *self._at(time + 1), state


class ScheduledEmbeddingTrainingHelper(TrainingHelper):
    """With some probability, feeds back a symbol drawn from the outputs. Otherwise its id is -1."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        embedding: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: int | None = None,
        scheduling_seed: int | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(inputs, sequence_length, time_major, name)
        self._embedding_fn = embedder(embedding)
        self._probability = cast_ops.to_float(sampling_probability)
        self._seed, self._scheduling_seed = seed, scheduling_seed

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        chosen = (
            random_ops.random_uniform([self.batch_size], seed=self._scheduling_seed)
            < self._probability
        )
        return indexing_ops.where(
            chosen, _draw(outputs, self._seed), array_ops.fill([self.batch_size], -1)
        )

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> tuple[Any, Any, Any]:
        finished, given = self._at(time + 1)
        inputs = indexing_ops.where(
            sample_ids >= 0, self._embedding_fn(math_ops.maximum(sample_ids, 0)), given
        )
        return finished, inputs, state


class GreedyEmbeddingHelper(Helper):
    """Feeds back the embedding of the likeliest symbol, until that is `end_token`."""

    def __init__(self, embedding: Any, start_tokens: Any, end_token: Any) -> None:
        self._embedding_fn = embedder(embedding)
        self._start_tokens = _of_rank(start_tokens, 1, "start_tokens")
        self._end_token = _of_rank(end_token, 0, "end_token")
        self._batch_size = array_ops.size(self._start_tokens)
        self._start_inputs = self._embedding_fn(self._start_tokens)

    def initialize(self, name: str | None = None) -> tuple[Any, Any]:
        return array_ops.zeros_like(self._start_tokens, dtypes.bool), self._start_inputs

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> tuple[Any, Any, Any]:
        return math_ops.equal(sample_ids, self._end_token), self._embedding_fn(sample_ids), state


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Feeds back the embedding of a symbol drawn from the outputs, until that is `end_token`."""

    def __init__(
        self,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        softmax_temperature: Any = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._temperature = 1.0 if softmax_temperature is None else softmax_temperature
        self._seed = seed

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        return _draw(outputs / self._temperature, self._seed)


class CustomHelper(Helper):
    """A helper made of three functions."""

    def __init__(
        self,
        initialize_fn: Any,
        sample_fn: Any,
        next_inputs_fn: Any,
        sample_ids_shape: Any = None,
        sample_ids_dtype: Any = None,
    ) -> None:
        self._initialize, self._sample, self._next_inputs = initialize_fn, sample_fn, next_inputs_fn
        self._ids_shape, self._ids_dtype = sample_ids_shape or (), sample_ids_dtype or dtypes.int32

    def initialize(self, name: str | None = None) -> tuple[Any, Any]:
        finished, inputs = self._initialize()
        self._batch_size = array_ops.size(finished)
        return finished, inputs

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        return self._sample(time=time, outputs=outputs, state=state)

    def next_inputs(
        self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None
    ) -> tuple[Any, Any, Any]:
        return self._next_inputs(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


class InferenceHelper(CustomHelper):
    """Feeds back `next_inputs_fn` of `sample_fn` of the outputs, until `end_fn` of that sample."""

    def __init__(
        self,
        sample_fn: Any,
        sample_shape: Any,
        sample_dtype: Any,
        start_inputs: Any,
        end_fn: Any,
        next_inputs_fn: Any = None,
    ) -> None:
        feed = next_inputs_fn or basic_ops.identity
        super().__init__(
            lambda: (array_ops.fill([array_ops.shape(start_inputs)[0]], False), start_inputs),
            lambda outputs, **_: sample_fn(outputs),
            lambda state, sample_ids, **_: (end_fn(sample_ids), feed(sample_ids), state),
            sample_shape,
            sample_dtype,
        )
