#include "device/fusion/computation.h"

#include <type_traits>

namespace suiro::device {
namespace {

template <class... Fields>
void append_bytes(std::string& key, Fields... fields) {
  static_assert((std::has_unique_object_representations_v<Fields> && ...));
  (key.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
}

}  // namespace

Layout& Layout::wrap(std::int64_t size, std::int64_t stride) {
  if (size == 1) return *this;
  if (!axes.empty() && stride == axes.back().stride * axes.back().size) {
    axes.back().size *= size;
  } else {
    axes.push_back({size, stride});
  }
  return *this;
}

std::int64_t Layout::size() const {
  std::int64_t size = 1;
  for (const Axis& axis : axes) size *= axis.size;
  return size;
}

NodeId Computation::add_unless_known(Node node, std::string key) {
  append_bytes(key, node.kind, node.dtype, node.size, node.bits, node.buffer, node.domain,
               node.layout.offset, node.layout.axes.size(), node.operands.size());
  for (const Layout::Axis axis : node.layout.axes) append_bytes(key, axis);
  for (const NodeId operand : node.operands) append_bytes(key, operand);
  key += node.expression;
  const auto [found, is_new] = known_.try_emplace(std::move(key), std::ssize(nodes));
  if (is_new) {
    node.origin = origin;
    nodes.push_back(std::move(node));
  }
  return found->second;
}

NodeId Computation::add(Node node) { return add_unless_known(std::move(node), {}); }

NodeId Computation::add_product(Node node, const ProductCall& call) {
  const Product& p = call.product;
  std::string key;
  append_bytes(key, p.operands, p.batch, p.rows, p.columns, p.depth, call.pieces);
  for (const Product::Matrix& matrix : {p.a, p.b}) {
    append_bytes(key, int{matrix.is_transposed}, matrix.row_stride, matrix.batch_stride);
  }
  node.call = static_cast<int>(products.size());
  products.push_back(call);
  return add_unless_known(std::move(node), std::move(key));
}

NodeId Computation::add_convolution(Node node, ConvolutionCall call) {
  std::string key;
  append_bytes(key, reinterpret_cast<std::uintptr_t>(call.plan.get()));
  node.call = static_cast<int>(convolutions.size());
  convolutions.push_back(std::move(call));
  return add_unless_known(std::move(node), std::move(key));
}

BufferId Computation::add_buffer(Buffer::Kind kind, std::int64_t bytes) {
  buffers.push_back({kind, bytes, origin});
  return static_cast<BufferId>(buffers.size()) - 1;
}

}  // namespace suiro::device
