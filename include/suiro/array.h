// Making and rearranging tensors, where that takes more than one node or chooses among ops. Plain
// ops are in suiro/ops.h.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro {

/// These three are constants where the static shape suffices.
Output shape(const Input& x, DType dtype = int32, const Name& name = {});
Output size(const Input& x, DType dtype = int32, const Name& name = {});
Output rank(const Input& x, const Name& name = {});

/// Wherever a function takes a shape, `{}` is a scalar's.
Output zeros(const Input& shape, DType dtype = float32, const Name& name = {});
Output ones(const Input& shape, DType dtype = float32, const Name& name = {});
Output zeros_like(const Input& x, std::optional<DType> dtype = {}, const Name& name = {});
Output ones_like(const Input& x, std::optional<DType> dtype = {}, const Name& name = {});
/// Identity matrices. With no `columns` they are square.
Output eye(const Input& rows, const Input& columns = {}, const Input& batch_shape = {},
           DType dtype = float32, const Name& name = {});

struct OneHotOptions {
  Input on_value = {};   ///< 1 if absent.
  Input off_value = {};  ///< 0 if absent.
  int axis = -1;
  std::optional<DType> dtype = {};  ///< That of the values, or else float32.
};
/// An index outside [0, depth) gives a row with nothing on.
Output one_hot(const Input& indices, const Input& depth, const OneHotOptions& options = {},
               const Name& name = {});
/// For each length, a row of `width` in which that many leading elements are true. With no
/// `width`, the rows are as wide as the greatest length.
Output sequence_mask(const Input& lengths, const Input& width = {}, DType dtype = DType::kBool,
                     const Name& name = {});
/// Each of `vectors` repeated over the grid that they span. `cartesian` swaps the first two axes.
std::vector<Output> meshgrid(const std::vector<Input>& vectors, bool cartesian = true,
                             const Name& name = {});

Output reshape(const Input& x, const Input& shape, const Name& name = {});
/// An absent `perm` reverses the axes.
Output transpose(const Input& x, const Input& perm = {}, const Name& name = {});
/// Swaps the last two axes.
Output matrix_transpose(const Input& x, const Name& name = {});

Output concat(const std::vector<Input>& values, const Input& axis, const Name& name = {});
Output stack(const std::vector<Input>& values, int axis = 0, const Name& name = {});
/// For the results of split() and the like. As templates, these leave `{a, b}` to the two above.
template <std::same_as<Output> T>
Output concat(const std::vector<T>& values, const Input& axis, const Name& name = {}) {
  return concat(std::vector<Input>(values.begin(), values.end()), axis, name);
}
template <std::same_as<Output> T>
Output stack(const std::vector<T>& values, int axis = 0, const Name& name = {}) {
  return stack(std::vector<Input>(values.begin(), values.end()), axis, name);
}
/// `parts` is a number of equal parts, or a vector of sizes of which one may be -1. `count` is
/// needed only where the static shape does not tell how many results there are.
std::vector<Output> split(const Input& x, const Input& parts, const Input& axis = 0,
                          std::optional<int> count = {}, const Name& name = {});
std::vector<Output> unstack(const Input& x, int axis = 0, std::optional<int> count = {},
                            const Name& name = {});

/// kReflect mirrors about the edge's element, and kSymmetric repeats it.
enum class PadMode : std::uint8_t { kConstant, kReflect, kSymmetric };
/// `paddings` has a row {before, after} for each axis. An absent `value` is zero.
Output pad(const Input& x, const Input& paddings, PadMode mode = PadMode::kConstant,
           const Input& value = {}, const Name& name = {});

/// One entry between the brackets of a NumPy subscript.
struct Subscript {
  enum class Kind : std::uint8_t { kIndex, kRange, kEllipsis, kNewAxis };

  /// Picks one position, and drops the axis.
  template <class T>
  requires std::is_convertible_v<const T&, Input> Subscript(const T& index) : begin(index) {}
  /// `begin:end:step`, of which any may be absent.
  static Subscript range(Input begin, Input end = {}, Input step = {}) {
    return {Kind::kRange, std::move(begin), std::move(end), std::move(step)};
  }
  static Subscript all() { return range({}); }
  static Subscript ellipsis() { return {Kind::kEllipsis, {}, {}, {}}; }
  static Subscript new_axis() { return {Kind::kNewAxis, {}, {}, {}}; }

  Kind kind = Kind::kIndex;
  Input begin;
  Input end;
  Input step;

 private:
  Subscript(Kind kind, Input begin, Input end, Input step)
      : kind(kind), begin(std::move(begin)), end(std::move(end)), step(std::move(step)) {}
};
/// Python's `x[1:, -1]` is `subscript(x, {Subscript::range(1), -1})`.
Output subscript(const Input& x, const std::vector<Subscript>& subscripts, const Name& name = {});

/// Along axis 0, the gradient of `params` is sparse.
Output gather(const Input& params, const Input& indices, const Input& axis = 0,
              const Name& name = {});
/// A gather() for each position of the first `batch_dims` axes, which `params` and `indices`
/// share. An absent `axis` is the one after those.
Output batch_gather(const Input& params, const Input& indices, int batch_dims,
                    const Input& axis = {}, const Name& name = {});
/// The last axis of `indices` holds coordinates along the axes of `params` that follow the
/// `batch_dims` shared ones.
Output gather_nd(const Input& params, const Input& indices, int batch_dims = 0,
                 const Name& name = {});
/// The parts of `x` where `mask`, which matches its axes from `axis` on, is true.
Output boolean_mask(const Input& x, const Input& mask, int axis = 0, const Name& name = {});

/// The coordinates of the elements that are true or not zero, one row for each.
Output where(const Input& condition, const Name& name = {});
/// Elements of `x` where `condition` is true, and of `y` elsewhere.
Output where(const Input& condition, const Input& x, const Input& y, const Name& name = {});

/// Each segment's sum over its number of rows, or over the square root of that. Empty ones are 0.
Output unsorted_segment_mean(const Input& data, const Input& segment_ids, const Input& num_segments,
                             const Name& name = {});
Output unsorted_segment_sqrt_n(const Input& data, const Input& segment_ids,
                               const Input& num_segments, const Name& name = {});

enum class SortOrder : std::uint8_t { kAscending, kDescending };
/// Equal elements keep their order.
Output sort(const Input& x, int axis = -1, SortOrder order = SortOrder::kAscending,
            const Name& name = {});
Output argsort(const Input& x, int axis = -1, SortOrder order = SortOrder::kAscending,
               const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
