// What a file that defines a family of ops needs.
#pragma once

#include "core/dispatch.h"
#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/kernel_context.h"
#include "graph/registry.h"
#include "graph/shape_context.h"
#include "suiro/build.h"
#include "suiro/gradients.h"
#include "suiro/scope.h"
