#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "suiro/graph.h"

#pragma GCC visibility push(default)

namespace suiro {

/// The name asked for a new node; empty for the op's usual one. It is placed under the current
/// name scope and made unique, unless it ends in a slash: then it is the full name. A Name also
/// carries the caller's line, for error messages.
struct Name {
  Name(SourceLocation where = SourceLocation::current()) : where(where) {}
  Name(const char* text, SourceLocation where = SourceLocation::current())
      : text(text), where(where) {}
  Name(std::string text, SourceLocation where = SourceLocation::current())
      : text(std::move(text)), where(where) {}

  /// This name, or `usual` if it is empty.
  Name value_or(std::string_view usual) const {
    return {text.empty() ? std::string(usual) : text, where};
  }

  std::string text;
  SourceLocation where;
};

/// Something that can stand for a tensor and may add nodes to do so, as a Variable does.
class TensorSource {
 public:
  virtual ~TensorSource() = default;

  virtual Graph graph() const = 0;
  virtual DType dtype() const = 0;
  virtual Shape shape() const = 0;
  /// The value. `name` is a hint for a node that this adds.
  virtual Output value(const Name& name) const = 0;
  /// A variable's ref output or resource handle; no output for anything else.
  virtual Output reference() const { return {}; }
};

/// An argument of an op: an Output, a Variable, a literal or a list of these. A literal becomes a
/// constant of the type that the op needs, so `x * 2` works for any `x`. A list is stacked into
/// one tensor, except where the op takes a list. An Input holds its literals, and keeps no graph
/// alive.
class Input {
 public:
  enum class Kind : std::uint8_t { kAbsent, kOutput, kSource, kLiteral, kList };

  /// An optional argument that was left out.
  Input();
  Input(Output output, SourceLocation where = SourceLocation::current());
  Input(std::shared_ptr<const TensorSource> source,
        SourceLocation where = SourceLocation::current());
  template <class T>
  requires requires(const T& holder) { holder.source(); }
  Input(const T& holder, SourceLocation where = SourceLocation::current())
      : Input(std::shared_ptr<const TensorSource>(holder.source()), where) {}

  /// Keeps its type unless the op needs another.
  Input(Tensor value, SourceLocation where = SourceLocation::current());
  /// A number with no type of its own: see untyped().
  template <class T>
  requires std::is_arithmetic_v<T> Input(T value, SourceLocation where = SourceLocation::current())
      : Input(untyped(Tensor::scalar(value), where)) {}
  template <class T>
  requires std::is_arithmetic_v<T> Input(const std::vector<T>& values,
                                         SourceLocation where = SourceLocation::current())
      : Input(untyped(Tensor::of(values), where)) {}
  /// The dimensions, as a vector of integers with -1 for an unknown size.
  Input(const Shape& shape, SourceLocation where = SourceLocation::current());
  Input(const char* text, SourceLocation where = SourceLocation::current());
  Input(std::string text, SourceLocation where = SourceLocation::current());

  Input(std::initializer_list<Input> items);
  Input(std::vector<Input> items);
  Input(const std::vector<Output>& items);

  /// A literal as a program's text would give it. Where nothing decides its type, reals become
  /// float32 and integers int32, or int64 if they must. Reals are never taken for integers.
  static Input untyped(const Tensor& value, SourceLocation where = {});

  Input(const Input& other);
  Input(Input&& other) noexcept;
  Input& operator=(const Input& other);
  Input& operator=(Input&& other) noexcept;
  ~Input();

  Kind kind() const { return kind_; }
  explicit operator bool() const { return kind_ != Kind::kAbsent; }
  /// Whether it holds only literals, and so belongs to no graph yet.
  bool is_literal() const;
  bool is_untyped() const { return untyped_; }
  /// The type that it has, or would have if nothing asked for another.
  DType dtype() const;
  Shape shape() const;
  /// The value of a literal, or Output::static_value(); otherwise no tensor.
  Tensor static_value() const;
  SourceLocation location() const { return where_; }

  /// Each is meaningful for its own Kind.
  Output output() const { return output_; }
  const std::shared_ptr<const TensorSource>& tensor_source() const { return source_; }
  const Tensor& literal() const { return literal_; }
  const std::vector<Input>& items() const { return items_; }

 private:
  Kind kind_ = Kind::kAbsent;
  bool untyped_ = false;
  SourceLocation where_;
  Output output_;
  std::shared_ptr<const TensorSource> source_;
  Tensor literal_;
  std::vector<Input> items_;
};

}  // namespace suiro

#pragma GCC visibility pop
