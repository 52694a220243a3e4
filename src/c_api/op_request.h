// An op with its attrs, as a caller spells it out for a graph or for running at once.
#pragma once

#include <exception>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "formats/proto/graph.pb.h"
#include "graph/node.h"
#include "tensorflow/c/c_api.h"

namespace suiro::c_api {

struct OpRequest {
  /// Some inputs that were added as one list.
  struct List {
    int first;
    int count;
  };

  virtual ~OpRequest() = default;
  /// Whether setting that attr now has any effect.
  virtual bool accepts(const std::string& /*attr*/) const { return true; }

  /// It lists no inputs.
  proto::NodeDef def;
  std::vector<List> lists;
  /// The first that no status could report.
  std::exception_ptr failure;
};

/// Calls `step`, unless `request` is null. A failure goes to `status`, or with none into `request`.
void amend(OpRequest* request, TF_Status* status, FunctionRef<void()> step) noexcept;

/// All of these report as amend() does.
void set_attr(OpRequest* request, const char* name, TF_Status* status,
              FunctionRef<void(proto::AttrValue&)> fill) noexcept;
void set_string(OpRequest* request, const char* name, const void* value, std::size_t length);
void set_strings(OpRequest* request, const char* name, const void* const* values,
                 const std::size_t* lengths, int count);
void set_int(OpRequest* request, const char* name, std::int64_t value);
void set_ints(OpRequest* request, const char* name, const std::int64_t* values, int count);
void set_float(OpRequest* request, const char* name, float value);
void set_floats(OpRequest* request, const char* name, const float* values, int count);
void set_bool(OpRequest* request, const char* name, unsigned char value);
void set_bools(OpRequest* request, const char* name, const unsigned char* values, int count);
void set_type(OpRequest* request, const char* name, TF_DataType value);
void set_types(OpRequest* request, const char* name, const TF_DataType* values, int count);
void set_shape(OpRequest* request, const char* name, const std::int64_t* dims, int rank,
               TF_Status* status);
void set_shapes(OpRequest* request, const char* name, const std::int64_t* const* dims,
                const int* ranks, int count, TF_Status* status);
void set_tensor(OpRequest* request, const char* name, const TF_Tensor* value, TF_Status* status);
void set_function(OpRequest* request, const char* name, const char* function, std::size_t length);

/// Adds `node`, which has its graph, name and inputs, with the op and the attrs of `def` and those
/// that follow from the inputs. Throws, and adds nothing, unless the engine can run it.
Operation add_requested(proto::NodeDef def, const std::vector<OpRequest::List>& lists,
                        detail::Node node);

}  // namespace suiro::c_api
