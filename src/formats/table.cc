#include "formats/table.h"

#include <snappy.h>

#include <algorithm>

#include "core/fail.h"
#include "formats/coding.h"
#include "formats/crc32c.h"

namespace suiro::formats {
namespace {

constexpr std::uint64_t kMagic = 0xdb4775248b80fb57;
constexpr std::size_t kFooterBytes = 48;
/// A block is followed by its compression type and its checksum.
constexpr std::size_t kTrailerBytes = 5;
constexpr char kUncompressed = 0;
constexpr char kSnappy = 1;
constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr int kRestartInterval = 16;
constexpr std::size_t kLongestKey = std::size_t{64} << 10;

}  // namespace

TableReader::TableReader(File file, std::string_view kind) : file_(std::move(file)) {
  const std::uint64_t size = file_.size();
  const std::string footer =
      size < kFooterBytes ? "" : file_.read_at(size - kFooterBytes, kFooterBytes);
  if (!footer.ends_with(bytes_of(kMagic))) {
    fail_wrong_kind(file_, kind,
                    "it lacks a table's last bytes, so it is truncated or of another kind");
  }
  std::string_view handles = footer;
  take_handle(handles);
  scan(take_handle(handles), [&](std::string_view key, std::string_view handle) {
    Block block = take_handle(handle);
    if (!blocks_.empty() && block.offset <= blocks_.back().offset + blocks_.back().size) {
      fail_corrupt("it overlaps the block before it", block.offset);
    }
    block.last_key = key;
    blocks_.push_back(std::move(block));
  });
}

void TableReader::fail_corrupt(std::string_view cause, std::uint64_t offset) const {
  fail(Code::kDataLoss, "'{}' is corrupt in the block at byte {}: {}", file_.path(), offset, cause);
}

TableReader::Block TableReader::take_handle(std::string_view& bytes) const {
  const auto offset = take_varint(bytes);
  const auto size = take_varint(bytes);
  if (!offset || !size || *offset > file_.size() || *size > file_.size()) {
    fail(Code::kDataLoss, "'{}' is corrupt: it refers to a block beyond its end", file_.path());
  }
  return {{}, *offset, *size};
}

std::string TableReader::read(const Block& block) const {
  std::string bytes = file_.read_at(block.offset, block.size + kTrailerBytes);
  const auto checksum = fixed_at<std::uint32_t>(&bytes[block.size + 1]);
  if (checksum != masked(crc32c({bytes.data(), block.size + 1}))) {
    fail_corrupt("its checksum does not match", block.offset);
  }
  const char type = bytes[block.size];
  bytes.resize(block.size);
  if (type == kUncompressed) return bytes;
  if (type != kSnappy) fail_corrupt("its kind of compression is unknown", block.offset);
  // Validating first means that a false length allocates nothing.
  std::string expanded;
  if (!snappy::IsValidCompressedBuffer(bytes.data(), bytes.size()) ||
      !snappy::Uncompress(bytes.data(), bytes.size(), &expanded)) {
    fail_corrupt("it is not valid Snappy data", block.offset);
  }
  return expanded;
}

void TableReader::scan(const Block& block, Visitor visit) const {
  const std::string bytes = read(block);
  const std::uint64_t restarts =
      bytes.size() < 4 ? 0 : fixed_at<std::uint32_t>(&bytes[bytes.size() - 4]);
  if (4 * (restarts + 1) > bytes.size()) fail_corrupt("it is too short", block.offset);
  std::string_view rest(bytes.data(), bytes.size() - 4 * (restarts + 1));
  std::string key;
  while (!rest.empty()) {
    const auto shared = take_varint(rest);
    const auto added = take_varint(rest);
    const auto size = take_varint(rest);
    if (!shared || !added || !size || *shared > key.size() || *added > rest.size() ||
        *size > rest.size() - *added || *shared + *added > kLongestKey) {
      fail_corrupt("an entry's sizes are impossible", block.offset);
    }
    key.resize(*shared);
    key += rest.substr(0, *added);
    visit(key, rest.substr(*added, *size));
    rest.remove_prefix(*added + *size);
  }
}

void TableReader::for_each(Visitor visit) const {
  for (const Block& block : blocks_) scan(block, visit);
}

bool TableReader::find(std::string_view key, Visitor visit) const {
  const auto block = std::partition_point(blocks_.begin(), blocks_.end(),
                                          [&](const Block& b) { return b.last_key < key; });
  if (block == blocks_.end()) return false;
  bool found = false;
  scan(*block, [&](std::string_view other, std::string_view value) {
    if (found || other != key) return;
    found = true;
    visit(other, value);
  });
  return found;
}

void TableWriter::Block::add(std::string_view key, std::string_view value, int restart_interval) {
  std::size_t shared = 0;
  if (count % restart_interval != 0) {
    shared =
        std::mismatch(key.begin(), key.end(), last_key.begin(), last_key.end()).first - key.begin();
  } else if (count > 0) {
    restarts += bytes_of(static_cast<std::uint32_t>(bytes.size()));
  }
  append_varint(bytes, shared);
  append_varint(bytes, key.size() - shared);
  append_varint(bytes, value.size());
  bytes += key.substr(shared);
  bytes += value;
  last_key = key;
  ++count;
}

void TableWriter::add(std::string_view key, std::string_view value) {
  require(key.size() <= kLongestKey, "a key has {} bytes, but at most {} are allowed", key.size(),
          kLongestKey);
  data_.add(key, value, kRestartInterval);
  if (data_.bytes.size() >= kBlockBytes) end_data_block();
}

std::string TableWriter::write(Block block) {
  block.bytes += block.restarts;
  block.bytes += bytes_of(static_cast<std::uint32_t>(block.restarts.size() / 4));
  std::string handle;
  append_varint(handle, file_.size());
  append_varint(handle, block.bytes.size());
  block.bytes += kUncompressed;
  file_ += block.bytes;
  file_ += bytes_of(masked(crc32c(block.bytes)));
  return handle;
}

void TableWriter::end_data_block() {
  if (data_.count == 0) return;
  const std::string last_key = data_.last_key;
  index_.add(last_key, write(std::exchange(data_, {})), 1);
}

std::string TableWriter::finish() && {
  end_data_block();
  std::string footer = write({});
  footer += write(std::move(index_));
  footer.resize(kFooterBytes - sizeof kMagic);
  return std::move(file_.append(footer).append(bytes_of(kMagic)));
}

}  // namespace suiro::formats
