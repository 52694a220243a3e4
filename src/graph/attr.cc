#include "suiro/attr.h"

#include "core/elements.h"
#include "core/fail.h"

namespace suiro {
namespace {

template <class T>
std::string text_of(const T& value) {
  return fmt::format("{}", value);
}
std::string text_of(const std::string& value) { return "'" + value + "'"; }
std::string text_of(const Tensor& value) { return value.to_string(8); }
template <class T>
std::string text_of(const std::vector<T>& values) {
  std::string text = "[";
  for (const T& value : values) text += (text.size() > 1 ? "," : "") + text_of(value);
  return text + "]";
}

}  // namespace

Attr::Attr(bool value) : value_(value) {}
Attr::Attr(int value) : value_(std::int64_t{value}) {}
Attr::Attr(std::int64_t value) : value_(value) {}
Attr::Attr(double value) : value_(static_cast<float>(value)) {}
Attr::Attr(const char* value) {
  if (value == nullptr) fail(Code::kBadValue, "an attr cannot be a null pointer");
  value_ = std::string(value);
}
Attr::Attr(std::string_view value) : value_(std::string(value)) {}
Attr::Attr(std::string value) : value_(std::move(value)) {}
Attr::Attr(DType value) : value_(value) {}
Attr::Attr(Shape value) : value_(std::move(value)) {}
Attr::Attr(Tensor value) : value_(value.is_borrowed() ? value.clone() : std::move(value)) {}
Attr::Attr(std::vector<std::int64_t> value) : value_(std::move(value)) {}
Attr::Attr(std::vector<float> value) : value_(std::move(value)) {}
Attr::Attr(std::vector<std::string> value) : value_(std::move(value)) {}
Attr::Attr(std::vector<DType> value) : value_(std::move(value)) {}
Attr::Attr(std::vector<Shape> value) : value_(std::move(value)) {}

Attr::Attr(const Attr& other) = default;
Attr::Attr(Attr&& other) noexcept = default;
Attr& Attr::operator=(const Attr& other) = default;
Attr& Attr::operator=(Attr&& other) noexcept = default;
Attr::~Attr() = default;

std::string Attr::to_string() const {
  return std::visit([](const auto& value) { return text_of(value); }, value_);
}

// GCC gives a function that is declared only as a friend the visibility of its definition.
[[gnu::visibility("default")]] bool operator==(const Attr& a, const Attr& b) {
  return std::visit(
      [&]<class T>(const T& value) {
        const T* other = std::get_if<T>(&b.value_);
        if constexpr (std::is_same_v<T, Tensor>) {
          return other != nullptr && identical(value, *other);
        } else {
          return other != nullptr && value == *other;
        }
      },
      a.value_);
}

void Attr::fail_kind() const {
  fail(Code::kBadType, "the attr {} is not of the kind that was asked for", to_string());
}

Attrs::Attrs() = default;
Attrs::Attrs(std::initializer_list<Entry> entries) : entries_(entries) {}
Attrs::Attrs(const Attrs& other) = default;
Attrs::Attrs(Attrs&& other) noexcept = default;
Attrs& Attrs::operator=(const Attrs& other) = default;
Attrs& Attrs::operator=(Attrs&& other) noexcept = default;
Attrs::~Attrs() = default;

const Attr* Attrs::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.first == name) return &entry.second;
  }
  return nullptr;
}

const Attr& Attrs::at(std::string_view name) const {
  const Attr* found = find(name);
  if (found == nullptr) fail(Code::kBadValue, "there is no attr named '{}'", name);
  return *found;
}

void Attrs::set(std::string_view name, Attr value) {
  for (Entry& entry : entries_) {
    if (entry.first == name) {
      entry.second = std::move(value);
      return;
    }
  }
  entries_.emplace_back(name, std::move(value));
}

[[gnu::visibility("default")]] bool operator==(const Attrs& a, const Attrs& b) {
  if (a.entries_.size() != b.entries_.size()) return false;
  for (const auto& [name, value] : a.entries_) {
    const Attr* other = b.find(name);
    if (other == nullptr || !(*other == value)) return false;
  }
  return true;
}

}  // namespace suiro
