// The headers are C99: a client that joins two strings, one too long to be held inline.
#include <stdio.h>
#include <string.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/c_api.h"

static const char kLong[] = "a string of well over twenty-two bytes";

static void add_text(TFE_Op* op, const char* text, TF_Status* status) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_STRING, NULL, 0, sizeof(TF_TString));
  TF_TString_Init(TF_TensorData(tensor));
  TF_TString_AssignView(TF_TensorData(tensor), text, strlen(text));
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  TFE_OpAddInput(op, handle, status);
  TFE_DeleteTensorHandle(handle);
  TF_DeleteTensor(tensor);
}

int main(void) {
  TF_Status* status = TF_NewStatus();
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_Context* context = TFE_NewContext(options, status);
  TFE_Op* join = TFE_NewOp(context, "StringJoin", status);
  TFE_OpSetAttrInt(join, "N", 2);
  add_text(join, kLong, status);
  add_text(join, "!", status);
  TFE_TensorHandle* result = NULL;
  int count = 1;
  TFE_Execute(join, &result, &count, status);
  if (TF_GetCode(status) != TF_OK) {
    fprintf(stderr, "%s\n", TF_Message(status));
    return 1;
  }

  TF_Tensor* joined = TFE_TensorHandleResolve(result, status);
  const char* text = TF_TString_GetDataPointer(TF_TensorData(joined));
  const int is_right = strcmp(text, "a string of well over twenty-two bytes!") == 0;
  printf("%s: %s\n", TF_Version(), text);
  TF_DeleteTensor(joined);
  TFE_DeleteTensorHandle(result);
  TFE_DeleteOp(join);
  TFE_DeleteContext(context);
  TFE_DeleteContextOptions(options);
  TF_DeleteStatus(status);
  return is_right ? 0 : 1;
}
