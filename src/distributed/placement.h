// Where the ranks run.
#pragma once

#include "distributed/channel.h"

namespace suiro::distributed {

struct Placement {
  int local_rank = 0;
  int local_size = 0;
  int cross_rank = 0;
  int cross_size = 0;
  bool is_homogeneous = true;
};

/// Finds this rank's place among the hosts, and limits its sessions to its share of the cores.
/// Every rank must call it.
Placement take_place(Channel& channel);

/// Asks that this thread, when it wakes, need not wait for a computing thread's turn to end.
void ask_for_prompt_wakeups();

}  // namespace suiro::distributed
