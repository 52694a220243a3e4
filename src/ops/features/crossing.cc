// Crosses of categorical features: every combination of one value from each column of a row.
#include <farmhash.h>

#include <limits>
#include <numeric>
#include <string>

#include "core/parallel.h"
#include "graph/empty_lists.h"
#include "ops/sparse/sparse_rows.h"

namespace suiro {
namespace {

/// A column's values, and where each row's begin. The last start is the end.
struct CrossedColumn {
  const Tensor* values;
  std::vector<std::int64_t> starts;

  std::int64_t count(std::int64_t row) const { return starts[row + 1] - starts[row]; }
};

int sparse_columns(const Attrs& attrs) { return static_cast<int>(attrs.get<std::int64_t>("N")); }

void cross_features_shape(ShapeContext& c) {
  const int sparse = sparse_columns(c.attrs());
  require(std::ssize(c.attr<std::vector<DType>>("sparse_types")) == sparse,
          "each of the {} sparse columns needs indices, values and a shape", sparse);
  require(c.num_inputs() > 0, "there is no column to cross");
  for (int i = 0; i < sparse; ++i) {
    const Shape indices = merge_shapes(c.input(i), {kUnknown, 2});
    merge_shapes(c.input(sparse + i), {indices[0]});
    merge_shapes(c.input(2 * sparse + i), {2});
  }
  for (int i = 3 * sparse; i < c.num_inputs(); ++i) with_rank(c.input(i), 2, "a dense column");
  for (int i = sparse; i < c.num_inputs(); ++i) {
    require(c.input_dtype(i) == int64 || c.input_dtype(i) == DType::kString,
            "a column must be int64 or string, not {}", c.input_dtype(i));
  }
  const DType wanted = c.attr<bool>("hashed_output") ? int64 : DType::kString;
  require(c.attr<DType>("out_type") == wanted, "out_type must be {} here", wanted);
  require(c.attr<std::int64_t>("num_buckets") >= 0, "num_buckets is {}, but cannot be negative",
          c.attr<std::int64_t>("num_buckets"));
  set_sparse_shapes(c, 2);
}

/// Only the first `rows` rows are described.
CrossedColumn sparse_column(const Tensor& indices, const Tensor& values, std::int64_t rows) {
  CrossedColumn column{&values, std::vector<std::int64_t>(rows + 1)};
  for (std::int64_t i = 0; i < values.size(); ++i) {
    const std::int64_t row = indices.data<std::int64_t>()[2 * i];
    if (row < rows) ++column.starts[row + 1];
  }
  std::partial_sum(column.starts.begin(), column.starts.end(), column.starts.begin());
  return column;
}

/// The number of rows up to the last that has an entry. Throws unless they are in order.
std::int64_t filled_rows(const Tensor& indices, std::int64_t batch) {
  std::int64_t last = -1;
  for (std::int64_t i = 0; i < indices.dim(0); ++i) {
    const std::int64_t row = indices.data<std::int64_t>()[2 * i];
    require(row >= std::max<std::int64_t>(last, 0) && row < batch,
            "entry {} is in row {}, which is out of order or outside the batch of {}", i, row,
            batch);
    last = row;
  }
  return last + 1;
}

std::uint64_t chain_fingerprints(std::uint64_t first, std::uint64_t second) {
  constexpr std::uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto mix = [](std::uint64_t x) { return x ^ (x >> 47); };
  const std::uint64_t joined = first ^ kMultiplier ^ (mix(second * kMultiplier) * kMultiplier);
  return mix(mix(joined * kMultiplier) * kMultiplier);
}

std::uint64_t fingerprint_at(const Tensor& values, std::int64_t i) {
  if (values.dtype() == int64) return values.data<std::int64_t>()[i];
  const std::string& text = values.data<std::string>()[i];
  return util::Fingerprint64(text.data(), text.size());
}

/// Makes the crosses of a row out of `crosses[0]`, with the last column varying fastest. Each
/// column extends every cross of the earlier ones, in place and so from the back.
template <class Cross, class Part, class Extend>
void cross_row(std::span<const CrossedColumn> columns, std::int64_t row, Cross* crosses,
               const Part& part_of, const Extend& extend) {
  std::int64_t made = 1;
  for (const CrossedColumn& column : columns) {
    const std::int64_t count = column.count(row);
    for (std::int64_t earlier = made - 1; earlier > 0 && count > 1; --earlier) {
      crosses[earlier * count] = std::move(crosses[earlier]);
    }
    for (std::int64_t i = count - 1; i >= 0; --i) {
      const auto part = part_of(column, column.starts[row] + i);
      for (Cross* first = crosses; first < crosses + made * count; first += count) {
        if (i > 0) first[i] = *first;
        extend(first[i], part);
      }
    }
    made *= count;
  }
}

void cross_features_kernel(KernelContext& c) {
  const int sparse = sparse_columns(c.attrs());
  const std::int64_t batch = sparse > 0 ? integer_at(c.input(2 * sparse)) : c.input(0).dim(0);
  require(batch >= 0, "the batch size is {}", batch);
  // Later rows have no cross, and a batch size may be far larger than its entries.
  std::int64_t rows = batch;
  for (int i = 2 * sparse; i < c.num_inputs(); ++i) {
    const bool is_sparse = i < 3 * sparse;
    const std::int64_t own = is_sparse ? integer_at(c.input(i)) : c.input(i).dim(0);
    require(own == batch, "the columns have batch sizes {} and {}", batch, own);
    if (is_sparse) rows = std::min(rows, filled_rows(c.input(i - 2 * sparse), batch));
    if (!is_sparse && c.input(i).dim(1) == 0) rows = 0;
  }

  std::vector<CrossedColumn> columns;
  columns.reserve(c.num_inputs());
  for (int i = 0; i < sparse; ++i) {
    columns.push_back(sparse_column(c.input(i), c.input(sparse + i), rows));
  }
  for (int i = 3 * sparse; i < c.num_inputs(); ++i) {
    columns.push_back({&c.input(i), std::vector<std::int64_t>(rows + 1)});
    for (std::int64_t row = 0; row <= rows; ++row) {
      columns.back().starts[row] = row * c.input(i).dim(1);
    }
  }
  std::vector<std::int64_t> lengths(rows, 1);
  std::vector<std::int64_t> starts(rows + 1);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const CrossedColumn& each : columns) {
      lengths[row] = multiply_dims(lengths[row], each.count(row));
    }
    starts[row + 1] = add_dims(starts[row], lengths[row]);
  }

  Tensor crosses(c.output_dtype(1), {starts.back()});
  const auto key = static_cast<std::uint64_t>(c.attr<std::int64_t>("hash_key"));
  const std::int64_t given = c.attr<std::int64_t>("num_buckets");
  const std::uint64_t buckets = given > 0 ? given : std::numeric_limits<std::int64_t>::max();
  const bool is_hashed = crosses.dtype() == int64;
  const auto hash_row = [&](std::int64_t row) {
    auto* hashes = reinterpret_cast<std::uint64_t*>(crosses.data<std::int64_t>() + starts[row]);
    hashes[0] = key;
    cross_row(
        columns, row, hashes,
        [](const CrossedColumn& column, std::int64_t i) {
          return fingerprint_at(*column.values, i);
        },
        [](std::uint64_t& hash, std::uint64_t part) { hash = chain_fingerprints(hash, part); });
    for (std::uint64_t& hash : std::span(hashes, lengths[row])) hash %= buckets;
  };
  const auto text_of = [&](const CrossedColumn& column, std::int64_t i) {
    const Tensor& values = *column.values;
    std::string text = &column == columns.data() ? "" : "_X_";
    if (values.dtype() == int64) return text + std::to_string(values.data<std::int64_t>()[i]);
    return text += values.data<std::string>()[i];
  };
  // Strings take their time in allocating, which threads do not shorten.
  const double nanos_each =
      (is_hashed ? 20.0 : 0.0) * static_cast<double>(starts.back()) / static_cast<double>(rows + 1);
  parallel_for(rows, nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      if (lengths[row] == 0) continue;
      if (is_hashed) {
        hash_row(row);
      } else {
        cross_row(columns, row, crosses.data<std::string>() + starts[row], text_of,
                  [](std::string& cross, const std::string& part) { cross += part; });
      }
    }
  });
  set_sparse_rows(c, crosses, lengths);
  const std::int64_t widest = rows > 0 ? *std::max_element(lengths.begin(), lengths.end()) : 0;
  c.set_output(2, Tensor::of<std::int64_t>({batch, widest}));
}

}  // namespace

void register_crossing_ops(Registry& ops) {
  ops.add(
         "SparseCross(indices: N*int64, values: sparse_types, shapes: N*int64,"
         " dense_inputs: dense_types; N: int, hashed_output: bool, num_buckets: int,"
         " hash_key: int, sparse_types: list(type), dense_types: list(type),"
         " out_type: int64|string, internal_type: int64|string)"
         " -> output_indices: int64, output_values: out_type, output_shape: int64")
      .with_trait(TakesEmptyLists{})
      .shape(cross_features_shape)
      .kernel(cross_features_kernel)
      .no_gradient();
}

}  // namespace suiro
