// Device names, GPUs, and the options that give them to a session.
#include <nanobind/stl/tuple.h>

#include "casters.h"
#include "device/cards.h"
#include "session/config_proto.h"
#include "session/session_state.h"
#include "suiro/device_spec.h"
#include "suiro/gpu.h"

namespace suiro::python {
namespace {

/// A DeviceSpec crosses as a tuple of its fields.
auto fields_of(const DeviceSpec& spec) {
  return std::tuple(spec.job, spec.replica, spec.task, spec.type, spec.index);
}
using DeviceFields = decltype(fields_of({}));

DeviceSpec spec_of(const DeviceFields& fields) {
  return std::apply([](const auto&... each) { return DeviceSpec{each...}; }, fields);
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("parse_device",
             [](std::string_view name) { return fields_of(DeviceSpec::parse(name)); });
  module.def("device_name", [](const DeviceFields& fields) { return spec_of(fields).to_string(); });
  module.def("merge_devices", [](const DeviceFields& outer, const DeviceFields& inner) {
    return fields_of(spec_of(outer).merged_with(spec_of(inner)));
  });

  nb::class_<Gpu>(module, "Gpu")
      .def_ro("name", &Gpu::name)
      .def_ro("major", &Gpu::major)
      .def_ro("minor", &Gpu::minor)
      .def_ro("memory_bytes", &Gpu::memory_bytes)
      .def_ro("pci_bus_id", &Gpu::pci_bus_id);
  module.def("may_use_gpus", [] { return device::gpu_use() != device::GpuUse::kNever; });
  module.def("list_gpus", &list_gpus);
  module.def(
      "gpu_counters",
      [] {
        const GpuCounters counters = gpu_counters();
        nb::dict all;
        all["kernels"] = counters.kernels;
        all["library_calls"] = counters.library_calls;
        all["graph_launches"] = counters.graph_launches;
        all["uploads"] = counters.uploads;
        all["uploaded_bytes"] = counters.uploaded_bytes;
        all["downloads"] = counters.downloads;
        all["downloaded_bytes"] = counters.downloaded_bytes;
        all["compilations"] = counters.compilations;
        all["bytes_held"] = counters.bytes_held;
        return all;
      },
      "What the process has asked of its GPUs so far, as a dict of counts.");

  nb::enum_<GpuPrecision>(module, "GpuPrecision")
      .value("FLOAT32", GpuPrecision::kFloat32)
      .value("TENSOR_FLOAT_32", GpuPrecision::kTensorFloat32)
      .value("MIXED", GpuPrecision::kMixed);
  nb::class_<GpuOptions>(module, "GpuOptions")
      .def(nb::init<>())
      .def_rw("visible", &GpuOptions::visible, nb::arg().none())
      .def_rw("memory_fraction", &GpuOptions::memory_fraction)
      .def_rw("precision", &GpuOptions::precision)
      .def_rw("log_placement", &GpuOptions::log_placement);
  nb::class_<SessionOptions>(module, "SessionOptions")
      .def_rw("threads", &SessionOptions::threads)
      .def_rw("optimize", &SessionOptions::optimize)
      .def_ro("gpu", &SessionOptions::gpu);
  module.def("parse_config", [](const nb::bytes& config, const GpuOptions& gpu, bool mixed) {
    return parse_config({config.c_str(), config.size()}, gpu, mixed);
  });
  module.def("options_of", [](const Session& session) { return session.state().options(); });

  nb::class_<DeviceDescription>(module, "DeviceDescription")
      .def_ro("name", &DeviceDescription::name)
      .def_ro("type", &DeviceDescription::type)
      .def_ro("memory_bytes", &DeviceDescription::memory_bytes)
      .def_ro("physical_device", &DeviceDescription::physical_device)
      .def_ro("card", &DeviceDescription::card);
  module.def("list_devices", &list_devices);
}

}  // namespace suiro::python
