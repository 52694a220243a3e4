// Random ops, from the same places of the same streams as on the CPU.
#include "kernels/random.h"

#include "device/forms.h"

namespace suiro::device {
namespace {

void draw_values(const FormContext& c, std::string_view expression) {
  const std::int64_t size = c.output_shape().size();
  const Array start = c.tracer().draw(size * kernels::kBlocksReservedPerValue);
  c.set_output(map(expression, kernels::computing_dtype(c.kernel().output_dtype()),
                   {slice(start, 0, 0, 1), slice(start, 0, 1, 1), slice(start, 0, 2, 1),
                    coordinate(c.owner(), {size}, 0, position_dtype(size))}));
}

}  // namespace

void add_random_forms(Forms& forms) {
  forms
      .add("RandomUniform",
           [](const FormContext& c) {
             const bool is_half = c.kernel().output_dtype() == float16;
             draw_values(c, is_half ? "draw_uniform_half($0, $1, $2, $3)"
                                    : "draw_uniform<$T>($0, $1, $2, $3)");
           })
      .on_host({0});
  forms
      .add("RandomStandardNormal",
           [](const FormContext& c) { draw_values(c, "draw_normal<$T>($0, $1, $2, $3)"); })
      .on_host({0});
  forms
      .add(
          "TruncatedNormal",
          [](const FormContext& c) { draw_values(c, "draw_truncated_normal<$T>($0, $1, $2, $3)"); })
      .on_host({0});
}

}  // namespace suiro::device
