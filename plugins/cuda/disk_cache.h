// Compiled kernels, kept between processes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "compiler.h"

namespace suiro::cuda {

/// An image is one file, with a hard link for each of its kernels. Processes may share the folder.
/// Whatever cannot be read or written counts as missing.
class DiskCache {
 public:
  /// Tells images apart, and damaged ones from whole ones.
  using Checksum = std::uint64_t;

  explicit DiskCache(const std::string& compiler_identity);

  /// Of the image that holds the kernel, without reading it.
  std::optional<Checksum> find(const std::string& kernel) const;
  /// That image's code, if it has this checksum.
  std::optional<std::string> read(const std::string& kernel, Checksum checksum) const;
  void write(const Image& image);

 private:
  std::filesystem::path file_of(const std::string& kernel) const;
  /// Removes the images that were used longest ago, if the folder is over its limit.
  void trim() const;

  /// Empty if there is no cache.
  std::filesystem::path folder_;
  std::string suffix_;
  std::uintmax_t limit_;
  std::uintmax_t bytes_until_trim_ = 0;
};

}  // namespace suiro::cuda
