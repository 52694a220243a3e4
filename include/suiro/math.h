// Arithmetic that takes more than one node or chooses among ops. Plain ops are in suiro/ops.h.
#pragma once

#include <optional>
#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro {

Output operator+(const Input& x, const Input& y);
Output operator-(const Input& x, const Input& y);
Output operator*(const Input& x, const Input& y);
/// True division: integers give reals.
Output operator/(const Input& x, const Input& y);
/// The remainder has the sign of `y`, as in Python.
Output operator%(const Input& x, const Input& y);
Output operator-(const Input& x);

/// Elementwise. `==` compares handles, not elements: use equal().
Output operator<(const Input& x, const Input& y);
Output operator<=(const Input& x, const Input& y);
Output operator>(const Input& x, const Input& y);
Output operator>=(const Input& x, const Input& y);

/// `x / y`, under a name.
Output divide(const Input& x, const Input& y, const Name& name = {});
/// The magnitude, which is real even if `x` is complex.
Output abs(const Input& x, const Name& name = {});
/// Halves go to the even neighbour. Adds no node for integers.
Output round(const Input& x, const Name& name = {});
Output log_sigmoid(const Input& x, const Name& name = {});
Output logical_xor(const Input& x, const Input& y, const Name& name = {});

Output complex(const Input& real, const Input& imag, const Name& name = {});
/// These four also take real numbers.
Output real(const Input& x, const Name& name = {});
Output imag(const Input& x, const Name& name = {});
Output angle(const Input& x, const Name& name = {});
Output conj(const Input& x, const Name& name = {});

/// Adds no node if `x` has that type already.
Output cast(const Input& x, DType dtype, const Name& name = {});
/// As cast(), but values outside the range of `dtype` become its least or greatest.
Output saturate_cast(const Input& x, DType dtype, const Name& name = {});

Output add_n(const std::vector<Input>& inputs, const Name& name = {});

/// An absent `axis` reduces every axis.
Output reduce_sum(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
Output reduce_mean(const Input& x, const Input& axis = {}, bool keep_dims = false,
                   const Name& name = {});
Output reduce_prod(const Input& x, const Input& axis = {}, bool keep_dims = false,
                   const Name& name = {});
Output reduce_max(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
Output reduce_min(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
Output reduce_all(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
Output reduce_any(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
/// log(sum(exp(x))), without overflow.
Output reduce_logsumexp(const Input& x, const Input& axis = {}, bool keep_dims = false,
                        const Name& name = {});
/// Of the population: these two divide by the count, not by one less.
Output reduce_variance(const Input& x, const Input& axis = {}, bool keep_dims = false,
                       const Name& name = {});
Output reduce_std(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
Output count_nonzero(const Input& x, const Input& axis = {}, bool keep_dims = false,
                     DType dtype = int64, const Name& name = {});

/// The position of the first greatest, or least, element along `axis`.
Output argmax(const Input& x, const Input& axis = 0, DType dtype = int64, const Name& name = {});
Output argmin(const Input& x, const Input& axis = 0, DType dtype = int64, const Name& name = {});

/// The vector norm of a positive `order`, which may be infinity.
Output norm(const Input& x, double order = 2, const Input& axis = {}, bool keep_dims = false,
            const Name& name = {});
/// x / sqrt(max(sum(x * x), epsilon)), summing along `axis`.
Output l2_normalize(const Input& x, const Input& axis = {}, const Input& epsilon = 1e-12,
                    const Name& name = {});

/// With no `limit`, counts from 0 up to `start`.
Output range(const Input& start, const Input& limit = {}, const Input& delta = 1,
             std::optional<DType> dtype = {}, const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
