// Sets that lie along the last axis of a dense or a sparse tensor.
#include <algorithm>
#include <iterator>

#include "core/memory.h"

#include "core/parallel.h"
#include "kernels/sort.h"

#include "ops/sparse/sparse_entries.h"

namespace suiro {
namespace {

/// The sets that are not empty, in the order of their places along the other axes.
template <class T>
struct Sets {
  struct Set {
    std::int64_t place;
    std::int64_t first;
    std::int64_t size;
  };

  std::span<const T> members_of(const Set& set) const {
    return std::span(members).subspan(set.first, set.size);
  }

  Shape places;
  std::vector<Set> sets;
  /// Each set's are sorted and distinct.
  std::vector<T> members;
};

/// Calls `body`, a template over the type that the members are held in.
template <class Body>
void with_member_type(const KernelContext& c, const Body& body) {
  dispatch<std::int64_t, std::string>(c.attr<DType>("T") == DType::kString ? DType::kString : int64,
                                      body);
}

/// Sorts `members`, and returns how many distinct ones are left at their start.
template <class T>
std::int64_t sort_distinct(std::span<T> members) {
  if constexpr (std::is_integral_v<T>) {
    const Scratch<std::uint64_t> keys(std::ssize(members));
    const Scratch<std::int64_t> order(std::ssize(members));
    std::transform(members.begin(), members.end(), keys.data(), kernels::order_key<T>);
    kernels::sort_positions({keys.data(), members.size()}, order.data());
    for (std::size_t i = 0; i < members.size(); ++i) order[i] = members[order[i]];
    std::copy_n(order.data(), members.size(), members.begin());
  } else {
    std::sort(members.begin(), members.end());
  }
  return std::unique(members.begin(), members.end()) - members.begin();
}

template <class T>
Sets<T> read_sets(const KernelContext& c, int first, bool is_sparse) {
  const Tensor& given = c.input(is_sparse ? first + 1 : first);
  const Tensor values = given.dtype() == dtype_of<T>() ? given : given.cast(dtype_of<T>());
  const Shape shape = is_sparse ? dense_shape_of(c.input(first + 2)) : given.shape();
  require_min_rank(shape, 2, "a tensor of sets");
  Sets<T> read{shape.slice(0, shape.rank() - 1), {}, values.to_vector<T>()};
  const std::int64_t places = read.places.size();
  if (is_sparse) {
    const Entries entries(c.input(first), shape);
    const Tensor offsets = entries.offsets_in(read.places, true);
    std::int64_t next = 0;
    for (const std::int64_t i : entries.order()) {
      const std::int64_t place = integers_of(offsets)[i];
      if (read.sets.empty() || read.sets.back().place != place)
        read.sets.push_back({place, next, 0});
      ++read.sets.back().size;
      read.members[next++] = values.data<T>()[i];
    }
  } else if (const std::int64_t size = shape.dim(-1); size > 0) {
    for (std::int64_t place = 0; place < places; ++place)
      read.sets.push_back({place, place * size, size});
  }
  const double nanos =
      15.0 * static_cast<double>(values.size()) / static_cast<double>(read.sets.size() + 1);
  parallel_for(std::ssize(read.sets), nanos, [&](std::int64_t begin, std::int64_t end) {
    for (auto& set : std::span(read.sets).subspan(begin, end - begin)) {
      set.size = sort_distinct(std::span(read.members).subspan(set.first, set.size));
    }
  });
  return read;
}

/// `combine(a, b, out)` merges the sorted members of the two sets at each place.
template <class T, class Combine>
Sets<T> combine_sets(const Sets<T>& a, const Sets<T>& b, const Combine& combine) {
  Sets<T> result{a.places, {}, {}};
  for (auto x = a.sets.begin(), y = b.sets.begin(); x != a.sets.end() || y != b.sets.end();) {
    const bool in_a = y == b.sets.end() || (x != a.sets.end() && x->place <= y->place);
    const bool in_b = x == a.sets.end() || (y != b.sets.end() && y->place <= x->place);
    const std::int64_t place = in_a ? x->place : y->place;
    const std::int64_t first = std::ssize(result.members);
    combine(in_a ? a.members_of(*x++) : std::span<const T>(),
            in_b ? b.members_of(*y++) : std::span<const T>(), std::back_inserter(result.members));
    result.sets.push_back({place, first, std::ssize(result.members) - first});
  }
  return result;
}

template <class T>
void write_sets(KernelContext& c, const Sets<T>& result) {
  const int rank = result.places.rank();
  std::vector<std::int64_t> place(rank);
  auto* index = c.allocate(0, {std::ssize(result.members), rank + 1}).template data<std::int64_t>();
  std::int64_t widest = 0;
  for (const auto& set : result.sets) {
    unravel(set.place, result.places, place.data());
    for (std::int64_t i = 0; i < set.size; ++i) {
      for (const std::int64_t coordinate : place) *index++ = coordinate;
      *index++ = i;
    }
    widest = std::max(widest, set.size);
  }
  c.set_output(1, Tensor::of(result.members).cast(c.output_dtype(1)));
  c.set_output(2, from_integers(result.places.concat({widest}).dims(), int64));
}

std::int64_t rank_of_sets(const ShapeContext& c, int first, bool is_sparse) {
  const std::int64_t rank = is_sparse ? sparse_sizes(c, first).rank : c.input(first).rank();
  require(rank == kUnknown || rank >= 2, "a tensor of sets needs rank 2 or more, not {}", rank);
  return rank;
}

template <bool kFirstIsSparse, bool kSecondIsSparse>
void set_operation_shape(ShapeContext& c) {
  const std::int64_t a = rank_of_sets(c, 0, kFirstIsSparse);
  const std::int64_t b = rank_of_sets(c, kFirstIsSparse ? 3 : 1, kSecondIsSparse);
  require(dims_compatible(a, b), "the tensors of sets have ranks {} and {}", a, b);
  set_sparse_shapes(c, known_dim(a, b));
}

template <bool kFirstIsSparse, bool kSecondIsSparse>
void set_operation_kernel(KernelContext& c) {
  const auto& operation = c.attr<std::string>("set_operation");
  with_member_type(c, [&]<class T>() {
    Sets<T> a = read_sets<T>(c, 0, kFirstIsSparse);
    Sets<T> b = read_sets<T>(c, kFirstIsSparse ? 3 : 1, kSecondIsSparse);
    require(a.places == b.places, "all axes but the last must agree, but they are {} and {}",
            a.places, b.places);
    if (operation == "b-a") std::swap(a, b);
    write_sets(c, combine_sets(a, b, [&](std::span<const T> x, std::span<const T> y, auto out) {
                 if (operation == "union") {
                   std::set_union(x.begin(), x.end(), y.begin(), y.end(), out);
                 } else if (operation == "intersection") {
                   std::set_intersection(x.begin(), x.end(), y.begin(), y.end(), out);
                 } else {
                   std::set_difference(x.begin(), x.end(), y.begin(), y.end(), out);
                 }
               }));
  });
}

void set_size_kernel(KernelContext& c) {
  with_member_type(c, [&]<class T>() {
    const Sets<T> sets = read_sets<T>(c, 0, true);
    Tensor sizes = Tensor::zeros(int32, sets.places);
    for (const auto& set : sets.sets)
      sizes.data<std::int32_t>()[set.place] = static_cast<int>(set.size);
    c.set_output(0, std::move(sizes));
  });
}

constexpr std::string_view kSetAttrs =
    "validate_indices: bool = true, T: int8|int16|int32|int64|uint8|uint16|string";

template <bool kFirstIsSparse, bool kSecondIsSparse>
void add_set_operation(Registry& ops) {
  const auto kind = [](bool is_sparse) { return is_sparse ? "Sparse" : "Dense"; };
  const auto inputs = [](bool is_sparse, int n) {
    return is_sparse
               ? fmt::format("set{0}_indices: int64, set{0}_values: T, set{0}_shape: int64", n)
               : fmt::format("set{}: T", n);
  };
  ops.add(fmt::format("{}To{}SetOperation({}, {};"
                      " set_operation: 'a-b'|'b-a'|'intersection'|'union', {})"
                      " -> result_indices: int64, result_values: T, result_shape: int64",
                      kind(kFirstIsSparse), kind(kSecondIsSparse), inputs(kFirstIsSparse, 1),
                      inputs(kSecondIsSparse, 2), kSetAttrs))
      .shape(set_operation_shape<kFirstIsSparse, kSecondIsSparse>)
      .kernel(set_operation_kernel<kFirstIsSparse, kSecondIsSparse>)
      .no_gradient();
}

}  // namespace

void register_set_ops(Registry& ops) {
  add_set_operation<false, false>(ops);
  add_set_operation<false, true>(ops);
  add_set_operation<true, true>(ops);
  ops.add(fmt::format("SetSize(set_indices: int64, set_values: T, set_shape: int64; {})"
                      " -> size: int32",
                      kSetAttrs))
      .shape([](ShapeContext& c) { rank_of_sets(c, 0, true); })
      .kernel(set_size_kernel)
      .no_gradient();
}

}  // namespace suiro
