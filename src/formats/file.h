// Reading and writing files. Every failure is an Error that names the file and the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace suiro::formats {

/// Throws the Error that stands for `errno`: "cannot <action> '<path>': <cause>".
[[noreturn]] void fail_on_file(std::string_view action, const std::string& path);

/// `path` for the system's calls: that of a file:// URL, which every function here takes too.
/// Throws kUnimplemented for any other URL.
const char* system_path(const std::string& path);

/// An open file.
class File {
 public:
  static File to_read(const std::string& path);
  /// Nothing if there is no such file.
  static std::optional<File> to_read_if_present(const std::string& path);
  /// Creates it, or empties it unless `append`.
  static File to_write(const std::string& path, bool append = false);

  File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)),
        path_(std::move(other.path_)),
        position_(other.position_) {}
  File& operator=(File&& other) noexcept;
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }
  std::uint64_t size() const;
  /// Whether its path has since been given to another file, or to none.
  bool was_replaced() const;

  /// Reads on from the last call. The count is 0 only at the end.
  std::size_t read_some(char* out, std::size_t count);
  /// Throws kDataLoss if the file ends sooner. Threads may share the file for these two.
  void read_at(std::uint64_t offset, char* out, std::size_t count) const;
  std::string read_at(std::uint64_t offset, std::uint64_t count) const;

  void write(std::string_view bytes);
  /// Waits until what was written would survive a power cut.
  void sync() const;
  /// Unlike the destructor, reports a write that fails late.
  void close();

 private:
  int descriptor_;
  std::string path_;
  /// Of read_some(). The descriptor's own would be shared with a forked child.
  std::int64_t position_ = 0;
};

/// A file that appears under its name whole or not at all. Dropping it leaves nothing behind.
class PendingFile {
 public:
  /// The folder of `path` must exist.
  explicit PendingFile(const std::string& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  void write(std::string_view bytes);
  /// Completes it under a temporary name, which it returns.
  const std::string& finish();
  /// Gives it its name. If that replaces a file, the new one is first synced.
  void commit();

 private:
  File file_;
  std::string buffer_;
  std::string temporary_;
  std::size_t unsent_bytes_ = 0;
};

std::string read_file(const std::string& path);
/// Replaces `path` in one step. A link is followed, and a device or a pipe is just written to.
void write_file(const std::string& path, std::string_view contents);

bool is_file(const std::string& path);
bool is_folder(const std::string& path);
/// Whether both exist and are one. An empty name is the current folder.
bool is_same_folder(const std::string& a, const std::string& b);
/// Makes `folder` and those above it, if they are missing.
void make_folders(const std::string& folder);
void rename_file(const std::string& from, const std::string& to);
/// Replaces `to`, in one step, by a hard link to `from` or else by a copy.
void duplicate_file(const std::string& from, const std::string& to);
/// Does nothing if it cannot.
void remove_file(const std::string& path) noexcept;
/// Waits until the names in `folder` would survive a power cut.
void sync_folder(const std::string& folder);
/// Removes what PendingFiles left in `folder` when their processes were killed, a while ago.
void remove_abandoned_files(const std::string& folder);
/// Seconds since 1970.
std::optional<double> modification_time(const std::string& path);
/// The sorted names in `folder`; none if it cannot be listed.
std::vector<std::string> list_folder(const std::string& folder);
/// The sorted paths that match a shell pattern, hidden files included.
std::vector<std::string> matching_files(const std::string& pattern);
/// The same as TensorFlow has it: the folder before the first wildcard must exist, and if the
/// pattern names none, the paths start with "./".
std::vector<std::string> glob_files(const std::string& pattern);

/// What comes before the last slash: empty for a bare name, and "/" at the root.
std::string folder_of(std::string_view path);
std::string_view base_name(std::string_view path);
std::string join_path(std::string_view folder, std::string_view name);

/// What a file that starts with `start` seems to be, such as "a Git LFS pointer (...)"; or empty.
std::string_view guess_kind(std::string_view start);
/// Throws kDataLoss: "'<path>' is not <expected>: <what it seems to be, or else `otherwise`>".
[[noreturn]] void fail_wrong_kind(const File& file, std::string_view expected,
                                  std::string_view otherwise);

}  // namespace suiro::formats
