// A picture in Graphviz's DOT language.
#include <algorithm>
#include <array>

#include "core/fail.h"
#include "view/captions.h"
#include "view/picture.h"

namespace suiro::view {
namespace {

struct Look {
  const char* name;
  const char* shape;
  const char* style;
  const char* fill;
  const char* border;
};

/// In the order of Box::Kind. Kinds differ in shape or words too, so colour is never the only sign.
constexpr std::array<Look, 8> kLooks = {{
    {"input", "box", "filled,rounded,bold", "#d6e9ff", "#2f6fbf"},
    {"variable", "cylinder", "filled", "#ffe9b8", "#b07d12"},
    {"constant", "note", "filled", "#fafafa", "#a0a0a0"},
    {"op", "box", "filled", "#ffffff", "#555555"},
    {"folded ops", "box3d", "filled", "#eceff4", "#555555"},
    {"training", "box3d", "filled", "#eee0fa", "#7d4fb0"},
    {"cannot run", "box", "filled,bold", "#ffe0e0", "#c62828"},
    {"output", "box", "filled,rounded,bold", "#d9f2dc", "#2e7d32"},
}};

constexpr const char* kFont = "Helvetica,Arial,sans-serif";
constexpr std::size_t kLongestLine = 72;
constexpr std::size_t kLongestTooltip = 1000;
/// With more arrows than this, the layout's quality gives way to its speed.
constexpr std::size_t kManyArrows = 400;

/// The length of the printable UTF-8 letter that `text` starts with, or 0.
std::size_t letter_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  const std::size_t length = byte(0) < 0xc2 ? 0 : byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  if (length == 0 || length > text.size() || byte(0) > 0xf4) return 0;
  std::uint32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (byte(i) >> 6 != 2) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  const std::uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool is_letter =
      code >= least && code <= 0x10ffff && code >> 11 != 0x1b && code >> 1 != 0x7fff;
  return is_letter ? length : 0;
}

/// `text` such that neither Graphviz nor a browser finds markup in it, with its middle cut out if
/// it has more than `limit` letters.
std::string escaped(std::string_view text, std::size_t limit = kLongestLine) {
  std::vector<std::string_view> letters;
  while (!text.empty()) {
    const std::size_t length = letter_length(text);
    letters.push_back(length == 0 ? "\uFFFD" : text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  if (letters.size() > limit) {
    const auto kept = static_cast<std::ptrdiff_t>(limit / 2);
    *letters.erase(letters.begin() + kept, letters.end() - kept) = "…";
  }
  std::string result;
  for (const std::string_view letter : letters) {
    result += letter == "&"    ? "&amp;"
              : letter == "<"  ? "&lt;"
              : letter == ">"  ? "&gt;"
              : letter == "\"" ? "&quot;"
              : letter == "]"  ? "&#93;"
              : letter == "\\" ? "\\\\"
                               : letter;
  }
  return result;
}

/// Graphviz decodes a tooltip's entities, and then copies what looks like one into an SVG file.
std::string tooltip_of(std::string_view name) {
  std::string plain(name);
  std::ranges::replace_if(
      plain, [](char c) { return c == '&' || c == '\\'; }, '?');
  return escaped(plain, kLongestTooltip);
}

std::string small_print(std::string_view text) {
  return fmt::format(R"(<font point-size="9.5" color="#4a4a4a">{}</font>)", escaped(text));
}

std::string node_line(int index, const Box& box) {
  const Look& look = kLooks[static_cast<int>(box.kind)];
  std::string rows =
      fmt::format("<tr><td><b>{}</b></td></tr>", escaped(box.title.empty() ? " " : box.title));
  for (const std::string& line : box.lines) {
    if (!line.empty()) rows += fmt::format("<tr><td>{}</td></tr>", small_print(line));
  }
  return fmt::format(
      "  n{} [shape={} style=\"{}\" fillcolor=\"{}\" color=\"{}\" tooltip=\"{}\"\n"
      "      label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">{}</table>>]\n",
      index, look.shape, look.style, look.fill, look.border, tooltip_of(box.tooltip), rows);
}

std::string arrow_line(const Arrow& arrow) {
  constexpr std::array<const char*, 4> kStyles = {
      "", R"( dir=back color="#c2571a" fontcolor="#c2571a" penwidth=1.4)",
      R"( style=dashed arrowhead=empty color="#8a8a8a")", " dir=back"};
  // Labels here are our own words, never a name from the graph.
  return fmt::format("  n{} -> n{} [label=\"{}{}\"{}{}]\n", arrow.from, arrow.to,
                     arrow.label.empty() ? "" : "  ", arrow.label,
                     kStyles[static_cast<int>(arrow.kind)], arrow.is_spine ? " weight=20" : "");
}

void add_frame(const Picture& picture, int frame, std::string& dot) {
  for (int i = 0; i < std::ssize(picture.boxes); ++i) {
    if (picture.boxes[i].frame == frame) dot += node_line(i, picture.boxes[i]);
  }
  for (int inner = frame + 1; inner < std::ssize(picture.frames); ++inner) {
    if (picture.frames[inner].outer != frame) continue;
    const std::string& name = picture.frames[inner].name;
    const std::string title = short_name(name, frame < 0 ? "" : picture.frames[frame].name);
    dot += fmt::format(
        "  subgraph cluster_{} {{\n  label=<<b>{}</b>> tooltip=\"{}\" labelloc=t labeljust=l "
        "fontsize=12 fontcolor=\"#5b6778\" style=\"rounded,filled\" color=\"#c3cbd6\" "
        "fillcolor=\"#f8f9fb\"\n",
        inner, escaped(title.empty() ? " " : title), tooltip_of(name));
    add_frame(picture, inner, dot);
    dot += "  }\n";
  }
}

/// Names the kinds that the picture has.
std::string legend(const Picture& picture) {
  std::string cells;
  for (std::size_t kind = 0; kind < kLooks.size(); ++kind) {
    const auto is_one = [&](const Box& box) { return static_cast<std::size_t>(box.kind) == kind; };
    if (std::ranges::none_of(picture.boxes, is_one)) continue;
    cells += fmt::format(R"(<td border="1" color="{}" bgcolor="{}">{}</td>)", kLooks[kind].border,
                         kLooks[kind].fill, small_print(kLooks[kind].name));
  }
  if (cells.empty()) return small_print("The graph has no nodes");
  std::string rows = fmt::format(
      R"(<tr><td height="8"></td></tr><tr><td><table border="0" cellspacing="3"><tr>{}</tr></table></td></tr>)",
      cells);
  const auto is_control = [](const Arrow& arrow) { return arrow.kind == Arrow::Kind::kControl; };
  std::vector<std::string> notes = picture.notes;
  if (std::ranges::any_of(picture.arrows, is_control)) {
    notes.insert(notes.begin(), "A dashed arrow carries no value: it only sets the order");
  }
  for (const std::string& note : notes)
    rows += fmt::format("<tr><td>{}</td></tr>", small_print(note));
  return fmt::format(R"(<table border="0" cellspacing="0" cellpadding="1">{}</table>)", rows);
}

}  // namespace

std::string dot_of(const Picture& picture) {
  std::string dot = fmt::format(
      "digraph suiro {{\n"
      "  graph [fontname=\"{0}\" ranksep=0.22 nodesep=0.3 pad=0.2 newrank=true{1}\n"
      "         label=<{2}>]\n"
      "  node [fontname=\"{0}\" fontsize=11 margin=\"0.12,0.09\" width=0.5 height=0.3]\n"
      "  edge [fontname=\"{0}\" fontsize=9.5 color=\"#555555\" fontcolor=\"#1f5fa8\" "
      "arrowsize=0.7]\n",
      kFont,
      picture.arrows.size() > kManyArrows ? " nslimit=1 nslimit1=1 mclimit=0.1 splines=line" : "",
      legend(picture));
  add_frame(picture, -1, dot);
  for (const Arrow& arrow : picture.arrows) dot += arrow_line(arrow);
  return dot + "}\n";
}

}  // namespace suiro::view
