#include "suiro/records.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "core/fail.h"
#include "core/mutex.h"
#include "formats/coding.h"
#include "formats/crc32c.h"
#include "formats/file.h"
#include "formats/file_stream.h"

namespace suiro {
namespace {

using formats::bytes_of;
using formats::crc32c;
using formats::fixed_at;
using formats::masked;

constexpr std::size_t kBufferBytes = std::size_t{256} << 10;
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kChecksumBytes = 4;

int window_bits(Compression compression) {
  return compression == Compression::kGzip ? MAX_WBITS + 16 : MAX_WBITS;
}

void check_started(int status) {
  if (status != Z_OK) fail(Code::kResourceExhausted, "zlib cannot start: {}", zError(status));
}

template <class Stream>
Stream& live(const std::unique_ptr<Stream>& stream) {
  if (!stream) fail(Code::kBadState, "this record file was moved from");
  return *stream;
}

}  // namespace

class RecordReader::Stream {
 public:
  Stream(const std::string& path, Compression compression)
      : bytes_(path, compression), is_compressed_(compression != Compression::kNone) {}

  std::optional<std::string> next() {
    try {
      return read_record();
    } catch (const formats::DamagedStream& damage) {
      if (damage.is_truncated()) fail_here("it is truncated");
      if (count_ > 0) fail_here("its compressed form is corrupt");
      formats::fail_wrong_kind(bytes_.file(), "a TFRecord file with that compression type",
                               "it has another or none, or is corrupt");
    }
  }

 private:
  std::optional<std::string> read_record() {
    constexpr std::size_t kHeaderBytes = kLengthBytes + kChecksumBytes;
    // A false length must cost nothing, so more than this is found room as it comes.
    constexpr std::uint64_t kMostReserved = 1 << 24;
    const std::string_view header = bytes_.peek(kHeaderBytes);
    if (header.empty()) return std::nullopt;
    if (header.size() < kHeaderBytes) fail_here("it is truncated");
    if (!has_checksum(header.substr(0, kLengthBytes), &header[kLengthBytes])) {
      if (count_ == 0) fail_at_start(header);
      fail_here("the checksum of its length does not match");
    }
    const auto length = fixed_at<std::uint64_t>(header.data());
    bytes_.skip(kHeaderBytes);
    std::string record;
    record.reserve(std::min(length, kMostReserved));
    while (record.size() < length) {
      const std::string_view part = bytes_.peek(1).substr(0, length - record.size());
      if (part.empty()) fail_here("it is truncated");
      record += part;
      bytes_.skip(part.size());
    }
    const std::string_view checksum = bytes_.peek(kChecksumBytes);
    if (checksum.size() < kChecksumBytes) fail_here("it is truncated");
    const bool is_sound = has_checksum(record, checksum.data());
    bytes_.skip(kChecksumBytes);
    if (!is_sound) fail_here("its checksum does not match");
    offset_ += kHeaderBytes + length + kChecksumBytes;
    ++count_;
    return record;
  }

  static bool has_checksum(std::string_view bytes, const char* stored) {
    return masked(crc32c(bytes)) == fixed_at<std::uint32_t>(stored);
  }

  [[noreturn]] void fail_here(std::string_view cause) const {
    fail(Code::kDataLoss, "cannot read record {} of '{}', at byte {}{}: {}", count_,
         bytes_.file().path(), offset_, is_compressed_ ? " of its contents" : "", cause);
  }

  [[noreturn]] void fail_at_start(std::string_view start) const {
    constexpr std::string_view kKind = "a TFRecord file";
    const bool is_gzip = start.starts_with("\x1f\x8b");
    const bool is_zlib =
        start[0] == '\x78' && (0x7800 + static_cast<std::uint8_t>(start[1])) % 31 == 0;
    if (!is_gzip && !is_zlib) {
      formats::fail_wrong_kind(bytes_.file(), kKind,
                               "it does not start with a record, or is corrupt");
    }
    fail(Code::kDataLoss, "'{}' is compressed; read it with the compression type '{}'",
         bytes_.file().path(), is_gzip ? "GZIP" : "ZLIB");
  }

  formats::FileStream bytes_;
  bool is_compressed_;
  std::uint64_t count_ = 0;
  std::uint64_t offset_ = 0;
};

RecordReader::RecordReader(const std::string& path, Compression compression)
    : stream_(std::make_unique<Stream>(path, compression)) {}
RecordReader::RecordReader(RecordReader&& other) noexcept = default;
RecordReader& RecordReader::operator=(RecordReader&& other) noexcept = default;
RecordReader::~RecordReader() = default;

std::optional<std::string> RecordReader::next() { return live(stream_).next(); }

class RecordWriter::Stream {
 public:
  Stream(const std::string& path, Compression compression, int level)
      : file_(formats::File::to_write(path)), is_compressed_(compression != Compression::kNone) {
    if (!is_compressed_) return;
    check_started(deflateInit2(&zlib_, level, Z_DEFLATED, window_bits(compression), MAX_MEM_LEVEL,
                               Z_DEFAULT_STRATEGY));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    try {
      close();
    } catch (const Error&) {  // NOLINT: whoever wants to know calls close()
    }
    deflateEnd(&zlib_);
  }

  void write(std::string_view record) {
    const std::lock_guard lock(mutex_);
    require_open();
    const std::uint64_t length = record.size();
    pending_.append(bytes_of(length)).append(bytes_of(masked(crc32c(bytes_of(length)))));
    pending_.append(record).append(bytes_of(masked(crc32c(record))));
    if (pending_.size() >= kBufferBytes) drain(Z_NO_FLUSH);
  }

  void flush() {
    const std::lock_guard lock(mutex_);
    require_open();
    drain(Z_SYNC_FLUSH);
  }

  void close() {
    const std::lock_guard lock(mutex_);
    if (!file_) return;
    drain(Z_FINISH);
    file_.close();
  }

 private:
  void require_open() const {
    if (!file_) fail(Code::kFailedPrecondition, "the writer of '{}' is closed", file_.path());
  }

  /// A failure closes the file: no record after a broken one could be read.
  void drain(int mode) {
    formats::File file = std::exchange(file_, formats::File(-1, file_.path()));
    if (is_compressed_) {
      compress_to(file, mode);
    } else {
      file.write(pending_);
    }
    pending_.clear();
    file_ = std::move(file);
  }

  void compress_to(formats::File& file, int mode) {
    std::string packed(kBufferBytes, '\0');
    std::string_view rest = pending_;
    do {
      zlib_.next_in = reinterpret_cast<const Bytef*>(rest.data());
      zlib_.avail_in = std::min(rest.size(), kBufferBytes);
      rest.remove_prefix(zlib_.avail_in);
      do {
        zlib_.next_out = reinterpret_cast<Bytef*>(packed.data());
        zlib_.avail_out = kBufferBytes;
        deflate(&zlib_, rest.empty() ? mode : Z_NO_FLUSH);
        file.write({packed.data(), kBufferBytes - zlib_.avail_out});
      } while (zlib_.avail_out == 0);
    } while (!rest.empty());
  }

  Mutex mutex_;
  formats::File file_;
  bool is_compressed_;
  z_stream zlib_{};
  std::string pending_;
};

RecordWriter::RecordWriter(const std::string& path, Compression compression, int level) {
  if (level < -1 || level > 9) {
    fail(Code::kBadValue, "the compression level must be from -1 to 9, not {}", level);
  }
  stream_ = std::make_unique<Stream>(path, compression, level);
}
RecordWriter::RecordWriter(RecordWriter&& other) noexcept = default;
RecordWriter& RecordWriter::operator=(RecordWriter&& other) noexcept = default;
RecordWriter::~RecordWriter() = default;

void RecordWriter::write(std::string_view record) { live(stream_).write(record); }
void RecordWriter::flush() { live(stream_).flush(); }
void RecordWriter::close() { live(stream_).close(); }

}  // namespace suiro
