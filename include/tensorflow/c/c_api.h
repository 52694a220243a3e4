// TensorFlow 2's C API for graphs and sessions, as suiro implements it.
//
// - What a TF_New function returns is the caller's, until the matching TF_Delete, which takes null.
// - Arguments are copied, unless a comment says otherwise.
// - After a failure, a pointer result is null and a number is -1 or 0. A null object or an index
// out
//   of range is such a failure, and goes unreported only if there is no status.
// - Threads may share a graph or a session. Every other object is for one thread at a time.
// - A negative `num_dims` means an unknown rank, and a size of -1 an unknown size.
#ifndef TENSORFLOW_C_C_API_H_
#define TENSORFLOW_C_C_API_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_attrtype.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/c/tf_tstring.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The version of TensorFlow whose C API this is, then "+suiro." and suiro's own.
TF_CAPI_EXPORT const char* TF_Version(void);

typedef struct TF_StringView {
  const char* data;
  size_t len;
} TF_StringView;

/// Replaces the contents of `to` with the TensorProto in `from`.
TF_CAPI_EXPORT void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status);

// ---- Graphs ----

typedef struct TF_Graph TF_Graph;
/// A node. It and its strings last as long as its graph, or any session on that graph.
typedef struct TF_Operation TF_Operation;

typedef struct TF_Input {
  TF_Operation* oper;
  int index;
} TF_Input;

typedef struct TF_Output {
  TF_Operation* oper;
  int index;
} TF_Output;

TF_CAPI_EXPORT TF_Graph* TF_NewGraph(void);
/// Sessions on the graph stay usable.
TF_CAPI_EXPORT void TF_DeleteGraph(TF_Graph* graph);

/// Null if there is none.
TF_CAPI_EXPORT TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name);
/// Start with `*position` 0. Gives each node, oldest first, and then null.
TF_CAPI_EXPORT TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position);

/// -1 if the rank is unknown.
TF_CAPI_EXPORT int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status);
/// `num_dims` must be what TF_GraphGetTensorNumDims gives.
TF_CAPI_EXPORT void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims,
                                           int num_dims, TF_Status* status);
/// Adds to what is known of a shape, and fails if that contradicts it.
TF_CAPI_EXPORT void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims,
                                           int num_dims, TF_Status* status);
/// If `output` depends on no feed and no state, gives 1 and a tensor for the caller to delete.
TF_CAPI_EXPORT unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output,
                                                    TF_Tensor** result, TF_Status* status);

TF_CAPI_EXPORT void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status);
TF_CAPI_EXPORT void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status);
TF_CAPI_EXPORT void TF_GraphGetOpDef(TF_Graph* graph, const char* op_type, TF_Buffer* op_def,
                                     TF_Status* status);
/// An OpList of every op that suiro has, for the caller to delete.
TF_CAPI_EXPORT TF_Buffer* TF_GetAllOpList(void);

// ---- Adding nodes ----

/// A node in the making. A mistake in a call that has no status is reported by TF_FinishOperation.
typedef struct TF_OperationDescription TF_OperationDescription;

TF_CAPI_EXPORT TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type,
                                                        const char* name);
/// Frees `description`, and adds its node unless that fails. Attrs that follow from the inputs, or
/// that have defaults, need not have been set.
TF_CAPI_EXPORT TF_Operation* TF_FinishOperation(TF_OperationDescription* description,
                                                TF_Status* status);
/// The same as the two above.
TF_CAPI_EXPORT TF_OperationDescription* TF_NewOperationLocked(TF_Graph* graph, const char* op_type,
                                                              const char* name);
TF_CAPI_EXPORT TF_Operation* TF_FinishOperationLocked(TF_OperationDescription* description,
                                                      TF_Status* status);

/// Call one of these two for each of the op's arguments, in order.
TF_CAPI_EXPORT void TF_AddInput(TF_OperationDescription* description, TF_Output input);
TF_CAPI_EXPORT void TF_AddInputList(TF_OperationDescription* description, const TF_Output* inputs,
                                    int count);
TF_CAPI_EXPORT void TF_AddControlInput(TF_OperationDescription* description, TF_Operation* input);
/// These two are only recorded: every node runs on the CPU.
TF_CAPI_EXPORT void TF_SetDevice(TF_OperationDescription* description, const char* device);
TF_CAPI_EXPORT void TF_ColocateWith(TF_OperationDescription* description, TF_Operation* other);

TF_CAPI_EXPORT void TF_SetAttrString(TF_OperationDescription* description, const char* name,
                                     const void* value, size_t length);
TF_CAPI_EXPORT void TF_SetAttrStringList(TF_OperationDescription* description, const char* name,
                                         const void* const* values, const size_t* lengths,
                                         int count);
TF_CAPI_EXPORT void TF_SetAttrInt(TF_OperationDescription* description, const char* name,
                                  int64_t value);
TF_CAPI_EXPORT void TF_SetAttrIntList(TF_OperationDescription* description, const char* name,
                                      const int64_t* values, int count);
TF_CAPI_EXPORT void TF_SetAttrFloat(TF_OperationDescription* description, const char* name,
                                    float value);
TF_CAPI_EXPORT void TF_SetAttrFloatList(TF_OperationDescription* description, const char* name,
                                        const float* values, int count);
TF_CAPI_EXPORT void TF_SetAttrBool(TF_OperationDescription* description, const char* name,
                                   unsigned char value);
TF_CAPI_EXPORT void TF_SetAttrBoolList(TF_OperationDescription* description, const char* name,
                                       const unsigned char* values, int count);
TF_CAPI_EXPORT void TF_SetAttrType(TF_OperationDescription* description, const char* name,
                                   TF_DataType value);
TF_CAPI_EXPORT void TF_SetAttrTypeList(TF_OperationDescription* description, const char* name,
                                       const TF_DataType* values, int count);
TF_CAPI_EXPORT void TF_SetAttrShape(TF_OperationDescription* description, const char* name,
                                    const int64_t* dims, int num_dims);
TF_CAPI_EXPORT void TF_SetAttrShapeList(TF_OperationDescription* description, const char* name,
                                        const int64_t* const* dims, const int* num_dims, int count);
TF_CAPI_EXPORT void TF_SetAttrTensor(TF_OperationDescription* description, const char* name,
                                     TF_Tensor* value, TF_Status* status);
TF_CAPI_EXPORT void TF_SetAttrTensorList(TF_OperationDescription* description, const char* name,
                                         TF_Tensor* const* values, int count, TF_Status* status);
TF_CAPI_EXPORT void TF_SetAttrFuncName(TF_OperationDescription* description, const char* name,
                                       const char* function, size_t length);
TF_CAPI_EXPORT void TF_SetAttrPlaceholder(TF_OperationDescription* description, const char* name,
                                          const char* placeholder);
/// These take serialized TensorShapeProtos, and an AttrValue.
TF_CAPI_EXPORT void TF_SetAttrTensorShapeProto(TF_OperationDescription* description,
                                               const char* name, const void* proto, size_t length,
                                               TF_Status* status);
TF_CAPI_EXPORT void TF_SetAttrTensorShapeProtoList(TF_OperationDescription* description,
                                                   const char* name, const void* const* protos,
                                                   const size_t* lengths, int count,
                                                   TF_Status* status);
TF_CAPI_EXPORT void TF_SetAttrValueProto(TF_OperationDescription* description, const char* name,
                                         const void* proto, size_t length, TF_Status* status);

// ---- Inspecting nodes ----

TF_CAPI_EXPORT const char* TF_OperationName(TF_Operation* oper);
TF_CAPI_EXPORT const char* TF_OperationOpType(TF_Operation* oper);
TF_CAPI_EXPORT const char* TF_OperationDevice(TF_Operation* oper);
TF_CAPI_EXPORT void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* node_def,
                                          TF_Status* status);

TF_CAPI_EXPORT int TF_OperationNumInputs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationNumOutputs(TF_Operation* oper);
/// For a ref variable, these give its type plus 100.
TF_CAPI_EXPORT TF_DataType TF_OperationInputType(TF_Input input);
TF_CAPI_EXPORT TF_DataType TF_OperationOutputType(TF_Output output);
/// How many tensors one argument of the op's signature stands for.
TF_CAPI_EXPORT int TF_OperationInputListLength(TF_Operation* oper, const char* argument,
                                               TF_Status* status);
TF_CAPI_EXPORT int TF_OperationOutputListLength(TF_Operation* oper, const char* argument,
                                                TF_Status* status);

/// The output that feeds `input`.
TF_CAPI_EXPORT TF_Output TF_OperationInput(TF_Input input);
TF_CAPI_EXPORT int TF_OperationOutputNumConsumers(TF_Output output);
TF_CAPI_EXPORT int TF_OperationNumControlInputs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationNumControlOutputs(TF_Operation* oper);
/// Each of these writes at most `room` items. The number returned is how many there are.
TF_CAPI_EXPORT void TF_OperationAllInputs(TF_Operation* oper, TF_Output* inputs, int room);
TF_CAPI_EXPORT int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int room);
TF_CAPI_EXPORT int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** inputs,
                                                int room);
TF_CAPI_EXPORT int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** outputs,
                                                 int room);

/// Attrs are numbered in the order of their names. A name is written with no final zero.
TF_CAPI_EXPORT int TF_OperationGetNumAttrs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationGetAttrNameLength(TF_Operation* oper, int index);
TF_CAPI_EXPORT void TF_OperationGetAttrName(TF_Operation* oper, int index, char* name,
                                            TF_Status* status);

typedef struct TF_AttrMetadata {
  unsigned char is_list;
  /// -1 unless it is a list.
  int64_t list_size;
  TF_AttrType type;
  /// All the bytes of its strings, or all the dimensions of its shapes; otherwise -1.
  int64_t total_size;
} TF_AttrMetadata;

TF_CAPI_EXPORT TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* name,
                                                           TF_Status* status);

/// The getters fail if the attr is absent or of another kind, and write at most `room` items.
/// Tensors and buffers that they make are the caller's.
TF_CAPI_EXPORT void TF_OperationGetAttrString(TF_Operation* oper, const char* name, void* value,
                                              size_t room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrInt(TF_Operation* oper, const char* name, int64_t* value,
                                           TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrIntList(TF_Operation* oper, const char* name,
                                               int64_t* values, int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrFloat(TF_Operation* oper, const char* name, float* value,
                                             TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* name,
                                                 float* values, int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrBool(TF_Operation* oper, const char* name,
                                            unsigned char* value, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* name,
                                                unsigned char* values, int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrType(TF_Operation* oper, const char* name,
                                            TF_DataType* value, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* name,
                                                TF_DataType* values, int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrShape(TF_Operation* oper, const char* name, int64_t* dims,
                                             int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrTensor(TF_Operation* oper, const char* name,
                                              TF_Tensor** value, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* name,
                                                  TF_Tensor** values, int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* name,
                                                        TF_Buffer* value, TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* name,
                                                            TF_Buffer** values, int room,
                                                            TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* name,
                                                  TF_Buffer* value, TF_Status* status);
/// These two pack the items into `storage`, which needs the metadata's `total_size`, and point to
/// each of them there.
TF_CAPI_EXPORT void TF_OperationGetAttrStringList(TF_Operation* oper, const char* name,
                                                  void** values, size_t* lengths, int room,
                                                  void* storage, size_t storage_size,
                                                  TF_Status* status);
TF_CAPI_EXPORT void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* name,
                                                 int64_t** dims, int* num_dims, int room,
                                                 int64_t* storage, int storage_size,
                                                 TF_Status* status);

// ---- Importing ----

/// Source names are those of the GraphDef, without the prefix.
typedef struct TF_ImportGraphDefOptions TF_ImportGraphDefOptions;

TF_CAPI_EXPORT TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions(void);
TF_CAPI_EXPORT void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* options);
/// Puts the new nodes in the name scope `prefix`.
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* options,
                                                      const char* prefix);
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* options,
                                                             const char* device);
/// Gives a suffix to a name, or to a prefix, that is taken. Otherwise a taken name is an error.
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* options,
                                                             unsigned char enable);
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* options,
                                                              unsigned char enable);
/// Nodes that take the source, or wait for it, get `replacement` in its place.
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* options,
                                                            const char* source, int index,
                                                            TF_Output replacement);
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsRemapControlDependency(
    TF_ImportGraphDefOptions* options, const char* source, TF_Operation* replacement);
/// Makes every new node run after `oper`.
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* options,
                                                                 TF_Operation* oper);
/// Ask for outputs and nodes among the results. A mapped output gives its replacement.
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* options,
                                                            const char* source, int index);
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* options,
                                                               const char* source);
TF_CAPI_EXPORT int TF_ImportGraphDefOptionsNumReturnOutputs(
    const TF_ImportGraphDefOptions* options);
TF_CAPI_EXPORT int TF_ImportGraphDefOptionsNumReturnOperations(
    const TF_ImportGraphDefOptions* options);

/// It owns the arrays that it gives.
typedef struct TF_ImportGraphDefResults TF_ImportGraphDefResults;

TF_CAPI_EXPORT void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results,
                                                          int* count, TF_Output** outputs);
TF_CAPI_EXPORT void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results,
                                                             int* count, TF_Operation*** opers);
/// The mappings whose sources the GraphDef lacks.
TF_CAPI_EXPORT void TF_ImportGraphDefResultsMissingUnusedInputMappings(
    TF_ImportGraphDefResults* results, int* count, const char*** sources, int** indices);
TF_CAPI_EXPORT void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results);

/// Adds the nodes of a binary GraphDef, with calls of its functions inlined, or fails and adds
/// none. An op that suiro lacks is kept, and fails only the runs that need it. `options` may be
/// null.
TF_CAPI_EXPORT void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def,
                                           const TF_ImportGraphDefOptions* options,
                                           TF_Status* status);
TF_CAPI_EXPORT TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(
    TF_Graph* graph, const TF_Buffer* graph_def, const TF_ImportGraphDefOptions* options,
    TF_Status* status);
/// `count` must be the number of outputs that `options` asks for.
TF_CAPI_EXPORT void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Output* outputs, int count,
                                                            TF_Status* status);

// ---- Gradients and loops ----

/// Adds the derivatives of the sum of `y` by each `x`, and writes them to `dy`. `dx` has the
/// gradient of each `y`, or is null for ones. It fails for an `x` that no `y` depends on. Where
/// no gradient flows, as through StopGradient, the result's `oper` is null.
TF_CAPI_EXPORT void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx,
                                    TF_Output* dx, TF_Status* status, TF_Output* dy);
/// The same in the name scope `prefix`, which must be unused, or null for "gradients".
TF_CAPI_EXPORT void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y,
                                              int ny, TF_Output* x, int nx, TF_Output* dx,
                                              TF_Status* status, TF_Output* dy);

/// A loop in the making. Build its test in `cond_graph` from `cond_inputs`, and its step in
/// `body_graph` from `body_inputs`. Then set `cond_output`, each of `body_outputs`, and `name`.
typedef struct TF_WhileParams {
  const int ninputs;
  TF_Graph* const cond_graph;
  const TF_Output* const cond_inputs;
  TF_Output cond_output;
  TF_Graph* const body_graph;
  const TF_Output* const body_inputs;
  TF_Output* const body_outputs;
  const char* name;
} TF_WhileParams;

/// Starts a loop whose variables begin as `inputs`.
TF_CAPI_EXPORT TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int count,
                                          TF_Status* status);
/// Adds the loop, and writes the variables' last values to `outputs`. Always frees `params`.
TF_CAPI_EXPORT void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status,
                                   TF_Output* outputs);
/// Frees `params`, and adds nothing.
TF_CAPI_EXPORT void TF_AbortWhile(const TF_WhileParams* params);

// ---- Functions ----

typedef struct TF_Function TF_Function;
/// There are none: pass null.
typedef struct TF_FunctionOptions TF_FunctionOptions;

/// Makes a function of the nodes `opers`, or if `num_opers` is -1 of all that are not `inputs`.
/// `output_names` and `description` may be null.
TF_CAPI_EXPORT TF_Function* TF_GraphToFunction(
    const TF_Graph* body, const char* name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, const TF_FunctionOptions* options,
    const char* description, TF_Status* status);
/// The same, with nodes that every call runs though no output needs them.
TF_CAPI_EXPORT TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* body, const char* name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, int num_controls,
    const TF_Operation* const* controls, const char* const* control_names,
    const TF_FunctionOptions* options, const char* description, TF_Status* status);
TF_CAPI_EXPORT TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t length,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteFunction(TF_Function* function);

TF_CAPI_EXPORT const char* TF_FunctionName(TF_Function* function);
TF_CAPI_EXPORT void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def,
                                             TF_Status* status);
TF_CAPI_EXPORT void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name,
                                                 const void* proto, size_t length,
                                                 TF_Status* status);
TF_CAPI_EXPORT void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name,
                                                 TF_Buffer* value, TF_Status* status);

/// Lets new nodes use the function's name as an op type, or in an attr of If, Case, While or
/// PartitionedCall. Each call is inlined, and differentiated so. `gradient` must be null.
TF_CAPI_EXPORT void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function,
                                         const TF_Function* gradient, TF_Status* status);
TF_CAPI_EXPORT int TF_GraphNumFunctions(TF_Graph* graph);
/// Writes at most `room` copies, for the caller to delete, and returns how many.
TF_CAPI_EXPORT int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int room,
                                        TF_Status* status);

// ---- Sessions ----

typedef struct TF_SessionOptions TF_SessionOptions;

TF_CAPI_EXPORT TF_SessionOptions* TF_NewSessionOptions(void);
TF_CAPI_EXPORT void TF_DeleteSessionOptions(TF_SessionOptions* options);
/// Any target but the empty one makes starting a session fail.
TF_CAPI_EXPORT void TF_SetTarget(TF_SessionOptions* options, const char* target);
/// Takes intra_op_parallelism_threads and operation_timeout_in_ms from a ConfigProto.
TF_CAPI_EXPORT void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t length,
                                 TF_Status* status);

/// Runs a graph, nodes added later included, and holds the values of its variables.
typedef struct TF_Session TF_Session;

/// `options` may be null.
TF_CAPI_EXPORT TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options,
                                         TF_Status* status);
/// Imports the SavedModel's graph with just those tags into `graph`, which must be empty, restores
/// its variables and initialises its tables. The options and `meta_graph_def` may be null.
TF_CAPI_EXPORT TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                                        const TF_Buffer* run_options,
                                                        const char* folder, const char* const* tags,
                                                        int num_tags, TF_Graph* graph,
                                                        TF_Buffer* meta_graph_def,
                                                        TF_Status* status);
/// Frees the variables. Runs in progress, and later ones, fail with TF_CANCELLED.
TF_CAPI_EXPORT void TF_CloseSession(TF_Session* session, TF_Status* status);
/// No other thread may be using the session. It need not have been closed.
TF_CAPI_EXPORT void TF_DeleteSession(TF_Session* session, TF_Status* status);

/// Computes `outputs` and runs `targets`, with `input_values` standing for `inputs`. Each value
/// needs its input's type, and any shape that the ops accept; it is not written to or kept.
/// `output_values` become tensors for the caller to delete, or after a failure all null. Of
/// `run_options`, a RunOptions or null, timeout_in_ms is used. `run_metadata` is left as it is.
TF_CAPI_EXPORT void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options,
                                  const TF_Output* inputs, TF_Tensor* const* input_values,
                                  int num_inputs, const TF_Output* outputs,
                                  TF_Tensor** output_values, int num_outputs,
                                  const TF_Operation* const* targets, int num_targets,
                                  TF_Buffer* run_metadata, TF_Status* status);

/// It lists one device, the CPU.
typedef struct TF_DeviceList TF_DeviceList;

TF_CAPI_EXPORT TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteDeviceList(TF_DeviceList* list);
TF_CAPI_EXPORT int TF_DeviceListCount(const TF_DeviceList* list);
TF_CAPI_EXPORT const char* TF_DeviceListName(const TF_DeviceList* list, int index,
                                             TF_Status* status);
TF_CAPI_EXPORT const char* TF_DeviceListType(const TF_DeviceList* list, int index,
                                             TF_Status* status);
TF_CAPI_EXPORT int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index,
                                                TF_Status* status);
TF_CAPI_EXPORT uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index,
                                                 TF_Status* status);

// ---- Not supported ----
// Language bindings need these in order to link. Those with a status fail with TF_UNIMPLEMENTED.

TF_CAPI_EXPORT void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs,
                                        int num_inputs, const TF_Output* outputs, int num_outputs,
                                        const TF_Operation* const* targets, int num_targets,
                                        const char** handle, TF_Status* status);
TF_CAPI_EXPORT void TF_SessionPRun(TF_Session* session, const char* handle, const TF_Output* inputs,
                                   TF_Tensor* const* input_values, int num_inputs,
                                   const TF_Output* outputs, TF_Tensor** output_values,
                                   int num_outputs, const TF_Operation* const* targets,
                                   int num_targets, TF_Status* status);
TF_CAPI_EXPORT void TF_DeletePRunHandle(const char* handle);

typedef struct TF_Library TF_Library;
TF_CAPI_EXPORT TF_Library* TF_LoadLibrary(const char* path, TF_Status* status);
TF_CAPI_EXPORT TF_Buffer TF_GetOpList(TF_Library* library);
TF_CAPI_EXPORT void TF_DeleteLibraryHandle(TF_Library* library);
TF_CAPI_EXPORT TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status);
TF_CAPI_EXPORT TF_Buffer* TF_GetRegisteredKernelsForOp(const char* op_type, TF_Status* status);

typedef struct TF_ApiDefMap TF_ApiDefMap;
TF_CAPI_EXPORT TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status);
TF_CAPI_EXPORT void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t length,
                                    TF_Status* status);
TF_CAPI_EXPORT TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* name, size_t length,
                                          TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteApiDefMap(TF_ApiDefMap* map);

#ifdef __cplusplus
}
#endif

#endif
