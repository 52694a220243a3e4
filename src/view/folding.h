// Dividing a graph's ops into few enough parts to read.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace suiro::view {

/// Ops, each after those it depends on but for loops' back edges.
struct Wiring {
  std::vector<std::string> names;
  std::vector<std::vector<int>> users;
  /// Whether the op is the first to use some matrix of weights, and so stands for a layer.
  std::vector<bool> is_layer;
};

/// Ops that share a box.
struct Part {
  enum class Kind : std::uint8_t {
    kOp,
    kScope,
    kAlike,    ///< Siblings such as Assign_1 and Assign_2, side by side.
    kPrefix,   ///< Connected siblings whose names start alike.
    kStretch,  ///< Siblings that follow one another.
  };

  Kind kind = Kind::kOp;
  /// The op's or scope's name, what the names share, or the first of a stretch.
  std::string name;
  /// In order.
  std::vector<int> ops;
  /// The open scope around it, or -1.
  int frame = -1;
  /// How many siblings were joined, and the last one's name.
  int joined = 1;
  std::string last = {};
};

/// An open scope.
struct Frame {
  std::string name;
  int outer = -1;
};

struct Folding {
  std::vector<Part> parts;
  /// Each after its outer one.
  std::vector<Frame> frames;
};

struct FoldingRules {
  int boxes = 0;
  /// Scopes that open only if `expand` names them. They do not count in the size of those around.
  std::set<std::string, std::less<>> sealed;
  std::vector<std::string> expand;
};

Folding fold(const Wiring& wiring, const FoldingRules& rules);

/// "dense" for "dense_12".
std::string_view stem_of(std::string_view name);

}  // namespace suiro::view
