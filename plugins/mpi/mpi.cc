// The one file that calls MPI.
#include <mpi.h>

#include "distributed/mpi_plugin.h"

namespace {

// A communicator of our own keeps our messages apart from the program's.
MPI_Comm ranks = MPI_COMM_NULL;
MPI_Win window = MPI_WIN_NULL;
int own_host = 0;
MPI_Request request = MPI_REQUEST_NULL;
bool started_mpi = false;

const char* message_of(int status) {
  if (status == MPI_SUCCESS) return nullptr;
  static char message[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, message, &length);
  return message;
}

bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

int thread_level() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level;
}

const char* start_mpi() {
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running == 0) {
    int level = 0;
    const int status = MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
    if (status != MPI_SUCCESS) return "MPI_Init_thread failed";
    started_mpi = true;
  }
  if (thread_level() >= MPI_THREAD_SERIALIZED) return nullptr;
  return "it must be started with MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE";
}

void make_window() {
  void* own = nullptr;
  const int status =
      MPI_Win_allocate_shared(SuiroMpi::kWindowBytes, 1, MPI_INFO_NULL, ranks, &own, &window);
  if (status != MPI_SUCCESS) window = MPI_WIN_NULL;
}

/// Until ours is set, MPI's own handler ends the job if a call fails.
void join_ranks() {
  MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
  MPI_Comm neighbours = MPI_COMM_NULL;
  MPI_Comm_rank(ranks, &own_host);
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, own_host, MPI_INFO_NULL, &neighbours);
  MPI_Allreduce(MPI_IN_PLACE, &own_host, 1, MPI_INT, MPI_MIN, neighbours);
  MPI_Comm_free(&neighbours);
  int last_host = 0;
  MPI_Allreduce(&own_host, &last_host, 1, MPI_INT, MPI_MAX, ranks);
  MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
  if (last_host == 0) make_window();
}

const char* open(int* rank, int* size, int* host) {
  if (has_ended()) return "the program has called MPI_Finalize";
  if (ranks == MPI_COMM_NULL) {
    if (const char* failure = start_mpi()) return failure;
    join_ranks();
  }
  MPI_Comm_rank(ranks, rank);
  MPI_Comm_size(ranks, size);
  *host = own_host;
  return nullptr;
}

bool allows_threads() { return !has_ended() && thread_level() == MPI_THREAD_MULTIPLE; }

char* window_of(int rank) {
  if (window == MPI_WIN_NULL) return nullptr;
  MPI_Aint size = 0;
  int unit = 0;
  char* memory = nullptr;
  MPI_Win_shared_query(window, rank, &size, &unit, &memory);
  return memory;
}

void finalize() {
  if (!started_mpi || has_ended()) return;
  if (window != MPI_WIN_NULL) MPI_Win_free(&window);
  MPI_Finalize();
}

const char* start_allgather(void* all, const int* sizes, const int* offsets) {
  // Every collective begins with one of these.
  if (has_ended()) return "the program has called MPI_Finalize";
  return message_of(
      MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, sizes, offsets, MPI_BYTE, ranks, &request));
}

const char* start_alltoall(const void* out, const int* out_sizes, const int* out_offsets, void* in,
                           const int* in_sizes, const int* in_offsets) {
  return message_of(MPI_Ialltoallv(out, out_sizes, out_offsets, MPI_BYTE, in, in_sizes, in_offsets,
                                   MPI_BYTE, ranks, &request));
}

const char* start_broadcast(void* data, int size, int root) {
  return message_of(MPI_Ibcast(data, size, MPI_BYTE, root, ranks, &request));
}

const char* start_barrier() { return message_of(MPI_Ibarrier(ranks, &request)); }

const char* test(bool* is_done) {
  int done = 0;
  const int status = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  *is_done = done != 0;
  return message_of(status);
}

}  // namespace

const SuiroMpi* suiro_mpi() {
  static constexpr SuiroMpi kTable = {.version = SuiroMpi::kVersion,
                                      .open = open,
                                      .allows_threads = allows_threads,
                                      .window_of = window_of,
                                      .finalize = finalize,
                                      .start_allgather = start_allgather,
                                      .start_alltoall = start_alltoall,
                                      .start_broadcast = start_broadcast,
                                      .start_barrier = start_barrier,
                                      .test = test};
  return &kTable;
}
