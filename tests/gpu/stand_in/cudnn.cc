// libcudnn.so.9: graphs of one convolution, on dense arrays whose channels come last.
#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "convolve.h"
#include "cudnn_api.h"
#include "stand_in.h"

namespace suiro::cuda {

using namespace stand_in;

struct DnnState {
  Context context;
  Stream stream = nullptr;
};

namespace {

using Sizes = std::vector<std::int64_t>;

struct Engine {
  std::vector<int> notes = {};
  std::int64_t workspace_bytes = 4096;
  bool makes_a_plan = true;
  /// One that the plugin must pass over faults if it is run.
  bool is_fit = false;
};

struct Attribute {
  int type;
  std::string bytes;
};

}  // namespace

struct DescriptorState {
  int kind;
  bool is_final = false;
  std::map<int, Attribute> attributes = {};
  // What it takes over from its parts.
  Problem problem = {};
  Sizes ids = {};
  std::vector<Engine> engines = {};
};

namespace {

void expect(bool holds, const std::string& rule) {
  if (!holds) throw Fault{CUDNN_STATUS_BAD_PARAM, "cuDNN needs " + rule};
}

template <class Body>
Status guarded(const Body& body) try {
  return body();
} catch (const Fault& fault) {
  return refuse(fault.status, fault.reason);
}

template <class T = std::int64_t>
std::vector<T> all(const DescriptorState& from, int name, int type = CUDNN_TYPE_INT64) {
  const auto found = from.attributes.find(name);
  expect(found != from.attributes.end() && found->second.type == type,
         "attribute " + std::to_string(name) + ", of type " + std::to_string(type));
  std::vector<T> values(found->second.bytes.size() / sizeof(T));
  std::memcpy(values.data(), found->second.bytes.data(), found->second.bytes.size());
  return values;
}

template <class T = std::int64_t>
T one(const DescriptorState& from, int name, int type = CUDNN_TYPE_INT64) {
  const std::vector<T> values = all<T>(from, name, type);
  expect(values.size() == 1, "one value of attribute " + std::to_string(name));
  return values[0];
}

const DescriptorState& part(const DescriptorState& whole, int name, int kind) {
  const DescriptorState& found = *one<DnnDescriptor>(whole, name, CUDNN_TYPE_BACKEND_DESCRIPTOR);
  expect(found.is_final && found.kind == kind, "a finalized part for " + std::to_string(name));
  return found;
}

void check_array(const DescriptorState& array) {
  const Sizes sizes = all(array, CUDNN_ATTR_TENSOR_DIMENSIONS);
  expect((sizes.size() == 4 || sizes.size() == 5) && std::ranges::min(sizes) > 0,
         "four or five sizes above zero");
  Sizes dense(sizes.size(), 1);
  dense.back() = sizes[1];
  for (std::size_t i = sizes.size() - 1; i > 2; --i) dense[i - 1] = dense[i] * sizes[i];
  dense[0] = dense[2] * sizes[2];
  expect(all(array, CUDNN_ATTR_TENSOR_STRIDES) == dense, "dense arrays with channels last");
  expect(one(array, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT) == 16, "an alignment of 16");
}

void read_operation(DescriptorState& operation, Pass pass) {
  const PassNames& names = kPassNames[static_cast<int>(pass)];
  const DescriptorState& window =
      part(operation, names.convolution, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  expect(one<int>(window, CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE) ==
             CUDNN_CROSS_CORRELATION,
         "a cross-correlation");
  const int sum_type = one<int>(window, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE);
  const auto scale = [&](int name) {
    return sum_type == CUDNN_DATA_DOUBLE ? one<double>(operation, name, CUDNN_TYPE_DOUBLE)
                                         : one<float>(operation, name, CUDNN_TYPE_FLOAT);
  };
  expect(scale(names.alpha) == 1 && scale(names.beta) == 0, "an alpha of 1 and a beta of 0");

  const std::size_t axes = one(window, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS);
  std::vector<int> operand_types;
  const auto read_array = [&](int name, Pass writer) {
    const DescriptorState& array = part(operation, name, CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    const int type = one<int>(array, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE);
    expect(pass != writer || type == sum_type, "a result of the type of the sums");
    if (pass != writer) operand_types.push_back(type);
    operation.ids.push_back(one(array, CUDNN_ATTR_TENSOR_UNIQUE_ID));
    expect(std::ranges::count(operation.ids, operation.ids.back()) == 1, "ids that differ");
    Sizes sizes = all(array, CUDNN_ATTR_TENSOR_DIMENSIONS);
    expect(sizes.size() == axes + 2, "arrays of the convolution's rank");
    return sizes;
  };
  const Sizes x = read_array(names.x, Pass::kToInput), w = read_array(names.w, Pass::kToFilter),
              y = read_array(names.y, Pass::kForward);
  const bool is_narrow = operand_types[0] == CUDNN_DATA_BFLOAT16 && sum_type == CUDNN_DATA_FLOAT;
  expect(operand_types[0] == operand_types[1] && (is_narrow || operand_types[0] == sum_type),
         "operands of one type");
  expect(x[0] == y[0] && w[0] == y[1] && x[1] % w[1] == 0 && w[0] % (x[1] / w[1]) == 0,
         "batches, channels and filters that agree");
  const Format wide = sum_type == CUDNN_DATA_DOUBLE ? Format::kFloat64 : Format::kFloat32;
  operation.problem = {pass, is_narrow ? Format::kBfloat16 : wide, x[0], x[1], y[1], x[1] / w[1],
                       {}};
  for (std::size_t i = 0; i < axes; ++i) {
    const auto along = [&](int name, std::int64_t least) {
      const Sizes values = all(window, name);
      expect(values.size() == axes && values[i] >= least, "a valid " + std::to_string(name));
      return values[i];
    };
    const Axis axis = {x[i + 2],
                       y[i + 2],
                       w[i + 2],
                       along(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, 1),
                       along(CUDNN_ATTR_CONVOLUTION_DILATIONS, 1),
                       along(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, 0)};
    const std::int64_t slack = axis.before + axis.input +
                               along(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, 0) -
                               (axis.taps - 1) * axis.dilation - 1;
    expect(slack >= 0 && axis.output == slack / axis.stride + 1, "the output's right size");
    operation.problem.axes[3 - axes + i] = axis;
  }
}

std::vector<Engine> engines_for(const Problem& problem, int mode) {
  if (setting("NO_ENGINE", 0) != 0) return {};
  const Engine plain = {.workspace_bytes = problem.pass == Pass::kForward ? 0 : 4096,
                        .is_fit = true};
  const Engine tensor_core = {.notes = {CUDNN_NUMERICAL_NOTE_TENSOR_CORE}, .is_fit = true};
  if (problem.format == Format::kBfloat16) {
    // The gaps that an H200 has.
    const bool is_strided = std::ranges::max(problem.axes, {}, &Axis::stride).stride > 1;
    if (architecture() < 80 || problem.groups > 1 ||
        (problem.channels | problem.filters) % 8 != 0 ||
        (is_strided && problem.pass == Pass::kToInput)) {
      return {};
    }
    return {tensor_core};
  }
  if (mode == CUDNN_HEUR_MODE_FALLBACK) return {plain};
  std::vector<Engine> engines = {{.workspace_bytes = std::int64_t{2} << 30},
                                 {.makes_a_plan = false}};
  for (const int note :
       {CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS,
        CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION, CUDNN_NUMERICAL_NOTE_WINOGRAD,
        CUDNN_NUMERICAL_NOTE_FFT}) {
    engines.push_back({.notes = {note}});
  }
  if (problem.groups == 1 && architecture() >= 80)
    engines.insert(engines.end(), {tensor_core, plain});
  return engines;
}

Status finalize(DescriptorState& whole) {
  const auto inherit = [&](const DescriptorState& from) {
    whole.problem = from.problem, whole.ids = from.ids, whole.engines = from.engines;
  };
  for (const Pass pass : {Pass::kForward, Pass::kToInput, Pass::kToFilter}) {
    if (whole.kind == kPassNames[static_cast<int>(pass)].operation) read_operation(whole, pass);
  }
  if (whole.kind == CUDNN_BACKEND_TENSOR_DESCRIPTOR) {
    check_array(whole);
  } else if (whole.kind == CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR) {
    expect(one<DnnHandle>(whole, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE)->context ==
               current_context(),
           "the handle's card to be current");
    inherit(
        *one<DnnDescriptor>(whole, CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR));
    expect(whole.ids.size() == 3, "a finalized operation");
  } else if (whole.kind == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR) {
    inherit(part(whole, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH,
                 CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR));
    whole.engines = engines_for(whole.problem,
                                one<int>(whole, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE));
  } else if (whole.kind == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) {
    expect(forbid_capture() == CUDA_SUCCESS, "plans to be made outside a capture");
    inherit(
        part(whole, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR));
    if (!whole.engines[0].makes_a_plan) return CUDNN_STATUS_NOT_SUPPORTED;
  }
  whole.is_final = true;
  return CUDNN_STATUS_SUCCESS;
}

/// Returns the count of values.
std::int64_t read_attribute(const DescriptorState& from, int name, int type, std::int64_t room,
                            void* values) {
  const auto asks = [&](int kind, int attribute, int attribute_type) {
    return from.is_final && from.kind == kind && name == attribute && type == attribute_type;
  };
  const auto give_engines = [&](int kind) {
    const std::int64_t count = std::min(room, std::ssize(from.engines));
    for (std::int64_t i = 0; i < count; ++i) {
      DescriptorState& to = *static_cast<DnnDescriptor*>(values)[i];
      expect(to.kind == kind && !to.is_final, "new descriptors to fill in");
      to = {kind, true, {}, from.problem, from.ids, {from.engines[i]}};
    }
    return room == 0 ? std::ssize(from.engines) : count;
  };
  if (asks(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, CUDNN_ATTR_ENGINEHEUR_RESULTS,
           CUDNN_TYPE_BACKEND_DESCRIPTOR)) {
    return give_engines(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  }
  if (asks(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, CUDNN_ATTR_ENGINECFG_ENGINE,
           CUDNN_TYPE_BACKEND_DESCRIPTOR)) {
    return give_engines(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  }
  if (asks(CUDNN_BACKEND_ENGINE_DESCRIPTOR, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
           CUDNN_TYPE_NUMERICAL_NOTE)) {
    expect(room >= std::ssize(from.engines[0].notes), "room for the notes");
    std::ranges::copy(from.engines[0].notes, static_cast<int*>(values));
    return std::ssize(from.engines[0].notes);
  }
  expect(asks(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
              CUDNN_TYPE_INT64) &&
             room == 1,
         "an attribute that it knows, of a finalized descriptor");
  *static_cast<std::int64_t*>(values) = from.engines[0].workspace_bytes;
  return 1;
}

Status execute(Stream stream, const DescriptorState& plan, const DescriptorState& pack) {
  const Engine& engine = plan.engines[0];
  expect(engine.is_fit, "an engine that is exact, deterministic and small");
  const Sizes ids = all(pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto pointers =
      all<void*>(pack, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR);
  expect(pointers.size() == ids.size() && std::ranges::is_permutation(ids, plan.ids),
         "an address for each array");
  std::vector<void*> arrays;
  for (const std::int64_t id : plan.ids) {
    arrays.push_back(pointers[std::ranges::find(ids, id) - ids.begin()]);
    expect(reinterpret_cast<std::uintptr_t>(arrays.back()) % 16 == 0, "aligned arrays");
  }
  void* workspace = one<void*>(pack, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR);
  Problem problem = plan.problem;
  if (problem.format == Format::kFloat32 && !engine.notes.empty()) {
    problem.format = Format::kTensorFloat32;
  }
  const Status status = enqueue(stream, [=, bytes = engine.workspace_bytes] {
    if (bytes > 0) {
      require_memory(workspace, bytes, "a convolution's workspace");
      std::memset(workspace, 0xFF, bytes);
    }
    convolve(problem, arrays[0], arrays[1], arrays[2]);
  });
  return status == CUDA_SUCCESS ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_EXECUTION_FAILED;
}

}  // namespace

SUIRO_DNN_CALLS(SUIRO_EXPORT_CALL)

std::size_t cudnnGetCudartVersion() { return setting("CUDNN_CUDA", 13000); }

const char* cudnnGetErrorString(Status status) {
  return status == CUDNN_STATUS_BAD_PARAM ? "CUDNN_STATUS_BAD_PARAM"
                                          : "CUDNN_STATUS_EXECUTION_FAILED";
}

Status cudnnCreate(DnnHandle* handle) {
  if (current_context() == nullptr || forbid_capture() != CUDA_SUCCESS) {
    return CUDNN_STATUS_EXECUTION_FAILED;
  }
  *handle = new DnnState{current_context()};
  return CUDNN_STATUS_SUCCESS;
}

Status cudnnDestroy(DnnHandle handle) {
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}

Status cudnnSetStream(DnnHandle handle, Stream stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

Status cudnnBackendCreateDescriptor(int kind, DnnDescriptor* descriptor) {
  *descriptor = new DescriptorState{kind};
  return CUDNN_STATUS_SUCCESS;
}

Status cudnnBackendDestroyDescriptor(DnnDescriptor descriptor) {
  delete descriptor;
  return CUDNN_STATUS_SUCCESS;
}

Status cudnnBackendSetAttribute(DnnDescriptor descriptor, int name, int type, std::int64_t count,
                                const void* values) {
  if (descriptor->is_final) return refuse(CUDNN_STATUS_BAD_PARAM, "the descriptor is finalized");
  const bool is_wide = type == CUDNN_TYPE_HANDLE || type == CUDNN_TYPE_INT64 ||
                       type == CUDNN_TYPE_DOUBLE || type == CUDNN_TYPE_VOID_PTR ||
                       type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
  descriptor->attributes[name] = {
      type, std::string(static_cast<const char*>(values), count * (is_wide ? 8 : 4))};
  return CUDNN_STATUS_SUCCESS;
}

Status cudnnBackendFinalize(DnnDescriptor descriptor) {
  return guarded([&] { return finalize(*descriptor); });
}

Status cudnnBackendGetAttribute(DnnDescriptor descriptor, int name, int type, std::int64_t room,
                                std::int64_t* count, void* values) {
  return guarded([&] {
    *count = read_attribute(*descriptor, name, type, room, values);
    return CUDNN_STATUS_SUCCESS;
  });
}

Status cudnnBackendExecute(DnnHandle handle, DnnDescriptor plan, DnnDescriptor pack) {
  return guarded([&] {
    expect(plan->is_final && plan->kind == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR &&
               pack->is_final && pack->kind == CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
           "a finalized plan and variant pack");
    return execute(handle->stream, *plan, *pack);
  });
}

}  // namespace suiro::cuda
