#include "formats/examples.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <tuple>

#include "core/fail.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/text.h"
#include "formats/wire.h"

namespace suiro::formats {
namespace {

/// By the number of a Feature's field.
constexpr DType kFeatureKinds[] = {DType::kInvalid, DType::kString, float32, int64};

bool is_feature_list(const WireField& field) {
  return field.type == WireType::kBytes && field.number < std::size(kFeatureKinds);
}

/// Whether `field`, of a list of `dtype`, has values: one, or a packed run.
bool holds_values(const WireField& field, DType dtype) {
  const WireType single = dtype == float32 ? WireType::kFixed32
                          : dtype == int64 ? WireType::kVarint
                                           : WireType::kBytes;
  return field.number == 1 && (field.type == WireType::kBytes || field.type == single);
}

std::int32_t count_varints(std::string_view bytes) {
  std::size_t count = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t continued = fixed_at<std::uint64_t>(bytes.data()) >> 7 & 0x0101010101010101;
    count -= continued * 0x0101010101010101 >> 56;
  }
  for (const char byte : bytes) count -= static_cast<std::uint8_t>(byte) >> 7;
  return static_cast<std::int32_t>(count);
}

/// As protobuf does, it joins lists of one kind, and keeps only the last kind.
bool read_feature(std::string_view message, FeatureValues& feature) {
  feature = {};
  return visit_fields(message, [&](const WireField& list) {
    if (!is_feature_list(list)) return true;
    const DType dtype = kFeatureKinds[list.number];
    if (dtype != feature.dtype) {
      feature = {{list.whole.data(), message.data() + message.size()}, 0, dtype};
    }
    return visit_fields(list.value, [&](const WireField& field) {
      if (!holds_values(field, dtype)) return true;
      const std::string_view run = field.value;
      if (dtype == float32) {
        feature.count += static_cast<std::int32_t>(run.size() / 4);
        return run.size() % 4 == 0;
      }
      feature.count += dtype == int64 ? count_varints(run) : 1;
      return dtype != int64 || run.empty() || (run.back() & 0x80) == 0;
    });
  });
}

bool read_feature_list(std::string_view message, FeatureValues& list) {
  list = {message};
  return visit_fields(message, [&](const WireField& step) {
    list.count += static_cast<int>(step.is_bytes(1));
    return true;
  });
}

/// Calls `take` on each run of values of a feature that read_feature() accepted.
template <class Take>
void for_each_run(const FeatureValues& feature, const Take& take) {
  std::ignore = visit_fields(feature.bytes, [&](const WireField& list) {
    return !is_feature_list(list) || visit_fields(list.value, [&](const WireField& field) {
      if (holds_values(field, feature.dtype)) take(field.value);
      return true;
    });
  });
}

/// `run` ends with the last byte of a varint.
std::int64_t* decode_varints(std::string_view run, std::int64_t* out) {
  const char* at = run.data();
  const char* const end = at + run.size();
  while (at < end) {
    // Lengths are unpredictable, so up to four bytes are decoded with no branch.
    const std::uint32_t word = end - at >= 4 ? fixed_at<std::uint32_t>(at) : UINT32_MAX;
    if (const std::uint32_t stops = ~word & 0x80808080; stops != 0) {
      const std::uint32_t own = word & (stops ^ (stops - 1));
      *out++ = (own & 0x7f) | (own >> 1 & 0x3f80) | (own >> 2 & 0x1fc000) | (own >> 3 & 0xfe00000);
      at += std::countr_zero(stops) / 8 + 1;
      continue;
    }
    std::string_view rest(at, end);
    const std::optional<std::uint64_t> value = take_varint(rest);
    require(value.has_value(), "Could not parse example input: an integer has over ten bytes");
    *out++ = static_cast<std::int64_t>(*value);
    at = rest.data();
  }
  return out;
}

/// The number of each key's first mention.
class KeyNumbers {
 public:
  static constexpr std::size_t kNone = SIZE_MAX;

  explicit KeyNumbers(std::span<const std::string_view> keys)
      : keys_(keys), slots_(std::bit_ceil(4 * keys.size() + 1), kNone) {}

  std::size_t add(std::size_t number) {
    std::size_t& slot = slots_[place_of(keys_[number])];
    return slot = std::min(slot, number);
  }
  std::size_t find(std::string_view key) const { return slots_[place_of(key)]; }

 private:
  std::size_t place_of(std::string_view key) const {
    for (std::size_t at = std::hash<std::string_view>()(key);; ++at) {
      at &= slots_.size() - 1;
      if (slots_[at] == kNone || keys_[slots_[at]] == key) return at;
    }
  }

  std::span<const std::string_view> keys_;
  std::vector<std::size_t> slots_;
};

}  // namespace

void FeatureValues::copy_to(Tensor& out, std::int64_t offset) const {
  if (count == 0) return;
  if (dtype == float32) {
    auto* to = reinterpret_cast<char*>(out.data<float>() + offset);
    for_each_run(*this, [&](std::string_view run) {
      run.size() == sizeof(float) ? std::memcpy(to, run.data(), sizeof(float))
                                  : std::memcpy(to, run.data(), run.size());
      to += run.size();
    });
  } else if (dtype == int64) {
    std::int64_t* to = out.data<std::int64_t>() + offset;
    for_each_run(*this, [&](std::string_view run) { to = decode_varints(run, to); });
  } else {
    std::string* to = out.data<std::string>() + offset;
    for_each_run(*this, [&](std::string_view run) { set_string(*to++, run); });
  }
}

ExampleTable::ExampleTable(std::span<const std::string> serialized, Part part,
                           std::span<const std::string_view> keys)
    : rows_(serialized.size()),
      columns_(keys.size()),
      cells_(checked_product(std::ssize(serialized), std::ssize(keys))) {
  KeyNumbers numbers(keys);
  for (std::size_t key = 0; key < keys.size(); ++key) columns_[key] = numbers.add(key);
  const bool has_lists = part == Part::kFeatureLists;
  const auto read_entry = [&](std::string_view entry, std::size_t row) {
    std::string_view key;
    std::string_view value = entry.substr(0, 0);
    const bool is_whole = visit_fields(entry, [&](const WireField& field) {
      if (field.is_bytes(1)) key = field.value;
      if (field.is_bytes(2)) value = field.value;
      return true;
    });
    const std::size_t column = numbers.find(key);
    if (!is_whole || column == KeyNumbers::kNone) return is_whole;
    FeatureValues& cell = cells_[column * rows_ + row];
    return has_lists ? read_feature_list(value, cell) : read_feature(value, cell);
  };
  const auto read_row = [&](std::size_t row) {
    return serialized[row].size() <= INT_MAX &&
           visit_fields(serialized[row], [&](const WireField& map) {
             return !map.is_bytes(has_lists ? 2 : 1) ||
                    visit_fields(map.value, [&](const WireField& entry) {
                      return !entry.is_bytes(1) || read_entry(entry.value, row);
                    });
           });
  };
  const double nanos_each = 50 + 40 * static_cast<double>(keys.size());
  parallel_for(std::ssize(serialized), nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      require(read_row(row),
              "Could not parse example input: the {} bytes at index {} are not a serialized {}",
              serialized[row].size(), row, part == Part::kFeatures ? "Example" : "SequenceExample");
    }
  });
}

std::vector<FeatureValues> steps_of(std::span<const FeatureValues> lists, std::int64_t longest) {
  std::vector<FeatureValues> steps(checked_product(std::ssize(lists), longest));
  const double nanos_each = 20 * static_cast<double>(longest);
  parallel_for(std::ssize(lists), nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      FeatureValues* next = steps.data() + row * longest;
      const auto read_step = [&](const WireField& step) {
        return !step.is_bytes(1) || read_feature(step.value, *next++);
      };
      require(visit_fields(lists[row].bytes, read_step),
              "Could not parse example input: a feature list at index {} is damaged", row);
    }
  });
  return steps;
}

}  // namespace suiro::formats
