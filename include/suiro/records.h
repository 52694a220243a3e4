// TFRecord files: sequences of byte strings, each with its length and checksums.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace suiro {

/// It applies to the whole file.
enum class Compression : std::uint8_t { kNone, kZlib, kGzip };

/// For one thread at a time.
class RecordReader {
 public:
  /// Keeps the file open until it is destroyed. Throws kNotFound if there is no such file.
  explicit RecordReader(const std::string& path, Compression compression = Compression::kNone);
  RecordReader(RecordReader&& other) noexcept;
  RecordReader& operator=(RecordReader&& other) noexcept;
  ~RecordReader();

  /// Nothing at the end. A record that is cut off or corrupt throws kDataLoss.
  std::optional<std::string> next();

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

/// Threads may share one.
class RecordWriter {
 public:
  /// Creates or empties the file. `level` is zlib's, from 0 to 9, or -1 for its usual one.
  explicit RecordWriter(const std::string& path, Compression compression = Compression::kNone,
                        int level = -1);
  RecordWriter(RecordWriter&& other) noexcept;
  RecordWriter& operator=(RecordWriter&& other) noexcept;
  /// Closes it, but cannot report a failure.
  ~RecordWriter();

  void write(std::string_view record);
  /// Makes the records so far visible to readers.
  void flush();
  void close();

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace suiro

#pragma GCC visibility pop
