// Horovod's API, as the submodule `horovod`.
#include "distributed/world.h"

#include "casters.h"
#include "distributed/buckets.h"
#include "gil.h"

namespace suiro::python {

void bind_world(nb::module_& engine) {
  using horovod::AllreduceOptions;
  nb::module_ module = engine.def_submodule("horovod");
  module.def("init", &horovod::init, nb::call_guard<WithoutGil>());
  module.def("shutdown", &horovod::shutdown, nb::call_guard<WithoutGil>());
  module.def("is_initialized", &horovod::is_initialized, "Whether init() has been called.");
  module.def("rank", &horovod::rank, "This process's number in the job, from 0.");
  module.def("size", &horovod::size, "How many ranks the job has.");
  module.def("local_rank", &horovod::local_rank, "This rank's number on its host.");
  module.def("local_size", &horovod::local_size, "How many ranks this host has.");
  module.def("cross_rank", &horovod::cross_rank, "Its number among those of its local rank.");
  module.def("cross_size", &horovod::cross_size, "How many ranks have this one's local rank.");
  module.def("is_homogeneous", &horovod::is_homogeneous, "Whether all hosts have as many ranks.");
  module.def(
      "mpi_threads_supported",
      [] { return distributed::World::joined()->channel().allows_threads(); },
      "Whether the program may use MPI too, through mpi4py for instance.");

  nb::class_<AllreduceOptions>(module, "Options")
      .def("__init__",
           [](AllreduceOptions* self, std::uint8_t op, bool compress, float before, float after) {
             new (self) AllreduceOptions{horovod::ReduceOp{op}, compress, before, after};
           });
  module.attr("bucket_bytes") = horovod::GroupOptions().bucket_bytes;
  module.def(
      "allreduce", [](const Gradient& tensor, const AllreduceOptions& options, const Name& name) {
        return tensor.is_sparse() ? Gradient(horovod::allreduce(tensor.slices(), options, name))
                                  : Gradient(horovod::allreduce(tensor.values(), options, name));
      });
  module.def("allreduce_in_buckets", [](const std::vector<Gradient>& tensors,
                                        const std::vector<std::string>& labels,
                                        const AllreduceOptions& options, std::int64_t bucket_bytes,
                                        const Name& name) {
    return distributed::allreduce_in_buckets(tensors, labels, {options, false, bucket_bytes}, name);
  });
  module.def("allgather", &horovod::allgather);
  module.def("broadcast", &horovod::broadcast);
  module.def("broadcast_variables", &horovod::broadcast_variables);
}

}  // namespace suiro::python
