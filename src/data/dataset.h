// A dataset is a recipe for a sequence of elements, and a cursor is one pass over it.
#pragma once

#include <functional>
#include <limits>

#include "data/element.h"
#include "suiro/session.h"

namespace suiro::data {

/// The error of a cursor that cannot go on, and so gives it again if asked again.
class LostPlace final : public Error {
 public:
  using Error::Error;
};

[[noreturn]] bool fail_for_memory(Element& /*element*/);
[[noreturn]] void fail_forked_while_reading();
/// A thread's first exception allocates, which must not be left until memory has run out.
void prepare_for_exceptions();

/// One thread at a time may use it, during a run.
class Cursor {
 public:
  /// Sets its argument to the next element, or returns false, after which it is not called again.
  using Advance = std::function<bool(Element&)>;

  /// A cursor that has ended.
  Cursor() = default;
  explicit Cursor(Advance advance) : advance_(std::move(advance)) {}

  /// If memory runs out, it drops what it holds, and throws LostPlace from then on.
  bool next(Element& element);
  bool has_ended() const { return !advance_; }

 private:
  Advance advance_;
};

class Dataset final : public Resource {
 public:
  using Open = std::function<Cursor::Advance()>;

  explicit Dataset(Open open) : open_(std::make_shared<Open>(std::move(open))) {}
  /// The dataset behind a handle. Throws if it is something else.
  static Dataset of(const Tensor& handle);

  /// For a dataset that reads this one.
  Cursor open() const { return Cursor((*open_)()); }
  /// The same for one of several inputs, whose random ops then have streams of their own. `key`
  /// stands for the reader's node.
  Cursor open_as_input(const void* key, int index) const;
  /// The same for one of several passes whose random ops take turns at the same streams.
  Cursor open_interleaved(const void* key) const;
  /// For an iterator: the random ops in all the functions start again.
  Cursor open_afresh() const;

 private:
  Cursor open_with(std::shared_ptr<RandomStreams> streams) const;

  std::shared_ptr<const Open> open_;
};

/// As integer_from()'s `least`, allows every value.
inline constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::min();

inline Dataset input_of(const KernelContext& c, int i = 0) { return Dataset::of(c.input(i)); }

/// The handle of a dataset of these elements.
inline Tensor dataset_of(std::vector<Element> elements) {
  const auto held = std::make_shared<const std::vector<Element>>(std::move(elements));
  return make_handle(std::make_shared<Dataset>([held] {
    return [held, at = std::size_t{0}](Element& element) mutable {
      if (at == held->size()) return false;
      element = (*held)[at++];
      return true;
    };
  }));
}

/// Stands for the kernel's node, in its session.
inline const void* node_key(KernelContext& c) {
  return &c.node_state<Resource>([] { return std::make_shared<Resource>(); });
}

/// Sets output 0 to a new dataset.
void set_dataset(KernelContext& c, Dataset::Open open);

/// A part of the session's graph, from the tensors that the attr `arguments` names to those that
/// `results` names. It is planned and run as any fetch is, so it sees the session's state.
class Function {
 public:
  /// The last arguments are always `captured`.
  Function(const Attrs& attrs, Element captured);

  Element operator()(Element arguments) const;
  /// For a function whose one result is a dataset.
  Dataset dataset(Element arguments) const;

 private:
  /// Weak, since the session owns the iterator that owns this.
  std::weak_ptr<PlanCache> plans_;
  std::vector<Output> arguments_;
  std::vector<Fetch> results_;
  Element captured_;
};

inline std::shared_ptr<const Function> function_of(const KernelContext& c, int first_captured) {
  return std::make_shared<Function>(c.attrs(), retained_inputs(c, first_captured));
}

template <class T>
T scalar_result(const Element& results) {
  require(results.size() == 1 && results[0].rank() == 0 && results[0].dtype() == dtype_of<T>(),
          "the function must return one {} scalar", dtype_of<T>());
  return results[0].item<T>();
}

/// Defines an op that makes a dataset, whose passes change nothing outside it.
void add_dataset(Registry& ops, std::string_view type, std::string_view signature, Kernel kernel);

void register_cache_ops(Registry& ops);
void register_mapping_ops(Registry& ops);
void register_prefetch_op(Registry& ops);

}  // namespace suiro::data
