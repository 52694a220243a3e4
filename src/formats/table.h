// LevelDB's sorted table, which is the form of a V2 checkpoint's index and of a V1 checkpoint.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "formats/file.h"

namespace suiro::formats {

/// Blocks are read on demand, and each is checked. A fault is a kDataLoss that names the file.
class TableReader {
 public:
  using Visitor = FunctionRef<void(std::string_view key, std::string_view value)>;

  /// `kind` says what the file should be, as in "a checkpoint's index".
  TableReader(File file, std::string_view kind);

  const File& file() const { return file_; }
  /// In key order.
  void for_each(Visitor visit) const;
  /// Calls `visit` on the entry with that key, or returns false.
  bool find(std::string_view key, Visitor visit) const;

 private:
  struct Block {
    std::string last_key;  ///< No key in the block is greater.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  Block take_handle(std::string_view& bytes) const;
  std::string read(const Block& block) const;
  void scan(const Block& block, Visitor visit) const;
  [[noreturn]] void fail_corrupt(std::string_view cause, std::uint64_t offset) const;

  File file_;
  std::vector<Block> blocks_;
};

class TableWriter {
 public:
  /// Keys must come in increasing order.
  void add(std::string_view key, std::string_view value);
  /// The whole file.
  std::string finish() &&;

 private:
  struct Block {
    void add(std::string_view key, std::string_view value, int restart_interval);

    std::string bytes;
    std::string restarts = std::string(4, '\0');
    std::string last_key;
    int count = 0;
  };

  /// Gives the block's handle.
  std::string write(Block block);
  void end_data_block();

  std::string file_;
  Block data_;
  Block index_;
};

}  // namespace suiro::formats
