// Changing the type of elements: casts, and complex numbers to and from their parts.
#include "graph/evaluate.h"

#include "ops/math/elementwise.h"
#include "ops/math/math_functions.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"

namespace suiro {
namespace {

using enum kernels::Elementwise;

bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

void cast_kernel(KernelContext& c) {
  const DType from = c.input(0).dtype();
  const DType to = c.output_dtype();
  if (from == to) return c.set_output(0, c.input(0));
  if (!is_plain(from) || !is_plain(to)) {
    fail(Code::kUnimplemented, "cannot cast {} to {}; only numbers and bool can be cast", from, to);
  }
  if (is_inexact(from) && is_inexact(to) && size_of(real_dtype(to)) < size_of(real_dtype(from)) &&
      c.attr<bool>("Truncate")) {
    fail(Code::kUnimplemented, "Truncate=true is not supported; casts round to nearest");
  }
  c.set_output(0, c.input(0).cast(to));
}

void cast_gradient(GradientContext& g) {
  const DType from = g.input(0).dtype();
  if (!is_inexact(from) || !is_inexact(g.output().dtype())) return;
  if (!g.raw_grad().is_sparse()) return g.set(0, cast(g.grad(), from));
  IndexedSlices slices = g.raw_grad().slices();
  slices.values = cast(slices.values, from);
  g.set(0, slices);
}

void require_parts(DType whole, DType part) {
  require(real_dtype(whole) == part, "the parts of {} are {}, not {}", whole, real_dtype(whole),
          part);
}

void complex_shape(ShapeContext& c) {
  require_parts(c.attr<DType>("Tout"), c.input_dtype(0));
  broadcast_shape(c);
}

void part_shape(ShapeContext& c) {
  require_parts(c.input_dtype(0), c.attr<DType>("Tout"));
  unchanged_shape(c);
}

void complex_gradient(GradientContext& g) {
  if (g.needs(0)) g.set(0, unbroadcast(real(g.grad()), g.input(0), g.input(1)));
  if (g.needs(1)) g.set(1, unbroadcast(imag(g.grad()), g.input(1), g.input(0)));
}

Output real_grad(GradientContext& g) { return complex(g.grad(), 0); }
Output imaginary_grad(GradientContext& g) {
  return complex(constant(0, g.output().dtype()), g.grad());
}

}  // namespace

void register_conversion_ops(Registry& ops) {
  ops.add("Cast(x: SrcT; SrcT: type, DstT: type, Truncate: bool = false) -> y: DstT")
      .shape(unchanged_shape)
      .kernel(cast_kernel)
      .with_trait(ConvertsType{})
      .with_trait(KeepsIntegers{})
      .gradient(cast_gradient);

  add_elementwise(ops, "Complex",
                  "(real: T, imag: T; T: float32|float64 = float32, Tout: complex = complex64)"
                  " -> out: Tout",
                  kComplex)
      .shape(complex_shape)
      .gradient(complex_gradient);
  add_elementwise(ops, "Conj", "(input: T; T: complex = complex64) -> output: T", kConj)
      .gradient([](GradientContext& g) { g.set(0, conj(g.grad())); });

  const auto add_part = [&](std::string_view type, kernels::Elementwise function,
                            std::string_view input, std::string_view output) -> OpDef& {
    const auto signature =
        fmt::format("({}: T; T: complex = complex64, Tout: float32|float64 = float32) -> {}: Tout",
                    input, output);
    return add_elementwise(ops, type, signature, function).shape(part_shape);
  };
  add_part("Real", kReal, "input", "output").gradient([](GradientContext& g) {
    g.set(0, real_grad(g));
  });
  add_part("Imag", kImag, "input", "output").gradient([](GradientContext& g) {
    g.set(0, imaginary_grad(g));
  });
  add_part("Angle", kAngle, "input", "output").gradient([](GradientContext& g) {
    g.set(0, imaginary_grad(g) / conj(g.input(0)));
  });
  add_part("ComplexAbs", kComplexAbs, "x", "y").gradient([](GradientContext& g) {
    g.set(0, call("DivNoNan", {real_grad(g) * g.input(0), complex(g.output(), 0)}));
  });
}

}  // namespace suiro
