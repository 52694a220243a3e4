// Graph, Operation and Tensor: one Python object for each graph, node and output.
#include "bridge.h"
#include "core/fail.h"
#include "graph/graph_state.h"
#include "handles.h"

namespace suiro::python {
namespace {

nb::handle graph_type;
nb::handle operation_type;
nb::handle output_type;

template <class Handle>
Handle* handle_of(nb::handle value, nb::handle type) {
  const bool is_one = PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
  return is_one && nb::inst_ready(value) ? nb::inst_ptr<Handle>(value) : nullptr;
}

template <class Handle>
nb::object instantiate(nb::handle type, Handle handle) {
  nb::object instance = nb::inst_alloc(type);
  if (!instance.is_valid()) throw nb::python_error();
  new (nb::inst_ptr<Handle>(instance)) Handle(std::move(handle));
  nb::inst_mark_ready(instance);
  return instance;
}

nb::object graph_object(detail::GraphState& state) {
  if (state.host_object != nullptr) {
    return nb::borrow(static_cast<GraphHandle*>(state.host_object)->self);
  }
  nb::object instance = nb::inst_alloc(bridge().graph_class);
  new (nb::inst_ptr<GraphHandle>(instance)) GraphHandle(Graph(state.shared_from_this()), instance);
  nb::inst_mark_ready(instance);
  instance.attr("_set_up")();
  return instance;
}

/// Where the object for output `index` is kept, or the Operation for -1.
nb::object& slot(nb::handle graph, int id, int index) {
  auto& nodes = nb::inst_ptr<GraphHandle>(graph)->nodes;
  if (id >= nodes.size()) nodes.resize(id + 1);
  GraphHandle::NodeObjects& objects = nodes[id];
  if (index < 0) return objects.operation;
  if (index == 0) return objects.first_output;
  if (index > objects.later_outputs.size()) objects.later_outputs.resize(index);
  return objects.later_outputs[index - 1];
}

template <class Handle, class Element>
nb::object cached(nb::handle type, Element element, const detail::Node& node, int index) {
  const nb::object graph = graph_object(*node.graph);
  if (const nb::object& known = slot(graph, node.id, index); known.is_valid()) return known;
  // Allocating can run the collector, and so any code: the slot is looked up again.
  nb::object made = instantiate(type, Handle{element, graph});
  nb::object& place = slot(graph, node.id, index);
  if (!place.is_valid()) place = std::move(made);
  return place;
}

int traverse_graph(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (!nb::inst_ready(self)) return 0;
  for (const GraphHandle::NodeObjects& objects : nb::inst_ptr<GraphHandle>(self)->nodes) {
    Py_VISIT(objects.operation.ptr());
    Py_VISIT(objects.first_output.ptr());
    for (const nb::object& output : objects.later_outputs) Py_VISIT(output.ptr());
  }
  return 0;
}

int clear_graph(PyObject* self) {
  if (nb::inst_ready(self)) std::exchange(nb::inst_ptr<GraphHandle>(self)->nodes, {});
  return 0;
}

template <class Handle>
int traverse_element(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<Handle>(self)->graph.ptr());
  return 0;
}

// Only the graph lets go of its references, so that a node's memory outlasts its objects.
PyType_Slot graph_slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(traverse_graph)},
                             {Py_tp_clear, reinterpret_cast<void*>(clear_graph)},
                             {0, nullptr}};
template <class Handle>
PyType_Slot element_slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(traverse_element<Handle>)},
                               {0, nullptr}};

void bind_graph_handle(nb::module_& module) {
  using Self = const GraphHandle&;
  graph_type =
      nb::class_<GraphHandle>(module, "Graph", nb::type_slots(graph_slots))
          .def("__init__",
               [](nb::pointer_and_handle<GraphHandle> self) {
                 new (self.p) GraphHandle(Graph(), self.h);
               })
          .def_prop_ro("version", [](Self self) { return self.graph.num_operations(); })
          .def_prop_ro("finalized", [](Self self) { return self.graph.is_finalized(); })
          .def_prop_rw(
              "_seed", [](Self self) { return self.graph.seed(); },
              [](Self self, std::optional<std::int64_t> seed) { self.graph.set_seed(seed); })
          .def_prop_rw(
              "_seed_offset", [](Self self) { return self.graph.state().seed_offset.load(); },
              [](Self self, std::int64_t offset) { self.graph.state().seed_offset = offset; })
          .def_prop_rw(
              "_container", [](Self self) { return self.graph.state().build_state().container; },
              [](Self self, std::string_view name) {
                self.graph.state().build_state().container = name;
              })
          .def("_set_finalized",
               [](Self self, bool value) { self.graph.state().finalized = value; })
          .def("get_operations", [](Self self) { return self.graph.operations(); })
          .def("get_name_scope", [](Self self) { return self.graph.name_scope(); })
          .def(
              "unique_name",
              [](Self self, std::string_view name, bool mark_as_used) {
                return self.graph.unique_name(name, mark_as_used);
              },
              "name"_a, "mark_as_used"_a = true)
          .def("_find", [](Self self, std::string_view name) { return self.graph.find(name); })
          .def("_operation_at", [](Self self, int id) {
            if (id < 0 || id >= self.graph.num_operations()) throw nb::index_error();
            return Operation(self.graph.state().at(id));
          });
  module.def("default_graph", [] { return default_graph(); });
  module.def("reset_default_graph", [](const Graph& graph) { reset_default_graph(graph); });
}

void bind_operation_handle(nb::module_& module) {
  using Self = const OperationHandle&;
  operation_type =
      nb::class_<OperationHandle>(module, "Operation",
                                  nb::type_slots(element_slots<OperationHandle>))
          .def_prop_ro("graph", [](Self self) { return self.graph; })
          .def_prop_ro("name", [](Self self) { return self.op.name(); })
          .def_prop_ro("type", [](Self self) { return self.op.type(); })
          .def_prop_ro("inputs", [](Self self) { return self.op.inputs(); })
          .def_prop_ro("outputs", [](Self self) { return self.op.outputs(); })
          .def_prop_ro("control_inputs", [](Self self) { return self.op.control_inputs(); })
          .def_prop_ro("_index", [](Self self) { return self.op.id(); })
          .def_prop_ro("_attr_names",
                       [](Self self) {
                         nb::list names;
                         for (const auto& entry : self.op.attrs()) names.append(entry.first);
                         return names;
                       })
          .def_prop_rw(
              "_device", [](Self self) { return self.op.device(); },
              [](Self self, std::string_view device) {
                detail::Node& node = self.op.node();
                const auto lock = node.graph->lock();
                node.device = device;
              })
          .def("_find_attr",
               [](Self self, std::string_view name) {
                 const Attr* attr = self.op.attrs().find(name);
                 return attr != nullptr ? to_python(*attr) : nb::none();
               })
          .def("_add_control_input", [](Self self, Self other) {
            if (!self.graph.is(other.graph)) {
              fail(Code::kBadValue, "'{}' and '{}' are in different graphs", self.op.name(),
                   other.op.name());
            }
            self.op.node().graph->add_control_input(self.op.node(), other.op.node());
          });
}

void bind_output_handle(nb::module_& module) {
  using Self = const OutputHandle&;
  output_type =
      nb::class_<OutputHandle>(module, "Output", nb::type_slots(element_slots<OutputHandle>))
          .def_prop_ro("graph", [](Self self) { return self.graph; })
          .def_prop_ro("op", [](Self self) { return self.output.op(); })
          .def_prop_ro("value_index", [](Self self) { return self.output.index(); })
          .def_prop_ro("name", [](Self self) { return self.output.name(); })
          .def_prop_ro("dtype",
                       [](Self self) -> nb::object {
                         nb::object dtype = to_python(self.output.dtype());
                         return self.output.is_ref() ? nb::getattr(dtype, "_as_ref") : dtype;
                       })
          .def_prop_ro("shape", [](Self self) { return to_python(self.output.shape()); })
          .def(
              "set_shape", [](Self self, const Shape& shape) { self.output.set_shape(shape); },
              "shape"_a)
          .def("consumers", [](Self self) { return self.output.consumers(); })
          .def("_static_value", [](Self self) { return self.output.static_value(); });
}

}  // namespace

GraphHandle::GraphHandle(Graph graph, nb::handle self) : graph(std::move(graph)), self(self) {
  this->graph.state().host_object = this;
}

GraphHandle::~GraphHandle() { graph.state().host_object = nullptr; }

const OutputHandle* output_handle(nb::handle value) {
  return handle_of<OutputHandle>(value, output_type);
}

const OperationHandle* operation_handle(nb::handle value) {
  return handle_of<OperationHandle>(value, operation_type);
}

nb::object to_python(const Graph& graph) { return graph_object(graph.state()); }

nb::object to_python(Operation op) {
  if (!op) return nb::none();
  return cached<OperationHandle>(bridge().operation_class, op, op.node(), -1);
}

nb::object to_python(Output output) {
  if (!output) return nb::none();
  return cached<OutputHandle>(bridge().tensor_class, output, output.op().node(), output.index());
}

Graph to_graph(nb::handle value) {
  const auto* handle = handle_of<GraphHandle>(value, graph_type);
  if (handle == nullptr) fail(Code::kBadType, "expected a Graph, but got {}", describe(value));
  return handle->graph;
}

Operation to_operation(nb::handle value) {
  if (value.is_none()) return {};
  if (const auto* handle = operation_handle(value)) return handle->op;
  if (const auto* handle = output_handle(value)) return handle->output.op();
  if (const auto* handle = operation_handle(nb::getattr(value, "op", nb::none()))) {
    return handle->op;
  }
  fail(Code::kBadType, "expected an Operation or a Tensor, but got {}", describe(value));
}

void bind_graph(nb::module_& module) {
  bind_graph_handle(module);
  bind_operation_handle(module);
  bind_output_handle(module);
}

}  // namespace suiro::python
