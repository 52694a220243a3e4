// Times the smallest calls of the C API. Link it with any libtensorflow to compare them.
#include "tensorflow/c/c_api.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "tensorflow/c/eager/c_api.h"

namespace {

TF_Status* const status = TF_NewStatus();

void check() {
  if (TF_GetCode(status) == TF_OK) return;
  std::fprintf(stderr, "%s\n", TF_Message(status));
  std::exit(1);
}

/// Prints the median of seven rounds.
template <class Call>
void report(const char* name, const Call& call) {
  constexpr int kCalls = 10000;
  std::array<double, 7> rounds{};
  for (double& microseconds : rounds) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i) {
      call();
      check();
    }
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    microseconds = time.count() / kCalls;
  }
  std::sort(rounds.begin(), rounds.end());
  std::printf("%-16s %8.2f us\n", name, rounds[rounds.size() / 2]);
}

void time_session(TF_Tensor* value) {
  TF_Graph* graph = TF_NewGraph();
  TF_OperationDescription* node = TF_NewOperation(graph, "Placeholder", "x");
  TF_SetAttrType(node, "dtype", TF_FLOAT);
  const TF_Output x = {TF_FinishOperation(node, status), 0};
  node = TF_NewOperation(graph, "Add", "y");
  TF_AddInput(node, x);
  TF_AddInput(node, x);
  const TF_Output y = {TF_FinishOperation(node, status), 0};
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  report("TF_SessionRun", [&] {
    TF_Tensor* sum = nullptr;
    TF_SessionRun(session, nullptr, &x, &value, 1, &y, &sum, 1, nullptr, 0, nullptr, status);
    TF_DeleteTensor(sum);
  });
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
}

void time_eager(TF_Tensor* value) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_Context* context = TFE_NewContext(options, status);
  TFE_TensorHandle* x = TFE_NewTensorHandle(value, status);
  report("TFE_Execute", [&] {
    TFE_Op* add = TFE_NewOp(context, "Add", status);
    TFE_OpAddInput(add, x, status);
    TFE_OpAddInput(add, x, status);
    TFE_TensorHandle* sum = nullptr;
    int count = 1;
    TFE_Execute(add, &sum, &count, status);
    TFE_DeleteTensorHandle(sum);
    TFE_DeleteOp(add);
  });
  TFE_DeleteTensorHandle(x);
  TFE_DeleteContext(context);
  TFE_DeleteContextOptions(options);
}

}  // namespace

int main() {
  std::printf("%s\n", TF_Version());
  TF_Tensor* value = TF_AllocateTensor(TF_FLOAT, nullptr, 0, sizeof(float));
  *static_cast<float*>(TF_TensorData(value)) = 1;
  time_session(value);
  time_eager(value);
  TF_DeleteTensor(value);
}
