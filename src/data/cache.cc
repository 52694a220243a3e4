// Datasets that keep their input's elements, in memory or in files.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <filesystem>
#include <set>

#include "data/cache_layout.h"
#include "data/dataset.h"
#include "formats/file.h"
#include "formats/stored_checkpoint.h"

namespace suiro::data {
namespace {

constexpr std::int64_t kMillisecondsToUnlock = 2000;

/// The first pass to reach the end keeps its elements for all later ones.
void memory_cache_kernel(KernelContext& c) {
  struct Cache {
    std::atomic<bool> is_claimed = false;
    std::atomic<bool> is_complete = false;
    std::vector<Element> elements;
  };
  set_dataset(c, [input = input_of(c), cache = std::make_shared<Cache>()]() -> Cursor::Advance {
    if (cache->is_complete) {
      return [cache, at = std::size_t{0}](Element& element) mutable {
        if (at == cache->elements.size()) return false;
        element = cache->elements[at++];
        return true;
      };
    }
    return [cache, input = input.open(), seen = std::vector<Element>()](Element& element) mutable {
      if (input.next(element)) {
        seen.push_back(element);
        return true;
      }
      if (!cache->is_claimed.exchange(true)) {
        cache->elements = std::move(seen);
        cache->is_complete = true;
      }
      return false;
    };
  });
}

/// TensorFlow's sign that a cache is being written. It goes with this, or when the process exits.
class LockFile {
 public:
  explicit LockFile(const std::string& prefix) : path_(prefix + "_0.lockfile") {
    // The prefetching thread of a session that was just closed may be about to remove it.
    const std::int64_t deadline = coarse_milliseconds() + kMillisecondsToUnlock;
    std::unique_lock lock(held().mutex);
    while (held().paths.contains({getpid(), path_}) && coarse_milliseconds() < deadline) {
      held().changed.wait_for(lock, std::chrono::milliseconds(100));
    }
    formats::File file(
        ::open(formats::system_path(path_), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path_);
    if (!file && errno == EEXIST) {
      fail(Code::kAlreadyExists,
           "There appears to be a concurrent caching iterator running - cache lockfile already "
           "exists ('{}'); give each dataset a cache of its own or, if its writer was killed, "
           "delete that file",
           path_);
    }
    if (!file) formats::fail_on_file("create", path_);
    try {
      file.write(fmt::format("Created at: {}", std::time(nullptr)));
      held().paths.emplace(getpid(), path_);
    } catch (const std::exception&) {
      formats::remove_file(path_);
      throw;
    }
  }
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile() {
    const std::lock_guard lock(held().mutex);
    if (held().paths.erase({getpid(), path_}) > 0) formats::remove_file(path_);
    held().changed.notify_all();
  }

 private:
  struct Held {
    Mutex mutex;
    ConditionVariable changed;
    std::set<std::pair<pid_t, std::string>> paths;
  };

  static Held& held() {
    static Held* const instance = [] {
      std::atexit([] {
        const std::lock_guard lock(held().mutex);
        for (const auto& [process, path] : std::exchange(held().paths, {})) {
          if (process == getpid()) formats::remove_file(path);
        }
      });
      return new Held;
    }();
    return *instance;
  }

  std::string path_;
};

/// Writes the elements as they pass. The cache appears, whole, when the input ends.
class CacheWriter {
 public:
  CacheWriter(Cursor input, std::string prefix, CacheLayout layout)
      : input_(std::move(input)), prefix_(std::move(prefix)), layout_(std::move(layout)) {}
  CacheWriter(const CacheWriter&) = delete;
  CacheWriter& operator=(const CacheWriter&) = delete;
  ~CacheWriter() { leave_to_parent(); }

  bool next(Element& element) {
    leave_to_parent();
    if (failure_) std::rethrow_exception(failure_);
    if (generation_ == 0) {
      files_ = std::make_unique<Files>(prefix_);
      generation_ = fork_generation();
    }
    const bool has_element = input_.next(element);
    leave_to_parent();
    try {
      if (files_ && has_element) layout_.write(files_->bundle, count_++, element);
      if (files_ && !has_element) std::exchange(files_, nullptr)->bundle.finish();
    } catch (const Error& error) {
      files_.reset();
      failure_ = std::make_exception_ptr(LostPlace(error.code(), error.what()));
      std::rethrow_exception(failure_);
    } catch (const std::bad_alloc&) {
      files_.reset();
      fail_for_memory(element);
    }
    return has_element;
  }

 private:
  struct Files {
    explicit Files(const std::string& prefix) : lock(prefix), bundle(prefix) {}

    LockFile lock;
    formats::BundleWriter bundle;
  };

  /// A forked child only passes the elements on, and must not touch the files.
  void leave_to_parent() {
    if (generation_ != fork_generation()) std::ignore = files_.release();
  }

  Cursor input_;
  std::string prefix_;
  CacheLayout layout_;
  std::unique_ptr<Files> files_;
  std::uint64_t generation_ = 0;
  std::int64_t count_ = 0;
  std::exception_ptr failure_;
};

Cursor::Advance reading_cache(const std::string& prefix, const CacheLayout& layout) {
  const std::shared_ptr<const formats::StoredCheckpoint> stored = formats::open_bundle(prefix);
  return [stored, layout, at = std::int64_t{0}](Element& element) mutable {
    try {
      if (!layout.read(*stored, at, element)) return false;
    } catch (const Error& error) {
      throw LostPlace(error.code(), error.what());
    }
    ++at;
    return true;
  };
}

void file_cache_kernel(KernelContext& c) {
  const auto name = scalar_at(c, 1, "filename").item<std::string>();
  if (name.empty()) return memory_cache_kernel(c);
  // The program may change its folder later.
  std::error_code ignored;
  const std::string prefix = name.find("://") != std::string::npos
                                 ? name
                                 : std::filesystem::absolute(name, ignored).string();
  const CacheLayout layout(c.attr<std::vector<DType>>("output_types"),
                           c.attr<std::vector<std::int64_t>>("sparse_starts"));
  set_dataset(c, [input = input_of(c), prefix, layout]() -> Cursor::Advance {
    if (formats::is_file(formats::index_path(prefix))) return reading_cache(prefix, layout);
    return [writer = std::make_shared<CacheWriter>(input.open(), prefix, layout)](
               Element& element) { return writer->next(element); };
  });
}

}  // namespace

void register_cache_ops(Registry& ops) {
  add_dataset(ops, "CacheDataset", "(input_dataset: resource) -> handle: resource",
              memory_cache_kernel);
  add_stateful(ops, "FileCacheDataset",
               "(input_dataset: resource, filename: string; output_types: list(type),"
               " sparse_starts: list(int) = []) -> handle: resource",
               file_cache_kernel);
}

}  // namespace suiro::data
