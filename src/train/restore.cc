#include "train/restore.h"

#include <map>
#include <unordered_set>

#include "core/fail.h"
#include "core/parallel.h"
#include "formats/stored_checkpoint.h"
#include "graph/node.h"
#include "ops/state/variable_cell.h"
#include "session/session_state.h"
#include "train/saved_tables.h"

namespace suiro::train {
namespace {

/// Variables that have values get this much room for their new ones. The rest are read twice: to
/// check them, and then over their old values.
constexpr std::size_t kStagingBytes = std::size_t{32} << 20;

/// A tensor of the checkpoint, and the variable that it goes to.
struct Assignment {
  std::size_t request = 0;
  Operation variable;
  bool keeps_shape = true;
  std::optional<Shape> reshaped;
};

/// An op that fills a table from two tensors of the checkpoint.
struct TableFill {
  Operation op;
  formats::TensorRequest keys;
  formats::TensorRequest values;
};

/// What a restore op does, as far as its nodes tell.
class RestoreNodes {
 public:
  explicit RestoreNodes(const SaverNodes& nodes) : filename_(nodes.filename) {
    std::vector<Operation> found = {nodes.restore};
    std::unordered_set<int> seen = {nodes.restore.id(), filename_.op().id()};
    for (std::size_t i = 0; i < found.size(); ++i) {
      std::vector<Operation> before = found[i].control_inputs();
      for (const Output input : found[i].inputs()) before.push_back(input.op());
      for (const Operation op : before) {
        if (seen.insert(op.id()).second) found.push_back(op);
      }
    }
    for (const Operation op : found) {
      if (is_read(op) && !add_requests(op)) only_assigns = false;
    }
    for (const Operation op : found) {
      const bool assigns = op.type() == "Assign" || op.type() == "AssignVariableOp";
      if (!(assigns ? add_assignment(op) : is_read(op) || is_inert(op) || add_fill(op)))
        only_assigns = false;
    }
  }

  std::vector<formats::TensorRequest> requests;
  std::vector<Assignment> assignments;
  std::vector<TableFill> fills;
  /// Whether `assignments` and `fills` are all that it does.
  bool only_assigns = true;

 private:
  static bool is_read(Operation op) {
    return op.type() == "RestoreV2" || op.type() == "RestoreSlice" || op.type() == "Restore";
  }

  static bool is_inert(Operation op) {
    const Role role = op.node().op->role;
    return role == Role::kConstant || role == Role::kIdentity || role == Role::kNoOp ||
           role == Role::kVariable || op.type() == "Reshape" || is_mutable_table(op);
  }

  bool add_requests(Operation op) {
    if (op.input(0) != filename_) return false;
    const Tensor keys = op.input(1).static_value();
    const Tensor slices =
        op.num_inputs() > 2 ? op.input(2).static_value() : Tensor::scalar(std::string());
    if (keys.size() != op.num_outputs() || slices.size() != op.num_outputs()) return false;
    first_request_[op.id()] = requests.size();
    for (int i = 0; i < op.num_outputs(); ++i) {
      requests.push_back({keys.data<std::string>()[i],
                          formats::Slice::parse(slices.data<std::string>()[i]),
                          op.output(i).dtype()});
    }
    return true;
  }

  bool add_assignment(Operation op) {
    Assignment assignment{.variable = op.input(0).op()};
    assignment.keeps_shape = op.type() != "Assign" || op.attrs().get<bool>("validate_shape");
    Output value = op.input(1);
    for (; value.op().type() == "Identity" || value.op().type() == "Reshape";
         value = value.op().input(0)) {
      if (value.op().type() == "Reshape" && !assignment.reshaped) {
        assignment.reshaped = value.shape();
      }
    }
    const auto first = first_request_.find(value.op().id());
    if (first == first_request_.end() || assignment.variable.node().op->role != Role::kVariable ||
        (assignment.reshaped && !assignment.reshaped->is_known())) {
      return false;
    }
    assignment.request = first->second + value.index();
    assignments.push_back(std::move(assignment));
    return true;
  }

  bool add_fill(Operation op) {
    if (!op.type().starts_with("LookupTableImport") || !is_mutable_table(op.input(0).op())) {
      return false;
    }
    const auto keys = first_request_.find(op.input(1).op().id());
    const auto values = first_request_.find(op.input(2).op().id());
    if (keys == first_request_.end() || values == first_request_.end()) return false;
    fills.push_back({op, requests[keys->second + op.input(1).index()],
                     requests[values->second + op.input(2).index()]});
    return true;
  }

  Output filename_;
  std::map<int, std::size_t> first_request_;
};

/// One variable's way from its old value to its new one.
struct Transfer {
  const formats::TensorRequest* request = nullptr;
  Tensor handle;
  Shape shape;
  bool is_in_place = false;
  Tensor staged;
};

std::vector<Transfer> plan_transfers(Session& session, const RestoreNodes& nodes,
                                     const formats::StoredCheckpoint& checkpoint) {
  std::vector<Transfer> transfers;
  std::map<std::string_view, std::string> faults;
  std::size_t staged_bytes = 0;
  for (const Assignment& assignment : nodes.assignments) {
    const formats::TensorRequest& request = nodes.requests[assignment.request];
    const Shape stored = checkpoint.shape_of(request);
    Transfer transfer{&request, session.state().variable(assignment.variable),
                      assignment.reshaped.value_or(stored)};
    const VariableCell& cell = VariableCell::of(transfer.handle);
    require(cell.dtype() == request.dtype, "cannot restore a {} value to the {} variable '{}'",
            request.dtype, cell.dtype(), cell.name());
    if (transfer.shape.size() != stored.size() ||
        (assignment.keeps_shape && !cell.declared_shape().is_compatible_with(transfer.shape))) {
      faults[request.key] =
          fmt::format("\n  {} has shape {} there, but the variable '{}' has shape {}", request.key,
                      stored, cell.name(), cell.declared_shape());
    } else if (cell.shape() == transfer.shape && is_plain(request.dtype)) {
      const std::size_t bytes = stored.size() * size_of(request.dtype);
      transfer.is_in_place = staged_bytes + bytes > kStagingBytes;
      staged_bytes += transfer.is_in_place ? 0 : bytes;
    }
    transfers.push_back(std::move(transfer));
  }
  std::string listed;
  for (const auto& fault : faults) listed += fault.second;
  require(faults.empty(), "the checkpoint '{}' does not match the graph:{}", checkpoint.prefix(),
          listed);
  return transfers;
}

void transfer_all(Session& session, std::vector<Transfer>& transfers,
                  const formats::StoredCheckpoint& checkpoint) {
  const ComputeScope compute(session.state().options().threads);
  const auto count = std::ssize(transfers);
  double elements = 0;
  for (const Transfer& transfer : transfers) elements += static_cast<double>(transfer.shape.size());
  const double nanos_each = elements / static_cast<double>(count + 1);
  parallel_tasks(count, nanos_each, [&](std::int64_t i) {
    Transfer& transfer = transfers[i];
    if (transfer.is_in_place) return checkpoint.verify(*transfer.request);
    transfer.staged = checkpoint.read(*transfer.request).reshaped(transfer.shape);
  });
  parallel_tasks(count, nanos_each, [&](std::int64_t i) {
    const Transfer& transfer = transfers[i];
    if (!transfer.is_in_place)
      return VariableCell::of(transfer.handle).assign(transfer.staged, false);
    const Tensor* const handles[] = {&transfer.handle};
    VariableUpdate update(handles, transfer.request->dtype);
    checkpoint.read_into(*transfer.request, update[0]);
  });
}

/// Takes out the tables that the checkpoint has nothing of, and gives their names.
std::vector<std::string> drop_absent_tables(RestoreNodes& nodes,
                                            const formats::StoredCheckpoint& checkpoint) {
  std::vector<std::string> names;
  if (!nodes.only_assigns || nodes.assignments.empty()) return names;
  std::erase_if(nodes.fills, [&](const TableFill& fill) {
    const bool is_absent = !checkpoint.entries().contains(fill.keys.key) &&
                           !checkpoint.entries().contains(fill.values.key);
    if (is_absent) names.push_back(fill.op.input(0).op().name());
    return is_absent;
  });
  return names;
}

void check_requests(const RestoreNodes& nodes, const formats::StoredCheckpoint& checkpoint) {
  if (!nodes.only_assigns) return checkpoint.check(nodes.requests);
  std::vector<formats::TensorRequest> used;
  used.reserve(nodes.requests.size());
  for (const Assignment& each : nodes.assignments) used.push_back(nodes.requests[each.request]);
  for (const TableFill& fill : nodes.fills) used.insert(used.end(), {fill.keys, fill.values});
  checkpoint.check(used);
}

void check_fill(const TableFill& fill, const formats::StoredCheckpoint& checkpoint) {
  const Operation table = fill.op.input(0).op();
  const Attr* declared = table.attrs().find("value_shape");
  const Shape value_shape = declared != nullptr ? declared->as<Shape>() : Shape{};
  const Shape keys = checkpoint.shape_of(fill.keys);
  require(checkpoint.shape_of(fill.values) == keys.concat(value_shape),
          "the checkpoint '{}' does not match the graph: {} has shape {} there, for keys of shape "
          "{}, but each value of the table '{}' has shape {}",
          checkpoint.prefix(), fill.values.key, checkpoint.shape_of(fill.values), keys,
          table.name(), value_shape);
}

}  // namespace

std::vector<std::string> restore_all_or_nothing(Session& session, const SaverNodes& nodes,
                                                const std::string& prefix) {
  RestoreNodes restore(nodes);
  const auto checkpoint = formats::StoredCheckpoint::open(prefix);
  std::vector<std::string> absent_tables = drop_absent_tables(restore, *checkpoint);
  check_requests(restore, *checkpoint);
  for (const TableFill& fill : restore.fills) check_fill(fill, *checkpoint);
  std::vector<Transfer> transfers = plan_transfers(session, restore, *checkpoint);
  if (!restore.only_assigns) {
    for (const formats::TensorRequest& request : restore.requests) checkpoint->verify(request);
    session.run(nodes.restore, {{nodes.filename, Tensor::scalar(prefix)}});
    return {};
  }
  std::vector<Fetch> fills;
  std::vector<Feed> contents;
  for (const TableFill& fill : restore.fills) {
    fills.emplace_back(fill.op);
    contents.emplace_back(fill.op.input(1), checkpoint->read(fill.keys));
    contents.emplace_back(fill.op.input(2), checkpoint->read(fill.values));
  }
  transfer_all(session, transfers, *checkpoint);
  if (!fills.empty()) session.run(fills, contents);
  return absent_tables;
}

}  // namespace suiro::train
