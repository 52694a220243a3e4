#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "suiro/dtype.h"
#include "suiro/shape.h"
#include "suiro/tensor.h"

#pragma GCC visibility push(default)

namespace suiro {

/// A setting of a node that is fixed when the node is built, such as a convolution's strides. It
/// owns its value, though a Tensor's elements are shared.
class Attr {
 public:
  using Value = std::variant<std::int64_t, float, bool, std::string, DType, Shape, Tensor,
                             std::vector<std::int64_t>, std::vector<float>,
                             std::vector<std::string>, std::vector<DType>, std::vector<Shape>>;

  Attr(bool value);
  Attr(int value);
  Attr(std::int64_t value);
  Attr(double value);
  Attr(const char* value);
  Attr(std::string_view value);
  Attr(std::string value);
  Attr(DType value);
  Attr(Shape value);
  Attr(Tensor value);
  Attr(std::vector<std::int64_t> value);
  Attr(std::vector<float> value);
  Attr(std::vector<std::string> value);
  Attr(std::vector<DType> value);
  Attr(std::vector<Shape> value);

  // Out of line: inlining the variant's members slows every build.
  Attr(const Attr& other);
  Attr(Attr&& other) noexcept;
  Attr& operator=(const Attr& other);
  Attr& operator=(Attr&& other) noexcept;
  ~Attr();

  const Value& value() const { return value_; }

  /// Throws unless the attr holds a T, which is one of Value's types.
  template <class T>
  const T& as() const {
    const T* held = std::get_if<T>(&value_);
    if (held == nullptr) fail_kind();
    return *held;
  }

  std::string to_string() const;
  friend bool operator==(const Attr& a, const Attr& b);

 private:
  [[noreturn]] void fail_kind() const;

  Value value_;
};

/// A node's attrs, by name.
class Attrs {
 public:
  using Entry = std::pair<std::string, Attr>;

  Attrs();
  Attrs(std::initializer_list<Entry> entries);
  Attrs(const Attrs& other);
  Attrs(Attrs&& other) noexcept;
  Attrs& operator=(const Attrs& other);
  Attrs& operator=(Attrs&& other) noexcept;
  ~Attrs();

  /// Null if absent. Like at()'s result, it is valid until the next set().
  const Attr* find(std::string_view name) const;
  /// Throws if absent.
  const Attr& at(std::string_view name) const;
  template <class T>
  const T& get(std::string_view name) const {
    return at(name).as<T>();
  }
  void set(std::string_view name, Attr value);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  friend bool operator==(const Attrs& a, const Attrs& b);

 private:
  std::vector<Entry> entries_;
};

}  // namespace suiro

#pragma GCC visibility pop
