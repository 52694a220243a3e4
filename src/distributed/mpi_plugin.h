// All that the engine asks of MPI. Only the plugin in plugins/mpi links MPI, and it knows nothing
// of the engine, so one build of it serves libsuiro and the Python extension.
#pragma once

extern "C" {

/// A function that can fail gives null, or else MPI's message. One thread at a time may call, and
/// each start must be followed by calls of `test` until it is done. Sizes and offsets are in
/// bytes, with an entry for each rank.
struct SuiroMpi {
  /// Changes whenever this table does.
  static constexpr int kVersion = 1;
  static constexpr int kWindowBytes = 1 << 20;

  int version;

  /// Joins the job, unless it has. `host` is the lowest rank that shares this one's memory.
  const char* (*open)(int* rank, int* size, int* host);
  /// Whether the program's own threads may call MPI too.
  bool (*allows_threads)();
  /// That rank's kWindowBytes of memory, which all can reach; null if the ranks share none.
  char* (*window_of)(int rank);
  /// Ends MPI for good, unless the program started it or has ended it.
  void (*finalize)();

  /// Each rank has filled its own part of `all`, and gets the others.
  const char* (*start_allgather)(void* all, const int* sizes, const int* offsets);
  const char* (*start_alltoall)(const void* out, const int* out_sizes, const int* out_offsets,
                                void* in, const int* in_sizes, const int* in_offsets);
  const char* (*start_broadcast)(void* data, int size, int root);
  const char* (*start_barrier)();
  const char* (*test)(bool* is_done);
};

__attribute__((visibility("default"))) const SuiroMpi* suiro_mpi();
}
