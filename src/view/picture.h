// What a drawing shows, before it is laid out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "suiro/view.h"
#include "view/folding.h"

namespace suiro::view {

struct Box {
  enum class Kind : std::uint8_t {
    kInput,
    kVariable,
    kConstant,
    kOp,
    kFolded,
    kTraining,
    kUnsupported,
    kOutput,
  };

  Kind kind = Kind::kOp;
  std::string title;
  std::vector<std::string> lines = {};
  /// The whole name, where the title may be a part of it.
  std::string tooltip = {};
  int frame = -1;
};

struct Arrow {
  /// Two are drawn pointing back: kWrite, from a variable to the op that changes it, and kRepeat,
  /// from the start of a loop to its end.
  enum class Kind : std::uint8_t { kValue, kWrite, kControl, kRepeat };

  int from = 0;
  int to = 0;
  Kind kind = Kind::kValue;
  std::string label = {};
  /// It is on the main path, which is kept straight.
  bool is_spine = false;
};

struct Picture {
  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  std::vector<Frame> frames;
  /// What was left out.
  std::vector<std::string> notes;
};

Picture picture_of(const Graph& graph, const DrawOptions& options);
std::string dot_of(const Picture& picture);

}  // namespace suiro::view
