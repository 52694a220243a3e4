// Checkpoints and record files. Checksums are mended, or few inputs would get past them.
#include <filesystem>

#include "formats/coding.h"
#include "formats/crc32c.h"
#include "formats/file.h"
#include "parser.h"
#include "suiro/suiro.h"

namespace suiro::fuzz {
namespace {

using formats::bytes_of;
using formats::fixed_at;

/// Writes the checksum of `count` bytes from `start` just after them.
void seal(std::string& bytes, std::uint64_t start, std::uint64_t count) {
  const std::uint32_t sum = formats::masked(formats::crc32c({bytes.data() + start, count}));
  bytes.replace(start + count, sizeof sum, bytes_of(sum));
}

/// Seals the block that `handle` starts with, and gives its bytes.
std::string_view seal_block(std::string& table, std::string_view& handle) {
  const auto start = formats::take_varint(handle);
  const auto size = formats::take_varint(handle);
  if (!start || !size || *start > table.size() || *size > table.size()) return {};
  if (*start + *size + 5 > table.size()) return {};
  seal(table, *start, *size + 1);
  return std::string_view(table).substr(*start, *size);
}

/// Seals a table's index block and its first data block.
std::string sealed_table(std::string table) {
  constexpr std::size_t kFooterBytes = 48;
  if (table.size() < kFooterBytes) return table;
  std::string_view footer = std::string_view(table).substr(table.size() - kFooterBytes);
  seal_block(table, footer);
  std::string_view entry = seal_block(table, footer);
  formats::take_varint(entry);
  const std::uint64_t key_size = formats::take_varint(entry).value_or(0);
  formats::take_varint(entry);
  entry.remove_prefix(std::min<std::uint64_t>(key_size, entry.size()));
  seal_block(table, entry);
  return table;
}

/// An input is a table, and after this the data file of a V2 checkpoint. Without it, it is V1.
constexpr std::string_view kDataFollows = "<data>";
constexpr std::string_view kDataSuffix = ".data-00000-of-00001";

Samples sample_checkpoints() {
  Samples samples = {
      "model_checkpoint_path: \"v2\"\nall_model_checkpoint_paths: \"C:\\\\a\\\\v2\"\r\n"};
  for (const int version : {1, 2}) {
    const GraphScope scope{Graph()};
    const Variable top(ones({1, 2})), bottom(zeros({2, 2})), step(7), words(constant({"a", "bc"}));
    const train::Saver saver(
        std::vector<train::Saveable>{
            {"w", top, "3 2 0,1:-"}, {"w", bottom, "3 2 1,2:-"}, {"step", step}, {"words", words}},
        {.version = version});
    Session session;
    session.run(global_variables_initializer());
    const std::string prefix = saver.write(session, scratch_path(version == 1 ? "v1" : "v2"));
    samples.push_back(version == 1 ? formats::read_file(prefix)
                                   : formats::read_file(prefix + ".index").append(kDataFollows) +
                                         formats::read_file(prefix + std::string(kDataSuffix)));
  }
  return samples;
}

void parse_checkpoint(std::string_view input) {
  scratch_file("checkpoint", input);
  attempt([] { train::latest_checkpoint(scratch_path("")); });

  const std::size_t split = input.find(kDataFollows);
  const bool is_v1 = split == std::string_view::npos;
  scratch_file(is_v1 ? "v1" : "v2.index", sealed_table(std::string(input.substr(0, split))));
  if (!is_v1) {
    scratch_file("v2" + std::string(kDataSuffix), input.substr(split + kDataFollows.size()));
  }
  const train::CheckpointReader reader(scratch_path(is_v1 ? "v1" : "v2"));
  for (const std::string& key : reader.keys()) attempt([&] { reader.read(key).to_string(); });
  reader.shape("absent");
}

constexpr Compression kCompressions[] = {Compression::kNone, Compression::kZlib,
                                         Compression::kGzip};

Samples sample_records() {
  Samples samples;
  for (const Compression compression : kCompressions) {
    RecordWriter writer(scratch_path("records"), compression);
    for (const char* record : {"first", "", "third and last"}) writer.write(record);
    writer.close();
    samples.push_back(formats::read_file(scratch_path("records")));
  }
  return samples;
}

std::string sealed_records(std::string bytes) {
  for (std::uint64_t at = 0; at + 12 <= bytes.size();) {
    seal(bytes, at, 8);
    const auto size = fixed_at<std::uint64_t>(&bytes[at]);
    if (size > bytes.size() || at + size + 16 > bytes.size()) break;
    seal(bytes, at + 12, size);
    at += size + 16;
  }
  return bytes;
}

void parse_records(std::string_view input) {
  for (const std::string& bytes : {std::string(input), sealed_records(std::string(input))}) {
    const std::string path = scratch_file("records", bytes);
    for (const Compression compression : kCompressions) {
      attempt([&] {
        RecordReader reader(path, compression);
        while (reader.next()) {
        }
      });
    }
  }
}

}  // namespace

Parser checkpoint_parser() { return {"checkpoint", sample_checkpoints, parse_checkpoint}; }
Parser records_parser() { return {"records", sample_records, parse_records}; }

}  // namespace suiro::fuzz
