#include "device/forms/update_rules.h"

namespace suiro::device {
namespace {

using Rule = kernels::UpdateRule;

class RuleWriter {
 public:
  RuleWriter(const FormContext& c, const Array& gradient, std::span<Array> states)
      : c_(c),
        g_(gradient),
        w_(states[0]),
        slots_(states.subspan(1)),
        lr_(setting(has("lr") ? "lr" : "alpha")) {}

  void gradient_descent() { w_ = w_ - g_ * lr_; }

  void momentum() {
    Array& velocity = slots_[0];
    velocity = velocity * setting("momentum") + g_;
    w_ = w_ - (c_.flag("use_nesterov") ? g_ * lr_ + velocity * setting("momentum") * lr_
                                       : velocity * lr_);
  }

  void keras_momentum() {
    Array& velocity = slots_[0];
    velocity = velocity * setting("momentum") - g_ * lr_;
    w_ = w_ + (c_.flag("use_nesterov") ? velocity * setting("momentum") - g_ * lr_ : velocity);
  }

  void amsgrad() {
    const Array mean = average_in(slots_[0], g_, setting("beta1"));
    Array& peak = slots_[2];
    peak = apply(Elementwise::kMaximum, peak, average_in(slots_[1], g_ * g_, setting("beta2")));
    w_ = w_ - mean * corrected_rate() / (root(peak) + setting("epsilon"));
  }

  void adamax() {
    const Array mean = average_in(slots_[0], g_, setting("beta1"));
    Array& peak = slots_[1];
    peak = apply(Elementwise::kMaximum, setting("beta2") * peak, apply(Elementwise::kAbs, g_));
    w_ = w_ - corrected_rate() * (mean / (peak + setting("epsilon")));
  }

  void adam() {
    const Array rate = corrected_rate();
    const Array beta1 = setting("beta1");
    const Array mean = average_in(slots_[0], g_, beta1);
    const Array mean_square = average_in(slots_[1], g_ * g_, setting("beta2"));
    const Array direction = c_.flag("use_nesterov") ? g_ * (1 - beta1) + beta1 * mean : mean;
    w_ = w_ - direction * rate / (root(mean_square) + setting("epsilon"));
  }

  void rms_prop(bool is_centered) {
    Array variance = average_in(slots_[is_centered ? 1 : 0], g_ * g_, setting("rho"));
    if (is_centered)
      variance = variance - apply(Elementwise::kSquare, average_in(slots_[0], g_, setting("rho")));
    Array& velocity = slots_.back();
    velocity = velocity * setting("momentum") + g_ * lr_ / root(variance + setting("epsilon"));
    w_ = w_ - velocity;
  }

  void adagrad() {
    if (c_.flag("update_slots")) slots_[0] = slots_[0] + g_ * g_;
    w_ = w_ - g_ * lr_ / (root(slots_[0]) + setting("epsilon"));
  }

  void adagrad_da() {
    slots_[0] = slots_[0] + g_;
    slots_[1] = slots_[1] + g_ * g_;
    const Array step = setting("global_step");
    const Array pull =
        choose(setting("l1") > 0, shrink(slots_[0], step * setting("l1")), slots_[0]);
    w_ = -(lr_ * pull) / (setting("l2") * (step * lr_) + root(slots_[1]));
  }

  void adadelta() {
    const Array rho = setting("rho");
    slots_[0] = slots_[0] * rho + g_ * g_ * (1 - rho);
    const Array step =
        root((slots_[1] + setting("epsilon")) / (slots_[0] + setting("epsilon"))) * g_;
    w_ = w_ - step * lr_;
    slots_[1] = slots_[1] * rho + step * step * (1 - rho);
  }

  void ftrl() {
    check_settings();
    const auto scale_of = [&](const Array& squares) {
      return apply(Elementwise::kPow, squares, -setting("lr_power"));
    };
    const Array old_scale = scale_of(slots_[0]);
    slots_[0] = slots_[0] + g_ * g_;
    const Array scale = scale_of(slots_[0]);
    Array& linear = slots_[1];
    linear = linear + (g_ + 2 * setting("l2_shrinkage") * w_ - (scale - old_scale) / lr_ * w_);
    const Array l1 = setting("l1");
    const Array solution = (with_sign(l1, linear) - linear) / (scale / lr_ + 2 * setting("l2"));
    w_ = choose(apply(Elementwise::kAbs, linear) > l1, solution, 0);
  }

  void proximal(bool adapts) {
    Array rate = lr_;
    if (adapts) {
      check_settings();
      slots_[0] = slots_[0] + g_ * g_;
      rate = lr_ / root(slots_[0]);
    }
    const Array moved = w_ - g_ * rate;
    w_ = choose(setting("l1") > 0, shrink(moved, rate * setting("l1")), moved) /
         (1 + setting("l2") * rate);
  }

 private:
  int input_called(std::string_view name) const {
    const auto& inputs = c_.op().inputs;
    return static_cast<int>(std::ranges::find(inputs, name, &ArgDef::name) - inputs.begin());
  }
  bool has(std::string_view name) const { return input_called(name) < c_.num_inputs(); }
  /// Zero if the op has none.
  Array setting(std::string_view name) const {
    return has(name) ? convert(c_.input(input_called(name)), g_.dtype()) : Operand(0).beside(g_);
  }

  /// The learning rate, corrected for means that started at zero.
  Array corrected_rate() const {
    return lr_ * root(1 - setting("beta2_power")) / (1 - setting("beta1_power"));
  }

  static Array average_in(Array& mean, const Array& value, const Array& decay) {
    return mean = mean + (value - mean) * (1 - decay);
  }
  static Array with_sign(const Array& size, const Array& sign) {
    return map("copysign($0, $1)", size.dtype(), {size, sign});
  }
  /// x moved towards zero by `amount`, stopping there.
  static Array shrink(const Array& x, const Array& amount) {
    const Array rest = apply(Elementwise::kAbs, x) - amount;
    return choose(rest < 0, 0, with_sign(rest, x));
  }

  void check_settings() const {
    const auto insist = [&](const Array& holds, const char* message) {
      c_.check(!holds, holds, [message](auto...) { return message; });
    };
    insist(lr_ > 0, "the learning rate must be positive");
    insist((setting("l1") >= 0) & (setting("l2") >= 0) & (setting("l2_shrinkage") >= 0),
           "regularization strengths must not be negative");
    insist(setting("lr_power") <= 0, "the learning rate's power must not be positive");
  }

  const FormContext& c_;
  const Array& g_;
  Array& w_;
  std::span<Array> slots_;
  Array lr_;
};

}  // namespace

void apply_update_rule(const FormContext& c, Rule rule, const Array& gradient,
                       std::span<Array> states) {
  RuleWriter writer(c, gradient, states);
  switch (rule) {
    case Rule::kMomentum:
      return writer.momentum();
    case Rule::kKerasMomentum:
      return writer.keras_momentum();
    case Rule::kAmsgrad:
      return writer.amsgrad();
    case Rule::kAdamax:
      return writer.adamax();
    case Rule::kAdam:
      return writer.adam();
    case Rule::kRmsProp:
    case Rule::kCenteredRmsProp:
      return writer.rms_prop(rule == Rule::kCenteredRmsProp);
    case Rule::kAdagrad:
      return writer.adagrad();
    case Rule::kAdagradDa:
      return writer.adagrad_da();
    case Rule::kAdadelta:
      return writer.adadelta();
    case Rule::kFtrl:
      return writer.ftrl();
    case Rule::kProximalGradientDescent:
    case Rule::kProximalAdagrad:
      return writer.proximal(rule == Rule::kProximalAdagrad);
    default:
      return writer.gradient_descent();
  }
}

}  // namespace suiro::device
