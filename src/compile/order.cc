#include "compile/order.h"

#include <algorithm>
#include <map>
#include <string>

#include "core/fail.h"
#include "ops/collective_op.h"

namespace suiro {
namespace {

using detail::Node;

/// Units are numbered: first the subgraph's nodes, then its frames.
class Orderer {
 public:
  explicit Orderer(const Subgraph& subgraph)
      : subgraph_(subgraph), nodes_(subgraph.nodes()), frame_of_(nodes_.size()), frames_(1) {}

  std::vector<Frame> order(std::span<const Fetch> fetches) && {
    assign_frames();
    link_units();
    for (int frame = 0; frame < std::ssize(frames_); ++frame) {
      std::vector<int> units = sorted(std::move(members_[frame]));
      if (frame == 0) {
        put_reads_first(fetches, units);
        put_gradients_before_writes(units);
      }
      for (const int unit : units) {
        frames_[frame].units.push_back(is_loop(unit) ? Unit{nullptr, unit - node_count()}
                                                     : Unit{nodes_[unit]});
      }
    }
    return std::move(frames_);
  }

 private:
  int node_count() const { return static_cast<int>(nodes_.size()); }
  bool is_loop(int unit) const { return unit >= node_count(); }
  /// A loop is represented by its first node.
  const Node& node_of(int unit) const {
    return *(is_loop(unit) ? frames_[unit - node_count()].first_enter : nodes_[unit]);
  }
  int id_of(int unit) const { return node_of(unit).id; }

  /// The frame in which the outputs of a node can be used.
  int frame_seeing(int index) const {
    return nodes_[index]->op->role == Role::kExit ? frames_[frame_of_[index]].parent
                                                  : frame_of_[index];
  }
  /// What those who use a node's outputs wait for.
  int unit_of(int index) const {
    return nodes_[index]->op->role == Role::kExit ? node_count() + frame_of_[index] : index;
  }

  /// The node itself, or the outermost loop around it.
  int outermost_unit(int index) const {
    int unit = index;
    for (int frame = frame_of_[index]; frame > 0; frame = frames_[frame].parent) {
      unit = node_count() + frame;
    }
    return unit;
  }

  int frame_of_inputs(const Node& node) const {
    int frame = -1;
    const auto meet = [&](int other) {
      if (frame >= 0 && frame != other) {
        fail("{}: its inputs come from different while loops", describe(node));
      }
      frame = other;
    };
    for (const Output input : node.inputs) {
      if (subgraph_.feed_index(input) >= 0) meet(0);
    }
    subgraph_.for_each_dependency(
        node, [&](const Node& other) { meet(frame_seeing(subgraph_.index_of(other))); });
    return std::max(frame, 0);
  }

  void assign_frames() {
    std::map<std::pair<int, std::string>, int> by_name;
    for (int index = 0; index < node_count(); ++index) {
      Node& node = *nodes_[index];
      int frame = frame_of_inputs(node);
      const Role role = node.op->role;
      if (role == Role::kEnter) {
        const auto [entry, is_new] = by_name.try_emplace(
            {frame, node.attrs.get<std::string>("frame_name")}, static_cast<int>(frames_.size()));
        if (is_new) frames_.push_back({frame, &node});
        frame = entry->second;
        if (node.id < frames_[frame].first_enter->id) frames_[frame].first_enter = &node;
      } else if (frame == 0 && (role == Role::kExit || role == Role::kNextIteration)) {
        fail("{}: it is not inside a while loop", describe(node));
      }
      frame_of_[index] = frame;
    }
  }

  void link_units() {
    dependencies_.resize(nodes_.size() + frames_.size());
    writes_.resize(dependencies_.size());
    marks_.resize(dependencies_.size());
    members_.resize(frames_.size());
    for (int index = 0; index < node_count(); ++index) {
      const Node& node = *nodes_[index];
      const int frame = frame_of_[index];
      members_[frame].push_back(index);
      auto& waits_for = dependencies_[node.op->role == Role::kEnter ? node_count() + frame : index];
      subgraph_.for_each_dependency(node, [&](const Node& other) {
        waits_for.push_back(unit_of(subgraph_.index_of(other)));
      });
      if (node.op->effect != Effect::kWrites) continue;
      writes_[index] = true;
      for (int loop = frame; loop > 0; loop = frames_[loop].parent) {
        writes_[node_count() + loop] = true;
      }
    }
    for (int frame = 1; frame < std::ssize(frames_); ++frame) {
      members_[frames_[frame].parent].push_back(node_count() + frame);
    }
  }

  /// `units` in the order that they were made, but for those that an earlier one waits for.
  std::vector<int> sorted(std::vector<int> units) {
    const auto newer = [&](int a, int b) { return id_of(a) > id_of(b); };
    std::sort(units.begin(), units.end(), newer);
    std::vector<int> order;
    order.reserve(units.size());
    while (!units.empty()) {
      const int unit = units.back();
      if (marks_[unit] != Mark::kUnseen) {
        units.pop_back();
        if (std::exchange(marks_[unit], Mark::kPlaced) == Mark::kWaiting) order.push_back(unit);
        continue;
      }
      marks_[unit] = Mark::kWaiting;
      const auto first_added = std::ssize(units);
      for (const int other : dependencies_[unit]) {
        require(marks_[other] != Mark::kWaiting, "a while loop depends on its own result");
        if (marks_[other] == Mark::kUnseen) units.push_back(other);
      }
      std::sort(units.begin() + first_added, units.end(), newer);
    }
    return order;
  }

  void put_reads_first(std::span<const Fetch> fetches, std::vector<int>& units) {
    std::vector<bool> needs_write = writes_;
    for (const int unit : units) {
      for (const int other : dependencies_[unit]) {
        needs_write[unit] = needs_write[unit] || needs_write[other];
      }
    }
    std::vector<bool> is_early(dependencies_.size());
    for (const Fetch& fetch : fetches) {
      const int index = subgraph_.index_of(fetch.op().node());
      if (index < 0) continue;
      require(frame_seeing(index) == 0, "'{}' is inside a while loop, so it cannot be fetched",
              fetch.op().name());
      is_early[unit_of(index)] = !needs_write[unit_of(index)];
    }
    // Collectives count as fetches, so that ranks which fetch different things keep one order.
    for (int index = 0; index < node_count(); ++index) {
      if (nodes_[index]->op->trait<CollectiveOp>() == nullptr) continue;
      const int unit = outermost_unit(index);
      is_early[unit] = !needs_write[unit];
    }
    for (auto unit = units.rbegin(); unit != units.rend(); ++unit) {
      if (!is_early[*unit]) continue;
      for (const int other : dependencies_[*unit]) is_early[other] = true;
    }
    std::stable_partition(units.begin(), units.end(), [&](int unit) { return is_early[unit]; });
  }

  /// For each unit, the unit of the ref variable that its result names, or -1.
  std::vector<int> named_variables(const std::vector<int>& units) const {
    std::vector<int> named(dependencies_.size(), -1);
    for (const int unit : units) {
      const Node& node = node_of(unit);
      if (is_loop(unit) || node.outputs.empty()) continue;
      const bool passes_on = node.op->role == Role::kIdentity || node.op->role == Role::kSwitch;
      if (!passes_on && !node.outputs[0].is_ref) continue;
      const int source = node.inputs.empty() ? -1 : subgraph_.index_of(node.inputs[0].op().node());
      named[unit] = node.inputs.empty() ? unit : source < 0 ? -1 : named[unit_of(source)];
    }
    return named;
  }

  /// Whether the write came after the node that the unit `gradient` differentiates.
  bool follows_forward(int write, int gradient, const std::vector<int>& place) const {
    const Node* forward = &node_of(gradient);
    while (forward->gradient_of != nullptr) forward = forward->gradient_of;
    const int index = subgraph_.index_of(*forward);
    return index < 0 ? id_of(write) > forward->id : place[write] > place[outermost_unit(index)];
  }

  /// Lets a gradient read a ref variable as the node that it differentiates did: with what it
  /// needs, it moves before the writes in between, unless it depends on something that cannot.
  void put_gradients_before_writes(std::vector<int>& units) const {
    const std::vector<int> named = named_variables(units);
    const std::size_t count = dependencies_.size();
    std::vector<std::vector<int>> writes_to(count);
    std::vector<int> place(count);
    std::vector<int> held_after(count, -1);  // The place of the last unit that it cannot pass.
    std::vector<int> due(count);             // The place of the unit that it goes before, or is.
    for (int i = 0; i < std::ssize(units); ++i) place[units[i]] = due[units[i]] = i;
    bool any_moves = false;
    for (const int unit : units) {
      const bool is_gradient = node_of(unit).gradient_of != nullptr && !writes_[unit];
      bool stays = !is_gradient && (is_loop(unit) || node_of(unit).op->effect != Effect::kNone);
      int wanted = place[unit];
      for (const int other : dependencies_[unit]) {
        held_after[unit] = std::max(held_after[unit], held_after[other]);
        if (named[other] < 0) continue;
        stays = stays || !is_gradient;
        if (writes_[unit]) writes_to[named[other]].push_back(unit);
        if (!is_gradient) continue;
        for (const int write : writes_to[named[other]]) {
          if (follows_forward(write, unit, place)) {
            wanted = std::min(wanted, place[write]);
            break;
          }
          held_after[unit] = std::max(held_after[unit], place[write]);
        }
      }
      if (stays) held_after[unit] = place[unit];
      if (wanted == place[unit] || wanted <= held_after[unit]) continue;
      due[unit] = wanted;
      any_moves = true;
    }
    if (!any_moves) return;
    for (auto unit = units.rbegin(); unit != units.rend(); ++unit) {
      for (const int other : dependencies_[*unit]) {
        due[other] = std::min(due[other], due[*unit]);
      }
    }
    const auto key = [&](int unit) { return std::pair(due[unit], due[unit] == place[unit]); };
    std::stable_sort(units.begin(), units.end(), [&](int a, int b) { return key(a) < key(b); });
  }

  enum class Mark : std::uint8_t { kUnseen, kWaiting, kPlaced };

  const Subgraph& subgraph_;
  const std::vector<Node*>& nodes_;
  std::vector<int> frame_of_;
  std::vector<Frame> frames_;
  std::vector<std::vector<int>> members_;
  std::vector<std::vector<int>> dependencies_;
  std::vector<bool> writes_;
  std::vector<Mark> marks_;
};

}  // namespace

std::vector<Frame> order_nodes(const Subgraph& subgraph, std::span<const Fetch> fetches) {
  return Orderer(subgraph).order(fetches);
}

}  // namespace suiro
