#include "data/cache_layout.h"

#include <algorithm>

#include "formats/variants.h"

namespace suiro::data {
namespace {

constexpr std::size_t kSparseParts = 3;

bool is_sparse_tensor(std::span<const Tensor> parts) {
  return parts[0].dtype() == int64 && parts[2].dtype() == int64 && parts[1].rank() == 1 &&
         parts[2].rank() == 1 && parts[0].shape() == Shape{parts[1].size(), parts[2].size()};
}

/// TensorFlow keeps a batch of sparse tensors apart, and joins them only when it is used.
Element stack_sparse(std::span<const Tensor> parts) {
  const std::int64_t rank = parts[2].size();
  std::int64_t count = 0;
  for (std::size_t at = 0; at < parts.size(); at += kSparseParts) {
    require(is_sparse_tensor(parts.subspan(at)) && parts[at + 2].size() == rank &&
                parts[at + 1].dtype() == parts[1].dtype(),
            "the sparse tensors of a cached batch differ in rank or type");
    count += parts[at + 1].size();
  }
  Element batch = {Tensor(int64, {count, rank + 1}), Tensor(parts[1].dtype(), {count}),
                   Tensor::zeros(int64, {rank + 1})};
  auto* index = batch[0].data<std::int64_t>();
  auto* shape = batch[2].data<std::int64_t>();
  for (std::int64_t done = 0; !parts.empty(); parts = parts.subspan(kSparseParts), ++shape[0]) {
    for (std::int64_t i = 0; i < parts[1].size(); ++i) {
      *index++ = shape[0];
      index = std::copy_n(parts[0].data<std::int64_t>() + i * rank, rank, index);
    }
    copy_elements(parts[1], 0, batch[1], done, parts[1].size());
    done += parts[1].size();
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      shape[axis + 1] = std::max(shape[axis + 1], integer_at(parts[2], axis));
    }
  }
  return batch;
}

/// The indices, values and dense shape. `shape` has an axis for each time it was batched.
Element join_sparse(Element parts, const Shape& shape) {
  for (int axis = shape.rank() - 2; axis >= 0; --axis) {
    const std::span<const Tensor> rows = parts;
    const std::size_t step = kSparseParts * shape[axis];
    Element batches;
    for (std::size_t at = 0; at < rows.size(); at += step) {
      for (Tensor& part : stack_sparse(rows.subspan(at, step))) batches.push_back(std::move(part));
    }
    parts = std::move(batches);
  }
  return parts;
}

}  // namespace

CacheLayout::CacheLayout(std::vector<DType> dtypes, const std::vector<std::int64_t>& sparse_starts)
    : dtypes_(std::move(dtypes)) {
  std::size_t at = 0;
  for (; at < dtypes_.size(); at += is_sparse_.back() ? kSparseParts : 1) {
    is_sparse_.push_back(std::ranges::count(sparse_starts, static_cast<std::int64_t>(at)) > 0);
  }
  require(at > 0 && at == dtypes_.size(), "there must be a component, and three for a sparse one");
  require(std::ranges::count(dtypes_, DType::kResource) == 0,
          "a window cannot be cached in a file; cache the dataset before window()");
}

/// Keys are padded, so that they sort in order.
std::string CacheLayout::key(std::int64_t index, std::size_t component) const {
  return fmt::format("{:7}_{:{}}", index, component, std::to_string(is_sparse_.size() - 1).size());
}

bool CacheLayout::fits(const Element& element) const {
  return std::ranges::equal(element, dtypes_, {}, &Tensor::dtype);
}

void CacheLayout::write(formats::BundleWriter& bundle, std::int64_t index,
                        const Element& element) const {
  require(fits(element), "an element is not of the types {}", Attr(dtypes_).to_string());
  std::span<const Tensor> rest = element;
  for (std::size_t i = 0; i < is_sparse_.size(); ++i) {
    if (is_sparse_[i]) {
      bundle.add_variants(key(index, i), rest.first(kSparseParts));
    } else {
      bundle.add({key(index, i), {}, rest[0]});
    }
    rest = rest.subspan(is_sparse_[i] ? kSparseParts : 1);
  }
}

bool CacheLayout::read(const formats::StoredCheckpoint& stored, std::int64_t index,
                       Element& element) const {
  const auto& entries = stored.entries();
  const auto require_fit = [&](bool does_fit) {
    if (does_fit) return;
    fail("'{}' is not a cache of elements of the types {}; delete it, or give cache() another file",
         formats::index_path(stored.prefix()), Attr(dtypes_).to_string());
  };
  if (index * is_sparse_.size() == entries.size()) return false;
  require_fit(!entries.contains(key(index, is_sparse_.size())));
  element.clear();
  for (std::size_t i = 0; i < is_sparse_.size(); ++i) {
    const auto found = entries.find(key(index, i));
    require_fit(found != entries.end());
    const auto& [name, entry] = *found;
    if (!is_sparse_[i]) {
      const DType dtype = dtypes_[element.size()];
      require_fit(entry.type_number == static_cast<int>(dtype));
      element.push_back(stored.read({name, {}, dtype}));
      continue;
    }
    require_fit(entry.type_number == formats::kVariantTypeNumber && entry.shape.rank() > 0 &&
                entry.shape.size() > 0 && entry.shape[entry.shape.rank() - 1] == kSparseParts);
    for (Tensor& part : join_sparse(stored.read_variants(name), entry.shape)) {
      element.push_back(std::move(part));
    }
  }
  require_fit(fits(element));
  return true;
}

}  // namespace suiro::data
