// The description of fused work: loads by strides or indices, maps, reductions and stores, with
// library calls between them. Every value is a flat array, so a reshape is nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "device/backend.h"
#include "suiro/dtype.h"

namespace suiro::detail {
struct Node;
}

namespace suiro::device {

using NodeId = int;
using BufferId = int;
inline constexpr int kNone = -1;

/// Where the elements of one array lie in another.
struct Layout {
  struct Axis {
    std::int64_t size;
    std::int64_t stride;

    friend bool operator==(const Axis&, const Axis&) = default;
  };

  /// Adds an axis outside all those so far. Neighbours that form one run are merged.
  Layout& wrap(std::int64_t size, std::int64_t stride);
  std::int64_t size() const;
  bool is_contiguous() const { return axes.empty() || (axes.size() == 1 && axes[0].stride == 1); }

  std::int64_t offset = 0;
  std::vector<Axis> axes;  ///< Innermost first.
};

/// An array seen as [outer, length, inner], whose middle axis is reduced. Each result is a "row".
struct Domain {
  std::int64_t rows() const { return outer * inner; }
  std::int64_t size() const { return rows() * length; }
  friend bool operator==(const Domain&, const Domain&) = default;

  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
};

struct Buffer {
  enum class Kind : std::uint8_t {
    kScratch,
    kFeed,      ///< Comes from the host before each run.
    kFetch,     ///< Goes to the host after it.
    kFailures,  ///< The first check that failed, and then a word for each check.
    kBound,     ///< A tensor on the card, which each run names.
    kVariable,  ///< The same, but written only if no check has failed.
  };

  Kind kind = Kind::kScratch;
  std::int64_t bytes = 0;
  const detail::Node* origin = nullptr;
};

enum class NodeKind : std::uint8_t {
  kLoad,     ///< `buffer`, as the run finds it.
  kLiteral,  ///< Every element is `bits`, which stand in the kernel's text.
  kScalar,   ///< The same, as an argument, so that kernels that differ only in it are one.
  kIota,     ///< Each element's position.
  kMap,      ///< `expression` of operands of its own size.
  kView,     ///< The operand's elements at `layout`.
  /// Operand 0 at the positions that operand 1 holds. If there is an operand 2, it stands wherever
  /// a position is negative.
  kGather,
  kReduce,  ///< Folds `domain` with `expression`, starting from `bits`.
  /// Operand 0, in rows of `domain.inner`, with each row of operand 2 folded by `expression` into
  /// the row that operand 1 names. Equal names are neighbours, and a negative one is passed over.
  kScatter,
  kStore,  ///< Writes the operand to `layout` in `buffer`.
  kJoin,   ///< `buffer`, once the stores that are its operands have filled it.
  kCheck,  ///< Fails check number `bits` where operand 0 is true, and reports operand 1 there.
  kProduct,
  kConvolution,
};

/// A product whose depth may be cut into pieces, which lie these many elements apart.
struct ProductCall {
  Product product;
  std::int64_t pieces = 1;
  std::int64_t a_step = 0;
  std::int64_t b_step = 0;
};

/// Its node's operands are the two arrays that the pass reads, in the order x, w, y.
struct ConvolutionCall {
  Convolution::Pass pass;
  std::shared_ptr<ConvolutionPlan> plan;
};

struct Node {
  NodeKind kind;
  DType dtype;
  std::int64_t size;
  std::vector<NodeId> operands;
  /// CUDA C++ in which $0, $1 and so on are operands, and $T is the result's type. It is static.
  std::string_view expression;
  std::uint64_t bits = 0;
  Layout layout;
  Domain domain;
  /// For kScatter, the variable that it may update in place.
  BufferId buffer = kNone;
  /// A map that costs less than a load, or a gather that reads no element twice.
  bool is_light = false;
  /// The place of its call among the computation's products or convolutions.
  int call = kNone;
  const detail::Node* origin = nullptr;
};

/// Words the error of a check that failed.
struct Check {
  const detail::Node* origin;
  std::function<std::string(std::int64_t position, std::int64_t value)> describe;
};

/// Nodes come after their operands. Stores to variables come last.
class Computation {
 public:
  static constexpr BufferId kFailures = 0;

  /// A twin that is there already is returned instead.
  NodeId add(Node node);
  NodeId add_product(Node node, const ProductCall& call);
  NodeId add_convolution(Node node, ConvolutionCall call);
  BufferId add_buffer(Buffer::Kind kind, std::int64_t bytes);

  const Node& operator[](NodeId id) const { return nodes[id]; }

  std::vector<Node> nodes;
  std::vector<Buffer> buffers = {{Buffer::Kind::kFailures}};
  std::vector<ProductCall> products;
  std::vector<ConvolutionCall> convolutions;
  std::vector<Check> checks;
  /// By their parts and rows. Each has a buffer of its own, so add() cannot tell twins.
  std::map<std::pair<std::vector<NodeId>, std::int64_t>, NodeId> joins;
  /// The graph's node that is being described.
  const detail::Node* origin = nullptr;

 private:
  NodeId add_unless_known(Node node, std::string key);

  std::unordered_map<std::string, NodeId> known_;
};

}  // namespace suiro::device
