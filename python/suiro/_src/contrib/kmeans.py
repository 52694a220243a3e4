"""K-means clustering."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import control_dependencies, convert_to_tensor, dtypes
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    check_ops,
    cond_ops,
    indexing_ops,
    matmul_ops,
    random_ops,
    reduction_ops,
    segment_ops,
    unary_ops,
)
from suiro._src.variables import state_ops
from suiro._src.variables.variable import Variable

SQUARED_EUCLIDEAN_DISTANCE = "squared_euclidean"
COSINE_DISTANCE = "cosine"
RANDOM_INIT = "random"


class KMeans:
    """Builds the ops of k-means, in full batches or in mini-batches."""

    def __init__(
        self,
        inputs: Any,
        num_clusters: Any,
        initial_clusters: Any = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        use_mini_batch: bool = False,
        mini_batch_steps_per_iteration: int = 1,
        random_seed: int = 0,
        kmeans_plus_plus_num_retries: int = 2,
        kmc2_chain_length: int = 200,
    ) -> None:
        if distance_metric not in (SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE):
            raise ValueError(
                f"distance_metric is {distance_metric!r}, not squared_euclidean or cosine"
            )
        if isinstance(initial_clusters, str) and initial_clusters != RANDOM_INIT:
            raise NotImplementedError(
                f"suiro does not support initial_clusters={initial_clusters!r}"
            )
        if use_mini_batch and mini_batch_steps_per_iteration > 1:
            raise NotImplementedError("suiro does not support mini_batch_steps_per_iteration > 1")
        self._inputs = inputs if isinstance(inputs, list) else [inputs]
        self._count = num_clusters
        self._start = initial_clusters
        self._is_cosine = distance_metric == COSINE_DISTANCE
        self._use_mini_batch = use_mini_batch
        self._seed = random_seed

    def training_graph(self) -> tuple[Any, ...]:
        """All distances, the nearest centres, their distances, a ready flag, and two ops.

        The first three hold a tensor for each input. The ops choose centres and take a step.
        """
        centres = Variable(basic_ops.constant([]), validate_shape=False, name="clusters")
        ready = Variable(False, name="initialized")
        inputs = [self._projected(shard) for shard in self._inputs]
        points = array_ops.concat(inputs, 0)
        initialize = cond_ops.cond(
            ready, basic_ops.no_op, lambda: self._initialize(centres, ready, points)
        )
        current = self._projected(centres)
        distances = tuple(self._distances(shard, current) for shard in inputs)
        nearest = tuple(reduction_ops.argmin(each, 1) for each in distances)
        scores = tuple(reduction_ops.reduce_min(each, 1) for each in distances)
        step = self._step(centres, points, array_ops.concat(nearest, 0))
        return distances, nearest, scores, ready, initialize, step

    def _projected(self, rows: Any) -> Any:
        return reduction_ops.l2_normalize(rows, 1) if self._is_cosine else convert_to_tensor(rows)

    def _distances(self, points: Any, centres: Any) -> Any:
        products = matmul_ops.matmul(points, centres, transpose_b=True)
        if self._is_cosine:
            return 1 - products
        lengths = reduction_ops.reduce_sum(unary_ops.square(points), 1, keepdims=True)
        return lengths - 2 * products + reduction_ops.reduce_sum(unary_ops.square(centres), 1)

    def _initialize(self, centres: Any, ready: Any, points: Any) -> Any:
        if isinstance(self._start, str):
            size = array_ops.shape(points, out_type=dtypes.int64)[0]
            drawn = random_ops.random_uniform([self._count], 0, size, dtypes.int64, self._seed)
            enough = check_ops.assert_greater_equal(
                size, cast_ops.to_int64(self._count), message="too few points"
            )
            with control_dependencies([enough]):
                chosen = cond_ops.cond(
                    size > self._count, lambda: indexing_ops.gather(points, drawn), lambda: points
                )
        else:
            start = self._start
            chosen = self._projected(start(self._inputs, self._count) if callable(start) else start)
        with control_dependencies([state_ops.assign(centres, chosen, validate_shape=False)]):
            return basic_ops.group(state_ops.assign(ready, True))

    def _step(self, centres: Any, points: Any, nearest: Any) -> Any:
        sums = segment_ops.unsorted_segment_sum(points, nearest, self._count)
        counts = segment_ops.unsorted_segment_sum(
            array_ops.ones_like(nearest), nearest, self._count
        )
        members = cast_ops.to_float(counts)[:, None]
        if not self._use_mini_batch:
            return state_ops.assign(centres, self._projected(sums / (members + 1e-6)))
        seen = state_ops.assign_add(Variable(array_ops.ones([self._count], dtypes.int64)), counts)
        return basic_ops.group(
            state_ops.assign_add(
                centres, (sums - members * centres) / cast_ops.to_float(seen)[:, None]
            )
        )
