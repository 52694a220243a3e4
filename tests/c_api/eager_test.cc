#include "client.h"
#include "tensorflow/c/eager/c_api.h"

namespace {

using Handle = Owned<TFE_TensorHandle>;

class Eager : public Api {
 protected:
  ~Eager() override {
    TFE_DeleteContext(context);
    TFE_DeleteContextOptions(context_options);
  }

  Handle handle(const Owned<TF_Tensor>& tensor) {
    return {TFE_NewTensorHandle(tensor.get(), status), TFE_DeleteTensorHandle};
  }

  /// Empty after a failure.
  std::vector<Handle> execute(const char* type, const std::vector<Handle>& inputs,
                              const std::function<void(TFE_Op*)>& set = {}, int room = 4) {
    const Owned<TFE_Op> op(TFE_NewOp(context, type, status), TFE_DeleteOp);
    for (const Handle& input : inputs) {
      if (code() == TF_OK) TFE_OpAddInput(op.get(), input.get(), status);
    }
    if (code() == TF_OK && set) set(op.get());
    TFE_TensorHandle* results[4];
    if (code() == TF_OK) TFE_Execute(op.get(), results, &room, status);
    std::vector<Handle> handles;
    for (int i = 0; i < room && code() == TF_OK; ++i)
      handles.emplace_back(results[i], TFE_DeleteTensorHandle);
    return handles;
  }

  Floats read(const std::vector<Handle>& results, size_t index = 0) {
    if (index >= results.size()) return {};
    return values_of(own(TFE_TensorHandleResolve(results[index].get(), status)));
  }

  Handle new_variable(const std::string& name) {
    return execute("VarHandleOp", {},
                   [&](TFE_Op* op) {
                     TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
                     TFE_OpSetAttrShape(op, "shape", nullptr, 0, status);
                     TFE_OpSetAttrString(op, "shared_name", name.data(), name.size());
                   })
        .at(0);
  }

  Floats read_variable(const Handle& variable) {
    return read(execute("ReadVariableOp", {variable},
                        [](TFE_Op* op) { TFE_OpSetAttrType(op, "dtype", TF_FLOAT); }));
  }

  TFE_ContextOptions* context_options = TFE_NewContextOptions();
  TFE_Context* context = TFE_NewContext(context_options, status);
};

class OwnEager : public Eager {};

TEST_F(Eager, OpsRunAtOnce) {
  const Handle x = handle(floats({1, 2, 3, 4}, {2, 2}));
  EXPECT_EQ(TFE_TensorHandleDataType(x.get()), TF_FLOAT);
  EXPECT_EQ(TFE_TensorHandleDim(x.get(), 1, status), 2);
  EXPECT_EQ(read(execute("Add", {x, x})), (Floats{2, 4, 6, 8}));
  EXPECT_EQ(read(execute("Add", {x, handle(floats({1}))})), (Floats{2, 3, 4, 5}));
  EXPECT_EQ(read(execute("Identity", {x})), (Floats{1, 2, 3, 4}));
  for (const bool flip : {false, true, false}) {
    EXPECT_EQ(read(execute("MatMul", {x, x},
                           [&](TFE_Op* op) { TFE_OpSetAttrBool(op, "transpose_a", flip); })),
              (flip ? Floats{10, 14, 14, 20} : Floats{7, 10, 15, 22}));
  }
  const auto rows = execute("Unpack", {x}, [](TFE_Op* op) { TFE_OpSetAttrInt(op, "num", 2); });
  ASSERT_EQ(rows.size(), 2U);
  const auto joined = execute("ConcatV2", {}, [&](TFE_Op* op) {
    TFE_TensorHandle* parts[] = {rows[1].get(), rows[0].get()};
    TFE_OpAddInputList(op, parts, 2, status);
    TFE_OpAddInput(op, handle(integer(0)).get(), status);
    EXPECT_EQ(TFE_OpGetInputLength(op, "values", status), 2);
  });
  EXPECT_EQ(read(joined), (Floats{3, 4, 1, 2}));
  EXPECT_EQ(read({x}), (Floats{1, 2, 3, 4}));
}

TEST_F(Eager, AnInputDecidesAnAttrThatIsSetLater) {
  const int64_t size = 2;
  const auto filled =
      execute("Fill", {handle(tensor_of(TF_INT64, {1}, &size, 8)), handle(floats({5}))},
              [](TFE_Op* op) { TFE_OpSetAttrType(op, "index_type", TF_INT32); });
  EXPECT_EQ(read(filled), (Floats{5, 5}));
  const auto scaled = execute("LeakyRelu", {handle(floats({-1}))}, [](TFE_Op* op) {
    TFE_OpSetAttrFloat(op, "alpha", 0.5);
    TFE_OpSetAttrFloat(op, "alpha", 0.25);
  });
  EXPECT_EQ(read(scaled), Floats{-0.5});
}

TEST_F(Eager, VariablesAreSharedByNameOrNotAtAll) {
  const std::string anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  const std::vector<Handle> variables = {new_variable(anonymous), new_variable(anonymous),
                                         new_variable("v")};
  float value = 0;
  for (const Handle& one : variables) execute("AssignVariableOp", {one, handle(floats({++value}))});
  const Handle ten = handle(floats({10}));
  execute("AssignAddVariableOp", {variables[0], ten});
  TFE_ContextClearCaches(context);
  EXPECT_EQ(read_variable(variables[0]), Floats{11});
  EXPECT_EQ(read_variable(variables[1]), Floats{2});
  EXPECT_EQ(read_variable(new_variable("v")), Floats{3});
  execute("AssignVariableOp", {variables[1], ten});
  execute("AssignAddVariableOp", {variables[1], ten});
  EXPECT_EQ(read({ten}), Floats{10});
}

TEST_F(Eager, ASeededStreamAdvancesUntilTheCachesAreCleared) {
  const int32_t size = 1;
  const auto draw = [&] {
    return read(
        execute("RandomUniform", {handle(tensor_of(TF_INT32, {1}, &size, 4))}, [](TFE_Op* op) {
          TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
          TFE_OpSetAttrInt(op, "seed", 1);
          TFE_OpSetAttrInt(op, "seed2", 2);
        }));
  };
  const Floats first = draw();
  EXPECT_NE(draw(), first);
  TFE_ContextClearCaches(context);
  EXPECT_EQ(draw(), first);
}

TEST_F(Eager, TensorsAreFormatted) {
  const auto format = [&](const Owned<TF_Tensor>& tensor, int summarize = 3) {
    const auto results = execute("StringFormat", {}, [&](TFE_Op* op) {
      const Handle input = handle(tensor);
      TFE_TensorHandle* inputs = input.get();
      TFE_OpAddInputList(op, &inputs, 1, status);
      TFE_OpSetAttrString(op, "template", "<%s>", 4);
      TFE_OpSetAttrInt(op, "summarize", summarize);
    });
    const auto text = own(TFE_TensorHandleResolve(results.at(0).get(), status));
    return std::string(
        TF_StringGetDataPointer(static_cast<TF_TString*>(TF_TensorData(text.get()))));
  };
  EXPECT_EQ(format(integer(-4)), "<-4>");
  EXPECT_EQ(format(integer(-4), 0), "<...>");
  EXPECT_EQ(format(floats({1.0F / 3, 0.1F, 1e10F, 123456.7F}, {4})),
            "<[0.333333343 0.1 1e+10 123456.703]>");
  EXPECT_EQ(format(floats({1, 2, 3, 4, 5, 6, 7, 8, 9}, {3, 3}), 1),
            "<[[1 ... 3]\n ...\n [7 ... 9]]>");
  EXPECT_EQ(format(floats({1, 2, 3, 4}, {2, 2, 1}), -1), "<[[[1]\n  [2]]\n\n [[3]\n  [4]]]>");
  EXPECT_EQ(format(floats({}, {2, 0})), "<[\n ...]>");
  EXPECT_EQ(format(strings({"a\"\n\1", ""}, {2})), R"(<["a\"\n\001" ""]>)");
  EXPECT_EQ(format(tensor_of(TF_BOOL, {2}, "\1", 2)), "<[1 0]>");
}

TEST_F(Eager, MistakesAreReported) {
  const Handle x = handle(floats({1, 2}, {1, 2}));
  execute("NoSuchOp", {});
  EXPECT_TRUE(failed(TF_NOT_FOUND, "NoSuchOp"));
  execute("MatMul", {x, x});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "[1,2]"));
  execute("Add", {x, handle(integer(1))});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "int32"));
  execute("Add", {x});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  execute("Neg", {x}, {}, 0);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
}

TEST_F(OwnEager, NullsAndGraphOpsAreReported) {
  const Handle x = handle(floats({1}));
  execute("Neg", {nullptr});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "null"));
  execute("Neg", {x}, [](TFE_Op* op) { TFE_OpSetAttrInt(op, nullptr, 1); });
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "null"));
  execute("Assign", {x, x});
  EXPECT_TRUE(failed(TF_UNIMPLEMENTED, "Assign"));
  execute("Enter", {x});
  EXPECT_TRUE(failed(TF_UNIMPLEMENTED, "Enter"));
  TFE_Execute(nullptr, nullptr, nullptr, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "null"));

  const Handle variable = new_variable("v");
  read_variable(variable);
  EXPECT_TRUE(failed(TF_FAILED_PRECONDITION));
  TFE_DeleteContext(std::exchange(context, TFE_NewContext(nullptr, status)));
  read_variable(variable);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "another context"));
}

}  // namespace
