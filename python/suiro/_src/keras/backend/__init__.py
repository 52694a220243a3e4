"""tf.keras.backend: the functions that layers, losses and users' own code are written with."""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

from suiro._src.framework import name_scope

if TYPE_CHECKING:
    from suiro._src.keras.backend.arithmetic import (
        abs,
        all,
        any,
        argmax,
        argmin,
        batch_dot,
        cast,
        clip,
        cos,
        cumprod,
        cumsum,
        dot,
        equal,
        exp,
        greater,
        greater_equal,
        in_top_k,
        l2_normalize,
        less,
        less_equal,
        log,
        logsumexp,
        max,
        maximum,
        mean,
        min,
        minimum,
        not_equal,
        pow,
        prod,
        round,
        sign,
        sin,
        sqrt,
        square,
        std,
        sum,
        var,
    )
    from suiro._src.keras.backend.arrays import (
        arange,
        batch_flatten,
        concatenate,
        expand_dims,
        flatten,
        gather,
        one_hot,
        permute_dimensions,
        repeat,
        repeat_elements,
        reshape,
        resize_images,
        resize_volumes,
        reverse,
        shape,
        spatial_2d_padding,
        spatial_3d_padding,
        squeeze,
        stack,
        temporal_padding,
        tile,
        transpose,
    )
    from suiro._src.keras.backend.config import (
        backend,
        cast_to_floatx,
        epsilon,
        floatx,
        image_data_format,
        keras_folder,
        normalize_data_format,
        set_epsilon,
        set_floatx,
        set_image_data_format,
    )
    from suiro._src.keras.backend.control_flow import (
        foldl,
        foldr,
        gradients,
        in_test_phase,
        in_train_phase,
        map_fn,
        stop_gradient,
        switch,
    )
    from suiro._src.keras.backend.convolutions import (
        bias_add,
        conv1d,
        conv2d,
        conv2d_transpose,
        conv3d,
        conv3d_transpose,
        depthwise_conv2d,
        local_conv,
        local_conv1d,
        local_conv2d,
        pool2d,
        pool3d,
        separable_conv1d,
        separable_conv2d,
    )
    from suiro._src.keras.backend.ctc import ctc_batch_cost, ctc_decode, ctc_label_dense_to_sparse
    from suiro._src.keras.backend.functions import GraphExecutionFunction, function
    from suiro._src.keras.backend.graph_state import (
        _get_session,
        _initialize_variables,
        clear_session,
        get_default_graph_uid_map,
        get_graph,
        get_session,
        get_uid,
        learning_phase,
        learning_phase_scope,
        manual_variable_initialization,
        reset_uids,
        session_hooks,
        set_learning_phase,
        set_session,
        symbolic_learning_phase,
        track_tf_optimizer,
        track_variable,
        unique_object_name,
    )
    from suiro._src.keras.backend.nonlinear import (
        binary_crossentropy,
        categorical_crossentropy,
        elu,
        hard_sigmoid,
        relu,
        sigmoid,
        softmax,
        softplus,
        softsign,
        sparse_categorical_crossentropy,
        tanh,
    )
    from suiro._src.keras.backend.normalization import (
        batch_normalization,
        normalize_batch_in_training,
    )
    from suiro._src.keras.backend.randomness import (
        dropout,
        random_binomial,
        random_normal,
        random_normal_variable,
        random_uniform,
        random_uniform_variable,
        truncated_normal,
    )
    from suiro._src.keras.backend.recurrence import rnn
    from suiro._src.keras.backend.values import (
        batch_get_value,
        batch_set_value,
        constant,
        count_params,
        dtype,
        eval,
        eye,
        get_value,
        identity,
        int_shape,
        is_keras_tensor,
        is_placeholder,
        is_sparse,
        moving_average_update,
        ndim,
        ones,
        ones_like,
        placeholder,
        print_tensor,
        set_value,
        to_dense,
        update,
        update_add,
        update_sub,
        variable,
        zeros,
        zeros_like,
    )

else:
    # Every layer needs the first two, also in tf.layers. The others take long to import.
    _PARTS = (
        *("config", "graph_state", "nonlinear", "values", "arithmetic", "control_flow", "arrays"),
        *("randomness", "functions", "recurrence", "convolutions", "normalization", "ctc"),
    )

    def __getattr__(name: str) -> Any:
        for part in () if name.startswith("__") else _PARTS:
            module = import_module(f"{__name__}.{part}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
