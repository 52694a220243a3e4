// A profile as tables and as JSON.
#include <algorithm>

#include "core/fail.h"
#include "diagnose/text.h"
#include "suiro/profile.h"

namespace suiro {
namespace {

using diagnose::json_string;
using diagnose::shortened;
using Rows = std::vector<Profile::Row>;

std::string time_text(double seconds) {
  if (seconds < 0.5e-6) return "-";
  if (seconds < 1e-3) return fmt::format("{:.0f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string size_text(std::int64_t bytes) {
  if (bytes <= 0) return "-";
  auto size = static_cast<double>(bytes) / 1000;
  const char* unit = "kMGT";
  for (; size >= 1000 && unit[1] != 0; ++unit) size /= 1000;
  return fmt::format("{:.1f} {}B", size, *unit);
}

template <class Row>
double total_of(const std::vector<Row>& rows, double Row::*member) {
  double total = 0;
  for (const Row& row : rows) total += row.*member;
  return total;
}

std::string runs_table(const std::vector<Profile::Runs>& all, std::size_t limit) {
  constexpr const char* kLayout = "{:>9} {:>9} {:>9} {:>9} {:>9}  {}\n";
  std::string text =
      fmt::format(fmt::runtime(kLayout), "time", "runs", "each", "planning", "waiting", "fetches");
  for (const Profile::Runs& runs : std::span(all).first(std::min(limit, all.size()))) {
    text += fmt::format(fmt::runtime(kLayout), time_text(runs.seconds), runs.count,
                        time_text(runs.seconds / static_cast<double>(runs.count)),
                        time_text(runs.planning_seconds), time_text(runs.waiting_seconds),
                        shortened(runs.fetches, 70));
  }
  if (all.size() > limit) text += fmt::format("{:>51}and {} more\n", "", all.size() - limit);
  return text;
}

/// The slowest rows, any other that holds a tenth of the peak, and one for the rest.
std::string rows_table(const Rows& rows, std::string_view heading, std::size_t limit,
                       std::int64_t peak_bytes, std::string (*label)(const Profile::Row&)) {
  constexpr const char* kLayout = "{:>9} {:>6} {:>9} {:>9} {:>9} {:>9}  {}\n";
  std::string text = fmt::format(fmt::runtime(kLayout), "time", "%", "gradient", "calls",
                                 "allocated", "at peak", heading);
  const double total = total_of(rows, &Profile::Row::seconds);
  const auto add = [&](const Profile::Row& row, const std::string& name) {
    text += fmt::format(fmt::runtime(kLayout), time_text(row.seconds),
                        fmt::format("{:.1f}", total > 0 ? 100 * row.seconds / total : 0),
                        time_text(row.gradient_seconds), row.calls, size_text(row.allocated_bytes),
                        size_text(row.bytes_at_peak), name);
  };
  Profile::Row rest;
  int others = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Profile::Row& row = rows[i];
    if (i < limit || row.bytes_at_peak > peak_bytes / 10) {
      add(row, label(row));
      continue;
    }
    ++others;
    rest.calls += row.calls;
    rest.seconds += row.seconds;
    rest.gradient_seconds += row.gradient_seconds;
    rest.allocated_bytes += row.allocated_bytes;
    rest.bytes_at_peak += row.bytes_at_peak;
  }
  if (others > 0) add(rest, fmt::format("and {} more", others));
  return text;
}

std::string op_label(const Profile::Row& row) { return row.name; }

std::string line_label(const Profile::Row& row) {
  const std::string place = row.name.substr(row.name.find_last_of('/') + 1);
  return row.detail.empty() ? place : fmt::format("{}  {}", place, shortened(row.detail, 60));
}

std::string step_label(const Profile::Row& row) {
  return fmt::format("{}  {}", shortened(row.detail, 50), row.name);
}

std::string rows_json(const Rows& rows) {
  std::vector<std::string> items;
  for (const Profile::Row& row : rows) {
    items.push_back(fmt::format(
        R"({{"name":{},"detail":{},"calls":{},"seconds":{:.9f},"gradient_seconds":{:.9f},)"
        R"("allocated_bytes":{},"bytes_at_peak":{}}})",
        json_string(row.name), json_string(row.detail), row.calls, row.seconds,
        row.gradient_seconds, row.allocated_bytes, row.bytes_at_peak));
  }
  return diagnose::joined(items, ",");
}

}  // namespace

std::string Profile::to_string(int rows) const {
  if (rows < 0) fail(Code::kBadValue, "rows must not be negative, but is {}", rows);
  if (runs.empty()) return fmt::format("No session ran in {}.\n", time_text(seconds));
  const auto limit = static_cast<std::size_t>(rows);
  return fmt::format(
      "In {}, runs took {}, of which kernels took {}; planning took {}.\n"
      "Tensors held {} at the peak.\n\n{}\n{}\n{}\n{}",
      time_text(seconds), time_text(total_of(runs, &Runs::seconds)),
      time_text(total_of(steps, &Row::seconds)), time_text(total_of(runs, &Runs::planning_seconds)),
      peak_bytes > 0 ? size_text(peak_bytes) : "next to nothing", runs_table(runs, limit),
      rows_table(ops, "op", limit, peak_bytes, op_label),
      rows_table(lines, "line", limit, peak_bytes, line_label),
      rows_table(steps, "step", limit, peak_bytes, step_label));
}

std::string Profile::to_json() const {
  std::vector<std::string> items;
  for (const Runs& each : runs) {
    items.push_back(fmt::format(R"({{"fetches":{},"count":{},"seconds":{:.9f},)"
                                R"("planning_seconds":{:.9f},"waiting_seconds":{:.9f}}})",
                                json_string(each.fetches), each.count, each.seconds,
                                each.planning_seconds, each.waiting_seconds));
  }
  return fmt::format(
      R"({{"seconds":{:.9f},"peak_bytes":{},"runs":[{}],"ops":[{}],"lines":[{}],"steps":[{}]}})",
      seconds, peak_bytes, diagnose::joined(items, ","), rows_json(ops), rows_json(lines),
      rows_json(steps));
}

}  // namespace suiro
