// Comma-separated values, as RFC 4180 has them.
#include <cstdint>

#include "formats/numbers.h"
#include "ops/op.h"

namespace suiro {
namespace {

/// Reads the quoted field that starts at `at`, and moves `at` just past its closing quote.
std::string quoted_field(std::string_view record, std::size_t& at, char delimiter) {
  std::string field;
  for (++at;; at += 2) {
    const std::size_t quote = record.find('"', at);
    require(quote != std::string_view::npos, "a quoted field is never closed in '{}'", record);
    field += record.substr(at, quote - at);
    at = quote;
    if (at + 1 == record.size() || record[at + 1] == delimiter) break;
    require(record[at + 1] == '"', "a quote inside a field must be doubled in '{}'", record);
    field += '"';
  }
  ++at;
  return field;
}

/// What follows the first `most` fields is not looked at.
void split_record(std::string_view record, char delimiter, bool has_quotes, std::size_t most,
                  std::vector<std::string>& fields) {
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
    const std::string_view field = record.substr(at, record.find(delimiter, at) - at);
    require(field.find_first_of(has_quotes ? "\r\n\"" : "\r\n") == std::string_view::npos,
            "the field '{}' holds a quote or a line break, so it must be quoted", field);
    fields.emplace_back(field);
    at += field.size();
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
  std::vector<std::string> fields;
  for (std::int64_t row = 0; row < c.input(0).size(); ++row) {
    const std::string& record = c.input(0).data<std::string>()[row];
    split_record(record, delimiter, has_quotes,
                 columns.empty() ? SIZE_MAX : columns.back() + std::size_t{1}, fields);
    require(columns.empty() ? fields.size() == outputs.size() : std::ssize(fields) > columns.back(),
            "expected {} fields, but record {} has {}: '{}'",
            columns.empty() ? c.num_outputs() : columns.back() + 1, row, fields.size(), record);
    for (int i = 0; i < c.num_outputs(); ++i) {
      std::string& field = fields[columns.empty() ? i : columns[i]];
      Tensor& out = *outputs[i];
      if (field.empty() || field == missing) {
        require(c.input(i + 1).size() == 1, "field {} is required, but missing in record {}: '{}'",
                i, row, record);
        copy_elements(c.input(i + 1), 0, out, row, 1);
      } else if (out.dtype() == DType::kString) {
        out.data<std::string>()[row] = std::move(field);
      } else {
        dispatch<float, double, std::int32_t, std::int64_t>(out.dtype(), [&]<class T>() {
          require(formats::parse_number(field, out.data<T>()[row]),
                  "field {} in record {} is not a valid {}: '{}'", i, row, out.dtype(), field);
        });
      }
    }
  }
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
