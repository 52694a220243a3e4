// Reading a file from start to end, whether it is compressed or not.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/file.h"
#include "suiro/error.h"
#include "suiro/records.h"

namespace suiro::formats {

/// The error of a compressed file that cannot be expanded any further.
class DamagedStream final : public Error {
 public:
  DamagedStream(const std::string& path, bool is_truncated);

  bool is_truncated() const { return is_truncated_; }

 private:
  bool is_truncated_;
};

/// A file's contents, of which a stretch can be looked at before it is taken. What comes before
/// any damage can still be read.
class FileStream {
 public:
  FileStream(const std::string& path, Compression compression);
  FileStream(const FileStream&) = delete;
  FileStream& operator=(const FileStream&) = delete;
  ~FileStream();

  const File& file() const { return file_; }

  /// At least `count` bytes, unless the contents end first. They last until the next peek.
  std::string_view peek(std::size_t count) {
    if (unread_.size() < count) fill(count);
    return unread_;
  }
  void skip(std::size_t count) { unread_.remove_prefix(std::min(count, peek(count).size())); }

 private:
  class Inflater;

  void fill(std::size_t count);

  File file_;
  std::unique_ptr<Inflater> inflater_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::string_view unread_;
};

}  // namespace suiro::formats
