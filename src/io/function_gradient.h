// The gradient that a GraphDef's library gives to a function, as Defun(grad_func=...) writes it.
//
// An inlined call of such a function passes its results and then its arguments through an
// IdentityN. That node holds the gradient function, so it keeps it when it is exported.
#pragma once

#include <string>

#include "formats/proto/graph.pb.h"

namespace suiro::io {

/// Makes `gate` take its gradient from `gradient`, a call that lacks its inputs. The first
/// `result_count` inputs of `gate` are the results.
void attach_gradient(proto::NodeDef& gate, int result_count, proto::NodeDef gradient,
                     const proto::FunctionDefLibrary& library);

/// Registers the rule of such nodes, if that has not been done.
void register_function_gradient();

}  // namespace suiro::io
