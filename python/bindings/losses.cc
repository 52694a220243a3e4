// Losses and metrics, as static members of the classes Losses and Metrics.
#include "suiro/losses.h"

#include <nanobind/stl/pair.h>

#include "casters.h"
#include "metrics/formulas.h"
#include "metrics/totals.h"

namespace suiro::python {
namespace {

/// Never freed.
nb::handle python_total_maker;

/// `function`, with its Metric as a pair.
template <class... Args>
auto giving_pair(metrics::Metric (*function)(Args...)) {
  return [function](Args... args) {
    const metrics::Metric metric = function(args...);
    return std::pair(metric.value, metric.update);
  };
}

void bind_weighted_losses(nb::module_& module) {
  using namespace losses;
  struct Losses {};
  nb::class_<Losses> api(module, "Losses");
  nb::class_<Options>(api, "Options")
      .def("__init__", [](Options* self, const Input& weights, std::uint8_t reduction) {
        new (self) Options{weights, Reduction{reduction}};
      });
  api.def_static("compute_weighted_loss", &compute_weighted_loss);
  api.def_static("absolute_difference", &absolute_difference);
  api.def_static("mean_squared_error", &mean_squared_error);
  api.def_static("huber_loss", &huber_loss);
  api.def_static("cosine_distance", &cosine_distance);
  api.def_static("mean_pairwise_squared_error", &mean_pairwise_squared_error);
  api.def_static("hinge_loss", &hinge_loss);
  api.def_static("log_loss", &log_loss);
  api.def_static("sigmoid_cross_entropy", &sigmoid_cross_entropy);
  api.def_static("softmax_cross_entropy", &softmax_cross_entropy);
  api.def_static("sparse_softmax_cross_entropy", &sparse_softmax_cross_entropy);
  api.def_static("assert_broadcastable", &assert_broadcastable);
  api.def_static("squeezed_to", &squeezed_to);
  api.def_static("broadcast_weights", &broadcast_weights);
  api.def_static("remove_squeezable_dimensions", [](const Input& labels, const Input& predictions,
                                                    int difference, const Name& name) {
    const auto both = remove_squeezable_dimensions(labels, predictions, difference, name);
    return std::pair(both.labels, both.predictions);
  });
}

void bind_metrics(nb::module_& module) {
  using namespace metrics;
  struct Metrics {};
  nb::class_<Metrics> api(module, "Metrics");
  api.def_static("set_total_maker", [](nb::object maker) {
    python_total_maker = maker.release();
    set_total_maker([](const std::string& name, const Shape& shape, DType dtype) {
      return to_input(python_total_maker(name, shape, dtype));
    });
  });
  nb::enum_<Outcome>(api, "Outcome")
      .value("true_positives", Outcome::kTruePositive)
      .value("false_negatives", Outcome::kFalseNegative)
      .value("true_negatives", Outcome::kTrueNegative)
      .value("false_positives", Outcome::kFalsePositive);
  nb::class_<AucOptions>(api, "AucOptions")
      .def("__init__",
           [](AucOptions* self, const Input& weights, std::uint8_t curve, std::uint8_t summation,
              int count, const std::optional<std::vector<double>>& thresholds) {
             new (self) AucOptions{weights, Curve{curve}, Summation{summation}, count, thresholds};
           });
  api.def_static("require_probabilities", &require_probabilities);
  api.def_static("count_outcomes", &count_outcomes);
  api.def_static("interpolated_precision_area", &interpolated_precision_area);
  api.def_static("mean_class_iou", &mean_class_iou);
  api.def_static("mean", giving_pair(mean));
  api.def_static("mean_tensor", giving_pair(mean_tensor));
  api.def_static("percentage_below", giving_pair(percentage_below));
  api.def_static("mean_absolute_error", giving_pair(mean_absolute_error));
  api.def_static("mean_squared_error", giving_pair(mean_squared_error));
  api.def_static("root_mean_squared_error", giving_pair(root_mean_squared_error));
  api.def_static("mean_relative_error", giving_pair(mean_relative_error));
  api.def_static("mean_cosine_distance", giving_pair(mean_cosine_distance));
  api.def_static("accuracy", giving_pair(accuracy));
  api.def_static("mean_per_class_accuracy", giving_pair(mean_per_class_accuracy));
  api.def_static("mean_iou", giving_pair(mean_iou));
  api.def_static("confusion_matrix", &confusion_matrix);
  api.def_static("count", giving_pair(count));
  api.def_static("precision", giving_pair(precision));
  api.def_static("recall", giving_pair(recall));
  api.def_static("count_at_thresholds", giving_pair(count_at_thresholds));
  api.def_static("precision_at_thresholds", giving_pair(precision_at_thresholds));
  api.def_static("recall_at_thresholds", giving_pair(recall_at_thresholds));
  api.def_static("sensitivity_at_specificity", giving_pair(sensitivity_at_specificity));
  api.def_static("specificity_at_sensitivity", giving_pair(specificity_at_sensitivity));
  api.def_static("auc", giving_pair(auc));
}

}  // namespace

void bind_losses(nb::module_& module) {
  bind_weighted_losses(module);
  bind_metrics(module);
}

}  // namespace suiro::python
