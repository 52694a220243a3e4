#include "client.h"

namespace {

bool is_same(TF_Output a, TF_Output b) { return a.oper == b.oper && a.index == b.index; }

TEST_F(Api, NodesTellTheirEdges) {
  const TF_Output x = placeholder("x");
  const TF_Output first = node("NoOp", "first");
  const TF_Output sum = node("AddN", "sum", {}, [&](auto* d) {
    const TF_Output terms[] = {x, x};
    TF_AddInputList(d, terms, 2);
    TF_AddControlInput(d, first.oper);
    TF_SetDevice(d, "/device:CPU:0");
  });
  ASSERT_TRUE(is_ok());
  EXPECT_STREQ(TF_OperationName(sum.oper), "sum");
  EXPECT_STREQ(TF_OperationOpType(sum.oper), "AddN");
  EXPECT_STREQ(TF_OperationDevice(sum.oper), "/device:CPU:0");
  EXPECT_EQ(TF_OperationNumInputs(sum.oper), 2);
  EXPECT_EQ(TF_OperationInputListLength(sum.oper, "inputs", status), 2);
  EXPECT_EQ(TF_OperationOutputListLength(sum.oper, "sum", status), 1);
  EXPECT_EQ(TF_OperationOutputListLength(sum.oper, "other", status), -1);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "other"));
  EXPECT_TRUE(is_same(TF_OperationInput({sum.oper, 1}), x));

  TF_Input consumers[2] = {};
  EXPECT_EQ(TF_OperationOutputConsumers(x, consumers, 1), 2);
  EXPECT_EQ(consumers[0].oper, sum.oper);
  EXPECT_EQ(consumers[1].oper, nullptr);
  TF_Operation* other = nullptr;
  EXPECT_EQ(TF_OperationGetControlInputs(sum.oper, &other, 1), 1);
  EXPECT_EQ(other, first.oper);
  EXPECT_EQ(TF_OperationGetControlOutputs(first.oper, &other, 1), 1);
  EXPECT_EQ(other, sum.oper);
  EXPECT_EQ(count_nodes(), 3);
  EXPECT_EQ(named("absent").oper, nullptr);

  const TF_Output assign = node("Assign", "assign", {variable("v"), x});
  EXPECT_EQ(static_cast<int>(TF_OperationOutputType(assign)), 101);
  EXPECT_EQ(static_cast<int>(TF_OperationInputType({assign.oper, 0})), 101);
  EXPECT_EQ(TF_OperationInputType({assign.oper, 1}), TF_FLOAT);
}

TEST_F(Api, ShapesAreInferredAndRefined) {
  const TF_Output x = placeholder("x");
  EXPECT_EQ(TF_GraphGetTensorNumDims(graph, x, status), -1);
  TF_GraphGetTensorShape(graph, x, nullptr, -1, status);
  EXPECT_TRUE(is_ok());
  Dims dims = {-1, 2};
  TF_GraphSetTensorShape(graph, x, dims.data(), 2, status);
  const TF_Output y = node("MatMul", "y", {x, constant("w", floats({1, 2, 3, 4, 5, 6}, {2, 3}))});
  TF_GraphGetTensorShape(graph, y, dims.data(), 2, status);
  EXPECT_EQ(dims, (Dims{-1, 3}));
  TF_GraphGetTensorShape(graph, y, dims.data(), 1, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  TF_GraphSetTensorShape(graph, x, dims.data(), 2, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));

  TF_Tensor* value = nullptr;
  EXPECT_EQ(TF_TryEvaluateConstant(graph, y, &value, status), 0);
  ASSERT_EQ(TF_TryEvaluateConstant(graph, node("Neg", "minus", {named("w")}), &value, status), 1);
  EXPECT_EQ(values_of(own(value)), (Floats{-1, -2, -3, -4, -5, -6}));
}

TEST_F(Api, AttrsAreReadBack) {
  const Dims shape = {2, -1};
  TF_Operation* oper = node("FIFOQueueV2", "queue", {}, [&](auto* d) {
                         const TF_DataType types[] = {TF_FLOAT, TF_INT64};
                         const int64_t* shapes[] = {shape.data(), nullptr};
                         const int ranks[] = {1, 0};
                         TF_SetAttrTypeList(d, "component_types", types, 2);
                         TF_SetAttrShapeList(d, "shapes", shapes, ranks, 2);
                         TF_SetAttrString(d, "shared_name", "name", 4);
                         const void* texts[] = {"ab", "cde"};
                         const size_t lengths[] = {2, 3};
                         TF_SetAttrStringList(d, "_texts", texts, lengths, 2);
                         TF_SetAttrFloat(d, "_rate", 0.5);
                         TF_SetAttrShape(d, "_shape", shape.data(), 2);
                         TF_SetAttrIntList(d, "_sizes", shape.data(), 2);
                       }).oper;
  ASSERT_TRUE(is_ok());
  const auto metadata = [&](const char* name) {
    const TF_AttrMetadata found = TF_OperationGetAttrMetadata(oper, name, status);
    return Dims{found.is_list, found.list_size, found.type, found.total_size};
  };
  EXPECT_EQ(metadata("shared_name"), (Dims{0, -1, TF_ATTR_STRING, 4}));
  EXPECT_EQ(metadata("_texts"), (Dims{1, 2, TF_ATTR_STRING, 5}));
  EXPECT_EQ(metadata("shapes"), (Dims{1, 2, TF_ATTR_SHAPE, 1}));
  EXPECT_EQ(metadata("_shape"), (Dims{0, -1, TF_ATTR_SHAPE, 2}));
  EXPECT_EQ(metadata("component_types"), (Dims{1, 2, TF_ATTR_TYPE, -1}));
  EXPECT_EQ(TF_OperationGetNumAttrs(oper), 9);

  int64_t capacity = 0;
  TF_OperationGetAttrInt(oper, "capacity", &capacity, status);
  EXPECT_EQ(capacity, -1);
  float rate = 0;
  TF_OperationGetAttrFloat(oper, "_rate", &rate, status);
  EXPECT_EQ(rate, 0.5);
  Dims dims(2);
  TF_OperationGetAttrShape(oper, "_shape", dims.data(), 2, status);
  EXPECT_EQ(dims, shape);
  dims = {0, 0};
  TF_OperationGetAttrIntList(oper, "_sizes", dims.data(), 1, status);
  EXPECT_EQ(dims, (Dims{2, 0}));
  TF_DataType types[2];
  TF_OperationGetAttrTypeList(oper, "component_types", types, 2, status);
  EXPECT_EQ(types[1], TF_INT64);

  int64_t* shapes[2];
  int ranks[2];
  TF_OperationGetAttrShapeList(oper, "shapes", shapes, ranks, 2, dims.data(), 1, status);
  EXPECT_EQ((Dims{shapes[0][0], ranks[0], ranks[1]}), (Dims{2, 1, 0}));
  void* texts[2];
  size_t lengths[2];
  char storage[5];
  TF_OperationGetAttrStringList(oper, "_texts", texts, lengths, 2, storage, 5, status);
  EXPECT_EQ(std::string(static_cast<char*>(texts[1]), lengths[1]), "cde");
  TF_OperationGetAttrStringList(oper, "_texts", texts, lengths, 2, storage, 4, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  TF_OperationGetAttrFloat(oper, "capacity", &rate, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  metadata("absent");
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "absent"));

  TF_Tensor* value = nullptr;
  TF_OperationGetAttrTensor(constant("c", floats({7, 7}, {2})).oper, "value", &value, status);
  EXPECT_EQ(values_of(own(value)), (Floats{7, 7}));
  const auto op_def = own(TF_NewBuffer());
  TF_GraphGetOpDef(graph, "Neg", op_def.get(), status);
  EXPECT_TRUE(
      bytes_of(op_def).starts_with(field(1, "Neg") + field(2, field(1, "x") + field(4, "T"))));
  EXPECT_NE(bytes_of(own(TF_GetAllOpList())).find(field(1, "Conv2D")), std::string::npos);
}

TEST_F(Api, ANodeThatIsWrongIsNotAdded) {
  const TF_Output x = constant("x", floats({1, 2}, {2}));
  const TF_Output n = constant("n", integer(1));
  const auto is_refused = [&](TF_Output result) {
    return result.oper == nullptr ? failed(TF_INVALID_ARGUMENT) : testing::AssertionFailure();
  };
  EXPECT_TRUE(is_refused(placeholder("x")));
  EXPECT_TRUE(is_refused(node("Placeholder", "y")));
  EXPECT_TRUE(is_refused(node("Add", "y", {x})));
  EXPECT_TRUE(is_refused(node("Add", "y", {x, x, x})));
  EXPECT_TRUE(is_refused(node("Add", "y", {x, n})));
  EXPECT_TRUE(is_refused(node("AddN", "y", {x, x})));
  EXPECT_TRUE(is_refused(node("Sin", "y", {n})));
  EXPECT_TRUE(is_refused(node("MatMul", "y", {x, x})));
  EXPECT_TRUE(is_refused(node("Assign", "y", {x, x})));
  EXPECT_TRUE(
      is_refused(node("LeakyRelu", "y", {x}, [](auto* d) { TF_SetAttrBool(d, "alpha", 1); })));
  EXPECT_EQ(node("NoSuchOp", "y").oper, nullptr);
  EXPECT_NE(std::string(TF_Message(status)).find("NoSuchOp"), std::string::npos);
  EXPECT_EQ(count_nodes(), 2);
}

TEST_F(OwnApi, NullsAndStrangersAreReported) {
  const TF_Output stranger = placeholder("stranger");
  start_new_graph();
  const TF_Output x = placeholder("x");
  node("Neg", "y", {stranger});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "another graph"));
  node("Neg", "y", {named("absent")});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "null"));
  node("Neg", "y", {{x.oper, 3}});
  EXPECT_TRUE(failed(TF_OUT_OF_RANGE, "no output 3"));
  TF_GraphGetTensorNumDims(graph, {x.oper, 1}, status);
  EXPECT_TRUE(failed(TF_OUT_OF_RANGE));
  placeholder("no spaces");
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "no spaces"));
  node("Neg", nullptr, {x});
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "name is null"));
  node("Neg", "y", {x}, [](auto* d) { TF_SetAttrIntList(d, "_sizes", nullptr, 2); });
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "_sizes"));
  node("Neg", "y", {x}, [](auto* d) { TF_SetAttrInt(d, "colour", 2); });
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "colour"));
  node("Const", "y", {}, [&](auto* d) {
    TF_SetAttrType(d, "dtype", TF_DOUBLE);
    TF_SetAttrTensor(d, "value", floats({1}).get(), status);
  });
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  EXPECT_EQ(count_nodes(), 1);

  TF_FinishOperation(TF_NewOperation(nullptr, "NoOp", "y"), status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "graph is null"));
  TF_AddInput(nullptr, x);
  EXPECT_EQ(TF_FinishOperation(nullptr, nullptr), nullptr);
  TF_GraphToGraphDef(graph, exported().get(), status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "not empty"));
  EXPECT_EQ(TF_OperationName(nullptr), nullptr);
  EXPECT_EQ(TF_OperationInput({x.oper, 0}).oper, nullptr);
  EXPECT_EQ(TF_LoadLibrary("ops.so", status), nullptr);
  EXPECT_TRUE(failed(TF_UNIMPLEMENTED, "op libraries"));
}

TEST_F(Api, ImportsArePrefixedAndRewired) {
  node("Mul", "y", {placeholder("x"), constant("two", floats({2}))});
  const auto doubling = exported();
  start_new_graph();
  const Owned<TF_ImportGraphDefOptions> owned(TF_NewImportGraphDefOptions(),
                                              TF_DeleteImportGraphDefOptions);
  TF_ImportGraphDefOptions* how = owned.get();
  TF_GraphImportGraphDef(graph, doubling.get(), how, status);
  ASSERT_TRUE(is_ok());
  TF_GraphImportGraphDef(graph, doubling.get(), how, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "already exists"));
  TF_ImportGraphDefOptionsSetUniquifyNames(how, 1);
  TF_GraphImportGraphDef(graph, doubling.get(), how, status);
  EXPECT_NE(named("y_1").oper, nullptr);

  TF_Operation* first = node("NoOp", "first").oper;
  TF_ImportGraphDefOptionsSetPrefix(how, "y");
  TF_ImportGraphDefOptionsSetUniquifyPrefix(how, 1);
  TF_ImportGraphDefOptionsAddInputMapping(how, "x", 0, named("y"));
  TF_ImportGraphDefOptionsAddInputMapping(how, "absent", 4, named("y"));
  TF_ImportGraphDefOptionsAddControlDependency(how, first);
  TF_ImportGraphDefOptionsAddReturnOutput(how, "y", 0);
  TF_ImportGraphDefOptionsAddReturnOutput(how, "x", 0);
  TF_ImportGraphDefOptionsAddReturnOperation(how, "two");
  const Owned<TF_ImportGraphDefResults> results(
      TF_GraphImportGraphDefWithResults(graph, doubling.get(), how, status),
      TF_DeleteImportGraphDefResults);
  ASSERT_TRUE(is_ok());

  int count = 0;
  TF_Output* outputs = nullptr;
  TF_ImportGraphDefResultsReturnOutputs(results.get(), &count, &outputs);
  ASSERT_EQ(count, 2);
  EXPECT_STREQ(TF_OperationName(outputs[0].oper), "y_2/y");
  EXPECT_TRUE(is_same(outputs[1], named("y")));
  EXPECT_EQ(values_of(run(outputs[0], {{named("x"), floats({3})}})), Floats{12});
  TF_Operation** opers = nullptr;
  TF_ImportGraphDefResultsReturnOperations(results.get(), &count, &opers);
  EXPECT_EQ(TF_OperationNumControlInputs(opers[0]), 1);
  EXPECT_EQ(TF_OperationNumControlInputs(outputs[0].oper), 0);
  const char** names = nullptr;
  int* indices = nullptr;
  TF_ImportGraphDefResultsMissingUnusedInputMappings(results.get(), &count, &names, &indices);
  ASSERT_EQ(count, 1);
  EXPECT_STREQ(names[0], "absent");
  EXPECT_EQ(indices[0], 4);
}

TEST_F(Api, AnImportThatFailsAddsNothing) {
  placeholder("x");
  const std::string good = bytes_of(exported());
  const std::string two_inputs =
      field(1, field(1, "y") + field(2, "Neg") + field(3, "x") + field(3, "x"));
  start_new_graph();
  const Owned<TF_ImportGraphDefOptions> how(TF_NewImportGraphDefOptions(),
                                            TF_DeleteImportGraphDefOptions);
  const auto import = [&](const std::string& bytes) {
    TF_GraphImportGraphDef(graph, own(TF_NewBufferFromString(bytes.data(), bytes.size())).get(),
                           how.get(), status);
  };
  session = TF_NewSession(graph, options, status);
  for (const std::string& bad : {good + two_inputs, good.substr(0, 9)}) {
    import(bad);
    EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
    EXPECT_EQ(count_nodes(), 0);
  }
  import(good);
  EXPECT_EQ(values_of(run(node("Neg", "y", {named("x")}), {{named("x"), floats({5})}})),
            Floats{-5});
}

TEST_F(Api, Gradients) {
  TF_Output xs[] = {placeholder("a"), placeholder("b")};
  TF_Output y = node("Mul", "y", {node("Square", "square", {xs[0]}), xs[1]});
  const Feeds feeds = {{xs[0], floats({3})}, {xs[1], floats({5})}};
  TF_Output dy[2];
  TF_AddGradients(graph, &y, 1, xs, 2, nullptr, status, dy);
  ASSERT_TRUE(is_ok());
  EXPECT_TRUE(std::string(TF_OperationName(dy[0].oper)).starts_with("gradients/"));
  EXPECT_EQ(values_of(run(dy[0], feeds)), Floats{30});
  EXPECT_EQ(values_of(run(dy[1], feeds)), Floats{9});

  TF_Output seed = constant("seed", floats({2}));
  TF_AddGradientsWithPrefix(graph, "scaled", &y, 1, xs, 1, &seed, status, dy);
  EXPECT_TRUE(std::string(TF_OperationName(dy[0].oper)).starts_with("scaled/"));
  EXPECT_EQ(values_of(run(dy[0], feeds)), Floats{60});
  TF_AddGradientsWithPrefix(graph, "scaled", &y, 1, xs, 1, nullptr, status, dy);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "scaled"));
  TF_AddGradients(graph, &y, 1, &seed, 1, nullptr, status, dy);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT, "seed"));
}

TEST_F(OwnApi, ALoopRunsAndHasAGradient) {
  TF_Output x = placeholder("x");
  TF_WhileParams loop = TF_NewWhile(graph, &x, 1, status);
  ASSERT_TRUE(is_ok());
  TF_Graph* outer = std::exchange(graph, loop.cond_graph);
  loop.cond_output = node("Less", "less", {loop.cond_inputs[0], constant("limit", floats({50}))});
  graph = loop.body_graph;
  loop.body_outputs[0] = node("Add", "twice", {loop.body_inputs[0], loop.body_inputs[0]});
  loop.name = "loop";
  graph = outer;
  TF_Output y;
  TF_FinishWhile(&loop, status, &y);
  ASSERT_TRUE(is_ok());
  TF_Output dy;
  TF_AddGradients(graph, &y, 1, &x, 1, nullptr, status, &dy);
  ASSERT_TRUE(is_ok());
  EXPECT_EQ(values_of(run(y, {{x, floats({3})}})), Floats{96});
  EXPECT_EQ(values_of(run(dy, {{x, floats({3})}})), Floats{32});

  const TF_WhileParams unfinished = TF_NewWhile(graph, &x, 1, status);
  TF_FinishWhile(&unfinished, status, &y);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
}

TEST_F(Api, AFunctionIsCalledAndExported) {
  const TF_Output inputs[] = {placeholder("A"), placeholder("B")};
  const TF_Output output =
      node("Sub", "difference", {node("Square", "square", {inputs[0]}), inputs[1]});
  const Owned<TF_Function> function(TF_GraphToFunction(graph, "F", 0, -1, nullptr, 2, inputs, 1,
                                                       &output, nullptr, nullptr, nullptr, status),
                                    TF_DeleteFunction);
  ASSERT_TRUE(is_ok());
  EXPECT_EQ(TF_GraphToFunction(graph, "G", 0, 1, &output.oper, 2, inputs, 1, &output, nullptr,
                               nullptr, nullptr, status),
            nullptr);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));

  start_new_graph();
  TF_GraphCopyFunction(graph, function.get(), nullptr, status);
  const TF_Output x = placeholder("x");
  node("F", "y", {node("F", "inner", {x, x}), x});
  ASSERT_TRUE(is_ok());
  const auto graph_def = exported();
  start_new_graph();
  const Owned<TF_ImportGraphDefOptions> how(TF_NewImportGraphDefOptions(),
                                            TF_DeleteImportGraphDefOptions);
  TF_GraphImportGraphDef(graph, graph_def.get(), how.get(), status);
  EXPECT_EQ(TF_GraphNumFunctions(graph), 1);
  EXPECT_EQ(values_of(run(named("y"), {{named("x"), floats({3})}})), Floats{33});
}

}  // namespace
