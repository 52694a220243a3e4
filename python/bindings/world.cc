// Horovod's API, as static members of the class Horovod.
#include "distributed/world.h"

#include "casters.h"
#include "distributed/buckets.h"
#include "gil.h"

namespace suiro::python {
namespace {

/// An object with Horovod's `compress` and `decompress`.
struct PythonCompressor {
  horovod::Compressed operator()(Output tensor) const {
    const nb::object pair = object.attr("compress")(tensor);
    return {to_output(pair[0]), [object = object, pair](Output result) {
              return to_output(object.attr("decompress")(result, pair[1]));
            }};
  }

  nb::object object;
};

}  // namespace

void bind_world(nb::module_& module) {
  using horovod::AllreduceOptions;
  struct Horovod {};
  nb::class_<Horovod> api(module, "Horovod");
  api.def_static("init", &horovod::init, nb::call_guard<WithoutGil>());
  api.def_static("shutdown", &horovod::shutdown, nb::call_guard<WithoutGil>());
  api.def_static("is_initialized", &horovod::is_initialized, "Whether init() has been called.");
  api.def_static("rank", &horovod::rank, "This process's number in the job, from 0.");
  api.def_static("size", &horovod::size, "How many ranks the job has.");
  api.def_static("local_rank", &horovod::local_rank, "This rank's number on its host.");
  api.def_static("local_size", &horovod::local_size, "How many ranks this host has.");
  api.def_static("cross_rank", &horovod::cross_rank, "Its number among those of its local rank.");
  api.def_static("cross_size", &horovod::cross_size, "How many ranks have this one's local rank.");
  api.def_static("is_homogeneous", &horovod::is_homogeneous,
                 "Whether all hosts have as many ranks.");
  api.def_static(
      "mpi_threads_supported",
      [] { return distributed::World::joined()->channel().allows_threads(); },
      "Whether the program may use MPI too, through mpi4py for instance.");

  nb::class_<AllreduceOptions>(api, "Options")
      .def("__init__", [](AllreduceOptions* self, std::uint8_t op, bool compress, float before,
                          float after, const std::optional<nb::object>& compressor) {
        new (self) AllreduceOptions{horovod::ReduceOp{op}, compress, before, after};
        if (compressor) self->compressor = PythonCompressor{*compressor};
      });
  api.def_static(
      "allreduce", [](const Gradient& tensor, const AllreduceOptions& options, const Name& name) {
        return tensor.is_sparse() ? Gradient(horovod::allreduce(tensor.slices(), options, name))
                                  : Gradient(horovod::allreduce(tensor.values(), options, name));
      });
  api.def_static("grouped_allreduce", [](const std::vector<Gradient>& tensors,
                                         const AllreduceOptions& options, const Name& name) {
    return horovod::grouped_allreduce(tensors, {options}, name);
  });
  api.def_static("combine_gradients", [](const std::vector<Gradient>& gradients,
                                         const std::vector<std::string>& names,
                                         const AllreduceOptions& options, bool sparse_as_dense,
                                         const Name& optimizer) {
    return distributed::combine_gradients(gradients, names, {options, sparse_as_dense}, optimizer);
  });
  api.def_static("allgather", &horovod::allgather);
  api.def_static("broadcast", &horovod::broadcast);
  api.def_static("broadcast_variables", &horovod::broadcast_variables);
}

}  // namespace suiro::python
