// The profiler, traces, the plan printer and the NaN finder.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "bridge.h"
#include "casters.h"
#include "suiro/find_nan.h"
#include "suiro/profile.h"

namespace suiro::python {
namespace {

/// A dtype's number, and sizes.
using ResultFields = std::pair<int, std::vector<std::int64_t>>;
/// TraceEvent's members, in order.
using EventFields = std::tuple<std::string, std::string, std::string, std::vector<std::string>,
                               std::vector<std::string>, std::vector<ResultFields>, std::int64_t,
                               std::int64_t, int, std::int64_t>;

std::vector<EventFields> events_of(const Trace& trace) {
  std::vector<EventFields> events;
  for (const TraceEvent& event : trace.events) {
    std::vector<ResultFields> outputs;
    for (const auto& [dtype, shape] : event.outputs) {
      outputs.emplace_back(static_cast<int>(dtype), std::vector(shape.begin(), shape.end()));
    }
    events.emplace_back(event.name, event.op, event.source, event.inputs, event.fused, outputs,
                        event.start_nanoseconds, event.nanoseconds, event.thread,
                        event.bytes_in_use);
  }
  return events;
}

void add_event(Trace& trace, const EventFields& fields) {
  const auto& [name, op, source, inputs, fused, outputs, start, length, thread, bytes] = fields;
  TraceEvent event{name, op, source, inputs, fused, {}, start, length, thread, bytes};
  for (const auto& [dtype, sizes] : outputs) {
    const bool is_known =
        dtype > 0 && dtype < std::ssize(bridge().dtypes) && bridge().dtypes[dtype].is_valid();
    event.outputs.push_back({is_known ? static_cast<DType>(dtype) : DType::kInvalid, sizes});
  }
  trace.events.push_back(std::move(event));
}

/// A line of the user's program need not be UTF-8.
nb::object to_lenient_str(const std::string& text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

}  // namespace

void bind_watching(nb::module_& module) {
  nb::class_<Trace>(module, "Trace")
      .def(nb::init<>())
      .def_ro("omitted", &Trace::omitted)
      .def("events", events_of)
      .def("add", add_event)
      .def("to_json", [](const Trace& trace, bool show_dataflow, bool show_memory) {
        return to_lenient_str(trace.to_json({show_dataflow, show_memory}));
      });
  nb::class_<Profile>(module, "Profile")
      .def_ro("trace", &Profile::trace)
      .def("to_string",
           [](const Profile& profile, int rows) { return to_lenient_str(profile.to_string(rows)); })
      .def("to_json", [](const Profile& profile) { return to_lenient_str(profile.to_json()); });
  nb::class_<Profiler>(module, "Profiler").def(nb::init<>()).def("stop", &Profiler::stop);
  nb::class_<PlanPrinter>(module, "PlanPrinter").def(nb::init<>());
  nb::class_<NanFinder>(module, "NanFinder")
      .def("__init__",
           [](NanFinder* self, bool harmful_only) { new (self) NanFinder({harmful_only}); });
}

}  // namespace suiro::python
