#include "view/crowd.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

namespace suiro::view {
namespace {

constexpr int kFewestAlike = 4;
constexpr int kMostWords = 6;
/// How much further than twice its usual length a stretch may run to find a better end.
constexpr int kSlack = 4;

/// `name` up to the end of the first `count` words of its last part.
std::string_view first_words(std::string_view name, int count) {
  std::size_t end = name.rfind('/') + 1;
  while (count-- > 0 && end != std::string_view::npos) end = name.find('_', end + 1);
  return name.substr(0, end);
}

/// What both start with, in whole words.
std::string_view shared_words(std::string_view a, std::string_view b) {
  int count = 1;
  while (count < kMostWords && first_words(a, count + 1) == first_words(b, count + 1)) ++count;
  return first_words(a, count);
}

std::vector<int> counting(int size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

int leader_of(std::vector<int>& leaders, int i) {
  while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
  return i;
}

/// Whether joining `groups` would make forward edges run in a circle, as a loop's do.
bool makes_cycle(const std::vector<int>& groups, const std::vector<std::pair<int, int>>& edges) {
  std::vector<std::vector<int>> users(groups.size());
  std::vector<int> waiting(groups.size());
  for (const auto& [from, to] : edges) {
    if (from > to || groups[from] == groups[to]) continue;
    users[groups[from]].push_back(groups[to]);
    ++waiting[groups[to]];
  }
  std::vector<int> ready = counting(static_cast<int>(groups.size()));
  std::erase_if(ready, [&](int group) { return waiting[group] > 0; });
  for (std::size_t i = 0; i < ready.size(); ++i) {
    for (const int user : users[ready[i]]) {
      if (--waiting[user] == 0) ready.push_back(user);
    }
  }
  return ready.size() < groups.size();
}

}  // namespace

Crowd::Crowd(const Wiring& wiring, std::vector<Part> parts, std::vector<bool> is_fixed)
    : wiring_(wiring), parts_(std::move(parts)), is_fixed_(std::move(is_fixed)) {
  link();
}

void Crowd::link() {
  std::vector<int> order = counting(size());
  std::ranges::sort(order, {}, [&](int i) { return parts_[i].ops.back(); });
  arrange(order);

  // Depth first from the ends, so that a part comes just after those that it needs.
  std::vector<std::vector<int>> needs(size());
  std::vector<bool> is_end(size(), true);
  for (const auto& [from, to] : edges_) {
    if (from > to) continue;
    needs[to].push_back(from);
    is_end[from] = false;
  }
  order.clear();
  std::vector<std::size_t> visited(size());
  std::vector<bool> is_seen(size());
  for (int end = 0; end < size(); ++end) {
    for (std::vector<int> path(is_end[end] ? 1 : 0, end); !path.empty();) {
      const int part = path.back();
      if (visited[part] == needs[part].size()) {
        order.push_back(part);
        path.pop_back();
      } else if (const int next = needs[part][visited[part]++]; !is_seen[next]) {
        is_seen[next] = true;
        path.push_back(next);
      }
    }
  }
  arrange(order);
}

void Crowd::arrange(const std::vector<int>& order) {
  std::vector<Part> parts;
  std::vector<bool> is_fixed;
  std::unordered_map<int, int> owners;
  for (const int i : order) {
    for (const int op : parts_[i].ops) owners[op] = static_cast<int>(parts.size());
    parts.push_back(std::move(parts_[i]));
    is_fixed.push_back(is_fixed_[i]);
  }
  parts_ = std::move(parts);
  is_fixed_ = std::move(is_fixed);
  std::set<std::pair<int, int>> edges;
  for (const auto& [op, from] : owners) {
    for (const int user : wiring_.users[op]) {
      const auto to = owners.find(user);
      if (to != owners.end() && to->second != from) edges.emplace(from, to->second);
    }
  }
  edges_.assign(edges.begin(), edges.end());
}

void Crowd::join(const std::vector<int>& groups, Part::Kind kind) {
  std::vector<Part> parts;
  std::vector<bool> is_fixed;
  std::vector<int> places(size(), -1);
  for (int i = 0; i < size(); ++i) {
    Part& part = parts_[i];
    int& place = places[groups[i]];
    if (place < 0) {
      place = static_cast<int>(parts.size());
      parts.push_back(std::move(part));
      is_fixed.push_back(is_fixed_[i]);
      continue;
    }
    Part& whole = parts[place];
    whole.kind = kind;
    whole.joined += part.joined;
    whole.last = part.last.empty() ? part.name : part.last;
    whole.ops.insert(whole.ops.end(), part.ops.begin(), part.ops.end());
    if (kind == Part::Kind::kPrefix) whole.name = std::string(shared_words(whole.name, part.name));
  }
  for (Part& part : parts) std::sort(part.ops.begin(), part.ops.end());
  parts_ = std::move(parts);
  is_fixed_ = std::move(is_fixed);
  link();
}

void Crowd::join_alike() {
  std::vector<int> depths(size());
  for (const auto& [from, to] : edges_) {
    if (from < to) depths[to] = std::max(depths[to], depths[from] + 1);
  }
  std::map<std::pair<std::string_view, int>, std::vector<int>> families;
  for (int i = 0; i < size(); ++i) {
    if (!is_fixed_[i]) families[{stem_of(parts_[i].name), depths[i]}].push_back(i);
  }
  std::vector<int> groups = counting(size());
  for (const auto& [key, members] : families) {
    if (std::ssize(members) < kFewestAlike) continue;
    for (const int member : members) groups[member] = members[0];
  }
  join(groups, Part::Kind::kAlike);
}

void Crowd::join_by_prefix(int room) {
  for (int words = kMostWords; words > 0; --words) {
    std::vector<int> groups = counting(size());
    int left = size();
    for (const auto& [from, to] : edges_) {
      if (is_fixed_[from] || is_fixed_[to] ||
          first_words(parts_[from].name, words) != first_words(parts_[to].name, words)) {
        continue;
      }
      const int a = leader_of(groups, from);
      const int b = leader_of(groups, to);
      groups[a] = b;
      left -= static_cast<int>(a != b);
    }
    if (left > room) continue;
    for (int i = 0; i < size(); ++i) groups[i] = leader_of(groups, i);
    if (!makes_cycle(groups, edges_)) return join(groups, Part::Kind::kPrefix);
  }
}

void Crowd::join_stretches(int room) {
  // crossing[i] counts the parts before i that have a user at i or later.
  std::vector<int> last_users = counting(size());
  for (const auto& [from, to] : edges_) last_users[from] = std::max(last_users[from], to);
  std::vector<int> crossing(size() + 1);
  for (int i = 0; i < size(); ++i) {
    ++crossing[i + 1];
    --crossing[last_users[i] + 1];
  }
  std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());

  // Among equal cuts, one just before a layer is best.
  const auto cost = [&](int cut) {
    const bool starts_layer = cut == size() || std::ranges::any_of(parts_[cut].ops, [&](int op) {
                                return wiring_.is_layer[op];
                              });
    return 2 * crossing[cut] - static_cast<int>(starts_layer);
  };
  const int length = (size() + room - 1) / room;
  std::vector<int> groups(size());
  for (int start = 0, end = 0; start < size(); start = end) {
    end = std::min(start + length, size());
    for (int cut = end; cut <= std::min(start + 2 * length + kSlack, size()); ++cut) {
      if (cost(cut) < cost(end)) end = cut;
    }
    const auto fixed = std::find(is_fixed_.begin() + start, is_fixed_.begin() + end, true);
    end = std::max(start + 1, static_cast<int>(fixed - is_fixed_.begin()));
    std::fill(groups.begin() + start, groups.begin() + end, start);
  }
  join(groups, Part::Kind::kStretch);
}

}  // namespace suiro::view
