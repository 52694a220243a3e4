"""Losses and metrics."""

from suiro._src.importing.registry import export

export(
    "losses.losses",
    "Reduction absolute_difference compute_weighted_loss cosine_distance "
    "get_regularization_loss hinge_loss huber_loss log_loss mean_pairwise_squared_error "
    "mean_squared_error sigmoid_cross_entropy softmax_cross_entropy "
    "sparse_softmax_cross_entropy",
    to="tf.losses",
)
export(
    "losses.losses",
    "add_loss get_losses get_regularization_losses get_total_loss",
    to="tf.losses tf.contrib.losses",
)

export(
    "metrics.metrics",
    "accuracy auc false_negatives false_negatives_at_thresholds false_positives "
    "false_positives_at_thresholds mean mean_absolute_error mean_cosine_distance mean_iou "
    "mean_per_class_accuracy mean_relative_error mean_squared_error mean_tensor "
    "percentage_below precision precision_at_thresholds recall recall_at_thresholds "
    "root_mean_squared_error sensitivity_at_specificity specificity_at_sensitivity "
    "true_negatives true_negatives_at_thresholds true_positives "
    "true_positives_at_thresholds",
    to="tf.metrics",
)
export(
    "metrics.metrics",
    "confusion_matrix",
    to="tf tf.math tf.metrics tf.python.ops.confusion_matrix tf.python.ops.standard_ops",
)

export(
    "metrics.top_k",
    "average_precision_at_k precision_at_k precision_at_top_k recall_at_k recall_at_top_k "
    "sparse_average_precision_at_k sparse_precision_at_k",
    to="tf.metrics",
)
