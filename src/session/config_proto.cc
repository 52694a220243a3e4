#include "session/config_proto.h"

#include <google/protobuf/unknown_field_set.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>
#include <utility>

#include "core/fail.h"
#include "device/planner.h"

namespace suiro {
namespace {

/// So few fields of formats/proto/config.proto matter that they are read by number, which saves
/// compiling its messages into the library. An absent field is zero or empty.
class WireMessage {
 public:
  WireMessage(std::string_view bytes, const char* name) {
    if (bytes.size() > std::numeric_limits<int>::max() ||
        !fields_.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      fail("the {} bytes are not a {}", bytes.size(), name);
    }
  }

  std::int64_t integer(int number) const {
    const auto found = find(number, Field::TYPE_VARINT);
    return found.empty() ? 0 : static_cast<std::int64_t>(found.back()->varint());
  }
  /// 0 if it is negative.
  std::int64_t count(int number) const { return std::max<std::int64_t>(integer(number), 0); }

  double real(int number) const {
    const auto found = find(number, Field::TYPE_FIXED64);
    return found.empty() ? 0 : std::bit_cast<double>(found.back()->fixed64());
  }

  std::vector<std::string> texts(int number) const {
    std::vector<std::string> all;
    for (const Field* field : find(number, Field::TYPE_LENGTH_DELIMITED)) {
      all.emplace_back(field->length_delimited());
    }
    return all;
  }
  std::string text(int number) const {
    const auto all = texts(number);
    return all.empty() ? "" : all.back();
  }

  WireMessage message(int number, const char* name) const {
    std::string merged;
    for (const std::string& part : texts(number)) merged += part;
    return {merged, name};
  }

 private:
  using Field = google::protobuf::UnknownField;

  std::vector<const Field*> find(int number, Field::Type type) const {
    std::vector<const Field*> found;
    for (int i = 0; i < fields_.field_count(); ++i) {
      const Field& field = fields_.field(i);
      if (field.number() == number && field.type() == type) found.push_back(&field);
    }
    return found;
  }

  google::protobuf::UnknownFieldSet fields_;
};

std::vector<int> parse_card_list(std::string_view text, std::size_t count) {
  std::vector<int> cards;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    std::string_view item = text.substr(start, end - start);
    while (item.starts_with(' ')) item.remove_prefix(1);
    while (item.ends_with(' ')) item.remove_suffix(1);
    const char* last = item.data() + item.size();
    int card = -1;
    if (std::from_chars(item.data(), last, card).ptr != last || card < 0 ||
        std::cmp_greater_equal(card, count) || std::ranges::count(cards, card) > 0) {
      fail("visible_device_list is '{}', but must be distinct numbers from 0 to {}, with commas",
           text, count - 1);
    }
    cards.push_back(card);
    start = end + 1;
  }
  return cards;
}

std::optional<std::size_t> gpu_count(const WireMessage& config) {
  std::optional<std::size_t> count;
  for (const std::string& bytes : config.texts(config_fields::kDeviceCount)) {
    const WireMessage entry(bytes, "device_count");
    if (entry.text(1) == "GPU" && entry.integer(2) >= 0) count = entry.integer(2);
  }
  return count;
}

}  // namespace

SessionOptions parse_config(std::string_view bytes, const GpuOptions& gpu, bool mixed_precision) {
  const WireMessage config(bytes, "ConfigProto");
  SessionOptions options{
      .threads = static_cast<int>(std::min<std::int64_t>(config.count(config_fields::kThreads),
                                                         std::numeric_limits<int>::max())),
      .timeout = std::chrono::milliseconds(config.count(config_fields::kSessionTimeout)),
      .gpu = gpu};

  const WireMessage gpu_options = config.message(config_fields::kGpuOptions, "GPUOptions");
  const std::string visible = gpu_options.text(config_fields::kVisibleList);
  const std::optional<std::size_t> most = gpu_count(config);
  if (most == 0) {
    options.gpu.visible.emplace();
  } else if ((most || !visible.empty()) && !list_gpus().empty()) {
    // Listing starts the driver, so only a choice does it. With no card, a choice means nothing.
    if (!visible.empty()) options.gpu.visible = parse_card_list(visible, list_gpus().size());
    std::vector<int> cards = device::visible_cards(options.gpu);
    if (most && *most < cards.size()) cards.resize(*most);
    options.gpu.visible = std::move(cards);
  }
  if (const double fraction = gpu_options.real(config_fields::kMemoryFraction); fraction > 0) {
    options.gpu.memory_fraction = std::min(fraction, 1.0);
  }
  if (config.integer(config_fields::kLogPlacement) != 0) options.gpu.log_placement = true;

  constexpr int kOff = 2;
  const std::int64_t toggle = config.message(config_fields::kGraphOptions, "GraphOptions")
                                  .message(config_fields::kRewriteOptions, "RewriterConfig")
                                  .integer(config_fields::kMixedPrecision);
  if (toggle == 0 ? mixed_precision : toggle != kOff) {
    options.gpu.precision = GpuPrecision::kMixed;
  }
  return options;
}

RunOptions parse_run_options(std::string_view bytes) {
  return {.timeout = std::chrono::milliseconds(
              WireMessage(bytes, "RunOptions").count(config_fields::kRunTimeout))};
}

std::vector<DeviceDescription> list_devices(const GpuOptions& options) {
  std::vector<DeviceDescription> devices = {
      {kCpuName, "CPU", std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE)}};
  const double share = options.memory_fraction > 0 ? options.memory_fraction : 1;
  for (const int card : device::visible_cards(options)) {
    const Gpu gpu = list_gpus().at(card);
    devices.push_back(
        {fmt::format("/job:localhost/replica:0/task:0/device:GPU:{}", devices.size() - 1), "GPU",
         static_cast<std::int64_t>(share * static_cast<double>(gpu.memory_bytes)),
         fmt::format("device: {}, name: {}, pci bus id: {}, compute capability: {}.{}", card,
                     gpu.name, gpu.pci_bus_id, gpu.major, gpu.minor),
         card});
  }
  return devices;
}

}  // namespace suiro
