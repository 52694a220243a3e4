#include <cstdlib>

#include "data/dataset.h"
#include "exec/random_streams.h"

namespace suiro::data {
namespace {

constexpr std::size_t kSpareBytes = std::size_t{1} << 20;

/// Whether it was only a large allocation that failed.
bool has_spare_memory() {
  void* volatile spare = std::malloc(kSpareBytes);
  const bool is_there = spare != nullptr;
  std::free(spare);
  return is_there;
}

}  // namespace

bool fail_for_memory(Element& /*element*/) {
  throw LostPlace(Code::kResourceExhausted,
                  "there is not enough memory for the elements that the dataset holds, so they "
                  "were dropped; make its buffers smaller, or give cache() a file");
}

void fail_forked_while_reading() {
  throw LostPlace(Code::kFailedPrecondition,
                  "the process forked while another thread was making this dataset's next "
                  "element; initialize the iterator again, or give the child a new session");
}

void prepare_for_exceptions() { std::current_exception(); }

bool Cursor::next(Element& element) {
  CurrentRun::watch().check();
  try {
    if (advance_ && !advance_(element)) advance_ = nullptr;
    return !has_ended();
  } catch (const Error& error) {
    if (error.code() != Code::kResourceExhausted || has_spare_memory()) throw;
  } catch (const std::bad_alloc&) {
    if (has_spare_memory()) throw;
  }
  // Not even the error could be reported while a buffer has all the memory.
  advance_ = fail_for_memory;
  return advance_(element);
}

Cursor Dataset::open_with(std::shared_ptr<RandomStreams> streams) const {
  const CurrentRun opening(CurrentRun::watch(), CurrentRun::plans(), &streams);
  return Cursor([streams, advance = (*open_)()](Element& element) {
    const CurrentRun reading(CurrentRun::watch(), CurrentRun::plans(), &streams);
    return advance(element);
  });
}

Cursor Dataset::open_afresh() const {
  // What another iterator draws is not for an element that is being made ahead to give back.
  const Forerunner::Scope opening(nullptr);
  return Cursor([pass = open_with(std::make_shared<RandomStreams>())](Element& element) mutable {
    const Forerunner::Scope reading(nullptr);
    return pass.next(element);
  });
}

Cursor Dataset::open_interleaved(const void* key) const {
  return open_with((*CurrentRun::streams())->branch(key, 0, /*is_interleaved=*/true));
}

Cursor Dataset::open_as_input(const void* key, int index) const {
  return open_with((*CurrentRun::streams())->branch(key, index));
}

void add_dataset(Registry& ops, std::string_view type, std::string_view signature, Kernel kernel) {
  add_stateful(ops, type, signature, kernel).with_trait(RunsInAnyOrder{});
}

}  // namespace suiro::data
