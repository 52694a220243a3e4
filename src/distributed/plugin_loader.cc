#include "distributed/plugin_loader.h"

#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "core/fail.h"
#include "core/plugin.h"

namespace suiro::distributed {

const SuiroMpi& load_mpi() {
  const char* named = std::getenv("SUIRO_MPI_PLUGIN");
  const std::string path = named != nullptr ? named : plugin_path("libsuiro.mpi.so");
  // Global, since MPI's own plugins may expect to find it so.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    fail(Code::kNotFound,
         "Horovod needs MPI and suiro's plugin for it ({}). On Debian or Ubuntu, run `sudo apt-get "
         "install openmpi-bin`; if libsuiro.mpi.so itself is missing, install libopenmpi-dev too "
         "and build suiro again",
         dlerror());
  }
  const auto table = reinterpret_cast<decltype(&suiro_mpi)>(dlsym(library, "suiro_mpi"));
  if (table == nullptr || table()->version != SuiroMpi::kVersion) {
    fail(Code::kNotFound, "{} is not the MPI plugin of this version of suiro", path);
  }
  return *table();
}

}  // namespace suiro::distributed
