#include "c_api/op_request.h"

#include <limits>

#include "c_api/boundary.h"
#include "c_api/signatures.h"
#include "c_api/tensors.h"
#include "formats/tensor_proto.h"
#include "io/node_def.h"

namespace suiro::c_api {
namespace {

using AttrValue = proto::AttrValue;

proto::DataType given_type(TF_DataType type) {
  require(type > 0 && proto::DataType_IsValid(type), "{} is not a type", static_cast<int>(type));
  return static_cast<proto::DataType>(type);
}

proto::DataType type_of(Output output) { return static_cast<proto::DataType>(output.dtype()); }

/// The length that `def` gives a list whose items were added one by one.
std::int64_t stated_length(const proto::NodeDef& def, const ArgDef& arg) {
  const auto found = def.attr().find(arg.is_type_list ? arg.type_attr : arg.count_attr);
  require(found != def.attr().end(), "{}: its input {} is a list, so add it as one", def.op(),
          arg.name);
  return arg.is_type_list ? found->second.list().type_size() : found->second.i();
}

void infer_attrs(const ArgDef& arg, std::span<const Output> inputs, proto::NodeDef& def) {
  auto& attrs = *def.mutable_attr();
  if (!arg.count_attr.empty() && !attrs.contains(arg.count_attr)) {
    attrs[arg.count_attr].set_i(std::ssize(inputs));
  }
  if (arg.type_attr.empty() || attrs.contains(arg.type_attr)) return;
  if (arg.is_type_list) {
    auto& types = *attrs[arg.type_attr].mutable_list();
    for (const Output input : inputs) types.add_type(type_of(input));
  } else if (!inputs.empty()) {
    attrs[arg.type_attr].set_type(type_of(inputs.front()));
  }
}

}  // namespace

void amend(OpRequest* request, TF_Status* status, FunctionRef<void()> step) noexcept {
  report_success(status);
  try {
    given(request, "the operation");
    step();
  } catch (...) {
    report_exception(status);
    if (status == nullptr && request != nullptr && !request->failure) {
      request->failure = std::current_exception();
    }
  }
}

void set_attr(OpRequest* request, const char* name, TF_Status* status,
              FunctionRef<void(AttrValue&)> fill) noexcept {
  amend(request, status, [&] {
    const std::string key(given_text(name, "an attr's name"));
    AttrValue value;
    try {
      fill(value);
    } catch (const Error& error) {
      fail(error.code(), "the attr '{}' of {}: {}", key, request->def.op(), error.what());
    }
    if (request->accepts(key)) (*request->def.mutable_attr())[key].Swap(&value);
  });
}

void set_string(OpRequest* request, const char* name, const void* value, std::size_t length) {
  set_attr(request, name, nullptr,
           [&](AttrValue& attr) { *attr.mutable_s() = given_bytes(value, length, "the string"); });
}

void set_strings(OpRequest* request, const char* name, const void* const* values,
                 const std::size_t* lengths, int count) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) {
    auto& list = *attr.mutable_list();
    check_array(lengths, count, "the array of lengths");
    for (const void* value : given_array(values, count, "the list")) {
      *list.add_s() = given_bytes(value, *lengths++, "a string");
    }
  });
}

void set_int(OpRequest* request, const char* name, std::int64_t value) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) { attr.set_i(value); });
}

void set_ints(OpRequest* request, const char* name, const std::int64_t* values, int count) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) {
    auto& list = *attr.mutable_list();
    for (const std::int64_t value : given_array(values, count, "the list")) list.add_i(value);
  });
}

void set_float(OpRequest* request, const char* name, float value) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) { attr.set_f(value); });
}

void set_floats(OpRequest* request, const char* name, const float* values, int count) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) {
    auto& list = *attr.mutable_list();
    for (const float value : given_array(values, count, "the list")) list.add_f(value);
  });
}

void set_bool(OpRequest* request, const char* name, unsigned char value) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) { attr.set_b(value != 0); });
}

void set_bools(OpRequest* request, const char* name, const unsigned char* values, int count) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) {
    auto& list = *attr.mutable_list();
    for (const unsigned char value : given_array(values, count, "the list")) list.add_b(value != 0);
  });
}

void set_type(OpRequest* request, const char* name, TF_DataType value) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) { attr.set_type(given_type(value)); });
}

void set_types(OpRequest* request, const char* name, const TF_DataType* values, int count) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) {
    auto& list = *attr.mutable_list();
    for (const TF_DataType value : given_array(values, count, "the list")) {
      list.add_type(given_type(value));
    }
  });
}

void set_shape(OpRequest* request, const char* name, const std::int64_t* dims, int rank,
               TF_Status* status) {
  set_attr(request, name, status, [&](AttrValue& attr) {
    shape_to_proto(given_shape(dims, rank), *attr.mutable_shape());
  });
}

void set_shapes(OpRequest* request, const char* name, const std::int64_t* const* dims,
                const int* ranks, int count, TF_Status* status) {
  set_attr(request, name, status, [&](AttrValue& attr) {
    auto& list = *attr.mutable_list();
    check_array(ranks, count, "the array of ranks");
    for (const std::int64_t* sizes : given_array(dims, count, "the list")) {
      shape_to_proto(given_shape(sizes, *ranks++), *list.add_shape());
    }
  });
}

void set_tensor(OpRequest* request, const char* name, const TF_Tensor* value, TF_Status* status) {
  set_attr(request, name, status,
           [&](AttrValue& attr) { tensor_to_proto(borrow_tensor(value), *attr.mutable_tensor()); });
}

void set_function(OpRequest* request, const char* name, const char* function, std::size_t length) {
  set_attr(request, name, nullptr, [&](AttrValue& attr) {
    *attr.mutable_func()->mutable_name() = given_bytes(function, length, "the function's name");
  });
}

Operation add_requested(proto::NodeDef def, const std::vector<OpRequest::List>& lists,
                        detail::Node node) {
  const std::span<const Output> inputs = node.inputs;
  auto list = lists.begin();
  std::int64_t first = 0;
  for (const ArgDef& arg : op_named(def.op()).inputs) {
    const bool is_listed = list != lists.end() && list->first == first && arg.is_list();
    const std::int64_t count = is_listed       ? list++->count
                               : arg.is_list() ? stated_length(def, arg)
                                               : 1;
    require(count >= 0 && count <= std::ssize(inputs) - first, "{} '{}': its input {} is missing",
            def.op(), node.name, arg.name);
    infer_attrs(arg, inputs.subspan(first, count), def);
    first += count;
  }
  io::NodeSource source;
  source.producer = std::numeric_limits<int>::max();
  source.keeps_unsupported = false;
  return Operation(&io::add_node_from(def, std::move(node), 0, source));
}

}  // namespace suiro::c_api
