// Runs loops and branches over single numbers, where handling tensors would cost far more than the
// arithmetic. It gives the same bits as the elementwise kernels.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/convert.h"
#include "kernels/elementwise.h"

namespace suiro::kernels {

/// Holds one number of any plain type, at its start.
struct alignas(8) Cell {
  unsigned char bytes[8];
};

/// Operands and results are cells, by their indices.
class ScalarMachine {
 public:
  /// A unary function ignores `y`.
  void apply(Elementwise f, DType dtype, int x, int y, int result);
  void convert(Conversion conversion, int x, int result);
  void move(DType dtype, int from, int to);

  /// Returns a label, for land().
  int jump_if(int predicate, bool value);
  int jump();
  /// Makes the jump `label` go to the next instruction to be added.
  void land(int label);
  /// Goes back to where size() was `place`.
  void repeat_from(int place);
  /// The last instruction.
  void stop();
  int size() const { return static_cast<int>(code_.size()); }

  static constexpr int kStopped = -1;
  /// Runs from `place` for at most so many repeats. Returns where to go on from, or kStopped.
  int run(Cell* cells, int place, int repeats) const;

 private:
  enum class Opcode : std::uint8_t {
    kAddInt32,
    kAddInt64,
    kLessInt32,
    kLessInt64,
    kAddFloat,
    kAddDouble,
    kMulFloat,
    kMulDouble,
    kFloat,
    kDouble,
    kSpan,
    kConvert,
    kMove1,
    kMove4,
    kMove8,
    kJumpIfTrue,
    kJumpIfFalse,
    kJump,
    kRepeat,
    kStop,
  };

  struct Instruction {
    Opcode opcode;
    int x = 0;
    int y = 0;
    int result = 0;
    int target = 0;
    SpanFunction function = nullptr;
    float (*of_floats)(float, float) = nullptr;
    double (*of_doubles)(double, double) = nullptr;
    Conversion conversion = nullptr;
  };

  std::vector<Instruction> code_;
};

}  // namespace suiro::kernels
