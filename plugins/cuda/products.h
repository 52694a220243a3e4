#pragma once

#include <memory>

#include "device/backend.h"
#include "library.h"

namespace suiro::cuda {

/// cuBLAS, on a stream of the current card.
class Products {
 public:
  Products(const Installation& installation, Stream stream);

  void multiply(const device::Product& product, device::Address a, device::Address b,
                device::Address c) const;

 private:
  struct FreeOnCard {
    const Driver* driver;
    void operator()(void* block) const;
  };

  void check(Status status, const char* action) const;

  Blas blas_;
  std::unique_ptr<void, FreeOnCard> workspace_;
  std::unique_ptr<BlasState, Status (*)(BlasHandle)> handle_;
};

}  // namespace suiro::cuda
