// Sets that lie along the last axis of a dense or a sparse tensor.
#include <map>
#include <set>

#include "ops/sparse/sparse_entries.h"

namespace suiro {
namespace {

/// The sets that are not empty, by their place along the other axes.
template <class T>
struct Sets {
  using Place = std::vector<std::int64_t>;

  Shape places;
  std::map<Place, std::set<T>> members;
};

/// Calls `body`, a template over the type that the members are held in.
template <class Body>
void with_member_type(const KernelContext& c, const Body& body) {
  dispatch<std::int64_t, std::string>(c.attr<DType>("T") == DType::kString ? DType::kString : int64,
                                      body);
}

template <class T>
Sets<T> read_sets(const KernelContext& c, int first, bool is_sparse) {
  const Tensor& given = c.input(is_sparse ? first + 1 : first);
  const Tensor values = given.dtype() == dtype_of<T>() ? given : given.cast(dtype_of<T>());
  const Shape shape = is_sparse ? dense_shape_of(c.input(first + 2)) : given.shape();
  require_min_rank(shape, 2, "a tensor of sets");
  Sets<T> sets{shape.slice(0, shape.rank() - 1), {}};
  std::optional<Entries> entries;
  if (is_sparse) entries.emplace(c.input(first), shape);
  typename Sets<T>::Place place(sets.places.rank());
  for (std::int64_t i = 0; i < values.size(); ++i) {
    if (entries) {
      std::copy_n((*entries)[i].begin(), place.size(), place.begin());
    } else {
      unravel(i / shape[shape.rank() - 1], sets.places, place.data());
    }
    sets.members[place].insert(values.data<T>()[i]);
  }
  return sets;
}

template <class T>
void write_sets(KernelContext& c, const Sets<T>& sets) {
  std::vector<std::int64_t> indices;
  std::vector<T> values;
  std::int64_t widest = 0;
  for (const auto& [place, members] : sets.members) {
    std::int64_t count = 0;
    for (const T& member : members) {
      indices.insert(indices.end(), place.begin(), place.end());
      indices.push_back(count++);
      values.push_back(member);
    }
    widest = std::max(widest, count);
  }
  std::vector<std::int64_t> sizes(sets.places.dims().begin(), sets.places.dims().end());
  sizes.push_back(widest);
  c.set_output(0, Tensor::of(indices, {std::ssize(values), std::ssize(sizes)}));
  c.set_output(1, Tensor::of(values).cast(c.output_dtype(1)));
  c.set_output(2, Tensor::of(sizes));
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
    if (operation == "union") {
      for (auto& [place, members] : b.members) a.members[place].merge(members);
    } else {
      const bool keeps_shared = operation == "intersection";
      for (auto& [place, members] : a.members) {
        const std::set<T>& others = b.members[place];
        std::erase_if(members, [&](const T& x) { return others.contains(x) != keeps_shared; });
      }
    }
    write_sets(c, a);
  });
}

void set_size_kernel(KernelContext& c) {
  with_member_type(c, [&]<class T>() {
    const Sets<T> sets = read_sets<T>(c, 0, true);
    Tensor sizes = Tensor::zeros(int32, sets.places);
    for (const auto& [place, members] : sets.members) {
      sizes.data<std::int32_t>()[ravel(place, sets.places)] = static_cast<int>(members.size());
    }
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
