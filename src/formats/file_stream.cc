#include "formats/file_stream.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/fail.h"

namespace suiro::formats {
namespace {

constexpr std::size_t kStreamChunk = std::size_t{128} << 10;

}  // namespace

DamagedStream::DamagedStream(const std::string& path, bool is_truncated)
    : Error(Code::kDataLoss,
            fmt::format("'{}' is truncated or corrupt, or has another compression type", path)),
      is_truncated_(is_truncated) {}

/// ISA-L expands over twice as fast as zlib does.
class FileStream::Inflater {
 public:
  explicit Inflater(Compression compression)
      : wrapper_(compression == Compression::kGzip ? ISAL_GZIP : ISAL_ZLIB) {
    isal_inflate_init(&state_);
    state_.next_in = packed_.data() + kMargin;
  }

  /// The count is 0 only at the end.
  std::size_t read_some(File& file, char* out, std::size_t count) {
    const auto room = static_cast<std::uint32_t>(std::min(count, kStreamChunk));
    state_.next_out = reinterpret_cast<std::uint8_t*>(out);
    state_.avail_out = room;
    while (state_.avail_out == room) {
      if (is_corrupt_) throw DamagedStream(file.path(), false);
      if (!is_in_member_ && !start_member(file)) break;
      is_corrupt_ = isal_inflate(&state_) != ISAL_DECOMP_OK;
      if (is_corrupt_) continue;
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        end_member();
      } else if (state_.avail_out == room && state_.avail_in == 0 && !read_more(file)) {
        throw DamagedStream(file.path(), true);
      }
    }
    return room - state_.avail_out;
  }

 private:
  /// ISA-L takes in up to a word too much, which end_member() gives back.
  static constexpr std::size_t kMargin = 8;
  static constexpr std::size_t kHeaderRoom = 4096;

  /// Files that were joined end to end hold one member after another.
  bool start_member(File& file) {
    // ISA-L must find a header whole.
    while (state_.avail_in < kHeaderRoom && read_more(file)) {
    }
    state_.crc_flag = wrapper_;
    return is_in_member_ = state_.avail_in > 0;
  }

  void end_member() {
    state_.next_in -= state_.read_in_length / 8;
    state_.avail_in += state_.read_in_length / 8;
    isal_inflate_reset(&state_);
    is_in_member_ = false;
  }

  bool read_more(File& file) {
    const std::size_t kept = kMargin + state_.avail_in;
    std::memmove(packed_.data(), state_.next_in - kMargin, kept);
    state_.next_in = packed_.data() + kMargin;
    const std::size_t added =
        file.read_some(reinterpret_cast<char*>(packed_.data()) + kept, packed_.size() - kept);
    state_.avail_in += added;
    return added > 0;
  }

  std::uint32_t wrapper_;
  bool is_in_member_ = false;
  bool is_corrupt_ = false;
  inflate_state state_ = {};
  std::array<std::uint8_t, kStreamChunk / 2> packed_ = {};
};

FileStream::FileStream(const std::string& path, Compression compression)
    : file_(File::to_read(path)) {
  if (compression != Compression::kNone) inflater_ = std::make_unique<Inflater>(compression);
}

FileStream::~FileStream() = default;

/// The buffer grows as the bytes come, so a false count costs nothing.
void FileStream::fill(std::size_t count) {
  while (unread_.size() < count) {
    const std::size_t size = unread_.size();
    if (capacity_ < size + kStreamChunk / 2) {
      auto larger = std::make_unique_for_overwrite<char[]>(2 * size + kStreamChunk);
      unread_.copy(larger.get(), size);
      buffer_ = std::move(larger);
      capacity_ = 2 * size + kStreamChunk;
    } else if (unread_.data() != buffer_.get()) {
      std::memmove(buffer_.get(), unread_.data(), size);
    }
    unread_ = {buffer_.get(), size};
    char* const end = buffer_.get() + size;
    const std::size_t added = inflater_ ? inflater_->read_some(file_, end, capacity_ - size)
                                        : file_.read_some(end, capacity_ - size);
    if (added == 0) return;
    unread_ = {buffer_.get(), size + added};
  }
}

}  // namespace suiro::formats
