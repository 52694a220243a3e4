#include "even_padding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <functional>
#include <string>

namespace suiro::cuda {
namespace {

using device::Address;
using device::Convolution;

/// The parameter of kCropBody's kernel. A row is the last axis with its channels, in 32-bit words.
struct Crop {
  std::uint64_t to, from, row, wide_row, rows, wide_rows, planes, wide_planes;
};

// A block copies a row.
constexpr const char* kCropBody = R"(
  unsigned long long plane = blockIdx.x / crop.rows;
  plane = plane / crop.planes * crop.wide_planes + plane % crop.planes;
  const unsigned* from =
      crop.from + (plane * crop.wide_rows + blockIdx.x % crop.rows) * crop.wide_row;
  unsigned* to = crop.to + blockIdx.x * crop.row;
  for (unsigned long long i = threadIdx.x; i < crop.row; i += blockDim.x) to[i] = from[i];
)";
constexpr const char* kCropPrelude = R"(
struct Crop {
  unsigned *to, *from;
  unsigned long long row, wide_row, rows, wide_rows, planes, wide_planes;
};
)";

device::KernelHandle load_crop(device::Backend& card) {
  const std::size_t hash = std::hash<std::string>()(std::string(kCropPrelude) + kCropBody);
  const std::string name = "crop" + std::to_string(hash);
  const device::KernelText kernel = {
      name, "extern \"C\" __global__ void " + name + "(Crop crop) {" + kCropBody + "}\n"};
  return card.load(kCropPrelude, {&kernel, 1})[0];
}

class CroppedPlan final : public device::ConvolutionPlan {
 public:
  CroppedPlan(device::Backend& card, const Convolution& asked, const Convolution& even,
              std::shared_ptr<ConvolutionPlan> plan)
      : card_(card), plan_(std::move(plan)), kernel_(load_crop(card)) {
    const std::uint64_t pixel_words =
        asked.channels * (asked.operands == device::Operands::kFloat64 ? 2 : 1);
    const auto sizes_of = [](const Convolution& convolution) {
      std::array<std::uint64_t, 3> sizes = {1, 1, 1};
      std::ranges::transform(convolution.axes, sizes.end() - convolution.axes.size(),
                             &Convolution::Axis::input);
      return sizes;
    };
    const auto size = sizes_of(asked), wide = sizes_of(even);
    std::uint64_t first_pixel = 0;
    for (std::size_t i = 0; i < asked.axes.size(); ++i) {
      first_pixel = first_pixel * even.axes[i].input + asked.axes[i].before - even.axes[i].before;
    }
    crop_ = {0,
             4 * first_pixel * pixel_words,
             size[2] * pixel_words,
             wide[2] * pixel_words,
             size[1],
             wide[1],
             size[0],
             wide[0]};
    blocks_ = asked.batch * size[0] * size[1];
    wide_bytes_ = (4 * asked.batch * wide[0] * wide[1] * crop_.wide_row + 255) / 256 * 256;
  }

  std::size_t workspace_bytes() const override { return wide_bytes_ + plan_->workspace_bytes(); }

  void run(Address x, Address w, Address y, Address workspace) override {
    plan_->run(workspace, w, y, workspace + wide_bytes_);
    Crop crop = crop_;
    crop.to += x;
    crop.from += workspace;
    card_.launch(kernel_, blocks_, 256, std::bit_cast<std::array<std::uint64_t, 8>>(crop));
  }

 private:
  device::Backend& card_;
  std::shared_ptr<ConvolutionPlan> plan_;
  device::KernelHandle kernel_;
  /// With offsets for its addresses.
  Crop crop_;
  std::uint32_t blocks_;
  std::size_t wide_bytes_;
};

}  // namespace

std::int64_t padding_after(const Convolution::Axis& axis) {
  const std::int64_t reach = (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
  const std::int64_t least = reach - axis.before - axis.input;
  const bool can_be_even = least <= axis.before && axis.before < least + axis.stride;
  return can_be_even ? axis.before : std::max<std::int64_t>(least, 0);
}

std::shared_ptr<device::ConvolutionPlan> plan_evenly(device::Backend& card,
                                                     const Convolution& convolution) {
  // Engines for tensor cores take any padding.
  const bool is_exact = convolution.operands == device::Operands::kFloat32 ||
                        convolution.operands == device::Operands::kFloat64;
  if (convolution.pass != Convolution::Pass::kToInput || !is_exact) return nullptr;
  Convolution even = convolution;
  bool is_strided = false, is_uneven = false;
  for (Convolution::Axis& axis : even.axes) {
    const std::int64_t after = padding_after(axis);
    is_strided |= axis.stride > 1;
    is_uneven |= after != axis.before;
    axis.input += std::abs(after - axis.before);
    axis.before = axis.after = std::min(axis.before, after);
  }
  if (!is_strided || !is_uneven) return nullptr;
  std::shared_ptr<device::ConvolutionPlan> plan = card.plan(even);
  if (plan == nullptr) return nullptr;
  return std::make_shared<CroppedPlan>(card, convolution, even, std::move(plan));
}

}  // namespace suiro::cuda
