// The one file that calls cuDNN.
#include "convolutions.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>
#include <vector>

#include "even_padding.h"

namespace suiro::cuda {
namespace {

using device::Address;
using device::Convolution;
using device::Operands;
using Sizes = std::vector<std::int64_t>;

constexpr std::int64_t kMostWorkspaceBytes = std::int64_t{1} << 30;
constexpr std::size_t kMostPlans = 4096;
constexpr std::int64_t kAlignment = 16;
/// About as many as there are kinds, of which no engine has all.
constexpr std::size_t kMostNotes = 10;
/// Of x, w and y.
constexpr std::array<std::int64_t, 3> kIds = {1, 2, 3};

/// A status other than success. While planning, it only means that this way is closed.
struct Refusal {
  Status status;
};

void require(Status status) {
  if (status != CUDNN_STATUS_SUCCESS) throw Refusal{status};
}

class Descriptor {
 public:
  Descriptor(const Dnn& dnn, int kind) : dnn_(&dnn) {
    DnnDescriptor made = nullptr;
    require(dnn.cudnnBackendCreateDescriptor(kind, &made));
    state_.reset(made, dnn.cudnnBackendDestroyDescriptor);
  }

  DnnDescriptor raw() const { return state_.get(); }

  Descriptor& set(int name, int type, const void* values, std::int64_t count = 1) {
    require(dnn_->cudnnBackendSetAttribute(raw(), name, type, count, values));
    return *this;
  }
  Descriptor& set(int name, const Sizes& values) {
    return set(name, CUDNN_TYPE_INT64, values.data(), std::ssize(values));
  }
  /// cuDNN may go on using a part, so the whole keeps it.
  Descriptor& set(int name, const Descriptor& part) {
    parts_.push_back(part);
    DnnDescriptor value = part.raw();
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, &value);
  }
  Descriptor& finalize() {
    require(dnn_->cudnnBackendFinalize(raw()));
    return *this;
  }

  /// Returns the count of values; with no room, of those that there are.
  std::int64_t get(int name, int type, void* values, std::int64_t room = 1) const {
    std::int64_t count = 0;
    require(dnn_->cudnnBackendGetAttribute(raw(), name, type, room, &count, values));
    return count;
  }
  /// cuDNN fills in descriptors that its caller has made.
  std::vector<Descriptor> get_parts(int name, int kind, std::int64_t room) const {
    std::vector<Descriptor> parts;
    std::vector<DnnDescriptor> values;
    while (std::ssize(parts) < room) {
      values.push_back(parts.emplace_back(*dnn_, kind).raw());
      parts.back().parts_.push_back(*this);
    }
    const std::int64_t count = get(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, values.data(), room);
    parts.erase(parts.begin() + std::min(count, room), parts.end());
    return parts;
  }

 private:
  const Dnn* dnn_;
  std::vector<Descriptor> parts_;
  std::shared_ptr<DescriptorState> state_;
};

/// cuDNN's dimensions always have the channels second, and the strides put them last. It takes
/// other strides too, and then computes wrong results.
Descriptor describe_array(const Dnn& dnn, std::int64_t id, int type, const Sizes& dimensions) {
  Sizes strides(dimensions.size(), 1);
  std::int64_t stride = dimensions[1];
  for (std::size_t axis = dimensions.size() - 1; axis >= 2; --axis) {
    strides[axis] = stride;
    stride *= dimensions[axis];
  }
  strides[0] = stride;
  return Descriptor(dnn, CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, &type)
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, dimensions)
      .set(CUDNN_ATTR_TENSOR_STRIDES, strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Sizes{id})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Sizes{kAlignment})
      .finalize();
}

/// cuDNN infers the groups from the channels of x and w.
Descriptor describe(const Dnn& dnn, DnnHandle handle, const Convolution& convolution) {
  Sizes x = {convolution.batch, convolution.channels},
        w = {convolution.filters, convolution.channels / convolution.groups},
        y = {convolution.batch, convolution.filters}, before, after, dilations, strides;
  for (const Convolution::Axis& axis : convolution.axes) {
    x.push_back(axis.input);
    w.push_back(axis.taps);
    y.push_back(axis.output);
    before.push_back(axis.before);
    after.push_back(padding_after(axis));
    dilations.push_back(axis.dilation);
    strides.push_back(axis.stride);
  }
  const bool is_double = convolution.operands == Operands::kFloat64;
  const int sum_type = is_double ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
  const auto type_of = [&](Convolution::Pass writer) {
    const bool is_narrow =
        convolution.operands == Operands::kBfloat16 && convolution.pass != writer;
    return is_narrow ? CUDNN_DATA_BFLOAT16 : sum_type;
  };
  Descriptor window(dnn, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  window.set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, &sum_type)
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, &CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, Sizes{std::ssize(convolution.axes)})
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, before)
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, after)
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, dilations)
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, strides)
      .finalize();

  const PassNames& names = kPassNames[static_cast<int>(convolution.pass)];
  Descriptor operation(dnn, names.operation);
  operation.set(names.x, describe_array(dnn, kIds[0], type_of(Convolution::Pass::kToInput), x))
      .set(names.w, describe_array(dnn, kIds[1], type_of(Convolution::Pass::kToFilter), w))
      .set(names.y, describe_array(dnn, kIds[2], type_of(Convolution::Pass::kForward), y))
      .set(names.convolution, window);
  const auto set_scales = [&](int type, auto one, auto zero) {
    operation.set(names.alpha, type, &one).set(names.beta, type, &zero);
  };
  is_double ? set_scales(CUDNN_TYPE_DOUBLE, 1.0, 0.0) : set_scales(CUDNN_TYPE_FLOAT, 1.0F, 0.0F);
  return Descriptor(dnn, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation.finalize())
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, &handle)
      .finalize();
}

/// The best first.
std::vector<Descriptor> configurations(const Dnn& dnn, const Descriptor& graph, int mode) try {
  Descriptor heuristics(dnn, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, &mode)
      .finalize();
  const std::int64_t count =
      heuristics.get(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, nullptr, 0);
  if (count == 0) return {};
  return heuristics.get_parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                              count);
} catch (const Refusal&) {
  return {};
}

bool rules_out(int note, Operands operands) {
  switch (note) {
    case CUDNN_NUMERICAL_NOTE_TENSOR_CORE:  // Or float32 would mean TF32.
      return operands == Operands::kFloat32;
    case CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC:
    case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
    case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
    // These carry a NaN or a large value into windows that do not hold it.
    case CUDNN_NUMERICAL_NOTE_FFT:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13:
      return true;
    default:
      return false;
  }
}

bool is_fit(const Descriptor& configuration, Operands operands) {
  const std::vector<Descriptor> engines =
      configuration.get_parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1);
  if (engines.empty()) return false;
  std::array<int, kMostNotes> notes;
  const std::int64_t count = engines[0].get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                            CUDNN_TYPE_NUMERICAL_NOTE, notes.data(), notes.size());
  return count <= std::ssize(notes) &&
         std::none_of(notes.begin(), notes.begin() + count,
                      [&](int note) { return rules_out(note, operands); });
}

[[noreturn]] void report(const Dnn& dnn, Status status, const char* action) {
  const bool is_full = status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  fail(is_full ? Code::kResourceExhausted : Code::kInternal, "cuDNN failed to ", action, " (",
       dnn.cudnnGetErrorString(status), "). ",
       is_full ? "Use a smaller batch, or end other programs on the GPU"
               : "With CUDNN_LOGLEVEL_DBG=1 and CUDNN_LOGDEST_DBG=stderr it says why");
}

class EnginePlan final : public device::ConvolutionPlan {
 public:
  EnginePlan(const Dnn& dnn, std::shared_ptr<DnnState> handle, const Descriptor& configuration)
      : dnn_(dnn), handle_(std::move(handle)), plan_(dnn, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) {
    plan_.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration).finalize();
    plan_.get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, &workspace_bytes_);
  }

  std::size_t workspace_bytes() const override { return workspace_bytes_; }

  void run(Address x, Address w, Address y, Address workspace) override try {
    if (workspace_bytes_ == 0) workspace = 0;
    if ((x | w | y | workspace) % kAlignment != 0) {
      fail(Code::kInternal, "A convolution's arrays must be aligned to ", kAlignment, " bytes");
    }
    const std::array arrays = {x, w, y};
    Descriptor pack(dnn_, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
    pack.set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, &workspace)
        .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, arrays.data(), 3)
        .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, kIds.data(), 3)
        .finalize();
    require(dnn_.cudnnBackendExecute(handle_.get(), plan_.raw(), pack.raw()));
  } catch (const Refusal& refusal) {
    report(dnn_, refusal.status, "run a convolution");
  }

 private:
  const Dnn& dnn_;
  std::shared_ptr<DnnState> handle_;
  Descriptor plan_;
  std::int64_t workspace_bytes_ = 0;
};

std::shared_ptr<EnginePlan> first_fit_plan(const Dnn& dnn, const std::shared_ptr<DnnState>& handle,
                                           const Convolution& convolution) try {
  const Descriptor graph = describe(dnn, handle.get(), convolution);
  for (const int mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    for (const Descriptor& configuration : configurations(dnn, graph, mode)) {
      try {
        if (!is_fit(configuration, convolution.operands)) continue;
        auto plan = std::make_shared<EnginePlan>(dnn, handle, configuration);
        if (plan->workspace_bytes() <= kMostWorkspaceBytes) return plan;
      } catch (const Refusal&) {
        // The heuristics also suggest engines that turn the problem down.
      }
    }
  }
  return nullptr;
} catch (const Refusal&) {
  return nullptr;
}

/// Null, after a notice, if there is none that the driver can run.
const Dnn* load_dnn(const Installation& installation) try {
  const std::string soname = "libcudnn.so.9";
  const auto file = find_library({&soname, 1});
  if (!file) fail(Code::kUnavailable, soname, " was not found");
  // Some of its engines load NVRTC.
  Nvrtc::load_builtins_beside(installation.nvrtc);
  auto dnn = std::make_unique<Dnn>(*file);
  if (std::cmp_greater(dnn->cudnnGetCudartVersion() / 1000, installation.cuda_major)) {
    fail(Code::kUnavailable, file->string(), " is newer than NVIDIA's driver");
  }
  return dnn.release();
} catch (const Error& error) {
  std::fprintf(stderr, "suiro: convolutions will be slow without cuDNN: %s. Run %s.\n",
               error.what(), install_command(installation.cuda_major));
  return nullptr;
}

}  // namespace

Convolutions::Convolutions(const Installation& installation, device::Backend& card, Stream stream)
    : card_(card) {
  static const Dnn* const loaded = load_dnn(installation);
  dnn_ = loaded;
  if (dnn_ == nullptr) return;
  DnnHandle handle = nullptr;
  if (const Status status = dnn_->cudnnCreate(&handle)) report(*dnn_, status, "start");
  handle_.reset(handle, dnn_->cudnnDestroy);
  if (const Status status = dnn_->cudnnSetStream(handle, stream)) report(*dnn_, status, "start");
}

std::shared_ptr<device::ConvolutionPlan> Convolutions::plan(const Convolution& convolution) {
  if (dnn_ == nullptr) return nullptr;
  if (const auto known = plans_.find(convolution); known != plans_.end()) return known->second;
  if (plans_.size() >= kMostPlans) {
    // A plan's work may still be queued.
    card_.wait();
    std::erase_if(plans_, [](const auto& entry) { return entry.second.use_count() <= 1; });
  }
  std::shared_ptr<device::ConvolutionPlan> plan = plan_evenly(card_, convolution);
  if (plan == nullptr || plan->workspace_bytes() > kMostWorkspaceBytes) {
    plan = first_fit_plan(*dnn_, handle_, convolution);
  }
  return plans_[convolution] = plan;
}

}  // namespace suiro::cuda
