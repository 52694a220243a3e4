// Lookup tables, which a session keeps from one run to the next.
#include <algorithm>

#include "core/mutex.h"
#include "core/parallel.h"
#include "core/text.h"
#include "formats/file.h"
#include "formats/numbers.h"
#include "ops/forerunner.h"
#include "ops/op.h"
#include "ops/state/key_index.h"

namespace suiro {
namespace {

using std::int64_t;
using std::string;

/// Maps strings or integers to values of one shape. One that is not mutable is filled just once.
class Table final : public Resource, public std::enable_shared_from_this<Table> {
 public:
  Table(DType key_dtype, DType value_dtype, const Shape& value_shape, bool is_mutable)
      : value_shape_(value_shape),
        width_(value_shape.size()),
        is_mutable_(is_mutable),
        is_ready_(is_mutable),
        rows_(key_dtype),
        values_(value_dtype, {0}) {}

  DType key_dtype() const { return rows_.dtype(); }
  DType value_dtype() const { return values_.dtype(); }

  int64_t size() const {
    const std::shared_lock lock(mutex_);
    return rows_.size();
  }

  /// `fallback` is one value, or one for each key.
  Tensor find(const Tensor& keys, const Tensor& fallback) const {
    check_types(keys.dtype(), fallback.dtype());
    Tensor found(value_dtype(), keys.shape().concat(value_shape_));
    const bool has_one_fallback = fallback.shape() == value_shape_;
    require(has_one_fallback || fallback.shape() == found.shape(),
            "the default has shape {}, but the table's values have {}", fallback.shape(),
            value_shape_);
    const std::shared_lock lock(mutex_);
    require_ready();
    const std::vector<int64_t> rows = rows_.find(keys);
    const auto row_bytes = static_cast<int64_t>(width_ * size_of(value_dtype()));
    const auto copy_rows = [&](const auto& copy) {
      parallel_for(keys.size(), 5, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          constexpr int64_t kAhead = 8;
          if (i + kAhead < end && rows[i + kAhead] != KeyIndex::kAbsent) {
            __builtin_prefetch(static_cast<const char*>(values_.raw()) +
                               rows[i + kAhead] * row_bytes);
          }
          const bool is_there = rows[i] != KeyIndex::kAbsent;
          copy(is_there ? values_ : fallback, is_there ? rows[i] : has_one_fallback ? 0 : i, i);
        }
      });
    };
    if (value_dtype() == int64 && width_ == 1) {
      const int64_t* sources[] = {fallback.data<int64_t>(), values_.data<int64_t>()};
      const int64_t step = has_one_fallback ? 0 : 1;
      auto* out = found.data<int64_t>();
      parallel_for(keys.size(), 2, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const bool is_there = rows[i] != KeyIndex::kAbsent;
          out[i] = sources[static_cast<int>(is_there)][is_there ? rows[i] : i * step];
        }
      });
    } else if (value_dtype() == DType::kString && width_ == 1) {
      copy_rows([out = found.data<string>()](const Tensor& from, int64_t row, int64_t i) {
        set_string(out[i], from.data<string>()[row]);
      });
    } else {
      copy_rows([&](const Tensor& from, int64_t row, int64_t i) {
        copy_elements(from, row * width_, found, i * width_, width_);
      });
    }
    return found;
  }

  void insert(const Tensor& keys, const Tensor& values) {
    require_mutable();
    check_pairs(keys, values);
    const std::unique_lock lock(mutex_);
    store(keys, values);
  }

  void remove(const Tensor& keys) {
    require_mutable();
    check_types(keys.dtype(), value_dtype());
    const std::unique_lock lock(mutex_);
    rows_.remove(keys, [&](int64_t from, int64_t to) {
      copy_elements(values_, from * width_, values_, to * width_, width_);
    });
  }

  /// Replaces the contents. A table that is not mutable may only be given the same ones again.
  void assign(const Tensor& keys, const Tensor& values) {
    check_pairs(keys, values);
    Table fresh(key_dtype(), value_dtype(), value_shape_, is_mutable_);
    fresh.store(keys, values);
    const std::unique_lock lock(mutex_);
    if (is_ready_ && !is_mutable_ && !holds_same(fresh)) {
      fail(Code::kFailedPrecondition, "the table was already initialized with other contents");
    }
    rows_ = std::move(fresh.rows_);
    values_ = fresh.values_;
    is_ready_ = true;
  }

  /// The keys and their values.
  std::pair<Tensor, Tensor> contents() const {
    const std::shared_lock lock(mutex_);
    require_ready();
    const Shape count{rows_.size()};
    return {rows_.keys().clone(), values_.view(0, count.concat(value_shape_)).clone()};
  }

  void check_types(DType keys, DType values) const {
    require(keys == key_dtype() && values == value_dtype(), "the table maps {} to {}, not {} to {}",
            key_dtype(), value_dtype(), keys, values);
  }

 private:
  void require_ready() const {
    if (is_ready_) return;
    fail(Code::kFailedPrecondition, "the table is not initialized; run tf.tables_initializer()");
  }

  void require_mutable() const {
    if (!is_mutable_)
      fail(Code::kUnimplemented, "a HashTable cannot change; use a MutableHashTable");
  }

  void check_pairs(const Tensor& keys, const Tensor& values) const {
    check_types(keys.dtype(), values.dtype());
    require(values.shape() == keys.shape().concat(value_shape_),
            "keys of shape {} do not fit values of shape {}", keys.shape(), values.shape());
  }

  Tensor value_at(int64_t row) const { return values_.view(row * width_, value_shape_); }

  bool holds_same(const Table& other) const {
    if (rows_.size() != other.rows_.size()) return false;
    const std::vector<int64_t> twins = other.rows_.find(rows_.keys());
    for (int64_t row = 0; row < rows_.size(); ++row) {
      if (twins[row] == KeyIndex::kAbsent ||
          !identical(value_at(row), other.value_at(twins[row]))) {
        return false;
      }
    }
    return true;
  }

  void store(const Tensor& keys, const Tensor& values) {
    grow_storage(values_, (rows_.size() + keys.size()) * width_);
    rows_.add(keys, [&](int64_t i, int64_t row, bool is_new) {
      if (!is_new && !is_mutable_ &&
          !identical(value_at(row), values.view(i * width_, value_shape_))) {
        fail(Code::kFailedPrecondition, "the key {} is given two different values",
             keys.view(i, {}).to_string());
      }
      copy_elements(values, i * width_, values_, row * width_, width_);
    });
  }

  Shape value_shape_;
  int64_t width_;
  bool is_mutable_;
  bool is_ready_;
  mutable SharedMutex mutex_;
  KeyIndex rows_;
  Tensor values_;
};

Table& input_table(const KernelContext& c) {
  auto* table = dynamic_cast<Table*>(resource_of(c.input(0)));
  require(table != nullptr, "input 0 is not a lookup table");
  return *table;
}

Shape value_shape(const Attrs& attrs) {
  const Attr* shape = attrs.find("value_shape");
  return shape == nullptr ? Shape{} : shape->as<Shape>();
}

void table_shape(ShapeContext& c) {
  const Shape shape = value_shape(c.attrs());
  require(shape.is_known(), "value_shape is {}, but must be fully known", shape);
  c.set_output({});
  c.set_held_shape(0, shape);
}

template <bool kMutable>
void table_kernel(KernelContext& c) {
  const auto keys = c.attr<DType>("key_dtype");
  const auto values = c.attr<DType>("value_dtype");
  auto& table = c.node_state<Table>([&]() -> std::shared_ptr<Resource> {
    return std::make_shared<Table>(keys, values, value_shape(c.attrs()), kMutable);
  });
  table.check_types(keys, values);
  c.set_output(0, make_handle(table.shared_from_this()));
}

void table_assign_kernel(KernelContext& c) { input_table(c).assign(c.input(1), c.input(2)); }

void export_kernel(KernelContext& c) {
  const Table& table = input_table(c);
  table.check_types(c.output_dtype(0), c.output_dtype(1));
  const auto [keys, values] = table.contents();
  c.set_output(0, keys);
  c.set_output(1, values);
}

constexpr int64_t kLineNumber = -1;
constexpr int64_t kWholeLine = -2;

std::string_view field_of(std::string_view line, int64_t index, char delimiter) {
  std::string_view rest = line;
  for (int64_t i = 0; i < index; ++i) {
    const std::size_t end = rest.find(delimiter);
    require(end != string::npos, "the line '{}' has no column {}", line, index);
    rest.remove_prefix(end + 1);
  }
  return index == kWholeLine ? line : rest.substr(0, rest.find(delimiter));
}

Tensor column_of(const KernelContext& c, const std::vector<std::string_view>& lines,
                 const char* attr, DType dtype) {
  const auto index = c.attr<int64_t>(attr);
  const auto& delimiter = c.attr<string>("delimiter");
  require(index >= kWholeLine, "{} is {}, but must be -2, -1 or a column", attr, index);
  require(delimiter.size() == 1, "the delimiter '{}' must be one character", delimiter);
  const auto offset = c.attr<int64_t>("offset");
  Tensor column(dtype, {std::ssize(lines)});
  dispatch<string, int64_t, std::int32_t, float, double>(dtype, [&]<class T>() {
    for (int64_t i = 0; i < column.size(); ++i) {
      if constexpr (std::is_same_v<T, int64_t>) {
        column.data<T>()[i] = i + offset;
        if (index == kLineNumber) continue;
      }
      const string text(index == kLineNumber ? std::to_string(i + offset)
                                             : field_of(lines[i], index, delimiter[0]));
      if constexpr (std::is_same_v<T, string>) {
        column.data<T>()[i] = text;
      } else {
        require(formats::parse_number(text, column.data<T>()[i]),
                "cannot read '{}' in line {} as {}", text, i + 1, dtype);
      }
    }
  });
  return column;
}

void text_file_kernel(KernelContext& c) {
  Table& table = input_table(c);
  with_rank(c.input(1).shape(), 0, "the filename");
  const auto path = c.input(1).item<string>();
  const auto wanted = c.attr<int64_t>("vocab_size");
  string text = formats::read_file(path);
  std::erase(text, '\r');
  std::vector<std::string_view> lines;
  for (std::string_view rest = text; std::ssize(lines) != wanted && !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    require(!line.empty(), "line {} of '{}' is empty", lines.size() + 1, path);
    lines.push_back(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  require(std::ssize(lines) >= wanted, "'{}' has {} lines, but vocab_size is {}", path,
          lines.size(), wanted);
  table.assign(column_of(c, lines, "key_index", table.key_dtype()),
               column_of(c, lines, "value_index", table.value_dtype()));
}

}  // namespace

void register_table_ops(Registry& ops) {
  // The first versions had another type of handle, which only these ops ever saw.
  const auto add = [&](const string& type, std::string_view signature, Kernel kernel,
                       ShapeRule rule = scalar_shape) {
    for (const char* version : {"", "V2"}) {
      OpDef& op = ops.add(type + version, signature);
      op.with_effect(Effect::kStateful).shape(rule).kernel(kernel).no_gradient();
      // A function that looks in a mutable table has the op that makes it too.
      if (type == "HashTable" || type == "LookupTableFind" || type == "LookupTableSize") {
        op.with_trait(RunsInAnyOrder{});
      }
    }
  };
  const auto maker = [](std::string_view extra) {
    return fmt::format(
        "(; container: string = '', shared_name: string = '', use_node_name_sharing: bool = false,"
        " key_dtype: index|string, value_dtype: real|bool|string{}) -> table_handle: resource",
        extra);
  };
  add("HashTable", maker(""), table_kernel<false>, table_shape);
  add("MutableHashTable", maker(""), table_kernel<true>, table_shape);
  add("MutableHashTableOfTensors", maker(", value_shape: shape = []"), table_kernel<true>,
      table_shape);

  const char* pairs = "(table_handle: resource, keys: Tin, values: Tout; Tin: type, Tout: type)";
  add("LookupTableImport", pairs, table_assign_kernel);
  add("LookupTableInsert", pairs,
      [](KernelContext& c) { input_table(c).insert(c.input(1), c.input(2)); });
  add("LookupTableRemove", "(table_handle: resource, keys: Tin; Tin: type)",
      [](KernelContext& c) { input_table(c).remove(c.input(1)); });
  add("InitializeTable",
      "(table_handle: resource, keys: Tkey, values: Tval; Tkey: type, Tval: type)",
      table_assign_kernel);
  add("InitializeTableFromTextFile",
      "(table_handle: resource, filename: string; key_index: int, value_index: int,"
      " vocab_size: int = -1, delimiter: string = '\t', offset: int = 0)",
      text_file_kernel);
  add(
      "LookupTableFind",
      "(table_handle: resource, keys: Tin, default_value: Tout; Tin: type, Tout: type)"
      " -> values: Tout",
      [](KernelContext& c) { c.set_output(0, input_table(c).find(c.input(1), c.input(2))); },
      [](ShapeContext& c) { c.set_output(c.input(1).concat(c.held_shape(0))); });
  add("LookupTableSize", "(table_handle: resource) -> size: int64",
      [](KernelContext& c) { c.set_output(0, Tensor::scalar(input_table(c).size())); });
  add("LookupTableExport",
      "(table_handle: resource; Tkeys: type, Tvalues: type) -> keys: Tkeys, values: Tvalues",
      export_kernel, [](ShapeContext& c) {
        c.set_output(0, {kUnknown});
        c.set_output(1, Shape{kUnknown}.concat(c.held_shape(0)));
      });
}

}  // namespace suiro
