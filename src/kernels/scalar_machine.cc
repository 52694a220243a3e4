#include "kernels/scalar_machine.h"

#include <cstring>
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

/// The last real that was computed. Taking it from here, rather than back from its cell, about
/// halves the time of a chain of dependent operations.
template <class T>
struct Accumulator {
  void apply(T (*function)(T, T), Cell* cells, int x, int y, int result) {
    const T a = x == cell ? value : get<T>(cells[x]);
    const T b = y == cell ? value : get<T>(cells[y]);
    value = function(a, b);
    put(cells[result], value);
    cell = result;
  }

  void forget(int overwritten) { cell = overwritten == cell ? -1 : cell; }

  T value = 0;
  int cell = -1;
};

}  // namespace

void ScalarMachine::apply(Elementwise f, DType dtype, int x, int y, int result) {
  const SpanKernel& kernel = span_kernel(f, dtype);
  Opcode opcode = Opcode::kSpan;
  if (kernel.of_floats != nullptr) opcode = Opcode::kFloat;
  if (kernel.of_doubles != nullptr) opcode = Opcode::kDouble;
  // Nearly every loop counts.
  if (dtype == int32 || dtype == int64) {
    if (f == Elementwise::kAdd) opcode = dtype == int32 ? Opcode::kAddInt32 : Opcode::kAddInt64;
    if (f == Elementwise::kGreater) std::swap(x, y);
    if (f == Elementwise::kLess || f == Elementwise::kGreater) {
      opcode = dtype == int32 ? Opcode::kLessInt32 : Opcode::kLessInt64;
    }
  }
  code_.push_back({opcode, x, y, result, kernel});
}

void ScalarMachine::convert(Conversion conversion, int x, int result) {
  code_.push_back({Opcode::kConvert, x, x, result, {}, conversion});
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

void ScalarMachine::land(int label) { code_[label].result = size(); }

void ScalarMachine::repeat_from(int place) { code_.push_back({Opcode::kRepeat, 0, 0, place}); }

int ScalarMachine::run(Cell* cells, int place, int repeats) const {
  Accumulator<float> floats;
  Accumulator<double> doubles;
  const Instruction* const first = code_.data();
  const Instruction* const last = first + size();
  for (const Instruction* next = first + place; next != last;) {
    const Instruction& now = *next++;
    const Cell& x = cells[now.x];
    const Cell& y = cells[now.y];
    switch (now.opcode) {
      case Opcode::kAddInt32:
        put(cells[now.result], wrapping_add(get<std::int32_t>(x), get<std::int32_t>(y)));
        continue;
      case Opcode::kAddInt64:
        put(cells[now.result], wrapping_add(get<std::int64_t>(x), get<std::int64_t>(y)));
        continue;
      case Opcode::kLessInt32:
        put(cells[now.result], get<std::int32_t>(x) < get<std::int32_t>(y));
        continue;
      case Opcode::kLessInt64:
        put(cells[now.result], get<std::int64_t>(x) < get<std::int64_t>(y));
        continue;
      case Opcode::kFloat:
        floats.apply(now.kernel.of_floats, cells, now.x, now.y, now.result);
        continue;
      case Opcode::kDouble:
        doubles.apply(now.kernel.of_doubles, cells, now.x, now.y, now.result);
        continue;
      case Opcode::kJumpIfTrue:
      case Opcode::kJumpIfFalse:
        if (get<bool>(x) == (now.opcode == Opcode::kJumpIfTrue)) next = first + now.result;
        continue;
      case Opcode::kJump:
        next = first + now.result;
        continue;
      case Opcode::kRepeat:
        if (--repeats == 0) return now.result;
        next = first + now.result;
        continue;
      case Opcode::kSpan:
        now.kernel.function(&x, &y, &cells[now.result], 1, Scalars::kNeither);
        break;
      case Opcode::kConvert:
        now.conversion(&x, &cells[now.result], 1);
        break;
      case Opcode::kMove1:
        put(cells[now.result], get<std::uint8_t>(x));
        break;
      case Opcode::kMove4:
        put(cells[now.result], get<std::uint32_t>(x));
        break;
      case Opcode::kMove8:
        put(cells[now.result], get<std::uint64_t>(x));
        break;
    }
    floats.forget(now.result);
    doubles.forget(now.result);
  }
  return size();
}

}  // namespace suiro::kernels
