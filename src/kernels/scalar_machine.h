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
  int size() const { return static_cast<int>(code_.size()); }

  /// Runs from `place` to the end, or for so many repeats, and returns where it stopped.
  int run(Cell* cells, int place, int repeats) const;

 private:
  enum class Opcode : std::uint8_t {
    kAddInt32,
    kAddInt64,
    kLessInt32,
    kLessInt64,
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
  };

  struct Instruction {
    Opcode opcode;
    int x = 0;
    int y = 0;
    int result = 0;  ///< For a jump, where it goes.
    SpanKernel kernel;
    Conversion conversion = nullptr;
  };

  std::vector<Instruction> code_;
};

}  // namespace suiro::kernels
