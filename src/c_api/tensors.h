#pragma once

#include <memory>

#include "suiro/tensor.h"
#include "tensorflow/c/c_api.h"

struct TF_Tensor {
  TF_DataType type = TF_FLOAT;
  suiro::Shape shape;
  void* data = nullptr;
  std::size_t length = 0;
  /// One of these keeps `data`: the first if the engine allocated it as numbers.
  suiro::Tensor block;
  std::shared_ptr<void> keeper;
};

namespace suiro::c_api {

/// Shares numbers, which must not be borrowed, and converts strings.
std::unique_ptr<TF_Tensor> to_c_tensor(Tensor value);
/// Its numbers are borrowed, so that nothing which outlasts the call sees the caller's later
/// writes.
Tensor borrow_tensor(const TF_Tensor* tensor);
/// A value that outlives `tensor`, and shares its memory where it can.
Tensor keep_tensor(const TF_Tensor* tensor);

}  // namespace suiro::c_api
