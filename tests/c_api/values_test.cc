#include <cerrno>

#include "client.h"

namespace {

std::string text_of(const TF_TString& text) {
  return {TF_StringGetDataPointer(&text), TF_StringGetSize(&text)};
}

TEST_F(Api, AStatusHoldsACodeAMessageAndPayloads) {
  EXPECT_STREQ(TF_Message(status), "");
  TF_SetStatus(status, TF_ABORTED, "stopped");
  EXPECT_TRUE(failed(TF_ABORTED, "stopped"));
  TF_SetPayload(status, "key", "value");
  std::string seen;
  TF_ForEachPayload(
      status,
      [](const char* key, const char* value, void* all) {
        *static_cast<std::string*>(all) += std::string(key) + value;
      },
      &seen);
  EXPECT_EQ(seen, "keyvalue");
  TF_SetStatusFromIOError(status, ENOENT, "a.pb");
  EXPECT_TRUE(failed(TF_NOT_FOUND, "a.pb"));
  placeholder("x");
  EXPECT_TRUE(is_ok());
  EXPECT_STREQ(TF_Message(status), "");
}

TEST_F(Api, ElementSizes) {
  const std::vector<size_t> sizes = {4, 8, 4, 1, 2,  1, 0, 8, 8, 1, 1, 1, 4,
                                     2, 2, 2, 2, 16, 2, 0, 0, 4, 8, 1, 1};
  for (size_t i = 0; i < sizes.size(); ++i) {
    EXPECT_EQ(TF_DataTypeSize(static_cast<TF_DataType>(i + 1)), sizes[i]) << i + 1;
  }
}

TEST_F(Api, ATensorGivesItsMemoryBackOnce) {
  alignas(64) float data[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  const int64_t dims[] = {2, 3};
  int calls = 0;
  const auto wrap = [&](float* start, size_t length) {
    const auto count = [](void*, size_t, void* counter) { ++*static_cast<int*>(counter); };
    return own(TF_NewTensor(TF_FLOAT, dims, 2, start, length, count, &calls));
  };
  auto tensor = wrap(data, 24);
  EXPECT_EQ(TF_TensorData(tensor.get()), data);
  EXPECT_EQ(TF_Dim(tensor.get(), 1), 3);
  EXPECT_EQ(TF_TensorMaybeMove(tensor.get()), nullptr);
  EXPECT_EQ(calls, 0);
  tensor = nullptr;
  EXPECT_EQ(calls, 1);

  tensor = wrap(data + 1, 24);
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(TF_TensorIsAligned(tensor.get()));
  EXPECT_EQ(values_of(tensor), (Floats{2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(wrap(data, 20), nullptr);
  EXPECT_EQ(calls, 3);
}

TEST_F(Api, ABitcastSharesMemory) {
  auto from = floats({1, 2}, {2});
  const auto to = integer(0);
  const int64_t dims[] = {2, 4};
  TF_TensorBitcastFrom(from.get(), TF_UINT8, to.get(), dims, 1, status);
  EXPECT_TRUE(failed(TF_INVALID_ARGUMENT));
  TF_TensorBitcastFrom(from.get(), TF_UINT8, to.get(), dims, 2, status);
  EXPECT_EQ(TF_TensorData(to.get()), TF_TensorData(from.get()));
  from = nullptr;
  EXPECT_EQ(static_cast<uint8_t*>(TF_TensorData(to.get()))[7], 0x40);
}

TEST_F(Api, TheHeadersAndTheLibraryAgreeOnStrings) {
  TF_TString text;
  TF_StringInit(&text);
  std::string expected;
  for (int i = 0; i < 70; ++i) {
    EXPECT_EQ(text_of(text), expected);
    EXPECT_EQ(TF_StringGetType(&text), i <= 22 ? TF_TSTR_SMALL : TF_TSTR_LARGE);
    expected += static_cast<char>(i);
    TF_TString_AppendN(&text, &expected.back(), 1);
  }
  TF_TString_Append(&text, &text);
  EXPECT_EQ(text_of(text), expected + expected);

  TF_TString other;
  TF_TString_Init(&other);
  TF_TString_Move(&other, &text);
  EXPECT_EQ(text_of(text), "");
  TF_TString_Assign(&text, &other);
  TF_StringDealloc(&other);
  EXPECT_EQ(text_of(text), expected + expected);

  const char* word = "view";
  TF_StringAssignView(&text, word, 4);
  EXPECT_EQ(TF_TString_GetDataPointer(&text), word);
  TF_TString_GetMutableDataPointer(&text)[0] = 'V';
  TF_TString_Resize(&text, 6, '!');
  EXPECT_EQ(text_of(text), "View!!");
  TF_TString_Dealloc(&text);
}

TEST_F(Api, StringsPassThroughARun) {
  const Strings texts = {"", std::string("a\0b", 3), std::string(100, 'x')};
  const TF_Output x = placeholder("x", TF_STRING);
  const auto result = run(node("Identity", "y", {x}), {{x, strings(texts, {3})}});
  ASSERT_TRUE(is_ok());
  EXPECT_EQ(TF_TensorByteSize(result.get()), 3 * sizeof(TF_TString));
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(text_of(static_cast<TF_TString*>(TF_TensorData(result.get()))[i]), texts[i]);
  }
}

TEST_F(OwnApi, ImpossibleTensorsAreNull) {
  const int64_t huge[] = {int64_t{1} << 40, int64_t{1} << 40};
  const int64_t negative[] = {-1};
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, huge, 2, 0), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, negative, 1, 4), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, nullptr, 1, 4), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, nullptr, -1, 4), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_FLOAT, nullptr, 0, SIZE_MAX), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_STRING, nullptr, 0, 9), nullptr);
  EXPECT_EQ(TF_AllocateTensor(TF_RESOURCE, nullptr, 0, 64), nullptr);
  EXPECT_EQ(TF_NewTensor(TF_FLOAT, nullptr, 0, nullptr, 4, nullptr, nullptr), nullptr);

  const auto small = floats({1});
  TF_SetShape(small.get(), huge, 1);
  EXPECT_EQ(TF_NumDims(small.get()), 0);
  EXPECT_EQ(TF_Dim(small.get(), 0), -1);
  EXPECT_EQ(TF_TensorData(nullptr), nullptr);
}

}  // namespace
