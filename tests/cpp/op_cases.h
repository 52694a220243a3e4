// Arguments for any op, made from its signature alone.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "graph/op_def.h"

namespace suiro::trials {

/// The arguments of one node. A ref or resource input is given as the value of its variable.
struct OpCase {
  const OpDef* op = nullptr;
  Attrs attrs;
  /// For each argument of the signature, its tensors.
  std::vector<std::vector<Tensor>> inputs;
  /// If it holds a case, that node makes the resource inputs, in place of variables.
  std::vector<OpCase> resource_maker;
  /// The usual size, rank and type, so that arguments tend to fit together.
  std::int64_t size = 1;
  int rank = 0;
  DType dtype = float32;

  std::string to_string() const;
};

/// Makes and changes cases at random. No string that it makes names a file outside the current
/// folder.
class CaseMaker {
 public:
  explicit CaseMaker(std::uint64_t seed) : random_(seed) {}

  /// Modest arguments, which may or may not fit the op.
  OpCase guess(const OpDef& op);
  /// The same, with the usual size, rank and type of `like`.
  OpCase guess(const OpDef& op, const OpCase& like);
  /// Guesses one input or attr anew: most likely one that `complaint` names.
  void repair(OpCase& c, std::string_view complaint);
  /// Gives the case a wrong rank, type or attr, an empty tensor, or an extreme size or element.
  void spoil(OpCase& c);

  /// A number in [0, count).
  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  DType any_type(const AttrDef* def);
  DType usual_type(const OpCase& c, const AttrDef& def);
  std::int64_t extreme_integer();
  Shape usual_shape(const OpCase& c, DType dtype);
  Tensor usual_tensor(const OpCase& c, DType dtype, const Shape& shape);
  Attr usual_attr(const OpCase& c, const AttrDef& def);
  Attr spoiled_attr(const OpCase& c, const AttrDef& def);
  void guess_input(OpCase& c, std::size_t index);
  Shape spoiled_shape(const Shape& shape);
  void spoil_element(Tensor& tensor);
  void resize_everywhere(OpCase& c, const Shape& model);

  std::mt19937_64 random_;
};

}  // namespace suiro::trials
