// Comma-separated values, as RFC 4180 has them.
#include <cstdint>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/numbers.h"
#include "ops/op.h"

namespace suiro {
namespace {

struct Field {
  /// Without the quotes around it.
  std::string_view text;
  bool has_doubled_quotes = false;
};

/// Reads the quoted field that starts at `at`, and moves `at` just past its closing quote.
Field quoted_field(std::string_view record, std::size_t& at, char delimiter) {
  const std::size_t start = ++at;
  for (bool has_doubled_quotes = false;; has_doubled_quotes = true, ++at) {
    at = record.find('"', at);
    require(at != std::string_view::npos, "a quoted field is never closed in '{}'", record);
    if (++at == record.size() || record[at] == delimiter) {
      return {record.substr(start, at - 1 - start), has_doubled_quotes};
    }
    require(record[at] == '"', "a quote inside a field must be doubled in '{}'", record);
  }
}

std::string with_single_quotes(std::string_view text) {
  std::string single;
  single.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) single += text[at];
  return single;
}

/// What follows the first `most` fields is not looked at.
void split_record(std::string_view record, char delimiter, bool has_quotes, std::size_t most,
                  std::vector<Field>& fields) {
  fields.clear();
  if (record.empty()) return;
  for (std::size_t at = 0; at <= record.size() && fields.size() < most; ++at) {
    while (at < record.size() && (record[at] == '\n' || record[at] == '\r')) {
      if (++at == record.size()) return;
    }
    if (has_quotes && at < record.size() && record[at] == '"') {
      fields.push_back(quoted_field(record, at, delimiter));
      continue;
    }
    const std::size_t start = at;
    bool is_plain = true;
    for (; at < record.size() && record[at] != delimiter; ++at) {
      const char byte = record[at];
      if (byte <= '"' && (byte == '\n' || byte == '\r' || (has_quotes && byte == '"'))) {
        is_plain = false;
      }
    }
    fields.push_back({record.substr(start, at - start)});
    require(is_plain, "the field '{}' holds a quote or a line break, so it must be quoted",
            fields.back().text);
  }
}

void decode_shape(ShapeContext& c) {
  require(c.attr<std::string>("field_delim").size() == 1, "field_delim must be one character");
  const auto& columns = c.attr<std::vector<std::int64_t>>("select_cols");
  require(columns.empty() || std::ssize(columns) == c.num_outputs(),
          "{} columns are selected, but there are {} defaults", columns.size(), c.num_outputs());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    require(columns[i] > (i == 0 ? -1 : columns[i - 1]),
            "select_cols must increase, and cannot be negative");
  }
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Shape& fallback = c.input(i + 1);
    require(fallback.rank() <= 1 && fallback.size() <= 1,
            "default {} must have one value, or none if the field is required, but has shape {}", i,
            fallback);
    c.set_output(i, c.input(0));
  }
}

void decode_kernel(KernelContext& c) {
  const char delimiter = c.attr<std::string>("field_delim")[0];
  const bool has_quotes = c.attr<bool>("use_quote_delim");
  const auto& missing = c.attr<std::string>("na_value");
  const auto& columns = c.attr<std::vector<std::int64_t>>("select_cols");
  std::vector<Tensor*> outputs(c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i) outputs[i] = &c.allocate(i);
  const auto* records = c.input(0).data<std::string>();
  const auto store = [&](int i, std::int64_t row, std::string_view field) {
    Tensor& out = *outputs[i];
    if (field.empty() || field == missing) {
      require(c.input(i + 1).size() == 1, "field {} is required, but missing in record {}: '{}'", i,
              row, records[row]);
      copy_elements(c.input(i + 1), 0, out, row, 1);
    } else if (out.dtype() == DType::kString) {
      set_string(out.data<std::string>()[row], field);
    } else {
      dispatch<float, double, std::int32_t, std::int64_t>(out.dtype(), [&]<class T>() {
        require(formats::parse_number(field, out.data<T>()[row]),
                "field {} in record {} is not a valid {}: '{}'", i, row, out.dtype(), field);
      });
    }
  };
  parallel_for(
      c.input(0).size(), 35.0 * c.num_outputs(), [&](std::int64_t begin, std::int64_t end) {
        std::vector<Field> fields;
        fields.reserve(outputs.size());
        for (std::int64_t row = begin; row < end; ++row) {
          split_record(records[row], delimiter, has_quotes,
                       columns.empty() ? SIZE_MAX : columns.back() + std::size_t{1}, fields);
          require(columns.empty() ? fields.size() == outputs.size()
                                  : std::ssize(fields) > columns.back(),
                  "expected {} fields, but record {} has {}: '{}'",
                  columns.empty() ? c.num_outputs() : columns.back() + 1, row, fields.size(),
                  records[row]);
          for (int i = 0; i < c.num_outputs(); ++i) {
            const Field& field = fields[columns.empty() ? i : columns[i]];
            if (field.has_doubled_quotes) {
              store(i, row, with_single_quotes(field.text));
            } else {
              store(i, row, field.text);
            }
          }
        }
      });
}

}  // namespace

void register_csv_ops(Registry& ops) {
  ops.add(
         "DecodeCSV(records: string, record_defaults: OUT_TYPE; OUT_TYPE: list(type),"
         " field_delim: string = ',', use_quote_delim: bool = true, na_value: string = '',"
         " select_cols: list(int) = []) -> output: OUT_TYPE")
      .shape(decode_shape)
      .kernel(decode_kernel)
      .no_gradient();
}

}  // namespace suiro
