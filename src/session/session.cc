#include "suiro/session.h"

#include <cstdlib>

#include "core/fail.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "exec/current_run.h"
#include "graph/flow_context.h"
#include "session/plan_cache.h"
#include "session/run_plan.h"
#include "session/session_state.h"

namespace suiro {
namespace {

bool environment_allows_optimizing() {
  const char* setting = std::getenv("SUIRO_OPTIMIZE");
  return setting == nullptr || std::string_view(setting) != "0";
}

void check_reachable(const detail::Node& node, const Graph& graph, std::string_view verb) {
  if (node.graph != &graph.state()) {
    fail(Code::kBadValue, "{} cannot be {}: it is not an element of this session's graph",
         describe(node), verb);
  }
  if (node.context == nullptr) return;
  if ((verb == "fetched" && !node.context->is_imported) || node.context->loop() != nullptr) {
    fail(Code::kBadValue, "{} cannot be {}, because it is inside a {}", describe(node), verb,
         node.context->loop() != nullptr ? "while_loop; make it one of the loop's variables"
                                         : "branch of a cond; return it from the branch");
  }
}

void check_fetch(const Fetch& fetch, const Graph& graph) {
  const detail::Node& node = fetch.op().node();
  check_reachable(node, graph, "fetched");
  if (fetch.index() != -1 && Output(fetch.op(), fetch.index()).dtype() == DType::kResource &&
      node.op->role != Role::kVariable) {
    fail("{} is a handle, which cannot be fetched", describe(node));
  }
}

std::string_view feed_cure(const Shape& given, const Shape& wanted) {
  if (wanted.rank() > 0) {
    const Shape row = wanted.slice(1, wanted.rank());
    if (row.rank() > 0 && row == given) return "; feed a batch of one, as [value]";
    if (given.rank() > 0 && row.size() == given.slice(1, given.rank()).size() &&
        row.rank() + 1 != given.rank()) {
      return "; reshape the value";
    }
    if (given.rank() == 1 && row.rank() == 1)
      return "; if these are class numbers, make them one-hot";
  }
  return "; change the value or the declared shape, in which None allows any size";
}

void check_feed(const Feed& feed, bool checks_shape) {
  const detail::Node& node = feed.target.op().node();
  const ValueInfo& expected = detail::info_of(feed.target.op().output(feed.target.index()));
  const DType given = feed.value.dtype();
  if (given != expected.dtype && (!feed.value || !is_plain(given) || !is_plain(expected.dtype))) {
    fail(Code::kBadType, "Cannot feed a {} value to {}, which is {}", given, describe(node),
         expected.dtype);
  }
  if (checks_shape && !expected.shape.is_compatible_with(feed.value.shape())) {
    fail(Code::kBadValue, "Cannot feed value of shape {} to {}, which has shape {}{}",
         feed.value.shape(), describe(node), expected.shape,
         feed_cure(feed.value.shape(), expected.shape));
  }
}

}  // namespace

detail::SessionState::SessionState(Graph graph, const SessionOptions& options)
    : graph_(std::move(graph)),
      options_(options),
      plans_(std::make_shared<PlanCache>(
          graph_, options.optimize && environment_allows_optimizing(), options.gpu)) {}

std::shared_ptr<PlanCache> detail::SessionState::admit(std::span<const Fetch> fetches,
                                                       std::span<const Feed> feeds) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<PlanCache> plans = plans_;
  lock.unlock();
  if (!plans) fail(Code::kBadState, "Attempted to use a closed Session.");
  for (const Fetch& fetch : fetches) check_fetch(fetch, graph_);
  for (const Feed& feed : feeds) {
    check_reachable(feed.target.op().node(), graph_, "fed");
    check_feed(feed, checks_feed_shapes);
  }
  return plans;
}

std::vector<Tensor> detail::SessionState::run(std::span<const Fetch> fetches,
                                              std::span<const Feed> feeds,
                                              const RunOptions& options, Instrument* instrument) {
  const std::shared_ptr<PlanCache> plans = admit(fetches, feeds);
  const ComputeScope compute(options_.threads);
  Watch watch(closed_, options.timeout.count() > 0 ? options.timeout : options_.timeout,
              options.poll);
  const CurrentRun current(watch, plans);
  std::vector<Tensor> results = run_plan({*plans, fetches, feeds, watch}, instrument);

  // Operations have no result, so spread the values out to their fetches' places.
  std::size_t unplaced = results.size();
  results.resize(fetches.size());
  for (std::size_t place = fetches.size(); place > unplaced; --place) {
    if (fetches[place - 1].index() >= 0) results[place - 1] = std::move(results[--unplaced]);
  }
  return results;
}

std::string detail::SessionState::describe_plan(std::span<const Fetch> fetches,
                                                std::span<const Feed> feeds) {
  return admit(fetches, feeds)->describe(fetches, feeds);
}

Tensor detail::SessionState::variable(Operation node) {
  return admit({}, {})->variable(node.node());
}

void detail::SessionState::join(const std::shared_ptr<Containers>& server) {
  admit({}, {})->join(server);
}

void detail::SessionState::close() {
  closed_ = true;
  std::unique_lock lock(mutex_);
  std::shared_ptr<PlanCache> plans = std::move(plans_);
  lock.unlock();
  if (!plans) return;
  plans.reset();
  release_cached_blocks();
}

Session::Session(const Graph& graph, const SessionOptions& options)
    : state_(std::make_unique<detail::SessionState>(graph, options)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;

Session::~Session() {
  if (state_) state_->close();
}

std::vector<Tensor> Session::run(std::span<const Fetch> fetches, std::span<const Feed> feeds,
                                 const RunOptions& options) {
  return state().run(fetches, feeds, options);
}

std::vector<Tensor> Session::run(std::initializer_list<Fetch> fetches,
                                 std::initializer_list<Feed> feeds, const RunOptions& options) {
  return state().run(fetches, feeds, options);
}

Tensor Session::run(const Fetch& fetch, std::initializer_list<Feed> feeds,
                    const RunOptions& options) {
  return std::move(state().run({&fetch, 1}, feeds, options).front());
}

void Session::close() { state().close(); }

Graph Session::graph() const { return state().graph(); }

detail::SessionState& Session::state() const {
  if (!state_) fail(Code::kBadState, "this Session was moved from");
  return *state_;
}

}  // namespace suiro
