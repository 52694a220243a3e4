#include "device/fusion/kernel_text.h"

#include <farmhash.h>

#include <algorithm>
#include <limits>
#include <map>

#include "core/fail.h"
#include "device/fusion/expressions.h"
#include "device/fusion/position.h"
#include "device/fusion/threads.h"

namespace suiro::device {
namespace {

/// With this many elements, each thread takes several, so that more loads are in flight.
constexpr std::int64_t kUnrolledSize = 4 * kCardThreads;
constexpr std::int64_t kUnrolling = 4;

std::string filled(std::string_view expression, DType dtype,
                   const std::vector<std::string>& operands) {
  std::string text;
  for (std::size_t i = 0; i < expression.size(); ++i) {
    if (expression[i] != '$') {
      text += expression[i];
    } else if (expression[++i] == 'T') {
      text += type_name(dtype);
    } else {
      text += operands[expression[i] - '0'];
    }
  }
  return text;
}

std::string literal_text(DType dtype, std::uint64_t bits) {
  return fmt::format("from_word<{}>({:#x})", type_name(dtype), bits);
}

class SweepWriter {
 public:
  SweepWriter(const Computation& computation, const Schedule& schedule, const Group& group)
      : computation_(computation), schedule_(schedule), group_(group) {
    if (computation[group.members[0]].kind == NodeKind::kScatter) {
      write_scatter(group.members[0]);
    } else if (group.domain) {
      write_rows(*group.domain);
    } else {
      write_elements();
    }
    sweep_.body.insert(0, is_wide_ ? "typedef long long Index; typedef Word Unsigned;\n"
                                   : "typedef int Index; typedef unsigned Unsigned;\n");
  }

  Sweep take() { return std::move(sweep_); }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    sweep_.body += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  /// The variables made while `write` runs are out of reach after it.
  template <class Write>
  void block(const std::string& head, const Write& write) {
    line("{} {{", head);
    const std::size_t outer = defined_.size();
    write();
    for (; defined_.size() > outer; defined_.pop_back()) names_.erase(defined_.back());
    line("}}");
  }

  void remember(std::string key, std::string name) {
    names_.emplace(key, std::move(name));
    defined_.push_back(std::move(key));
  }

  std::string fresh_name() { return fmt::format("v{}", variables_++); }

  std::string define(std::string_view type, const std::string& expression) {
    std::string key = fmt::format("{} = {}", type, expression);
    if (const auto found = names_.find(key); found != names_.end()) return found->second;
    std::string name = fresh_name();
    line("const {} {} = {};", type, name, expression);
    remember(std::move(key), name);
    return name;
  }

  Position through(const Position& at, const Layout& layout) {
    return at.through(layout, [&](const std::string& text) { return define("Index", text); });
  }

  std::string parameter(std::string type, Word word) {
    sweep_.parameter_types.push_back(std::move(type));
    sweep_.words.push_back(word);
    return fmt::format("a{}", sweep_.words.size() - 1);
  }

  std::string count_parameter(std::int64_t count) {
    is_wide_ = is_wide_ || group_.size >= kMaxNarrowSize;
    return define("Index", parameter("long long", {kNone, static_cast<std::uint64_t>(count)}));
  }

  std::string pointer(BufferId buffer, std::string_view type, std::uint64_t offset) {
    const auto [found, is_new] = pointers_.try_emplace({buffer, offset});
    if (is_new) {
      const bool is_written = std::ranges::count(group_.writes, buffer) > 0;
      found->second =
          parameter(fmt::format("{}{}*", is_written ? "" : "const ", type), {buffer, offset});
    }
    return found->second;
  }

  std::string element(BufferId buffer, DType dtype, Position at) {
    const std::size_t size = size_of(dtype);
    is_wide_ = is_wide_ || schedule_.buffers[buffer].bytes / std::int64_t(size) >= kMaxNarrowSize;
    const std::uint64_t offset = std::exchange(at.constant, 0) * size;
    return fmt::format("{}[{}]", pointer(buffer, type_name(dtype), offset), at.text());
  }

  bool is_member(NodeId id) const { return std::ranges::binary_search(group_.members, id); }
  bool is_by_row(NodeId id) const { return group_.domain && computation_[id].size != group_.size; }

  /// The name of the element of a node at `at`. A member is read only where it is computed.
  std::string value(NodeId id, const Position& at) {
    const Node& node = computation_[id];
    const Usage& usage = schedule_.usages[id];
    const bool is_own = is_member(id) && !usage.is_arithmetic;
    if (usage.is_root && !usage.is_arithmetic && !is_own) {
      return define(type_name(node.dtype), element(schedule_.buffer_of[id], node.dtype, at));
    }
    std::string key = is_own ? std::to_string(id) : fmt::format("{} at {}", id, at.text());
    if (const auto found = names_.find(key); found != names_.end()) return found->second;
    std::string name = compute(id, is_own ? place_of(id) : at);
    remember(std::move(key), name);
    return name;
  }

  const Position& place_of(NodeId member) const { return is_by_row(member) ? row_ : place_; }

  std::string compute(NodeId id, const Position& at) {
    const Node& node = computation_[id];
    const std::string_view type = type_name(node.dtype);
    is_wide_ = is_wide_ || node.size >= kMaxNarrowSize;
    switch (node.kind) {
      case NodeKind::kLiteral:
        return define(type, literal_text(node.dtype, node.bits));
      case NodeKind::kScalar: {
        const auto [found, is_new] = scalars_.try_emplace(id);
        if (is_new) found->second = parameter(std::string(type), {kNone, node.bits});
        return found->second;
      }
      case NodeKind::kIota:
        return define(type, at.text());
      case NodeKind::kView:
        return value(node.operands[0], through(at, node.layout));
      case NodeKind::kGather:
        return gathered(node, at);
      default: {
        std::vector<std::string> operands;
        for (const NodeId operand : node.operands) operands.push_back(value(operand, at));
        return define(type, filled(node.expression, node.dtype, operands));
      }
    }
  }

  std::string gathered(const Node& node, const Position& at) {
    const std::string position = define("Index", value(node.operands[1], at));
    const Position from = Position::of(position, computation_[node.operands[0]].size);
    if (node.operands.size() == 2) return value(node.operands[0], from);
    std::string name = fresh_name();
    line("{} {} = {};", type_name(node.dtype), name, value(node.operands[2], at));
    block(fmt::format("if ({} >= 0)", position),
          [&] { line("{} = {};", name, value(node.operands[0], from)); });
    return name;
  }

  /// What must hold for a write to `buffer`, as the start of a statement.
  std::string condition_for(BufferId buffer) {
    if (schedule_.buffers[buffer].kind != Buffer::Kind::kVariable || computation_.checks.empty()) {
      return "";
    }
    return fmt::format("if ({} == kNoFailure) ",
                       define("Word", pointer(Computation::kFailures, "Word", 0) + "[0]"));
  }

  /// The statement by which a member's element leaves the kernel, or none.
  std::string exit_of(NodeId id) {
    const Node& node = computation_[id];
    const Position& at = place_of(id);
    if (node.kind == NodeKind::kCheck) {
      const std::string failed = value(node.operands[0], at);
      const std::string first = pointer(Computation::kFailures, "Word", 0);
      const std::string own = pointer(Computation::kFailures, "Word", 8 * (node.bits + 1));
      const std::string number = parameter("Word", {kNone, node.bits});
      return fmt::format("if ({}) report({}, {}, {}, {}, {});", failed, first, own, number,
                         at.text(), value(node.operands[1], at));
    }
    if (node.kind == NodeKind::kStore) {
      const std::string stored = value(node.operands[0], at);
      const std::string condition = condition_for(node.buffer);
      return fmt::format("{}{} = {};", condition,
                         element(node.buffer, node.dtype, through(at, node.layout)), stored);
    }
    if (schedule_.buffer_of[id] == kNone) return "";
    const std::string stored = value(id, at);
    return fmt::format("{} = {};", element(schedule_.buffer_of[id], node.dtype, at), stored);
  }

  /// Every load comes before every store, since a variable may be updated in place.
  void write_exits(bool by_row) {
    std::vector<std::string> exits;
    for (const NodeId id : group_.members) {
      if (is_by_row(id) == by_row) exits.push_back(exit_of(id));
    }
    for (const std::string& exit : exits) {
      if (!exit.empty()) line("{}", exit);
    }
  }

  void write_elements() {
    const std::int64_t each = group_.size >= kUnrolledSize ? kUnrolling : 1;
    sweep_.blocks = (group_.size + each * kBlockThreads - 1) / (each * kBlockThreads);
    const std::string count = count_parameter(group_.size);
    place_ = Position::of("i", group_.size);
    line("#pragma unroll");
    block(fmt::format("for (int k = 0; k < {}; ++k)", each), [&] {
      line("const Index i = ((Index)block * {} + k) * {} + threadIdx.x;", each, kBlockThreads);
      block(fmt::format("if (i < {})", count), [&] { write_exits(false); });
    });
  }

  /// How many folds of the group must come, one after another, before a node is known.
  int stage_of(NodeId id) {
    const Usage& usage = schedule_.usages[id];
    if (usage.is_arithmetic || (usage.is_root && !is_member(id))) return 0;
    if (const auto found = stages_.find(id); found != stages_.end()) return found->second;
    int stage = 0;
    for (const NodeId operand : computation_[id].operands)
      stage = std::max(stage, stage_of(operand));
    return stages_[id] = stage + (computation_[id].kind == NodeKind::kReduce ? 1 : 0);
  }

  template <class Write>
  void along_row(const Domain& domain, const Write& write) {
    line("#pragma unroll 4");
    block(fmt::format("for (Index r = lane; r < {}; r += {})", domain.length, lanes_of(domain)),
          write);
  }

  void write_folds(const Domain& domain, const std::vector<NodeId>& folds) {
    std::vector<std::string> totals;
    for (const NodeId id : folds) {
      const Node& node = computation_[id];
      line("{} {} = {};", type_name(node.dtype), totals.emplace_back(fresh_name()),
           literal_text(node.dtype, node.bits));
    }
    along_row(domain, [&] {
      for (std::size_t i = 0; i < folds.size(); ++i) {
        const Node& node = computation_[folds[i]];
        line("{} = {};", totals[i],
             filled(node.expression, node.dtype, {totals[i], value(node.operands[0], place_)}));
      }
    });
    for (std::size_t i = 0; i < folds.size(); ++i) {
      const Node& node = computation_[folds[i]];
      if (lanes_of(domain) > 1) {
        line("{0} = fold_{1}<{2}>({0}, []({3} x, {3} y) -> {3} {{ return {4}; }});", totals[i],
             domain.inner == 1 ? "neighbours" : "strided", lanes_of(domain), type_name(node.dtype),
             filled(node.expression, node.dtype, {"x", "y"}));
      }
      remember(std::to_string(folds[i]), totals[i]);
    }
  }

  void write_rows(const Domain& domain) {
    const std::int64_t lanes = lanes_of(domain);
    const std::int64_t rows_each = kBlockThreads / lanes;
    sweep_.blocks = (domain.rows() + rows_each - 1) / rows_each;
    const std::string count = count_parameter(domain.rows());
    const bool are_neighbours = domain.inner == 1;
    line("const int lane = threadIdx.x {} {};", are_neighbours ? '%' : '/',
         are_neighbours ? lanes : rows_each);
    line("const Index own = (Index)block * {} + threadIdx.x {} {};", rows_each,
         are_neighbours ? '/' : '%', are_neighbours ? lanes : rows_each);
    // Threads past the end repeat the last row, since all must reach each barrier.
    line("const Index row = own < {0} ? own : {0} - 1;", count);
    row_ = Position::of("row", domain.rows());
    place_ = through(
        row_, Layout().wrap(domain.inner, 1).wrap(domain.outer, domain.length * domain.inner));
    place_.add(Position::of("r", domain.length), domain.inner);

    bool leaves_by_place = false;
    std::map<int, std::vector<NodeId>> stages;
    for (const NodeId id : group_.members) {
      const NodeKind kind = computation_[id].kind;
      const bool is_exit = kind == NodeKind::kStore || kind == NodeKind::kCheck;
      if (is_by_row(id) && !is_exit) stages[stage_of(id)].push_back(id);
      if (!is_by_row(id) && (is_exit || schedule_.buffer_of[id] != kNone)) leaves_by_place = true;
    }
    for (const auto& [stage, members] : stages) {
      std::vector<NodeId> folds = members;
      std::erase_if(folds, [&](NodeId id) { return computation_[id].kind != NodeKind::kReduce; });
      if (!folds.empty()) write_folds(domain, folds);
      for (const NodeId id : members) value(id, row_);
    }
    line("if (own != row) return;");
    block("if (lane == 0)", [&] { write_exits(true); });
    if (leaves_by_place) along_row(domain, [&] { write_exits(false); });
  }

  /// The first of the rows that have one name folds them all, in order.
  void write_scatter(NodeId id) {
    const Node& node = computation_[id];
    const std::int64_t width = node.domain.inner;
    sweep_.blocks = (group_.size + kBlockThreads - 1) / kBlockThreads;
    const std::string count = count_parameter(node.domain.length);
    const NodeId rows = node.operands[1];
    const std::string names =
        pointer(schedule_.buffer_of[rows], type_name(computation_[rows].dtype), 0);
    line("const Index i = (Index)block * {} + threadIdx.x;", kBlockThreads);
    line("const Index first = (Unsigned)i / {0}, column = (Unsigned)i % {0};", width);
    line("if (first >= {}) return;", count);
    line("const Index row = {}[first];", names);
    line("if (row < 0 || (first > 0 && {}[first - 1] == row)) return;", names);
    const auto place_in = [&](const char* row, std::int64_t limit) {
      return Position::of("column", width).add(Position::of(row, limit), width);
    };
    const BufferId target = schedule_.buffer_of[id];
    const std::string place = element(target, node.dtype, place_in("row", node.size / width));
    line("{} total = {};", type_name(node.dtype), place);
    line("const Index last = end_of_run({}, first, {});", names, count);
    line("#pragma unroll 4");
    block("for (Index next = first; next < last; ++next)", [&] {
      const std::string update = value(node.operands[2], place_in("next", node.domain.length));
      line("total = {};", filled(node.expression, node.dtype, {"total", update}));
    });
    line("{}{} = total;", condition_for(target), place);
  }

  const Computation& computation_;
  const Schedule& schedule_;
  const Group& group_;
  Sweep sweep_;
  bool is_wide_ = false;
  /// Where members are computed.
  Position place_;
  Position row_;
  int variables_ = 0;
  std::unordered_map<std::string, std::string> names_;
  /// The keys of `names_`, oldest first.
  std::vector<std::string> defined_;
  std::map<std::pair<BufferId, std::uint64_t>, std::string> pointers_;
  std::map<NodeId, std::string> scalars_;
  std::map<NodeId, int> stages_;
};

std::string function_of(const Sweep& sweep) {
  std::string parameters;
  for (std::size_t i = 0; i < sweep.words.size(); ++i) {
    const bool is_pointer = sweep.words[i].buffer != kNone;
    parameters +=
        fmt::format(", {}{} a{}", sweep.parameter_types[i], is_pointer ? " __restrict__" : "", i);
  }
  return fmt::format("(int block{}) {{\n{}}}\n", parameters, sweep.body);
}

}  // namespace

Sweep write_sweep(const Computation& computation, const Schedule& schedule, const Group& group) {
  return SweepWriter(computation, schedule, group).take();
}

KernelLaunch write_kernel(std::span<const Sweep> sweeps) {
  KernelLaunch launch;
  std::string functions;
  std::string calls;
  std::int64_t blocks = 0;
  for (std::size_t s = 0; s < sweeps.size(); ++s) {
    const Sweep& sweep = sweeps[s];
    functions += fmt::format("INLINE void @_{}{}", s, function_of(sweep));
    std::string call = fmt::format("return @_{}(block", s);
    for (std::size_t i = 0; i < sweep.words.size(); ++i) {
      call += fmt::format(", from_word<{}>(words.at[{}])", sweep.parameter_types[i],
                          launch.words.size());
      launch.words.push_back(sweep.words[i]);
    }
    blocks += sweep.blocks;
    if (s + 1 == sweeps.size()) {
      calls += call + ");\n";
      break;
    }
    calls += fmt::format("if (block < (int)words.at[{0}]) {1});\nblock -= (int)words.at[{0}];\n",
                         launch.words.size(), call);
    launch.words.push_back({kNone, static_cast<std::uint64_t>(sweep.blocks)});
  }
  if (blocks > std::numeric_limits<std::int32_t>::max() || launch.words.size() > kMaxKernelWords) {
    fail(Code::kResourceExhausted, "a GPU kernel cannot have {} blocks and {} arguments", blocks,
         launch.words.size());
  }
  launch.blocks = static_cast<std::uint32_t>(blocks);

  const std::string text = fmt::format(
      "{}extern \"C\" __global__ void __launch_bounds__({}) @(Words<{}> words) {{\n"
      "int block = blockIdx.x;\n{}}}\n",
      functions, kBlockThreads, launch.words.size(), calls);
  static const std::uint64_t prelude_hash = util::Fingerprint64(prelude().data(), prelude().size());
  const util::uint128_t hash = util::Fingerprint128(text.data(), text.size());
  launch.text.name = fmt::format("k{:016x}{:016x}", util::Uint128Low64(hash),
                                 util::Uint128High64(hash) ^ prelude_hash);
  for (const char letter : text) {
    if (letter == '@') {
      launch.text.text += launch.text.name;
    } else {
      launch.text.text += letter;
    }
  }
  return launch;
}

}  // namespace suiro::device
