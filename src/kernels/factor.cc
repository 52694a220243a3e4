#include "kernels/factor.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <algorithm>

namespace suiro::kernels {
namespace {

using Eigen::MatrixXd;
using std::int64_t;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Everything is factored as one matrix type, since each further type takes long to compile.
MatrixXd load(const double* data, int64_t rows, int64_t columns) {
  return Eigen::Map<const RowMajor>(data, rows, columns);
}

void store(const MatrixXd& matrix, double* data) {
  Eigen::Map<RowMajor>(data, matrix.rows(), matrix.cols()) = matrix;
}

bool has_zero_on_diagonal(const MatrixXd& matrix) { return (matrix.diagonal().array() == 0).any(); }

}  // namespace

bool cholesky(const double* a, int64_t size, double* lower) {
  const Eigen::LLT<MatrixXd> factors(load(a, size, size));
  store(factors.matrixL(), lower);
  return factors.info() == Eigen::Success;
}

bool solve(const double* a, int64_t size, int64_t columns, double* right) {
  const Eigen::PartialPivLU<MatrixXd> factors(load(a, size, size));
  store(factors.solve(load(right, size, columns)), right);
  return !has_zero_on_diagonal(factors.matrixLU());
}

bool solve_triangular(const double* a, int64_t size, bool is_lower, int64_t columns,
                      double* right) {
  const MatrixXd matrix = load(a, size, size);
  MatrixXd solution = load(right, size, columns);
  if (is_lower) {
    matrix.triangularView<Eigen::Lower>().solveInPlace(solution);
  } else {
    matrix.triangularView<Eigen::Upper>().solveInPlace(solution);
  }
  store(solution, right);
  return !has_zero_on_diagonal(matrix);
}

LogDeterminant log_determinant(const double* a, int64_t size) {
  const Eigen::PartialPivLU<MatrixXd> factors(load(a, size, size));
  LogDeterminant result{static_cast<double>(factors.permutationP().determinant())};
  for (int64_t i = 0; i < size; ++i) {
    const double pivot = factors.matrixLU()(i, i);
    result.sign *= pivot == 0 ? 0 : std::copysign(1.0, pivot);
    result.log_magnitude += std::log(std::abs(pivot));
  }
  return result;
}

bool eigendecompose(const double* a, int64_t size, double* values, double* vectors) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(
      load(a, size, size),
      vectors == nullptr ? Eigen::EigenvaluesOnly : Eigen::ComputeEigenvectors);
  std::copy_n(solver.eigenvalues().data(), size, values);
  if (vectors != nullptr) store(solver.eigenvectors(), vectors);
  return solver.info() == Eigen::Success;
}

void svd(const double* a, int64_t rows, int64_t columns, bool is_full, double* values, double* u,
         double* v) {
  const unsigned vectors = is_full ? Eigen::ComputeFullU | Eigen::ComputeFullV
                                   : Eigen::ComputeThinU | Eigen::ComputeThinV;
  const Eigen::BDCSVD<MatrixXd> factors(load(a, rows, columns), u == nullptr ? 0 : vectors);
  std::copy_n(factors.singularValues().data(), std::min(rows, columns), values);
  if (u == nullptr) return;
  store(factors.matrixU(), u);
  store(factors.matrixV(), v);
}

}  // namespace suiro::kernels
