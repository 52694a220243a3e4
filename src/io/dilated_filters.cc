#include "io/dilated_filters.h"

#include <string>
#include <vector>

#include "formats/tensor_proto.h"
#include "io/attr_value.h"
#include "io/tensor_name.h"

namespace suiro::io {
namespace {

/// Appends the nodes that stand for one convolution.
class DilatedFilter {
 public:
  DilatedFilter(proto::GraphDef& graph, proto::NodeDef original, int rows, int columns,
                bool is_in_flow)
      : graph_(graph),
        original_(std::move(original)),
        type_(original_.attr().at("T").type()),
        rows_(rows),
        columns_(columns),
        is_in_flow_(is_in_flow) {
    attr_to_proto(std::vector<std::int64_t>{1, 1, 1, 1}, (*original_.mutable_attr())["dilations"]);
  }

  /// The filter is the first of a batch of blocks, whose others are zero.
  void spread_filter() {
    const std::string batch = add("ExpandDims", {original_.input(1), constant({0}, {})}).name();
    const std::string paddings =
        constant({0, rows_ * columns_ - 1, 0, 0, 0, 0, 0, 0, 0, 0}, {5, 2});
    const std::string blocks = add("Pad", {batch, paddings}).name();
    const std::string spread =
        add("BatchToSpaceND", {blocks, constant({rows_, columns_}, {2}),
                               constant({0, rows_ - 1, 0, columns_ - 1}, {2, 2})})
            .name();
    proto::NodeDef& filter = add("Squeeze", {spread});
    (*filter.mutable_attr())["squeeze_dims"].mutable_list()->add_i(0);
    original_.set_input(1, filter.name());
    *graph_.add_node() = original_;
  }

  /// Takes the gradient of the spread filter, at the taps that are not zeros.
  void pick_taps() {
    const std::string steps = constant({rows_, columns_, 1, 1}, {4});
    const std::string scaled = add("Mul", {original_.input(1), steps}, proto::DT_INT32).name();
    const std::string sizes =
        add("Sub", {scaled, constant({rows_ - 1, columns_ - 1, 0, 0}, {4})}, proto::DT_INT32)
            .name();
    const std::string start = constant({0, 0, 0, 0}, {4});
    proto::NodeDef& whole = *graph_.add_node() = original_;
    whole.set_name(next_name());
    whole.set_input(1, sizes);
    whole.mutable_attr()->erase("_output_shapes");
    proto::NodeDef& taps = add("StridedSlice", {whole.name(), start, sizes, steps});
    (*taps.mutable_attr())["Index"].set_type(proto::DT_INT32);
    taps.set_name(original_.name());
  }

 private:
  /// The position keeps it apart from the names that an earlier export gave.
  std::string next_name() const {
    return original_.name() + "/_dilation_" + std::to_string(graph_.node_size());
  }

  proto::NodeDef& add(const char* op, const std::vector<std::string>& inputs,
                      proto::DataType type = proto::DT_INVALID) {
    proto::NodeDef& node = *graph_.add_node();
    node.set_name(next_name());
    node.set_op(op);
    node.set_device(original_.device());
    node.mutable_input()->Add(inputs.begin(), inputs.end());
    (*node.mutable_attr())[inputs.empty() ? "dtype" : "T"].set_type(
        type == proto::DT_INVALID ? type_ : type);
    return node;
  }

  std::string constant(const std::vector<int>& values, const Shape& shape) {
    proto::NodeDef& node = add("Const", {}, proto::DT_INT32);
    attr_to_proto(Tensor::of(values).reshaped(shape), (*node.mutable_attr())["value"]);
    if (is_in_flow_) node.add_input('^' + std::string(TensorName(original_.input(1)).node));
    return node.name();
  }

  proto::GraphDef& graph_;
  proto::NodeDef original_;
  proto::DataType type_;
  int rows_;
  int columns_;
  bool is_in_flow_;
};

}  // namespace

void spell_out_dilation(proto::GraphDef& graph, bool is_in_flow) {
  proto::NodeDef& last = *graph.mutable_node(graph.node_size() - 1);
  if (!last.op().starts_with("DepthwiseConv2dNative")) return;
  const auto& dilations = last.attr().at("dilations").list().i();
  const int first = last.attr().at("data_format").s() == "NCHW" ? 2 : 1;
  const auto rows = static_cast<int>(dilations[first]);
  const auto columns = static_cast<int>(dilations[first + 1]);
  if (rows == 1 && columns == 1) return;
  const bool gives_filter = last.op().ends_with("BackpropFilter");
  DilatedFilter filter(graph, std::move(last), rows, columns, is_in_flow);
  graph.mutable_node()->RemoveLast();
  return gives_filter ? filter.pick_taps() : filter.spread_filter();
}

}  // namespace suiro::io
