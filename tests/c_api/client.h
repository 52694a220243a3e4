// The tests also pass against TensorFlow's own library, except those in the suites named Own...,
// which check what suiro promises beyond it.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/c/c_api.h"

template <class T>
using Owned = std::shared_ptr<T>;
using Dims = std::vector<int64_t>;
using Floats = std::vector<float>;
using Strings = std::vector<std::string>;
using Setter = std::function<void(TF_OperationDescription*)>;

inline Owned<TF_Tensor> own(TF_Tensor* tensor) { return {tensor, TF_DeleteTensor}; }
inline Owned<TF_Buffer> own(TF_Buffer* buffer) { return {buffer, TF_DeleteBuffer}; }
inline Owned<TF_Graph> own(TF_Graph* graph) { return {graph, TF_DeleteGraph}; }

inline Owned<TF_Tensor> tensor_of(TF_DataType type, const Dims& dims, const void* data,
                                  size_t length) {
  auto tensor = own(TF_AllocateTensor(type, dims.data(), static_cast<int>(dims.size()), length));
  if (length > 0) std::memcpy(TF_TensorData(tensor.get()), data, length);
  return tensor;
}

inline Owned<TF_Tensor> floats(const Floats& values, const Dims& dims = {}) {
  return tensor_of(TF_FLOAT, dims, values.data(), values.size() * sizeof(float));
}

inline Owned<TF_Tensor> integer(int32_t value) {
  return tensor_of(TF_INT32, {}, &value, sizeof value);
}

inline Owned<TF_Tensor> strings(const Strings& values, const Dims& dims = {}) {
  auto* items = new TF_TString[values.size()];
  for (size_t i = 0; i < values.size(); ++i) {
    TF_StringInit(&items[i]);
    TF_StringCopy(&items[i], values[i].data(), values[i].size());
  }
  const auto release = [](void* data, size_t length, void*) {
    auto* texts = static_cast<TF_TString*>(data);
    for (size_t i = 0; i < length / sizeof *texts; ++i) TF_StringDealloc(&texts[i]);
    delete[] texts;
  };
  return own(TF_NewTensor(TF_STRING, dims.data(), static_cast<int>(dims.size()), items,
                          values.size() * sizeof *items, release, nullptr));
}

inline Floats values_of(const Owned<TF_Tensor>& tensor) {
  if (!tensor || TF_TensorType(tensor.get()) != TF_FLOAT) return {};
  const auto* data = static_cast<const float*>(TF_TensorData(tensor.get()));
  return {data, data + TF_TensorElementCount(tensor.get())};
}

inline std::string bytes_of(const Owned<TF_Buffer>& buffer) {
  return {static_cast<const char*>(buffer->data), buffer->length};
}

/// A protobuf field that holds a string or a message.
inline std::string field(int number, const std::string& bytes) {
  std::string encoded(1, static_cast<char>(number << 3 | 2));
  size_t size = bytes.size();
  for (; size > 127; size >>= 7) encoded += static_cast<char>(size | 128);
  return encoded + static_cast<char>(size) + bytes;
}

/// Builds in `graph`, and runs it in `session`.
class Api : public testing::Test {
 protected:
  using Feeds = std::vector<std::pair<TF_Output, Owned<TF_Tensor>>>;

  ~Api() override {
    end_session();
    TF_DeleteSessionOptions(options);
    TF_DeleteStatus(status);
  }

  TF_Code code() const { return TF_GetCode(status); }
  testing::AssertionResult is_ok() const {
    return testing::AssertionResult(code() == TF_OK) << TF_Message(status);
  }
  testing::AssertionResult failed(TF_Code wanted, const std::string& words = "") const {
    const std::string message = TF_Message(status);
    return testing::AssertionResult(code() == wanted && message.find(words) != std::string::npos)
           << "code " << code() << ": " << message;
  }

  TF_Output node(const char* type, const char* name, const std::vector<TF_Output>& inputs = {},
                 const Setter& set = {}) {
    TF_OperationDescription* description = TF_NewOperation(graph, type, name);
    for (const TF_Output input : inputs) TF_AddInput(description, input);
    if (set) set(description);
    return {TF_FinishOperation(description, status), 0};
  }

  TF_Output placeholder(const char* name, TF_DataType type = TF_FLOAT) {
    return node("Placeholder", name, {}, [&](auto* d) { TF_SetAttrType(d, "dtype", type); });
  }

  TF_Output constant(const char* name, const Owned<TF_Tensor>& value) {
    return node("Const", name, {}, [&](auto* d) {
      TF_SetAttrType(d, "dtype", TF_TensorType(value.get()));
      TF_SetAttrTensor(d, "value", value.get(), status);
    });
  }

  TF_Output variable(const char* name) {
    return node("VariableV2", name, {}, [](auto* d) {
      TF_SetAttrType(d, "dtype", TF_FLOAT);
      TF_SetAttrShape(d, "shape", nullptr, 0);
    });
  }

  TF_Output named(const char* name) const { return {TF_GraphOperationByName(graph, name), 0}; }

  int count_nodes() const {
    int count = 0;
    for (size_t position = 0; TF_GraphNextOperation(graph, &position) != nullptr;) ++count;
    return count;
  }

  Owned<TF_Buffer> exported() {
    auto buffer = own(TF_NewBuffer());
    TF_GraphToGraphDef(graph, buffer.get(), status);
    return buffer;
  }

  /// Runs just the node if the index is -1.
  Owned<TF_Tensor> run(TF_Output fetch, const Feeds& feeds = {},
                       const TF_Buffer* run_options = nullptr) {
    if (session == nullptr) session = TF_NewSession(graph, options, status);
    std::vector<TF_Output> inputs;
    std::vector<TF_Tensor*> values;
    for (const auto& [input, value] : feeds) {
      inputs.push_back(input);
      values.push_back(value.get());
    }
    const int is_target = fetch.index == -1 ? 1 : 0;
    TF_Tensor* result = nullptr;
    TF_SessionRun(session, run_options, inputs.data(), values.data(),
                  static_cast<int>(inputs.size()), &fetch, &result, 1 - is_target, &fetch.oper,
                  is_target, nullptr, status);
    return own(result);
  }

  void end_session() {
    if (session != nullptr) TF_DeleteSession(std::exchange(session, nullptr), status);
  }

  void start_new_graph() {
    end_session();
    graph = graphs.emplace_back(own(TF_NewGraph())).get();
  }

  TF_Status* status = TF_NewStatus();
  TF_SessionOptions* options = TF_NewSessionOptions();
  std::vector<Owned<TF_Graph>> graphs = {own(TF_NewGraph())};
  TF_Graph* graph = graphs.front().get();
  TF_Session* session = nullptr;
};

class OwnApi : public Api {};
