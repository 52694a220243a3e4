#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "client.h"
#include "tensorflow/c/c_api_experimental.h"

namespace {

TEST_F(Api, ASessionKeepsVariablesAndOutlivesItsGraph) {
  const auto config = own(TF_CreateConfig(0, 1, 1));
  TF_SetConfig(options, config->data, config->length, status);
  ASSERT_TRUE(is_ok());
  const TF_Output v = variable("v");
  const TF_Output x = placeholder("x");
  const TF_Output add = node("AssignAdd", "add", {v, x});
  EXPECT_EQ(run(add, {{x, floats({1})}}), nullptr);
  EXPECT_TRUE(failed(TF_FAILED_PRECONDITION));

  const auto start = floats({10});
  run({node("Assign", "assign", {v, x}).oper, -1}, {{x, start}});
  *static_cast<float*>(TF_TensorData(start.get())) = 0;
  graphs.clear();
  for (const float sum : {11, 12, 13})
    EXPECT_EQ(values_of(run(add, {{x, floats({1})}})), Floats{sum});

  const Owned<TF_DeviceList> devices(TF_SessionListDevices(session, status), TF_DeleteDeviceList);
  EXPECT_STREQ(TF_DeviceListName(devices.get(), 0, status),
               "/job:localhost/replica:0/task:0/device:CPU:0");
  TF_DeviceListType(devices.get(), 9, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  TF_CloseSession(session, status);
  run(v);
  EXPECT_TRUE(failed(TF_CANCELLED));
}

TEST_F(Api, ARunThatFailsSaysWhy) {
  const TF_Output x = placeholder("x");
  const TF_Output y = node("MatMul", "y", {x, x});
  run(y);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "must feed a value for placeholder tensor 'x'"));
  run(y, {{x, integer(1)}});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "int32"));
  run(y, {{x, floats({1, 2}, {1, 2})}});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "[1,2]"));
  EXPECT_EQ(values_of(run(y, {{x, floats({3}, {1, 1})}})), Floats{9});
  TF_SetConfig(options, "\xff", 1, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
}

TEST_F(Api, AFeedNeedNotHaveTheDeclaredShape) {
  const int64_t declared = 2;
  const TF_Output x = node("Placeholder", "x", {}, [&](auto* d) {
    TF_SetAttrType(d, "dtype", TF_FLOAT);
    TF_SetAttrShape(d, "shape", &declared, 1);
  });
  const TF_Output y =
      node("Fill", "y",
           {node("Shape", "shape", {node("Neg", "minus", {x})}), constant("one", floats({1}))});
  for (const int64_t size : {2, 2, 3, 3, 3, 2}) {
    EXPECT_EQ(values_of(run(y, {{x, floats(Floats(size), {size})}})), Floats(size, 1));
  }
}

TEST_F(Api, ARunStopsAtItsTimeout) {
  const TF_DataType type = TF_FLOAT;
  const auto set_types = [&](auto* d) { TF_SetAttrTypeList(d, "component_types", &type, 1); };
  const TF_Output never =
      node("QueueDequeueV2", "never", {node("FIFOQueueV2", "queue", {}, set_types)}, set_types);
  run(never, {}, own(TF_NewBufferFromString("\x10\x05", 2)).get());  // timeout_in_ms: 5
  EXPECT_TRUE(failed(TF_DEADLINE_EXCEEDED));
  end_session();
  TF_SetConfig(options, "\x58\x05", 2, status);  // operation_timeout_in_ms: 5
  run(never);
  EXPECT_TRUE(failed(TF_DEADLINE_EXCEEDED));
}

TEST_F(Api, ThreadsRunWhileAnotherBuilds) {
  const TF_Output x = placeholder("x");
  const TF_Output y = node("Square", "y", {x});
  session = TF_NewSession(graph, options, status);
  std::vector<std::jthread> threads;
  for (const float number : {1, 2, 3}) {
    threads.emplace_back([&, number] {
      const Owned<TF_Status> own_status(TF_NewStatus(), TF_DeleteStatus);
      const auto value = floats({number});
      TF_Tensor* input = value.get();
      for (int i = 0; i < 200; ++i) {
        TF_Tensor* result = nullptr;
        TF_SessionRun(session, nullptr, &x, &input, 1, &y, &result, 1, nullptr, 0, nullptr,
                      own_status.get());
        EXPECT_EQ(values_of(own(result)), Floats{number * number});
      }
    });
  }
  for (int i = 0; i < 50; ++i) node("Neg", std::to_string(i).c_str(), {y});
  EXPECT_TRUE(is_ok());
}

TEST_F(Api, ASavedModelIsRestored) {
  const std::string folder = testing::TempDir() + "suiro_c_api_" + std::to_string(getpid());
  std::filesystem::create_directories(folder + "/variables");
  const TF_Output w = variable("w");
  node("Mul", "y", {w, placeholder("x")});
  const TF_Output path = placeholder("path", TF_STRING);
  const std::vector<TF_Output> keys = {path, constant("names", strings({"w"}, {1})),
                                       constant("slices", strings({""}, {1}))};
  const TF_Output seven = constant("seven", floats({7}));
  const TF_Output save =
      node("SaveV2", "save", keys, [&](auto* d) { TF_AddInputList(d, &seven, 1); });
  const TF_DataType type = TF_FLOAT;
  node("Assign", "restore", {w, node("RestoreV2", "read", keys, [&](auto* d) {
                               TF_SetAttrTypeList(d, "dtypes", &type, 1);
                             })});
  node("Identity", "saved", {path}, [&](auto* d) { TF_AddControlInput(d, save.oper); });
  run(named("saved"), {{path, strings({folder + "/variables/variables"})}});
  ASSERT_TRUE(is_ok());
  const std::string saver =
      field(1, "path:0") + field(2, "saved:0") + field(3, "restore") + "\x38\x02";
  std::ofstream(folder + "/saved_model.pb", std::ios::binary)
      << field(2, field(1, field(4, "serve")) + field(2, bytes_of(exported())) + field(3, saver));

  start_new_graph();
  const auto meta_graph = own(TF_NewBuffer());
  const auto load = [&](const std::string& from, const char* tag, TF_Buffer* meta) {
    return TF_LoadSessionFromSavedModel(options, nullptr, from.c_str(), &tag, 1, graph, meta,
                                        status);
  };
  EXPECT_EQ(load(folder + "/absent", "serve", nullptr), nullptr);
  EXPECT_TRUE(failed(TF_NOT_FOUND, "absent"));
  EXPECT_EQ(load(folder, "train", nullptr), nullptr);
  EXPECT_TRUE(failed(TF_NOT_FOUND, "train"));
  session = load(folder, "serve", meta_graph.get());
  ASSERT_TRUE(is_ok());
  EXPECT_NE(bytes_of(meta_graph).find(saver), std::string::npos);
  EXPECT_EQ(values_of(run(named("y"), {{named("x"), floats({2})}})), Floats{14});
  EXPECT_EQ(load(folder, "serve", nullptr), nullptr);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  std::filesystem::remove_all(folder);
}

TEST_F(OwnApi, WrongArgumentsToARunAreReported) {
  const TF_Output stranger = constant("stranger", floats({1}));
  start_new_graph();
  const TF_Output x = placeholder("x");
  run(stranger);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "stranger"));
  run(named("absent"));
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "null"));
  run(x, {{x, nullptr}});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "'x:0' is null"));
  run(x, {{x, tensor_of(TF_BFLOAT16, {}, "00", 2)}});
  EXPECT_TRUE(failed(TF_UNIMPLEMENTED, "BFLOAT16"));
  TF_SessionRun(session, nullptr, nullptr, nullptr, -1, nullptr, nullptr, 0, nullptr, 0, nullptr,
                status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "-1"));
  TF_SessionRun(nullptr, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0, nullptr, 0, nullptr,
                status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "session is null"));
  TF_LoadSessionFromSavedModel(nullptr, nullptr, nullptr, nullptr, 0, own(TF_NewGraph()).get(),
                               nullptr, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "folder is null"));
  TF_SetTarget(options, "elsewhere");
  EXPECT_EQ(TF_NewSession(graph, options, status), nullptr);
  EXPECT_TRUE(failed(TF_UNIMPLEMENTED, "target"));
}

TEST_F(OwnApi, ResultsAreTheCallersOwn) {
  const TF_Output x = placeholder("x");
  const TF_Output c = constant("c", floats({1}));
  const auto fed = floats({1});
  for (const TF_Output fetch : {x, c, x, c, x, c}) {
    const auto result = run(fetch, {{x, fed}});
    EXPECT_EQ(values_of(result), Floats{1});
    *static_cast<float*>(TF_TensorData(result.get())) = 2;
  }
}

}  // namespace
