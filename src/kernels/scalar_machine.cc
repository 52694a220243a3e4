#include "kernels/scalar_machine.h"

#include <cstring>
#include <functional>
#include <utility>

#include "kernels/wrapping.h"

namespace suiro::kernels {
namespace {

template <class T>
T get(const Cell& cell) {
  T value;
  std::memcpy(&value, cell.bytes, sizeof value);
  return value;
}

template <class T>
void put(Cell& cell, T value) {
  std::memcpy(cell.bytes, &value, sizeof value);
}

/// The last real that was computed. Taking it from here, rather than back from its cell, shortens a
/// chain of dependent operations. It stays in a register only if it is dropped at every other call.
template <class T>
struct Accumulator {
  template <class Function>
  void apply(Function function, const Cell& x, const Cell& y, Cell& result) {
    value = function(&x == cell ? value : get<T>(x), &y == cell ? value : get<T>(y));
    put(result, value);
    cell = &result;
  }

  T value = 0;
  const Cell* cell = nullptr;
};

template <class T>
T sum(const Cell& x, const Cell& y) {
  return wrapping_add(get<T>(x), get<T>(y));
}

template <class T>
bool is_less(const Cell& x, const Cell& y) {
  return get<T>(x) < get<T>(y);
}

}  // namespace

void ScalarMachine::apply(Elementwise f, DType dtype, int x, int y, int result) {
  const SpanKernel& kernel = span_kernel(f, dtype);
  Opcode opcode = Opcode::kSpan;
  if (kernel.of_floats != nullptr) opcode = Opcode::kFloat;
  if (kernel.of_doubles != nullptr) opcode = Opcode::kDouble;
  // A call costs more than these, whose bits are the same however they are computed.
  if (dtype == float32 || dtype == float64) {
    const bool is_float = dtype == float32;
    if (f == Elementwise::kAdd) opcode = is_float ? Opcode::kAddFloat : Opcode::kAddDouble;
    if (f == Elementwise::kMul) opcode = is_float ? Opcode::kMulFloat : Opcode::kMulDouble;
  }
  // Nearly every loop counts.
  if (dtype == int32 || dtype == int64) {
    if (f == Elementwise::kAdd) opcode = dtype == int32 ? Opcode::kAddInt32 : Opcode::kAddInt64;
    if (f == Elementwise::kGreater) std::swap(x, y);
    if (f == Elementwise::kLess || f == Elementwise::kGreater) {
      opcode = dtype == int32 ? Opcode::kLessInt32 : Opcode::kLessInt64;
    }
  }
  code_.push_back({opcode, x, y, result, 0, kernel.function, kernel.of_floats, kernel.of_doubles});
}

void ScalarMachine::convert(Conversion conversion, int x, int result) {
  code_.push_back({.opcode = Opcode::kConvert, .x = x, .result = result, .conversion = conversion});
}

void ScalarMachine::move(DType dtype, int from, int to) {
  if (from == to) return;
  // A load wider than the store before it would stall.
  const std::size_t size = size_of(dtype);
  code_.push_back({size == 1   ? Opcode::kMove1
                   : size == 4 ? Opcode::kMove4
                               : Opcode::kMove8,
                   from, from, to});
}

int ScalarMachine::jump_if(int predicate, bool value) {
  code_.push_back({value ? Opcode::kJumpIfTrue : Opcode::kJumpIfFalse, predicate});
  return size() - 1;
}

int ScalarMachine::jump() {
  code_.push_back({Opcode::kJump});
  return size() - 1;
}

void ScalarMachine::land(int label) { code_[label].target = size(); }

void ScalarMachine::repeat_from(int place) {
  code_.push_back({.opcode = Opcode::kRepeat, .target = place});
}

void ScalarMachine::stop() { code_.push_back({Opcode::kStop}); }

// Where its jumps fall in a cache line changes how well they are predicted, so that is fixed.
[[gnu::aligned(64)]] int ScalarMachine::run(Cell* cells, int place, int repeats) const {
  Accumulator<float> floats;
  Accumulator<double> doubles;
  const Instruction* const first = code_.data();
  for (const Instruction* next = first + place;;) {
    const Instruction& now = *next++;
    const auto x = [&]() -> const Cell& { return cells[now.x]; };
    const auto y = [&]() -> const Cell& { return cells[now.y]; };
    const auto result = [&]() -> Cell& { return cells[now.result]; };
    switch (now.opcode) {
      case Opcode::kAddInt32:
        put(result(), sum<std::int32_t>(x(), y()));
        continue;
      case Opcode::kAddInt64:
        put(result(), sum<std::int64_t>(x(), y()));
        continue;
      case Opcode::kLessInt32:
        put(result(), is_less<std::int32_t>(x(), y()));
        continue;
      case Opcode::kLessInt64:
        put(result(), is_less<std::int64_t>(x(), y()));
        continue;
      case Opcode::kAddFloat:
        floats.apply(std::plus(), x(), y(), result());
        doubles = {};
        continue;
      case Opcode::kAddDouble:
        doubles.apply(std::plus(), x(), y(), result());
        floats = {};
        continue;
      case Opcode::kMulFloat:
        floats.apply(std::multiplies(), x(), y(), result());
        doubles = {};
        continue;
      case Opcode::kMulDouble:
        doubles.apply(std::multiplies(), x(), y(), result());
        floats = {};
        continue;
      case Opcode::kFloat:
        floats.apply(now.of_floats, x(), y(), result());
        doubles = {};
        continue;
      case Opcode::kDouble:
        doubles.apply(now.of_doubles, x(), y(), result());
        floats = {};
        continue;
      case Opcode::kJumpIfTrue:
        if (get<bool>(x())) next = first + now.target;
        continue;
      case Opcode::kJumpIfFalse:
        if (!get<bool>(x())) next = first + now.target;
        continue;
      case Opcode::kJump:
        next = first + now.target;
        continue;
      case Opcode::kRepeat:
        if (--repeats == 0) return now.target;
        next = first + now.target;
        continue;
      case Opcode::kStop:
        return kStopped;
      case Opcode::kSpan:
        now.function(&x(), &y(), &result(), 1, Scalars::kNeither);
        break;
      case Opcode::kConvert:
        now.conversion(&x(), &result(), 1);
        break;
      case Opcode::kMove1:
        put(result(), get<std::uint8_t>(x()));
        break;
      case Opcode::kMove4:
        put(result(), get<std::uint32_t>(x()));
        break;
      case Opcode::kMove8:
        put(result(), get<std::uint64_t>(x()));
        break;
    }
    floats = {};
    doubles = {};
  }
}

}  // namespace suiro::kernels
