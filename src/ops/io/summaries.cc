// Ops that describe tensors for TensorBoard, each as a serialized Summary.
#include <algorithm>
#include <cmath>
#include <set>

#include "core/parallel.h"
#include "formats/png.h"
#include "formats/proto/event.pb.h"
#include "formats/tensor_proto.h"
#include "formats/wav.h"
#include "kernels/histogram.h"
#include "ops/op.h"

namespace suiro {
namespace {

const std::string& tag_of(const KernelContext& c) { return *c.input(0).data<std::string>(); }

void yield(KernelContext& c, const proto::Summary& summary) {
  require(summary.SerializeToString(c.allocate().data<std::string>()),
          "the summary is larger than 2 GiB");
}

void tagged_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the tag");
  scalar_shape(c);
}

// Shapes are compared only when running, since programs build summaries that they never run.
void scalar_kernel(KernelContext& c) {
  const Tensor& tags = c.input(0);
  const Tensor values = c.input(1).cast(float32);
  require(tags.shape() == values.shape() || (tags.size() == 1 && values.size() == 1),
          "the tags have shape {} but the values have shape {}; reduce the values, as with "
          "reduce_mean, or use a histogram",
          tags.shape(), values.shape());
  proto::Summary summary;
  for (std::int64_t i = 0; i < tags.size(); ++i) {
    proto::Summary::Value& value = *summary.add_value();
    value.set_tag(tags.data<std::string>()[i]);
    value.set_simple_value(values.data<float>()[i]);
  }
  yield(c, summary);
}

void histogram_kernel(KernelContext& c) {
  const Tensor values = c.input(1).cast(c.input(1).dtype() == float32 ? float32 : float64);
  kernels::Histogram histogram;
  dispatch<float, double>(values.dtype(), [&]<class T>() {
    const std::span<const T> all(values.data<T>(), values.size());
    histogram.add(all);
    if (std::isfinite(histogram.sum)) return;
    for (const T value : all) {
      require(std::isfinite(value), "{} in summary histogram for: {}",
              std::isnan(value) ? "Nan" : "Infinity", tag_of(c));
    }
  });
  proto::Summary summary;
  summary.add_value()->set_tag(tag_of(c));
  proto::HistogramProto& message = *summary.mutable_value(0)->mutable_histo();
  message.set_min(histogram.min);
  message.set_max(histogram.max);
  message.set_num(static_cast<double>(values.size()));
  message.set_sum(histogram.sum);
  message.set_sum_squares(histogram.sum_of_squares);
  const std::vector<std::int64_t>& counts = histogram.counts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    // A run of empty buckets is written as one.
    if (counts[i] == 0 && i + 1 < counts.size() && counts[i + 1] == 0) continue;
    message.add_bucket_limit(kernels::Histogram::limits()[i]);
    message.add_bucket(static_cast<double>(counts[i]));
  }
  yield(c, summary);
}

/// Stretches one image of reals over a byte's range. Zero becomes 128 if any value is negative.
Tensor to_bytes(const Tensor& reals, const Tensor& bad_color) {
  const Tensor image = reals.cast(float32);
  const std::int64_t channels = image.dim(2);
  require(bad_color.dtype() == uint8 && bad_color.size() >= channels,
          "bad_color must be at least {} uint8 values", channels);
  const auto* values = image.data<float>();
  const auto is_finite = [&](std::int64_t pixel) {
    return std::all_of(values + pixel, values + pixel + channels,
                       [](float value) { return std::isfinite(value); });
  };
  bool is_signed = false;
  float largest = 0;
  for (std::int64_t pixel = 0; pixel < image.size(); pixel += channels) {
    if (!is_finite(pixel)) continue;
    for (const float value : std::span(values + pixel, channels)) {
      is_signed |= value < 0;
      largest = std::max(largest, std::fabs(value));
    }
  }
  const float scale = largest < 1e-6F ? 0 : (is_signed ? 127.0F : 255.0F) / largest;
  const float offset = is_signed ? 128 : 0;
  Tensor result(uint8, image.shape());
  auto* bytes = result.data<std::uint8_t>();
  for (std::int64_t pixel = 0; pixel < image.size(); pixel += channels) {
    const bool is_good = is_finite(pixel);
    for (std::int64_t i = 0; i < channels; ++i) {
      bytes[pixel + i] = is_good ? static_cast<std::uint8_t>(values[pixel + i] * scale + offset)
                                 : bad_color.data<std::uint8_t>()[i];
    }
  }
  return result;
}

/// Calls `fill(item, value)` for the first `most` items of the batch in input 1.
template <class Fill>
void summarize_items(KernelContext& c, std::string_view kind, std::int64_t most,
                     double nanos_a_value, const Fill& fill) {
  require(most >= 1, "max_outputs must be at least 1, not {}", most);
  const Tensor& batch = c.input(1);
  const Shape shape = batch.shape().slice(1, batch.rank());
  // A batch of empty items takes no memory, and so can be of any length.
  constexpr std::int64_t kMostItems = 1 << 20;
  const std::int64_t count = std::min(most, batch.dim(0));
  require(count <= kMostItems, "a summary holds at most {} items, not {}; lower max_outputs",
          kMostItems, count);
  proto::Summary summary;
  for (std::int64_t i = 0; i < count; ++i) {
    proto::Summary::Value& value = *summary.add_value();
    value.set_tag(most > 1 ? fmt::format("{}/{}/{}", tag_of(c), kind, i)
                           : fmt::format("{}/{}", tag_of(c), kind));
  }
  parallel_tasks(count, nanos_a_value * static_cast<double>(shape.size()), [&](std::int64_t i) {
    fill(batch.view(i * shape.size(), shape), *summary.mutable_value(static_cast<int>(i)));
  });
  yield(c, summary);
}

void image_kernel(KernelContext& c) {
  const Shape& shape = c.input(1).shape();
  require(shape.rank() == 4 && (shape[3] == 1 || shape[3] == 3 || shape[3] == 4),
          "the images must have shape [batch,height,width,1 or 3 or 4], not {}", shape);
  const auto fill = [&](const Tensor& image, proto::Summary::Value& value) {
    proto::Summary::Image& message = *value.mutable_image();
    message.set_encoded_image_string(formats::encode_png(
        image.dtype() == uint8 ? image : to_bytes(image, c.attr<Tensor>("bad_color"))));
    message.set_height(static_cast<int>(shape[1]));
    message.set_width(static_cast<int>(shape[2]));
    message.set_colorspace(static_cast<int>(shape[3]));
  };
  summarize_items(c, "image", c.attr<std::int64_t>("max_images"), 30, fill);
}

void audio_kernel(KernelContext& c) {
  const Shape& shape = c.input(1).shape();
  const std::int64_t channels = shape.rank() == 3 ? shape[2] : 1;
  require((shape.rank() == 2 || shape.rank() == 3) && channels > 0 && channels < 32768,
          "the sounds must have shape [batch,frames] or [batch,frames,channels], not {}", shape);
  const auto rate = c.input(2).item<float>();
  require(rate > 0 && rate < 1e9F, "the sample rate cannot be {}", rate);
  const auto whole_rate = static_cast<std::uint32_t>(std::max(std::lrint(rate), 1L));
  const auto fill = [&](const Tensor& sound, proto::Summary::Value& value) {
    proto::Summary::Audio& message = *value.mutable_audio();
    message.set_sample_rate(rate);
    message.set_num_channels(channels);
    message.set_length_frames(shape[1]);
    message.set_content_type("audio/wav");
    message.set_encoded_audio_string(
        formats::encode_wav({sound.reshaped({shape[1], channels}), whole_rate}, 0));
  };
  summarize_items(c, "audio", c.attr<std::int64_t>("max_outputs"), 1.5, fill);
}

void tensor_kernel(KernelContext& c) {
  proto::Summary summary;
  proto::Summary::Value& value = *summary.add_value();
  value.set_tag(tag_of(c));
  tensor_to_proto(c.input(1), *value.mutable_tensor());
  require(value.mutable_metadata()->ParseFromString(c.input(2).item<std::string>()),
          "the metadata is not a serialized SummaryMetadata");
  yield(c, summary);
}

void merge_summary_kernel(KernelContext& c) {
  proto::Summary merged;
  for (int i = 0; i < c.num_inputs(); ++i) {
    for (const std::string& bytes : std::span(c.input(i).data<std::string>(), c.input(i).size())) {
      require(merged.MergeFromString(bytes), "input {} is not a serialized Summary", i);
    }
  }
  std::set<std::string_view> tags;
  for (const proto::Summary::Value& value : merged.value()) {
    require(value.tag().empty() || tags.insert(value.tag()).second,
            "Duplicate tag {} found in summary inputs", value.tag());
  }
  yield(c, merged);
}

}  // namespace

void register_summary_ops(Registry& ops) {
  ops.add("ScalarSummary(tags: string, values: T; T: real) -> summary: string")
      .shape(scalar_shape)
      .kernel(scalar_kernel)
      .no_gradient();
  ops.add("HistogramSummary(tag: string, values: T; T: real = float32) -> summary: string")
      .shape(tagged_shape)
      .kernel(histogram_kernel)
      .no_gradient();
  ops.add(
         "ImageSummary(tag: string, tensor: T; max_images: int = 3, T: floating|uint8 = float32,"
         " bad_color: tensor = uint8[255,0,0,255]) -> summary: string")
      .shape(tagged_shape)
      .kernel(image_kernel)
      .no_gradient();
  ops.add(
         "AudioSummaryV2(tag: string, tensor: float32, sample_rate: float32; max_outputs: int = 3)"
         " -> summary: string")
      .shape(tagged_shape)
      .kernel(audio_kernel)
      .no_gradient();
  ops.add(
         "TensorSummaryV2(tag: string, tensor: T, serialized_summary_metadata: string; T: type)"
         " -> summary: string")
      .shape(tagged_shape)
      .kernel(tensor_kernel)
      .no_gradient();
  ops.add("MergeSummary(inputs: N*string; N: int) -> summary: string")
      .shape(scalar_shape)
      .kernel(merge_summary_kernel)
      .no_gradient();
}

}  // namespace suiro
