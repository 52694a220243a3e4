#include "formats/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <system_error>

#include "core/fail.h"

namespace suiro::formats {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{256} << 10;

Code code_of(int error) {
  switch (error) {
    case ENOENT:
      return Code::kNotFound;
    case EEXIST:
      return Code::kAlreadyExists;
    case EACCES:
    case EPERM:
    case EROFS:
      return Code::kPermissionDenied;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return Code::kResourceExhausted;
    case EISDIR:
    case ENOTDIR:
    case ENOTEMPTY:
      return Code::kFailedPrecondition;
    case EINVAL:
    case ENAMETOOLONG:
      return Code::kInvalidArgument;
    default:
      return Code::kUnknown;
  }
}

/// Such as "gs"; empty unless `path` is a URL.
std::string_view scheme_of(std::string_view path) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.";
  const std::size_t end = std::min(path.find_first_not_of(kLetters), path.size());
  return path.substr(0, path.substr(end).starts_with("://") && path[0] >= 'A' ? end : 0);
}

/// The length of what comes before the path in a URL, such as "file://localhost"; otherwise 0.
std::size_t url_head_size(std::string_view path) {
  const std::size_t scheme = scheme_of(path).size();
  return scheme == 0 ? 0 : std::min(path.find('/', scheme + 3), path.size());
}

bool is_this_host(std::string_view host) {
  char own[256] = {};
  return host.empty() || host == "localhost" ||
         (::gethostname(own, sizeof own - 1) == 0 && host == &own[0]);
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (::stat(system_path(path), &status) != 0) return std::nullopt;
  return status;
}

/// An unused name beside `path`. It is short, so that it fits wherever `path` does.
std::string temporary_beside(const std::string& path) {
  static std::atomic<unsigned> count = 0;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return join_path(folder_of(path), fmt::format(".suiro-{}-{:x}-{}.tmp", getpid(), now, count++));
}

std::string path_through_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

/// A file beside `path` that has no name yet, so that not even a kill leaves it behind; or -1.
int open_nameless([[maybe_unused]] const std::string& path) {
#ifdef O_TMPFILE
  const int descriptor =
      ::open(system_path(join_path(folder_of(path), ".")), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0 || ::access(path_through_descriptor(descriptor).c_str(), F_OK) == 0) {
    return descriptor;
  }
  ::close(descriptor);
#endif
  return -1;
}

}  // namespace

const char* system_path(const std::string& path) {
  require(path.find('\0') == std::string::npos, "the path '{}...' contains a NUL byte",
          path.c_str());
  const std::size_t head = url_head_size(path);
  if (head == 0) return path.c_str();
  constexpr std::string_view kLocal = "file://";
  if (!path.starts_with(kLocal)) {
    fail(Code::kUnimplemented,
         "File system scheme '{}' not implemented: suiro opens only local files, not '{}'",
         scheme_of(path), path);
  }
  const std::string host = path.substr(kLocal.size(), head - kLocal.size());
  require(is_this_host(host),
          "'{}' is on the host '{}'; a local file's URL is file:// and an absolute path", path,
          host);
  return path.c_str() + head;
}

void fail_on_file(std::string_view action, const std::string& path) {
  const int error = errno;
  fail(code_of(error), "cannot {} '{}': {}", action, path, std::generic_category().message(error));
}

std::optional<File> File::to_read_if_present(const std::string& path) {
  File file(::open(system_path(path), O_RDONLY | O_CLOEXEC), path);
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) fail_on_file("open", path);
  if (is_folder(path)) fail(Code::kFailedPrecondition, "cannot read '{}': it is a folder", path);
  return file;
}

File File::to_read(const std::string& path) {
  std::optional<File> file = to_read_if_present(path);
  if (!file) fail(Code::kNotFound, "cannot open '{}': No such file or directory", path);
  return std::move(*file);
}

File File::to_write(const std::string& path, bool append) {
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : O_TRUNC);
  const int descriptor = ::open(system_path(path), flags, 0666);
  if (descriptor < 0) fail_on_file("create", path);
  return {descriptor, path};
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  std::swap(position_, other.position_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail_on_file("examine", path_);
  return status.st_size;
}

bool File::was_replaced() const {
  struct stat held {};
  const auto named = status_of(path_);
  return !named || ::fstat(descriptor_, &held) != 0 || held.st_ino != named->st_ino;
}

std::size_t File::read_some(char* out, std::size_t count) {
  while (true) {
    ssize_t done = ::pread(descriptor_, out, count, position_);
    if (done < 0 && errno == ESPIPE) done = ::read(descriptor_, out, count);
    if (done >= 0) {
      position_ += done;
      return done;
    }
    if (errno != EINTR) fail_on_file("read", path_);
  }
}

void File::read_at(std::uint64_t offset, char* out, std::size_t count) const {
  while (count > 0) {
    const ssize_t done = ::pread(descriptor_, out, std::min<std::size_t>(count, INT_MAX),
                                 static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail_on_file("read", path_);
    if (done == 0) fail(Code::kDataLoss, "'{}' is truncated: it ends at byte {}", path_, size());
    out += done;
    offset += done;
    count -= done;
  }
}

std::string File::read_at(std::uint64_t offset, std::uint64_t count) const {
  const std::uint64_t available = size();
  if (offset > available || count > available - offset) {
    fail(Code::kDataLoss,
         "'{}' is truncated or corrupt: it has {} bytes, but should have {} more after byte {}",
         path_, available, count, offset);
  }
  std::string bytes(count, '\0');
  read_at(offset, bytes.data(), count);
  return bytes;
}

void File::write(std::string_view bytes) {  // NOLINT: it changes the file
  while (!bytes.empty()) {
    const ssize_t done =
        ::write(descriptor_, bytes.data(), std::min<std::size_t>(bytes.size(), INT_MAX));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail_on_file("write", path_);
    bytes.remove_prefix(done);
  }
}

void File::sync() const {
  const bool failed = ::fsync(descriptor_) != 0;
  // Any other error means that this file system has no such call.
  if (failed && (errno == EIO || errno == ENOSPC || errno == EDQUOT)) fail_on_file("write", path_);
}

void File::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    fail_on_file("write", path_);
  }
}

PendingFile::PendingFile(const std::string& path) : file_(open_nameless(path), path) {
  if (file_) return;
  temporary_ = temporary_beside(path);
  const int descriptor =
      ::open(system_path(temporary_), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_on_file("create", path);
  file_ = File(descriptor, path);
}

PendingFile::~PendingFile() {
  if (!temporary_.empty()) remove_file(temporary_);
}

void PendingFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) {
    file_.write(buffer_);
    buffer_.clear();
  }
  if (bytes.size() > kBufferBytes) {
    file_.write(bytes);
  } else {
    buffer_ += bytes;
  }
#ifdef SYNC_FILE_RANGE_WRITE
  // The disk then works while the rest is written, and a later sync has little to wait for.
  constexpr std::size_t kWriteBackBytes = std::size_t{16} << 20;
  unsent_bytes_ += bytes.size();
  if (unsent_bytes_ < kWriteBackBytes) return;
  unsent_bytes_ = 0;
  ::sync_file_range(file_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

const std::string& PendingFile::finish() {
  if (!file_) return temporary_;
  file_.write(std::exchange(buffer_, {}));
  if (const auto replaced = status_of(file_.path())) {
    ::fchmod(file_.descriptor(), replaced->st_mode & 0777);
    file_.sync();
  }
  if (temporary_.empty()) {
    temporary_ = temporary_beside(file_.path());
    if (::linkat(AT_FDCWD, path_through_descriptor(file_.descriptor()).c_str(), AT_FDCWD,
                 system_path(temporary_), AT_SYMLINK_FOLLOW) != 0) {
      fail_on_file("create", file_.path());
    }
  }
  file_.close();
  return temporary_;
}

void PendingFile::commit() {
  rename_file(finish(), file_.path());
  temporary_.clear();
}

std::string read_file(const std::string& path) {
  File file = File::to_read(path);
  // Pipes and the like report no size, so only the end of the file is trusted.
  std::string contents(file.size() + 1, '\0');
  std::size_t size = 0;
  while (const std::size_t done = file.read_some(&contents[size], contents.size() - size)) {
    size += done;
    if (size == contents.size()) contents.resize(2 * size + 4096);
  }
  contents.resize(size);
  return contents;
}

void write_file(const std::string& path, std::string_view contents) {
  const auto existing = status_of(path);
  if (existing && !S_ISREG(existing->st_mode)) {
    File file = File::to_write(path);
    file.write(contents);
    return file.close();
  }
  // Saving under one name rewrites the same MetaGraph and list each time; that needs no sync.
  if (existing && existing->st_size == contents.size() && ::access(system_path(path), R_OK) == 0 &&
      read_file(path) == contents && ::utimensat(AT_FDCWD, system_path(path), nullptr, 0) == 0) {
    return;
  }
  char resolved[PATH_MAX];
  const bool is_link = existing && ::readlink(system_path(path), resolved, sizeof resolved) > 0;
  PendingFile file(is_link && ::realpath(system_path(path), resolved) != nullptr ? resolved : path);
  file.write(contents);
  file.commit();
}

bool is_file(const std::string& path) {
  const auto status = status_of(path);
  return status && !S_ISDIR(status->st_mode);
}

bool is_folder(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_same_folder(const std::string& a, const std::string& b) {
  const auto first = status_of(join_path(a, "."));
  const auto second = status_of(join_path(b, "."));
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

void make_folders(const std::string& folder) {
  if (folder.empty() || is_folder(folder)) return;
  for (std::size_t end = url_head_size(folder); end != std::string::npos;) {
    end = folder.find('/', end + 1);
    const std::string part = folder.substr(0, end);
    if (is_folder(part) || ::mkdir(system_path(part), 0777) == 0) continue;
    if (errno == EEXIST && is_folder(part)) continue;
    if (errno == EEXIST) errno = ENOTDIR;
    fail_on_file("make the folder", part);
  }
}

void rename_file(const std::string& from, const std::string& to) {
  if (::rename(system_path(from), system_path(to)) != 0) fail_on_file("write", to);
}

void duplicate_file(const std::string& from, const std::string& to) {
  const std::string link = temporary_beside(to);
  if (::link(system_path(from), system_path(link)) == 0) {
    const int error = ::rename(system_path(link), system_path(to)) == 0 ? 0 : errno;
    remove_file(link);
    errno = error;
    if (error != 0) fail_on_file("write", to);
    return;
  }
  File source = File::to_read(from);
  PendingFile copy(to);
  std::string chunk(2 * kBufferBytes, '\0');
  while (const std::size_t done = source.read_some(chunk.data(), chunk.size())) {
    copy.write({chunk.data(), done});
  }
  copy.commit();
}

void remove_file(const std::string& path) noexcept {
  ::unlink(path.c_str() + (path.starts_with("file://") ? url_head_size(path) : 0));
}

void sync_folder(const std::string& folder) {
  // A folder that cannot be listed cannot be synced either.
  const File file(::open(system_path(join_path(folder, ".")), O_RDONLY | O_CLOEXEC), folder);
  if (file) file.sync();
}

void remove_abandoned_files(const std::string& folder) {
  constexpr std::time_t kIdleSeconds = 3600;
  for (const std::string& name : list_folder(folder)) {
    if (!name.starts_with(".suiro-") || !name.ends_with(".tmp")) continue;
    const auto status = status_of(join_path(folder, name));
    if (status && status->st_ctime + kIdleSeconds < std::time(nullptr)) {
      remove_file(join_path(folder, name));
    }
  }
}

std::optional<double> modification_time(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return std::nullopt;
#ifdef __APPLE__
  const timespec time = status->st_mtimespec;
#else
  const timespec time = status->st_mtim;
#endif
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> names;
  DIR* listing = ::opendir(system_path(join_path(folder, ".")));
  if (listing == nullptr) return names;
  while (const dirent* entry = ::readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  ::closedir(listing);
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> matching_files(const std::string& pattern) {
#ifdef GLOB_PERIOD
  constexpr int kFlags = GLOB_NOSORT | GLOB_PERIOD;
#else
  constexpr int kFlags = GLOB_NOSORT;
#endif
  const auto dots = [](std::string_view path) {
    int count = 0;
    for (std::string rest(path.substr(url_head_size(path))); !rest.empty() && rest != "/";
         rest = folder_of(rest)) {
      count += static_cast<int>(base_name(rest) == "." || base_name(rest) == "..");
    }
    return count;
  };
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(system_path(pattern), kFlags, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  for (std::string& path : paths) path.insert(0, pattern, 0, url_head_size(pattern));
  // A wildcard must not stand for "." or "..".
  std::erase_if(paths, [&](const std::string& path) { return dots(path) != dots(pattern); });
  // Brackets in a name are more often just that than a pattern.
  if (paths.empty() && status_of(pattern)) paths.push_back(pattern);
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> glob_files(const std::string& pattern) {
  if (pattern.empty()) return {};
  const std::string folder = folder_of(pattern.substr(0, pattern.find_first_of("*?[\\")));
  if (folder.empty()) return matching_files("./" + pattern);
  if (!is_folder(folder)) {
    errno = is_file(folder) ? ENOTDIR : errno;
    fail_on_file("list", folder);
  }
  return matching_files(pattern);
}

std::string folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, std::max(slash, url_head_size(path) + 1)));
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
}

std::string_view guess_kind(std::string_view start) {
  constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
      {"version https://git-lfs", "a Git LFS pointer; get the real file with `git lfs pull`"},
      {"/annex/objects/", "a git-annex pointer; get the real file with `git annex get`"},
      {"model_checkpoint_path", "a list of checkpoints; give its folder to latest_checkpoint"},
      {"<!DOCTYPE", "a web page; download the raw file"},
      {"<!doctype", "a web page; download the raw file"},
      {"<html", "a web page; download the raw file"},
      {"\x89HDF", "an HDF5 file, such as Keras writes"},
      {"\x89PNG", "a PNG image"},
      {"\xff\xd8\xff", "a JPEG image"},
      {"\x93NUMPY", "a NumPy file"},
      {"PK\x03\x04", "a zip archive"},
      {"\x1f\x8b\x08", "compressed with gzip"},
  };
  if (start.empty()) return "empty";
  start.remove_prefix(std::min(start.find_first_not_of(" \r\n"), start.size()));
  for (const auto& [signature, kind] : kSignatures) {
    if (start.starts_with(signature)) return kind;
  }
  return {};
}

void fail_wrong_kind(const File& file, std::string_view expected, std::string_view otherwise) {
  const std::string_view kind =
      guess_kind(file.read_at(0, std::min<std::uint64_t>(file.size(), 64)));
  if (kind.empty()) fail(Code::kDataLoss, "'{}' is not {}: {}", file.path(), expected, otherwise);
  fail(Code::kDataLoss, "'{}' is not {}: it is {}", file.path(), expected, kind);
}

}  // namespace suiro::formats
