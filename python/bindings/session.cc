// Session.run. Tensors, operations, names and plain containers are handled here; anything else is
// reduced to those by suiro._src.framework.fetches.
#include "suiro/session.h"

#include <charconv>
#include <chrono>

#include "bridge.h"
#include "core/fail.h"
#include "core/fork.h"
#include "exec/resources.h"
#include "gil.h"
#include "handles.h"
#include "ndarray.h"
#include "session/session_state.h"
#include "suiro/profile.h"

namespace suiro::python {
namespace {

/// What `name`, which is "node" or "node:0", refers to; nothing if it is not a name in `graph`.
std::optional<Fetch> find_named(nb::handle graph, nb::handle name) {
  if (!PyUnicode_CheckExact(name.ptr())) return {};
  const std::string_view text = to_text(name);
  const std::size_t colon = text.find(':');
  const Operation op = nb::inst_ptr<GraphHandle>(graph)->graph.find(text.substr(0, colon));
  if (!op) return {};
  if (colon == std::string_view::npos) return op;
  int index = -1;
  const char* end = text.data() + text.size();
  const bool is_number = std::from_chars(text.data() + colon + 1, end, index).ptr == end;
  if (!is_number || index < 0 || index >= op.num_outputs()) return {};
  return op.output(index);
}

/// The fetches of one run, flattened, with the steps that put the results in the same structure.
class FetchTree {
 public:
  FetchTree(nb::handle graph, nb::handle fetches) : graph_(graph) { add(fetches); }

  std::span<const Fetch> fetches() const { return fetches_; }

  nb::object rebuild(std::vector<Tensor>& results) const {
    const Step* step = steps_.data();
    Tensor* result = results.data();
    return build(step, result);
  }

 private:
  enum class Kind : std::uint8_t { kLeaf, kList, kTuple, kNamedTuple, kDict, kCustom };

  /// A node of the structure; its children's steps follow it.
  struct Step {
    Kind kind = Kind::kLeaf;
    Py_ssize_t size = 0;
    /// A namedtuple's class, a dict's keys, or a function of the list of the children's values.
    nb::object detail;
  };

  bool add_leaf(nb::handle fetch) {
    if (const auto* tensor = output_handle(fetch); tensor != nullptr && tensor->graph.is(graph_)) {
      fetches_.emplace_back(tensor->output);
    } else if (const auto* op = operation_handle(fetch); op != nullptr && op->graph.is(graph_)) {
      fetches_.emplace_back(op->op);
    } else if (const auto named = find_named(graph_, fetch)) {
      fetches_.push_back(*named);
    } else {
      return false;
    }
    steps_.emplace_back();
    return true;
  }

  void add(nb::handle fetch) {
    if (add_leaf(fetch)) return;
    PyObject* object = fetch.ptr();
    if (PyList_CheckExact(object)) {
      add_children(Kind::kList, fetch, {});
    } else if (PyTuple_CheckExact(object)) {
      add_children(Kind::kTuple, fetch, {});
    } else if (PyDict_CheckExact(object)) {
      add_children(Kind::kDict, checked(PyDict_Values(object)), checked(PyDict_Keys(object)));
    } else if (PyTuple_Check(object) && nb::hasattr(fetch, "_fields")) {
      add_children(Kind::kNamedTuple, fetch, nb::borrow(fetch.type()));
    } else if (!add_stand_in(fetch)) {
      const nb::object parts = bridge().module.attr("expand_fetch")(graph_, fetch);
      add_children(Kind::kCustom, nb::object(parts[0]), parts[1]);
    }
  }

  /// Adds what a Variable or the like stands for.
  bool add_stand_in(nb::handle fetch) {
    static const nb::handle name = PyUnicode_InternFromString("_as_graph_element");
    const nb::object method = find_attribute(fetch, name);
    return method.is_valid() && add_leaf(method());
  }

  void add_children(Kind kind, nb::handle children, nb::object detail) {
    if (++depth_ > kMaxDepth) fail(Code::kBadValue, "fetches are nested over {} deep", kMaxDepth);
    const std::size_t place = steps_.size();
    const auto size = [&] { return PySequence_Fast_GET_SIZE(children.ptr()); };
    if (place == 0) {
      steps_.reserve(size() + 1);
      fetches_.reserve(size());
    }
    steps_.push_back({kind, 0, std::move(detail)});
    for (Py_ssize_t i = 0; i < size(); ++i) {
      add(nb::borrow(PySequence_Fast_GET_ITEM(children.ptr(), i)));
      ++steps_[place].size;
    }
    --depth_;
  }

  static nb::object build(const Step*& next, Tensor*& result) {
    const Step& step = *next++;
    if (step.kind == Kind::kLeaf) return to_result(std::move(*result++));
    if (step.kind == Kind::kDict) {
      nb::dict dict;
      for (const nb::handle key : step.detail) dict[key] = build(next, result);
      return dict;
    }
    nb::object list = checked(PyList_New(step.size));
    for (Py_ssize_t i = 0; i < step.size; ++i) {
      PyList_SET_ITEM(list.ptr(), i, build(next, result).release().ptr());
    }
    if (step.kind == Kind::kList) return list;
    if (step.kind == Kind::kCustom) return step.detail(list);
    nb::object tuple = checked(PyList_AsTuple(list.ptr()));
    if (step.kind == Kind::kTuple) return tuple;
    return checked(PyObject_CallObject(step.detail.ptr(), tuple.ptr()));
  }

  static constexpr int kMaxDepth = 1000;

  nb::handle graph_;
  std::vector<Fetch> fetches_;
  std::vector<Step> steps_;
  int depth_ = 0;
};

/// The feeds of one run, with the arrays that they borrow.
class FeedList {
 public:
  FeedList(nb::handle graph, nb::handle feed_dict) : graph_(graph) {
    if (feed_dict.is_none()) return;
    const nb::object dict = PyDict_Check(feed_dict.ptr())
                                ? nb::borrow(feed_dict)
                                : bridge().module.attr("as_feed_dict")(feed_dict);
    feeds_.reserve(PyDict_GET_SIZE(dict.ptr()));
    owners_.reserve(PyDict_GET_SIZE(dict.ptr()));
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t place = 0; PyDict_Next(dict.ptr(), &place, &key, &value) != 0;) {
      add(nb::borrow(key), nb::borrow(value));
    }
  }

  std::span<const Feed> feeds() const { return feeds_; }

 private:
  void add(const nb::object& key, const nb::object& value) {
    if (const auto* tensor = output_handle(key); tensor != nullptr && tensor->graph.is(graph_)) {
      add_value(tensor->output, value);
    } else if (const auto named = find_named(graph_, key); named && named->index() >= 0) {
      add_value(named->op().output(named->index()), value);
    } else {
      for (const nb::handle pair : bridge().module.attr("expand_feed")(graph_, key, value)) {
        add_value(to_output(nb::object(pair[0])), nb::object(pair[1]));
      }
    }
  }

  void add_value(Output target, nb::handle value) {
    const auto explain = [&](nb::handle cause) {
      bridge().module.attr("refuse_feed")(target, value, cause);
    };
    try {
      feeds_.emplace_back(target, to_fed_tensor(value, target.dtype(), owners_.emplace_back()));
    } catch (const nb::python_error& error) {
      explain(error.value());
      throw;
    } catch (const Error& error) {
      set_python_error(error, nb::none());
      explain(nb::python_error().value());
      throw;
    }
  }

  nb::handle graph_;
  std::vector<nb::object> owners_;
  std::vector<Feed> feeds_;
};

/// What the sessions on one target share.
struct ServerHandle {
  std::shared_ptr<Containers> containers = std::make_shared<Containers>();
};

class SessionHandle {
 public:
  SessionHandle(nb::handle graph, const SessionOptions& options)
      : graph_(nb::borrow(graph)), session_(to_graph(graph), options) {}

  nb::object graph() const { return graph_; }
  Session& core() { return session_; }

  nb::object run(nb::handle fetches, nb::handle feed_dict, nb::handle options,
                 nb::handle run_metadata) {
    if (reset_code_) [[unlikely]] {
      fail(*reset_code_, "this Session was closed by Session.reset(); make a new one");
    }
    if (is_closed_)
      fail(Code::kBadState,
           "this Session is closed; run it inside its `with` block, or before close()");
    if (options.is_none() && run_metadata.is_none()) return compute(fetches, feed_dict, 0, nullptr);

    const nb::object settings = bridge().module.attr("run_settings_of")(options, run_metadata);
    Trace trace;
    nb::object results = compute(fetches, feed_dict, nb::cast<std::int64_t>(settings[0]),
                                 nb::cast<bool>(settings[1]) ? &trace : nullptr);
    if (!run_metadata.is_none()) {
      nb::module_::import_("suiro._src.profiler.timeline")
          .attr("fill_metadata")(run_metadata, std::move(trace));
    }
    return results;
  }

  std::string describe_plan(nb::handle fetches, nb::handle feed_dict) {
    const FeedList feeds(graph_, feed_dict);
    const FetchTree tree(graph_, fetches);
    const WithoutGil released;
    return suiro::describe_plan(session_, tree.fetches(), feeds.feeds());
  }

  void close() {
    is_closed_ = true;
    reset_code_.reset();
    const WithoutGil released;
    session_.close();
  }

  void join(const ServerHandle& server) { session_.state().join(server.containers); }

  /// Later runs fail with `code`.
  void close_by_reset(int code) {
    reset_code_ = static_cast<Code>(code);
    const WithoutGil released;
    session_.close();
  }

  bool is_closed() const { return is_closed_; }

  static int traverse(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<SessionHandle>(self)->graph_.ptr());
    return 0;
  }

 private:
  nb::object compute(nb::handle fetches, nb::handle feed_dict, std::int64_t timeout_ms,
                     Trace* trace) {
    const FeedList feeds(graph_, feed_dict);
    if (const auto* tensor = output_handle(fetches); tensor && tensor->graph.is(graph_)) {
      const Fetch fetch(tensor->output);
      return to_result(std::move(execute({&fetch, 1}, feeds, timeout_ms, trace)[0]));
    }
    const FetchTree tree(graph_, fetches);
    std::vector<Tensor> results = execute(tree.fetches(), feeds, timeout_ms, trace);
    return tree.rebuild(results);
  }

  std::vector<Tensor> execute(std::span<const Fetch> fetches, const FeedList& feeds,
                              std::int64_t timeout_ms, Trace* trace) {
    try {
      WithoutGil released;
      const RunOptions options{std::chrono::milliseconds(timeout_ms),
                               [&released] { released.check_signals(); }};
      return trace == nullptr ? session_.run(fetches, feeds.feeds(), options)
                              : run_traced(session_, fetches, feeds.feeds(), *trace, options);
    } catch (const Error& error) {
      set_python_error(error, graph_);
      throw nb::python_error();
    }
  }

  nb::object graph_;
  Session session_;
  bool is_closed_ = false;
  std::optional<Code> reset_code_;
};

PyType_Slot session_slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(SessionHandle::traverse)},
                               {0, nullptr}};

}  // namespace

void bind_session(nb::module_& module) {
  module.def("pause_for_fork", [] {
    const WithoutGil released;
    LongWork::pause();
  });
  module.def("resume_after_fork", &LongWork::resume);
  nb::class_<ServerHandle>(module, "Server")
      .def(nb::init<>())
      .def("clear", [](const ServerHandle& self, std::string_view container) {
        const WithoutGil released;
        self.containers->clear(std::string(container));
      });

  // Other bindings take a Session&, for which Python gives `session._core`.
  const nb::class_<Session> core(module, "SessionCore");
  nb::class_<SessionHandle>(module, "Session", nb::type_slots(session_slots))
      .def(nb::init<nb::handle, const SessionOptions&>())
      .def_prop_ro("graph", &SessionHandle::graph)
      .def_prop_ro("_core", &SessionHandle::core)
      .def_prop_ro("_closed", &SessionHandle::is_closed)
      .def("_join", &SessionHandle::join)
      .def("_close_by_reset", &SessionHandle::close_by_reset)
      .def(
          "_check_fetches",
          [](const SessionHandle& self, nb::handle fetches) {
            const FetchTree tree(self.graph(), fetches);
          },
          "fetches"_a.none())
      .def("run", &SessionHandle::run, "fetches"_a.none(), "feed_dict"_a = nb::none(),
           "options"_a = nb::none(), "run_metadata"_a = nb::none(),
           "Computes `fetches`, which may be nested, and returns their values in the same "
           "structure.")
      .def("describe_plan", &SessionHandle::describe_plan, "fetches"_a, "feed_dict"_a = nb::none(),
           "The steps that such a run takes once it has repeated, one a line. Nothing is run.")
      .def("close", &SessionHandle::close, "Frees the variables, and cancels runs in progress.");
}

}  // namespace suiro::python
