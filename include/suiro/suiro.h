// All of suiro's C++ API. docs/tutorial.md introduces it. Unless a comment says otherwise:
//
// - Ownership: a function copies what it keeps of its arguments, and its result is the caller's. A
//   returned reference, pointer or view lasts as long as the object that gave it.
// - Threads: any may call a free function at any time, and several may call an object's const
//   members at once. A call of another member must not overlap any other use of that object.
// - Failure: it throws suiro::Error. A function that adds nodes throws kBadType or kBadValue for
//   arguments that do not fit, and may leave some unused nodes in the graph.
#pragma once

#include "suiro/array.h"
#include "suiro/attr.h"
#include "suiro/build.h"
#include "suiro/checkpoint.h"
#include "suiro/clip.h"
#include "suiro/control_flow.h"
#include "suiro/custom_op.h"
#include "suiro/debug.h"
#include "suiro/derivatives.h"
#include "suiro/dtype.h"
#include "suiro/error.h"
#include "suiro/find_nan.h"
#include "suiro/gpu.h"
#include "suiro/gradients.h"
#include "suiro/graph.h"
#include "suiro/graph_def.h"
#include "suiro/horovod.h"
#include "suiro/initializers.h"
#include "suiro/input.h"
#include "suiro/linalg.h"
#include "suiro/math.h"
#include "suiro/moving_average.h"
#include "suiro/nn.h"
#include "suiro/ops.h"
#include "suiro/optimizers.h"
#include "suiro/parsing.h"
#include "suiro/profile.h"
#include "suiro/random.h"
#include "suiro/records.h"
#include "suiro/saved_model.h"
#include "suiro/saver.h"
#include "suiro/schedules.h"
#include "suiro/scope.h"
#include "suiro/session.h"
#include "suiro/shape.h"
#include "suiro/summary.h"
#include "suiro/tensor.h"
#include "suiro/tensor_array.h"
#include "suiro/train.h"
#include "suiro/variable.h"
#include "suiro/view.h"
