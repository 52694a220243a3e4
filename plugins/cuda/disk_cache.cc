#include "disk_cache.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string_view>
#include <vector>

namespace suiro::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".suiro-kernel";
constexpr std::uint32_t kDefaultMebibytes = 256;

/// FNV-1a.
DiskCache::Checksum checksum_of(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path cache_folder() {
  if (const fs::path own = setting("SUIRO_CACHE_DIR"); !own.empty()) return own / "kernels";
  if (const fs::path all = setting("XDG_CACHE_HOME"); all.is_absolute()) {
    return all / "suiro/kernels";
  }
  const fs::path home = setting("HOME");
  return home.empty() ? home : home / ".cache/suiro/kernels";
}

std::uintmax_t cache_limit() {
  const std::string_view text = setting("SUIRO_CACHE_MIB");
  std::uint32_t mebibytes = kDefaultMebibytes;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), mebibytes);
  if (!text.empty() && (error != std::errc() || end != text.end())) {
    fail(Code::kInvalidArgument, "SUIRO_CACHE_MIB is '", text,
         "', but must be a whole number of MiB, or 0 for no cache");
  }
  return std::uintmax_t{mebibytes} << 20;
}

}  // namespace

DiskCache::DiskCache(const std::string& compiler_identity)
    : suffix_("-" + std::to_string(checksum_of(compiler_identity)) + kExtension),
      limit_(cache_limit()) {
  std::error_code error;
  if (limit_ > 0) folder_ = fs::absolute(cache_folder(), error);
}

fs::path DiskCache::file_of(const std::string& kernel) const {
  return folder_ / (kernel + suffix_);
}

std::optional<DiskCache::Checksum> DiskCache::find(const std::string& kernel) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream file(file_of(kernel), std::ios::binary);
  Checksum checksum = 0;
  if (!file.read(reinterpret_cast<char*>(&checksum), sizeof checksum)) return std::nullopt;
  return checksum;
}

std::optional<std::string> DiskCache::read(const std::string& kernel, Checksum checksum) const {
  const fs::path path = file_of(kernel);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size < sizeof checksum || size > limit_) return std::nullopt;
  std::string code(size - sizeof checksum, '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(sizeof checksum).read(code.data(), std::ssize(code));
  if (!file || checksum_of(code) != checksum) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return code;
}

void DiskCache::write(const Image& image) {
  if (folder_.empty()) return;
  std::error_code error;
  fs::create_directories(folder_, error);
  const fs::path draft =
      file_of("draft-" + std::to_string(getpid()) + "-" + std::to_string(std::random_device()()));
  const Checksum checksum = checksum_of(image.code);
  std::ofstream file(draft, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&checksum), sizeof checksum) << image.code;
  file.close();
  if (file) {
    for (const std::string& kernel : image.names) {
      fs::remove(file_of(kernel), error);
      fs::create_hard_link(draft, file_of(kernel), error);
    }
  }
  fs::remove(draft, error);
  if (image.code.size() < bytes_until_trim_) {
    bytes_until_trim_ -= image.code.size();
  } else {
    trim();
    bytes_until_trim_ = limit_ / 8;
  }
}

void DiskCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t share;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (fs::directory_iterator at(folder_, error), end; at != end; at.increment(error)) {
    if (at->path().extension() != kExtension) continue;
    const std::uintmax_t size = at->file_size(error);
    if (error) continue;
    const std::uintmax_t links = std::max<std::uintmax_t>(at->hard_link_count(error), 1);
    entries.push_back({at->last_write_time(error), size / links, at->path()});
    total += entries.back().share;
  }
  // The margin is what may be written before the next look.
  const std::uintmax_t kept = limit_ - limit_ / 8;
  if (total <= kept) return;
  std::ranges::sort(entries, {}, &Entry::used);
  fs::file_time_type last_removed = fs::file_time_type::min();
  for (const Entry& entry : entries) {
    // An image takes its room until all its links, which are of one age, are gone.
    if (total <= kept && entry.used != last_removed) break;
    fs::remove(entry.path, error);
    total -= entry.share;
    last_removed = entry.used;
  }
}

}  // namespace suiro::cuda
