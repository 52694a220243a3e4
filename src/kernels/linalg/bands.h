// Reducing a square, padded matrix to a band by reflections from both sides. Its greatest element
// must be near 1. Each step reads the rest of the matrix once.
#pragma once

#include "kernels/linalg/reflectors.h"
#include "kernels/linalg/rotations.h"

namespace suiro::kernels {

/// `a` is symmetric, with a further row of zeros if that makes their number even. It is Q T Q',
/// where Q is the product of `reflectors`, whose shift is 1.
template <class T>
void tridiagonalize(const Matrix<T>& a, Reflectors<T>& reflectors, const Band& band);

/// The transpose of `a` is L B R', for an upper bidiagonal B. The shift of `right` is 1.
template <class T>
void bidiagonalize(const Matrix<T>& a, Reflectors<T>& left, Reflectors<T>& right, const Band& band);

}  // namespace suiro::kernels
