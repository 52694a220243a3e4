// Lists of tensors, as TensorFlow 2's loops use. A list is a value: it travels as a handle, but an
// op that changes one gives a new list, which shares nearly all of its storage with the old.
#include <algorithm>
#include <array>
#include <limits>

#include "core/compact.h"
#include "ops/array/movement.h"
#include "ops/op.h"

namespace suiro {
namespace {

using std::int64_t;

/// An unbounded array of tensors, as a tree whose copies share every node off a changed path.
class SharedSlots {
 public:
  /// Null if the slot is empty.
  const Tensor* find(int64_t index) const {
    if (index >> (kBits * depth_) != 0) return nullptr;
    const void* node = root_.get();
    for (int level = depth_; level > 0 && node != nullptr; --level) {
      node = (*static_cast<const Branch*>(node))[digit(index, level)].get();
    }
    return static_cast<const Tensor*>(node);
  }

  /// The first slot at or after `from` that is not empty, or kNoSlot.
  int64_t next_filled(int64_t from) const { return first_under(root_.get(), depth_, 0, from); }

  void set(int64_t index, const Tensor& value) {
    for (; index >> (kBits * depth_) != 0; ++depth_)
      root_ = std::make_shared<Branch>(Branch{root_});
    Link* link = &root_;
    for (int level = depth_; level > 0; --level) {
      const auto* old = static_cast<const Branch*>(link->get());
      auto copy = old == nullptr ? std::make_shared<Branch>() : std::make_shared<Branch>(*old);
      *link = copy;
      link = &(*copy)[digit(index, level)];
    }
    *link = value ? std::make_shared<Tensor>(retain(value)) : nullptr;
  }

 private:
  static constexpr int64_t kNoSlot = std::numeric_limits<int64_t>::max();
  static constexpr int kBits = 3;
  using Link = std::shared_ptr<const void>;  ///< To a Tensor at level 0, and to a Branch above.
  using Branch = std::array<Link, 1 << kBits>;

  static int64_t digit(int64_t index, int level) {
    return index >> (kBits * (level - 1)) & ((1 << kBits) - 1);
  }

  /// `start` is the first slot under `node`.
  static int64_t first_under(const void* node, int level, int64_t start, int64_t from) {
    if (node == nullptr || start + (int64_t{1} << (kBits * level)) <= from) return kNoSlot;
    if (level == 0) return start;
    for (const Link& child : *static_cast<const Branch*>(node)) {
      const int64_t found = first_under(child.get(), level - 1, start, from);
      if (found != kNoSlot) return found;
      start += int64_t{1} << (kBits * (level - 1));
    }
    return kNoSlot;
  }

  Link root_;
  int depth_ = 0;
};

struct List final : Resource {
  List(DType dtype, Shape element_shape, int64_t size = 0)
      : dtype(dtype), element_shape(std::move(element_shape)), size(size) {}

  void check_index(int64_t index) const {
    require(index >= 0 && index < size, "there is no item {} in a list of {}", index, size);
  }

  void set(int64_t index, const Tensor& item) {
    check_index(index);
    require(element_shape.is_compatible_with(item.shape()),
            "an item of shape {} does not fit a list of items of shape {}", item.shape(),
            element_shape);
    slots.set(index, item);
  }

  /// The shape of the zeros that stand for an item that was never set.
  Shape blank_shape(const Shape& hint) const {
    Shape shape = merge_shapes(element_shape, hint);
    for (int64_t i = 0; !shape.is_known() && (i = slots.next_filled(i)) < size; ++i) {
      shape = merge_shapes(shape, slots.find(i)->shape());
    }
    require(shape.is_known(), "the list's items have the shape {}, which is not fully known",
            shape);
    return shape;
  }

  Tensor get(int64_t index, const Shape& hint) const {
    check_index(index);
    const Tensor* item = slots.find(index);
    if (item == nullptr) return Tensor::zeros(dtype, blank_shape(hint));
    require(hint.is_compatible_with(item->shape()), "item {} has shape {}, not {}", index,
            item->shape(), hint);
    return *item;
  }

  DType dtype;
  Shape element_shape;
  int64_t size;
  int64_t max_size = -1;
  SharedSlots slots;
};

/// A shape given as a vector with -1 for an unknown size, or as the scalar -1 for an unknown rank.
Shape shape_from(const Tensor& sizes) {
  if (sizes.rank() == 0 && integer_at(sizes) == -1) return Shape::unknown();
  const std::vector<int64_t> dims = to_integers(sizes);
  require(
      sizes.rank() == 1 && std::all_of(dims.begin(), dims.end(), [](auto d) { return d >= -1; }),
      "{} is not the shape of an item", sizes.to_string());
  return dims;
}

Shape static_shape_from(const ShapeContext& c, int i) {
  const Tensor* sizes = c.value(i);
  return sizes == nullptr ? Shape::unknown() : shape_from(*sizes);
}

const List& input_list(const KernelContext& c) {
  const auto* list = dynamic_cast<const List*>(resource_of(c.input(0)));
  require(list != nullptr, "input 0 is not a list of tensors");
  if (const Attr* dtype = c.attrs().find("element_dtype")) {
    require(dtype->as<DType>() == list->dtype, "the list holds {}, not {}", list->dtype,
            dtype->as<DType>());
  }
  return *list;
}

int64_t scalar_at(const KernelContext& c, int i) {
  with_rank(c.input(i).shape(), 0, c.op().inputs[i].name);
  return integer_at(c.input(i));
}

int64_t size_at(const KernelContext& c, int i) {
  const int64_t size = scalar_at(c, i);
  require(size >= 0, "a list cannot have {} items", size);
  return size;
}

void set_list(KernelContext& c, List list) {
  c.set_output(0, make_handle(std::make_shared<List>(std::move(list))));
}

/// Output 0 is a new list, whose items have the shape in input `kShapeInput`.
template <int kShapeInput>
void new_list_shape(ShapeContext& c) {
  c.set_output({});
  c.set_held_shape(0, static_shape_from(c, kShapeInput));
}

void same_list_shape(ShapeContext& c) {
  c.set_output(0, {});
  c.set_held_shape(0, c.held_shape(0));
}

Shape item_shape(const ShapeContext& c, int shape_input) {
  return merge_shapes(c.held_shape(0), static_shape_from(c, shape_input));
}

void empty_kernel(KernelContext& c) {
  List list(c.attr<DType>("element_dtype"), shape_from(c.input(0)));
  list.max_size = scalar_at(c, 1);
  set_list(c, list);
}

void reserve_kernel(KernelContext& c) {
  set_list(c, {c.attr<DType>("element_dtype"), shape_from(c.input(0)), size_at(c, 1)});
}

/// Sets the items at `indices` to the rows of `rows`, lengthening the list if need be.
void scatter(List& list, const Tensor& rows, const std::vector<int64_t>& indices) {
  require(rows.rank() > 0 && rows.dim(0) == std::ssize(indices),
          "cannot set {} items from a tensor of shape {}", indices.size(), rows.shape());
  const Tensor kept = retain_compact(rows);
  const Shape shape = rows.shape().slice(1, rows.rank());
  for (int64_t row = 0; row < rows.dim(0); ++row) {
    list.size = std::max(list.size, indices[row] + 1);
    list.set(indices[row], kept.view(row * shape.size(), shape));
  }
}

std::vector<int64_t> first_indices(int64_t count) {
  std::vector<int64_t> indices(count);
  for (int64_t i = 0; i < count; ++i) indices[i] = i;
  return indices;
}

void from_tensor_kernel(KernelContext& c) {
  const Tensor& rows = c.input(0);
  require_min_rank(rows.shape(), 1, "the tensor");
  List list(rows.dtype(), shape_from(c.input(1)));
  scatter(list, rows, first_indices(rows.dim(0)));
  set_list(c, list);
}

void list_scatter_kernel(KernelContext& c) {
  const int64_t size = c.num_inputs() > 3 ? scalar_at(c, 3) : -1;
  List list(c.input(0).dtype(), shape_from(c.input(2)), std::max<int64_t>(size, 0));
  scatter(list, c.input(0), to_integers(c.input(1)));
  require(size < 0 || list.size == size, "there is no item {} in a list of {}", list.size - 1,
          size);
  set_list(c, list);
}

void scatter_into_kernel(KernelContext& c) {
  List list = input_list(c);
  scatter(list, c.input(1), to_integers(c.input(2)));
  set_list(c, list);
}

void list_split_kernel(KernelContext& c) {
  const Tensor whole = retain_compact(c.input(0));
  require_min_rank(whole.shape(), 1, "the tensor");
  const Shape row = whole.shape().slice(1, whole.rank());
  List list(whole.dtype(), shape_from(c.input(1)), c.input(2).size());
  int64_t start = 0;
  for (int64_t i = 0; i < list.size; ++i) {
    const int64_t length = integer_at(c.input(2), i);
    require(length >= 0 && length <= whole.dim(0) - start, "cannot take {} rows from row {} of {}",
            length, start, whole.dim(0));
    list.set(i, whole.view(start * row.size(), Shape{length}.concat(row)));
    start += length;
  }
  require(start == whole.dim(0), "the lengths add up to {}, not {}", start, whole.dim(0));
  set_list(c, list);
}

void set_item_kernel(KernelContext& c) {
  List list = input_list(c);
  const int64_t index = scalar_at(c, 1);
  if (index >= list.size && c.attr<bool>("resize_if_index_out_of_bounds")) list.size = index + 1;
  list.set(index, compact(c.input(2)));
  set_list(c, list);
}

void push_kernel(KernelContext& c) {
  List list = input_list(c);
  require(list.size != list.max_size, "the list is full, with {} items", list.size);
  ++list.size;
  list.set(list.size - 1, compact(c.input(1)));
  set_list(c, list);
}

void resize(List& list, int64_t size) {
  for (int64_t i = size; (i = list.slots.next_filled(i)) < list.size; ++i) list.slots.set(i, {});
  list.size = size;
}

void pop_kernel(KernelContext& c) {
  List list = input_list(c);
  require(list.size > 0, "cannot pop from an empty list");
  c.set_output(1, list.get(list.size - 1, shape_from(c.input(1))));
  resize(list, list.size - 1);
  set_list(c, list);
}

void resize_kernel(KernelContext& c) {
  List list = input_list(c);
  resize(list, size_at(c, 1));
  set_list(c, list);
}

void set_stacked(KernelContext& c, const List& list, const std::vector<int64_t>& indices,
                 Shape shape) {
  for (const int64_t index : indices) {
    list.check_index(index);
    if (const Tensor* item = list.slots.find(index)) shape = merge_shapes(shape, item->shape());
  }
  shape = list.blank_shape(shape);
  Tensor& out = c.allocate(0, Shape{std::ssize(indices)}.concat(shape));
  const int64_t each = shape.size();
  for (int64_t row = 0; row < out.dim(0); ++row) {
    copy_elements(list.get(indices[row], shape), 0, out, row * each, each);
  }
}

void stack_kernel(KernelContext& c) {
  const List& list = input_list(c);
  const auto expected = c.attr<int64_t>("num_elements");
  require(expected < 0 || expected == list.size, "the list has {} items, not {}", list.size,
          expected);
  set_stacked(c, list, first_indices(list.size), shape_from(c.input(1)));
}

void list_concat_kernel(KernelContext& c) {
  const List& list = input_list(c);
  const bool has_hints = c.num_inputs() > 1;
  const Shape hint = merge_shapes(
      list.element_shape, has_hints ? shape_from(c.input(1)) : c.attr<Shape>("element_shape"));
  const auto row_of = [](const Shape& shape) {
    require_min_rank(shape, 1, "an item");
    return shape.slice(1, shape.rank());
  };
  Shape row = row_of(hint);
  std::vector<int64_t> lengths(list.size, dim_or_unknown(hint, 0));
  int64_t total = 0;
  for (int64_t i = 0; i < list.size; ++i) {
    if (const Tensor* item = list.slots.find(i)) {
      row = merge_shapes(row, row_of(item->shape()));
      lengths[i] = item->dim(0);
    } else if (lengths[i] == kUnknown && has_hints && i < c.input(2).size()) {
      lengths[i] = integer_at(c.input(2), i);
    }
    require(lengths[i] >= 0, "item {} was never set, and its length is not known", i);
    total = add_dims(total, lengths[i]);
  }
  require(row.is_known(), "the list's items have the shape {}, which is not fully known", hint);
  Tensor& out = c.allocate(0, Shape{total}.concat(row));
  fill_with_zeros(out);
  for (int64_t i = 0, at = 0; i < list.size; at += lengths[i++] * row.size()) {
    if (const Tensor* item = list.slots.find(i)) copy_elements(*item, 0, out, at, item->size());
  }
  c.set_output(1, Tensor::of(lengths));
}

void element_shape_kernel(KernelContext& c) {
  const Shape& shape = input_list(c).element_shape;
  c.set_output(0, shape.has_rank() ? from_integers(shape.dims(), c.output_dtype())
                                   : Tensor::scalar(-1).cast(c.output_dtype()));
}

void register_list_makers(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view inputs, ShapeRule rule,
                       Kernel kernel) {
    ops.add(type,
            fmt::format("({}; element_dtype: type, shape_type: index) -> handle: resource", inputs))
        .shape(rule)
        .kernel(kernel);
  };
  add("EmptyTensorList", "element_shape: shape_type, max_num_elements: int32", new_list_shape<0>,
      empty_kernel);
  add("TensorListReserve", "element_shape: shape_type, num_elements: int32", new_list_shape<0>,
      reserve_kernel);
  add("TensorListFromTensor", "tensor: element_dtype, element_shape: shape_type", new_list_shape<1>,
      from_tensor_kernel);
  add("TensorListScatter", "tensor: element_dtype, indices: int32, element_shape: shape_type",
      new_list_shape<2>, list_scatter_kernel);
  add("TensorListScatterV2",
      "tensor: element_dtype, indices: int32, element_shape: shape_type, num_elements: int32",
      new_list_shape<2>, list_scatter_kernel);
  add("TensorListSplit", "tensor: element_dtype, element_shape: shape_type, lengths: int64",
      new_list_shape<1>, list_split_kernel);
}

void register_list_changes(Registry& ops) {
  ops.add(
         "TensorListSetItem(input_handle: resource, index: int32, item: element_dtype;"
         " element_dtype: type, resize_if_index_out_of_bounds: bool = false)"
         " -> output_handle: resource")
      .shape(same_list_shape)
      .kernel(set_item_kernel);
  ops.add(
         "TensorListPushBack(input_handle: resource, tensor: element_dtype; element_dtype: type)"
         " -> output_handle: resource")
      .shape(same_list_shape)
      .kernel(push_kernel);
  ops.add(
         "TensorListPopBack(input_handle: resource, element_shape: int32; element_dtype: type)"
         " -> output_handle: resource, tensor: element_dtype")
      .shape([](ShapeContext& c) {
        same_list_shape(c);
        c.set_output(1, item_shape(c, 1));
      })
      .kernel(pop_kernel);
  ops.add("TensorListResize(input_handle: resource, size: int32) -> output_handle: resource")
      .shape(same_list_shape)
      .kernel(resize_kernel);
  ops.add(
         "TensorListScatterIntoExistingList(input_handle: resource, tensor: element_dtype,"
         " indices: int32; element_dtype: type) -> output_handle: resource")
      .shape(same_list_shape)
      .kernel(scatter_into_kernel);
}

}  // namespace

void register_list_ops(Registry& ops) {
  register_list_makers(ops);
  register_list_changes(ops);
  ops.add(
         "TensorListGetItem(input_handle: resource, index: int32, element_shape: int32;"
         " element_dtype: type) -> item: element_dtype")
      .shape([](ShapeContext& c) { c.set_output(item_shape(c, 2)); })
      .kernel([](KernelContext& c) {
        c.set_output(0, input_list(c).get(scalar_at(c, 1), shape_from(c.input(2))));
      });
  ops.add(
         "TensorListStack(input_handle: resource, element_shape: int32; element_dtype: type,"
         " num_elements: int = -1) -> tensor: element_dtype")
      .shape([](ShapeContext& c) {
        const int64_t count = std::max(c.attr<int64_t>("num_elements"), kUnknown);
        c.set_output(Shape{count}.concat(item_shape(c, 1)));
      })
      .kernel(stack_kernel);
  ops.add(
         "TensorListGather(input_handle: resource, indices: int32, element_shape: int32;"
         " element_dtype: type) -> values: element_dtype")
      .shape([](ShapeContext& c) {
        c.set_output(with_rank(c.input(1), 1, "the indices").concat(item_shape(c, 2)));
      })
      .kernel([](KernelContext& c) {
        set_stacked(c, input_list(c), to_integers(c.input(1)), shape_from(c.input(2)));
      });
  const ShapeRule concat_shape = [](ShapeContext& c) { c.set_output(1, {kUnknown}); };
  ops.add(
         "TensorListConcat(input_handle: resource; element_dtype: type, element_shape: shape = ?)"
         " -> tensor: element_dtype, lengths: int64")
      .shape(concat_shape)
      .kernel(list_concat_kernel);
  ops.add(
         "TensorListConcatV2(input_handle: resource, element_shape: shape_type,"
         " leading_dims: int64; element_dtype: type, shape_type: index)"
         " -> tensor: element_dtype, lengths: int64")
      .shape(concat_shape)
      .kernel(list_concat_kernel);
  ops.add("TensorListLength(input_handle: resource) -> length: int32")
      .shape(scalar_shape)
      .kernel([](KernelContext& c) {
        c.set_output(0, Tensor::scalar(static_cast<std::int32_t>(input_list(c).size)));
      })
      .no_gradient();
  ops.add(
         "TensorListElementShape(input_handle: resource; shape_type: index)"
         " -> element_shape: shape_type")
      .shape([](ShapeContext&) {})
      .kernel(element_shape_kernel)
      .no_gradient();
}

}  // namespace suiro
