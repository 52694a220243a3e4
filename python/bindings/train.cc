// Optimizers, moving averages, schedules and clipping.
//
// The engine drives a step and calls the Python optimizer's methods, which a subclass may override.
// A built-in class's methods call back into the engine's rule. The rule is made afresh from the
// Python attributes each time, and all lasting state is in the shared Slots.
#include "variables.h"

#include "suiro/train.h"
#include "train/moving_average_access.h"
#include "train/optimizer_access.h"

namespace suiro::python {
namespace {

using Access = detail::OptimizerAccess;

/// Makes variables as get_variable does, so that scopes and collections apply to them.
class PythonSlots final : public detail::Slots {
 public:
  Variable make_slot(const Input& primary, const detail::SlotStart& start,
                     const std::string& suffix) override {
    return to_variable(function("make_slot")(detail::identity_of(primary), suffix, start.value,
                                             start.initializer, start.shape, start.dtype));
  }
  Variable make_companion(const Variable& primary, const detail::SlotStart& start,
                          const std::string& suffix) override {
    return to_variable(function("make_companion")(primary, suffix, start.value, start.initializer,
                                                  start.shape, start.dtype));
  }
  Variable make_shared(const Variable& primary, const Input& value,
                       const std::string& name) override {
    return to_variable(function("make_shared")(primary, name, value));
  }

 private:
  static nb::object function(const char* name) {
    return nb::module_::import_("suiro._src.training.slot_creator").attr(name);
  }
};

struct SlotsHandle {
  std::shared_ptr<detail::Slots> slots = std::make_shared<PythonSlots>();
};

class PythonOptimizer final : public train::Optimizer {
 public:
  PythonOptimizer(nb::handle self, std::string name) : Optimizer(std::move(name)), self_(self) {}

 private:
  void create_slots(const std::vector<Variable>& variables) override {
    self_.attr("_create_slots")(to_python(variables));
  }
  void prepare() override { self_.attr("_prepare")(); }
  Operation apply_dense(Output gradient, const Variable& variable) override {
    return to_operation(self_.attr("_update")(gradient, variable));
  }
  Operation apply_repeated(const IndexedSlices& gradient, const Variable& variable) override {
    return to_operation(self_.attr("_update")(gradient, variable));
  }
  Operation finish(const std::vector<Operation>& updates, const Name& name) override {
    return to_operation(self_.attr("_finish")(updates, name));
  }

  nb::handle self_;
};

struct Rule {
  template <class T>
  explicit Rule(T optimizer) : optimizer(std::make_shared<T>(std::move(optimizer))) {}

  train::Optimizer& get() const { return *optimizer; }

  std::shared_ptr<detail::OpOptimizer> optimizer;
};

void bind_slots(nb::module_& module) {
  using Self = const SlotsHandle&;
  nb::class_<SlotsHandle>(module, "Slots")
      .def(nb::init<>())
      .def("find", [](Self self, const Input& primary,
                      std::string_view name) { return self.slots->find(primary, name); })
      .def("add", [](Self self, const Input& primary, std::string_view name,
                     const Variable& slot) { self.slots->add(primary, name, slot); })
      .def("find_or_fill",
           [](Self self, const Input& primary, std::string_view name, double value,
              const std::string& suffix) {
             return self.slots->find_or_fill(primary, name, value, suffix);
           })
      .def("find_shared",
           [](Self self, const Graph& graph, std::string_view name) {
             return self.slots->find_shared(graph, name);
           })
      .def("find_or_make_shared",
           [](Self self, const Variable& primary, const std::string& name, const Input& value) {
             return self.slots->find_or_make_shared(primary, name, value);
           })
      .def("names", [](Self self) { return self.slots->names(); })
      .def("shared_names",
           [](Self self, const Graph& graph) { return self.slots->shared_names(graph); })
      .def("variables", [](Self self, const Graph& graph) { return self.slots->variables(graph); });
}

void bind_rule(nb::module_& module) {
  using Self = const Rule&;
  nb::class_<Rule>(module, "Rule")
      .def("use",
           [](Self self, const SlotsHandle& held) { Access::slots(self.get()) = held.slots; })
      .def("create_slots",
           [](Self self, const std::vector<Variable>& variables) {
             (self.get().*Access::kCreateSlots)(variables);
           })
      .def("prepare",
           [](Self self) {
             (self.get().*Access::kPrepare)();
             std::vector<Output> prepared;
             for (const auto& setting : Access::recipe(*self.optimizer).settings) {
               prepared.push_back(setting.prepared);
             }
             return prepared;
           })
      .def("apply_dense",
           [](Self self, Output gradient, const Variable& variable) {
             return (self.get().*Access::kApplyDense)(gradient, variable);
           })
      .def("apply_sparse",
           [](Self self, const IndexedSlices& gradient, const Variable& variable) {
             return (self.get().*Access::kApplySparse)(gradient, variable);
           })
      .def("apply_repeated",
           [](Self self, const IndexedSlices& gradient, const Variable& variable) {
             return (self.get().*Access::kApplyRepeated)(gradient, variable);
           })
      .def("finish", [](Self self, const std::vector<Operation>& updates, const Name& name) {
        return (self.get().*Access::kFinish)(updates, name);
      });
}

// Each takes the optimizer's name, then its settings in the order in which it prepares them.
void bind_built_in_rules(nb::module_& module) {
  using In = const Input&;
  using Text = const std::string&;
  module.def("gradient_descent_rule",
             [](Text name, In rate) { return Rule(train::GradientDescent(rate, name)); });
  module.def("momentum_rule", [](Text name, In rate, In momentum, bool use_nesterov) {
    return Rule(train::Momentum(rate, momentum, use_nesterov, name));
  });
  module.def("adam_rule", [](Text name, In rate, In beta1, In beta2, In epsilon) {
    return Rule(train::Adam(rate, {beta1, beta2, epsilon}, name));
  });
  module.def("rms_prop_rule",
             [](Text name, In rate, In decay, In momentum, In epsilon, bool centered) {
               return Rule(train::RMSProp(rate, {decay, momentum, epsilon, centered}, name));
             });
  module.def("adagrad_rule", [](Text name, In rate, double start) {
    return Rule(train::Adagrad(rate, start, name));
  });
  module.def("adadelta_rule", [](Text name, In rate, In rho, In epsilon) {
    return Rule(train::Adadelta(rate, {rho, epsilon}, name));
  });
  module.def("proximal_gradient_descent_rule", [](Text name, In rate, In l1, In l2) {
    return Rule(train::ProximalGradientDescent(rate, {l1, l2}, name));
  });
  module.def("proximal_adagrad_rule", [](Text name, In rate, In l1, In l2, double start) {
    return Rule(train::ProximalAdagrad(rate, {l1, l2}, start, name));
  });
  module.def("adagrad_da_rule", [](Text name, In rate, In step, In l1, In l2, double start) {
    return Rule(train::AdagradDA(rate, step, {l1, l2}, start, name));
  });
  module.def("ftrl_rule", [](Text name, In rate, In l1, In l2, In shrinkage, In power, double start,
                             Text accum_name, Text linear_name) {
    return Rule(
        train::Ftrl(rate, {power, start, l1, l2, shrinkage, accum_name, linear_name}, name));
  });
}

void bind_steps(nb::module_& module) {
  module.def("loss_gradients",
             [](const Input& loss, const std::vector<Input>& targets, const Input& loss_gradient) {
               return detail::loss_gradients(loss, targets, loss_gradient, {});
             });
  module.def("sum_repeated_rows", &detail::sum_repeated_rows);
  module.def("apply_gradients", [](nb::handle self, std::string own_name,
                                   const std::vector<Gradient>& gradients, nb::handle variables,
                                   const Input& global_step, const Name& name) {
    std::vector<train::VariableGradient> pairs;
    for (std::size_t i = 0; i < gradients.size(); ++i) {
      pairs.push_back({gradients[i], to_variable(nb::object(variables[i]))});
    }
    return PythonOptimizer(self, std::move(own_name)).apply_gradients(pairs, global_step, name);
  });
}

void bind_averages(nb::module_& module) {
  using Averages = train::ExponentialMovingAverage;
  nb::class_<Averages>(module, "MovingAverages")
      .def("__init__",
           [](Averages* self, const SlotsHandle& held, const Input& decay, const Input& num_updates,
              bool zero_debias, const std::string& name) {
             new (self) Averages(decay, {num_updates, zero_debias}, name);
             detail::MovingAverageAccess::slots(*self) = held.slots;
           })
      .def("apply",
           [](Averages& self, const std::vector<Input>& values) { return self.apply(values, {}); })
      .def("average", &Averages::average)
      .def("average_name", &Averages::average_name)
      .def("variables_to_restore", [](const Averages& self, const std::vector<Variable>& averaged,
                                      const std::vector<Variable>& all) {
        nb::dict by_key;
        for (const auto& [key, variable] : self.variables_to_restore(averaged, all)) {
          by_key[key.c_str()] = variable;
        }
        return by_key;
      });
  module.def("write_moving_average", [](const Input& variable, const Input& value,
                                        const Input& decay, bool zero_debias, const Name& name) {
    PythonSlots slots;
    return detail::write_moving_average(slots, variable, value, decay, zero_debias, name);
  });
}

void bind_schedules(nb::module_& module) {
  using In = const Input&;
  module.def("exponential_decay", &train::exponential_decay);
  module.def("natural_exp_decay", &train::natural_exp_decay);
  module.def("inverse_time_decay", &train::inverse_time_decay);
  module.def("polynomial_decay", &train::polynomial_decay);
  module.def("piecewise_constant", &train::piecewise_constant);
  module.def("cosine_decay", &train::cosine_decay);
  module.def("cosine_decay_restarts", &train::cosine_decay_restarts);
  module.def("linear_cosine_decay",
             [](In rate, In step, In steps, In periods, In alpha, In beta, const Name& name) {
               return train::linear_cosine_decay(rate, step, steps, {periods, alpha, beta}, name);
             });
  module.def("noisy_linear_cosine_decay", [](In rate, In step, In steps, In variance, In decay,
                                             In periods, In alpha, In beta, const Name& name) {
    return train::noisy_linear_cosine_decay(rate, step, steps, variance, decay,
                                            {periods, alpha, beta}, name);
  });
}

void bind_clipping(nb::module_& module) {
  module.def("clip_by_value", &clip_by_value);
  module.def("clip_by_norm", &clip_by_norm);
  module.def("clip_by_average_norm", &clip_by_average_norm);
  module.def("global_norm", &global_norm);
  module.def("clip_by_global_norm",
             [](const std::vector<Input>& tensors, const Input& limit, const Input& norm,
                const Name& name) { return clip_by_global_norm(tensors, limit, norm, name); });
}

}  // namespace

void bind_train(nb::module_& module) {
  bind_slots(module);
  bind_rule(module);
  bind_built_in_rules(module);
  bind_steps(module);
  bind_averages(module);
  bind_schedules(module);
  bind_clipping(module);
}

}  // namespace suiro::python
