// The definition of an op: its signature, shape rule, kernel and gradient.
#pragma once

#include <any>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/attr.h"

namespace suiro {

class GradientContext;
class KernelContext;
class ShapeContext;

/// One input or output in a signature. It may stand for a list of tensors.
struct ArgDef {
  std::string name;
  DType dtype = DType::kInvalid;  ///< Set if the type is fixed.
  std::string type_attr;          ///< Otherwise the attr that gives it.
  std::string count_attr;         ///< Set for a list of one type.
  bool is_type_list = false;      ///< `type_attr` is a list, with a type for each tensor.
  bool is_ref = false;

  bool is_list() const { return is_type_list || !count_attr.empty(); }
};

/// In the order of Attr::Value's alternatives.
enum class AttrKind : std::uint8_t {
  kInt,
  kFloat,
  kBool,
  kString,
  kType,
  kShape,
  kTensor,
  kInts,
  kFloats,
  kStrings,
  kTypes,
  kShapes,
};

struct AttrDef {
  std::string name;
  AttrKind kind = AttrKind::kInt;
  std::optional<Attr> default_value;
  std::vector<DType> allowed_types;          ///< Empty allows all.
  std::vector<std::string> allowed_strings;  ///< Empty allows all.
  bool is_inferred = false;                  ///< The inputs decide it.
};

/// What running an op does besides computing its outputs.
enum class Effect : std::uint8_t {
  kNone,      ///< May be folded, merged with a twin or dropped.
  kReads,     ///< Reads the variables that its inputs refer to.
  kStateful,  ///< Has or touches state other than variables, as a random op does.
  kWrites,    ///< Changes the variables that its inputs refer to.
};

/// The ops that the compiler turns into the structure of a plan rather than a kernel call.
enum class Role : std::uint8_t {
  kKernel,
  kConstant,
  kPlaceholder,
  kIdentity,
  kNoOp,
  kVariable,
  kSwitch,
  kMerge,
  kEnter,
  kExit,
  kNextIteration,
  kLoopCond,
  kControlTrigger,
};

/// Checks the inputs and gives the output shapes. One rule serves both the graph, where shapes
/// may be partly unknown, and the run, so a kernel sees only inputs that its rule accepted. The
/// exception is an op with a ref or resource input, whose kernel must check for itself.
using ShapeRule = void (*)(ShapeContext&);
using Kernel = void (*)(KernelContext&);
using GradientFunction = void (*)(GradientContext&);

struct OpDef {
  std::string type;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;

  ShapeRule shape_rule = nullptr;
  Kernel kernel_function = nullptr;
  GradientFunction gradient_function = nullptr;
  bool blocks_gradient = false;
  Effect effect = Effect::kNone;
  Role role = Role::kKernel;
  bool only_moves_data = false;
  bool only_reshapes = false;
  bool takes_handles = false;  ///< Some input is a ref or a resource.
  std::string exported_name;
  std::vector<std::any> traits;

  OpDef& shape(ShapeRule rule);
  OpDef& kernel(Kernel function);
  OpDef& gradient(GradientFunction function);
  /// No gradient flows through it. With neither this nor gradient(), differentiating is an error.
  OpDef& no_gradient();
  OpDef& with_effect(Effect value);
  OpDef& with_role(Role value);
  /// Its outputs' elements are elements of its inputs of type T, so a partly known shape vector
  /// can be followed through it while the graph is built.
  OpDef& moves_data();
  /// Its one output is input 0 under another shape. Implies moves_data().
  OpDef& reshapes();
  /// Its generated C++ function is also offered as `suiro::<name>`.
  OpDef& exported(std::string_view name);

  /// Attaches data for a family's shared kernel or for a compiler pass, found again by its type.
  OpDef& with_trait(std::any value);
  template <class T>
  const T* trait() const {
    for (const std::any& held : traits) {
      if (const T* found = std::any_cast<T>(&held)) return found;
    }
    return nullptr;
  }

  const AttrDef* find_attr(std::string_view name) const;
};

}  // namespace suiro
