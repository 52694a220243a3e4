// Ops that pick or place slices by index.
#include "device/forms/indexing.h"

#include "device/forms/ordering.h"

namespace suiro::device {
namespace {

/// With few segments, each has too many rows to fold one by one.
constexpr std::int64_t kMaxMaskedSegments = 16;

void gather_form(const FormContext& c) {
  const Array params = c.stored_input(0);
  const int axis = c.num_inputs() > 2 ? normalize_axis(integer_at(c.host(2)), params.rank()) : 0;
  const Attr* attr = c.attrs().find("batch_dims");
  auto batch_dims = static_cast<int>(attr != nullptr ? attr->as<std::int64_t>() : 0);
  if (batch_dims < 0) batch_dims += c.input_shape(1).rank();
  const Domain along = domain_along(params.shape, axis);
  const std::int64_t batch = size_between(params.shape, 0, batch_dims);
  const Array rows = c.checked_indices(c.input(1), along.length, params.size());
  const Array blocks =
      coordinate(c.owner(), {along.outer}, 0, rows.dtype()).as({batch, along.outer / batch, 1});
  const Array named = rows.as({batch, 1, rows.size() / batch});
  c.set_output(
      take_rows(params, along.outer == 1 ? named : blocks * along.length + named, along.inner));
}

void gather_nd_form(const FormContext& c) {
  const Array params = c.stored_input(0);
  const auto depth = static_cast<int>(c.input_shape(1).dim(-1));
  c.set_output(take_rows(params, checked_coordinates(c, c.input(1), params.shape),
                         size_from(params.shape, depth)));
}

/// Rows that nothing is folded into keep `start`.
Array fold_segments(Elementwise fold, const Array& data, const Array& rows, std::int64_t segments,
                    const Array& start, const Shape& shape) {
  if (segments > kMaxMaskedSegments || data.size() == 0)
    return fold_rows(broadcast(start, shape), rows, data, fold);
  const Array is_own =
      equals(rows.as({rows.size(), 1}), coordinate(*data.owner, {segments, 1, 1}, 0, rows.dtype()));
  return reduce(fold, choose(is_own, data.as({rows.size(), data.size() / rows.size()}), start), 1);
}

void scatter_nd_form(const FormContext& c) {
  const Array updates =
      c.input(1).dtype() == DType::kBool ? convert(c.input(1), int32) : c.input(1);
  const Shape& shape = c.output_shape();
  const std::int64_t segments = size_between(shape, 0, static_cast<int>(c.input_shape(0).dim(-1)));
  c.set_output(fold_segments(Elementwise::kAdd, updates, checked_coordinates(c, c.input(0), shape),
                             segments, Operand(0).beside(updates), shape));
}

template <Elementwise kFold>
void segment_form(const FormContext& c) {
  const Array data = c.input(0);
  const Shape& shape = c.output_shape();
  const DType dtype = c.kernel().output_dtype();
  Tensor start = fold_identity(kFold, is_floating(dtype) ? data.dtype() : dtype).cast(data.dtype());
  if (is_floating(dtype) && (kFold == Elementwise::kMaximum || kFold == Elementwise::kMinimum)) {
    constexpr double kLargestHalf = 65504;
    const double most = dtype == float16   ? kLargestHalf
                        : dtype == float32 ? std::numeric_limits<float>::max()
                                           : std::numeric_limits<double>::max();
    start = Tensor::scalar(kFold == Elementwise::kMaximum ? -most : most).cast(data.dtype());
  }
  const Array rows = c.checked_indices(c.input(1), shape[0], shape.size(), "segment_ids", true);
  const Array first = literal(c.owner(), start);
  c.set_output(apply(kFold, first, fold_segments(kFold, data, rows, shape[0], first, shape)));
}

void one_hot_form(const FormContext& c) {
  const Shape& shape = c.output_shape();
  const int axis = normalize_axis(c.attr<std::int64_t>("axis"), shape.rank());
  Shape spread = shape;
  spread[axis] = 1;
  const Array indices = c.input(0).as(spread);
  c.set_output(choose(equals(indices, coordinate(c.owner(), shape, axis, indices.dtype())),
                      c.stored_input(2), c.stored_input(3)));
}

/// The host knows the indices, and so which row of the data ends up where.
void stitch_form(const FormContext& c) {
  const int count = c.num_inputs() / 2;
  const std::int64_t width = size_from(c.output_shape(), 1);
  std::vector<std::int64_t> sources(c.output_shape()[0], -1);
  std::vector<Array> parts;
  std::int64_t rows = 0;
  for (int i = 0; i < count; ++i) {
    for (const std::int64_t target : to_integers(c.host(i))) sources[target] = rows++;
    parts.push_back(c.stored_input(count + i));
  }
  const Array data = join(parts, 1, {rows, width});
  const Array named = c.tracer().array_of(Tensor::of(sources)).as({std::ssize(sources), 1});
  c.set_output(gather(data, named * width + coordinate(c.owner(), {width}, 0, int64), 0));
}

void reverse_sequence_form(const FormContext& c) {
  const Array x = c.stored_input(0);
  const int time = normalize_axis(c.attr<std::int64_t>("seq_dim"), x.rank());
  Shape by_batch = {c.input_shape(1)[0]};
  for (int axis = normalize_axis(c.attr<std::int64_t>("batch_dim"), x.rank()) + 1; axis < x.rank();
       ++axis) {
    by_batch.push_back(1);
  }
  const Array lengths =
      c.checked_indices(c.input(1), x.shape[time] + 1, x.size(), "seq_lengths").as(by_batch);
  const Array step = coordinate(c.owner(), x.shape, time, lengths.dtype());
  const Array moved_by =
      choose(step < lengths, lengths - 1 - 2 * step, 0) * size_from(x.shape, time + 1);
  c.set_output(
      gather(x, coordinate(c.owner(), {x.size()}, 0, lengths.dtype()).as(x.shape) + moved_by));
}

void in_top_k_form(const FormContext& c) {
  const Array scores = c.input(0);
  const std::int64_t classes = scores.dim(1);
  const Array targets = convert(c.input(1), int64).as({scores.dim(0), 1});
  const Array is_class = (targets >= 0) & (targets < classes);
  const Array own = gather(
      scores,
      choose(is_class, coordinate(c.owner(), scores.shape, 0, int64) * classes + targets, -1), 0);
  const Array better =
      choose(apply(Elementwise::kIsFinite, scores), convert(scores > own, int64), classes + 1);
  const Array k = c.num_inputs() > 2 ? convert(c.input(2), int64)
                                     : Operand(c.attr<std::int64_t>("k")).beside(targets);
  c.set_output(is_class & (reduce(Elementwise::kAdd, better, 1) < least(k, classes + 1)));
}

}  // namespace

Array checked_coordinates(const FormContext& c, const Array& indices, const Shape& shape) {
  const std::int64_t depth = indices.dim(-1);
  const std::int64_t count = size_between(indices.shape, 0, indices.rank() - 1);
  const Array all = convert(indices, int64).as({count, depth});
  Array rows = broadcast(Operand(0).beside(all), {count, 1});
  for (int axis = 0; axis < depth; ++axis) {
    const Array own = slice(all, 1, axis, 1);
    c.check((own < 0) | (own >= shape[axis]), own,
            [shape, axis](std::int64_t at, std::int64_t value) {
              return fmt::format("indices[{}] has {} for axis {}, which is outside the shape {}",
                                 at, value, axis, shape);
            });
    rows = rows * shape[axis] + greatest(least(own, shape[axis] - 1), 0);
  }
  return convert(rows.flat(), position_dtype(shape.size()));
}

void add_indexing_forms(Forms& forms) {
  using enum Elementwise;
  forms.add("Gather", gather_form);
  forms.add("GatherV2", gather_form).on_host({2});
  forms.add("GatherNd", gather_nd_form);
  forms.add("ScatterNd", scatter_nd_form).on_host({2});
  forms.add("UnsortedSegmentSum", segment_form<kAdd>).on_host({2});
  forms.add("UnsortedSegmentProd", segment_form<kMul>).on_host({2});
  forms.add("UnsortedSegmentMax", segment_form<kMaximum>).on_host({2});
  forms.add("UnsortedSegmentMin", segment_form<kMinimum>).on_host({2});
  forms.add("OneHot", one_hot_form).on_host({1});
  forms.add("DynamicStitch", stitch_form).has_host_list = true;
  forms.add("ReverseSequence", reverse_sequence_form);
  for (const char* type : {"InTopK", "InTopKV2"}) forms.add(type, in_top_k_form);
}

}  // namespace suiro::device
