// The .index file of a V2 checkpoint.
#pragma once

#include <map>
#include <string>

#include "formats/proto/checkpoint.pb.h"
#include "formats/table.h"

namespace suiro::formats {

/// What goes before the strings of a tensor is checked as 32-bit lengths, though stored as varints.
std::uint32_t add_length_to_checksum(std::uint64_t length, std::uint32_t before);

struct BundleIndex {
  static BundleIndex read(const TableReader& table);
  std::string to_bytes() const;

  int shard_count = 1;
  /// By name, and for the slices of a partitioned variable by Slice::table_key.
  std::map<std::string, proto::BundleEntryProto> entries;
};

}  // namespace suiro::formats
