#include "core/fail.h"
#include "formats/message_file.h"
#include "formats/proto/example.pb.h"
#include "suiro/parsing.h"

namespace suiro {

std::string serialize_example(const std::map<std::string, Tensor>& features) {
  proto::Example example;
  auto& by_key = *example.mutable_features()->mutable_feature();
  for (const auto& [key, value] : features) {
    if (!value) fail(Code::kBadValue, "the feature '{}' is an empty Tensor", key);
    const DType dtype = value.dtype();
    proto::Feature& feature = by_key[key];
    const auto fill = [&]<class T>(const Tensor& values, auto& list) {
      list.mutable_value()->Add(values.data<T>(), values.data<T>() + values.size());
    };
    if (dtype == DType::kString) {
      fill.operator()<std::string>(value, *feature.mutable_bytes_list());
    } else if (is_floating(dtype)) {
      fill.operator()<float>(value.cast(float32), *feature.mutable_float_list());
    } else if (is_integer(dtype) || dtype == DType::kBool) {
      fill.operator()<std::int64_t>(value.cast(int64), *feature.mutable_int64_list());
    } else {
      fail(Code::kBadType,
           "the feature '{}' is {}, but an Example holds reals, integers or strings", key, dtype);
    }
  }
  return formats::message_bytes(example);
}

}  // namespace suiro
