#pragma once

#include "distributed/mpi_plugin.h"

namespace suiro::distributed {

/// The plugin that SUIRO_MPI_PLUGIN names, or else the one beside this library. If it or MPI is
/// missing, throws kNotFound and says what to install.
const SuiroMpi& load_mpi();

}  // namespace suiro::distributed
