// What a compiled program and the stand-in know of each other. Programs include no other header.
#pragma once

namespace stand_in_abi {

struct Dim3 {
  unsigned x, y, z;
};

/// Each program has one, named `stand_in_state`.
struct State {
  Dim3 thread, block, block_size, grid_size;
  void (*barrier)();
  /// Gives the value that another lane of the warp passed.
  unsigned long long (*shuffle)(unsigned long long value, unsigned lane);
  /// The `__shared__` arrays lie here.
  char* shared_begin;
  char* shared_end;
};

/// Each kernel has one, named `stand_in_entry_NAME`.
struct Entry {
  /// Runs these threads of the block one after another, from the last to the first.
  void (*run)(void* const* parameters, unsigned begin, unsigned end);
  unsigned most_threads;
  /// Ends at the first zero.
  unsigned parameter_bytes[16];
};

}  // namespace stand_in_abi
