#include "mutation.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <array>
#include <limits>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "graph/registry.h"

namespace suiro::fuzz {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;

/// One change to a message. Names and parts are borrowed from elsewhere in it.
class Mutation {
 public:
  Mutation(Message& root, std::mt19937& random) : random_(random) { survey(root); }

  void apply() {
    Message& message = *pick(parts_);
    const auto* type = message.GetDescriptor();
    const auto* access = message.GetReflection();
    if (type->field_count() == 0) return;
    std::vector<const Field*> present;
    access->ListFields(message, &present);
    const Field* field =
        present.empty() || one_in(5) ? type->field(below(type->field_count())) : pick(present);
    if (!field->is_repeated()) {
      return one_in(8) ? access->ClearField(&message, field) : put(message, field);
    }
    if (access->FieldSize(message, field) == 0 || one_in(2)) return put(message, field);
    if (one_in(2)) put(message, field);
    const int size = access->FieldSize(message, field);
    access->SwapElements(&message, field, below(size), size - 1);
    if (!one_in(4)) access->RemoveLast(&message, field);
  }

 private:
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  template <class List>
  typename List::value_type pick(const List& list) {
    return list[below(list.size())];
  }

  void survey(Message& message) {
    parts_.push_back(&message);
    const auto* access = message.GetReflection();
    std::vector<const Field*> fields;
    access->ListFields(message, &fields);
    for (const Field* field : fields) {
      const bool is_list = field->is_repeated();
      for (int i = 0; i < (is_list ? access->FieldSize(message, field) : 1); ++i) {
        if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
          survey(is_list ? *access->MutableRepeatedMessage(&message, field, i)
                         : *access->MutableMessage(&message, field));
        } else if (field->cpp_type() == Field::CPPTYPE_STRING) {
          texts_.push_back(is_list ? access->GetRepeatedString(message, field, i)
                                   : access->GetString(message, field));
        }
      }
    }
  }

  std::int64_t integer() {
    if (!one_in(4)) return below(10) - 2;
    const std::uint64_t near_power = (std::uint64_t{1} << pick(std::array{8, 31, 32, 62, 63}));
    return static_cast<std::int64_t>(near_power * (one_in(3) ? -1 : 1) - below(2));
  }

  float real() {
    using Limits = std::numeric_limits<float>;
    return pick(std::array{0.F, 1.F, -1.F, 0.5F, 1e30F, Limits::infinity(), Limits::quiet_NaN()});
  }

  std::string text(const Field* field) {
    static const std::vector<const OpDef*> ops = registry().all();
    if (field->name() == "op" && one_in(2)) return pick(ops)->type;
    std::string value = pick(texts_);
    if (one_in(8)) return one_in(2) ? "^" + value : value + ":" + std::to_string(integer());
    if (!one_in(4)) return value;
    const std::size_t size = value.size();
    value.resize(size + 16);
    value.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(value.data()), size, size + 16));
    return value;
  }

  /// A copy of some part of that type, or an empty one.
  std::unique_ptr<Message> part(const Field* field) {
    std::vector<const Message*> fitting;
    for (const Message* other : parts_) {
      if (other->GetDescriptor() == field->message_type()) fitting.push_back(other);
    }
    if (fitting.empty()) return nullptr;
    const Message* chosen = pick(fitting);
    std::unique_ptr<Message> copy(chosen->New());
    copy->CopyFrom(*chosen);
    return copy;
  }

  /// Sets the field, or appends to it.
  void put(Message& message, const Field* field) {
    const auto* access = message.GetReflection();
#define SUIRO_PUT(KIND, Kind, value)                                        \
  case Field::CPPTYPE_##KIND:                                               \
    return field->is_repeated() ? access->Add##Kind(&message, field, value) \
                                : access->Set##Kind(&message, field, value)
    switch (field->cpp_type()) {
      SUIRO_PUT(INT32, Int32, static_cast<std::int32_t>(integer()));
      SUIRO_PUT(UINT32, UInt32, static_cast<std::uint32_t>(integer()));
      SUIRO_PUT(INT64, Int64, integer());
      SUIRO_PUT(UINT64, UInt64, integer());
      SUIRO_PUT(FLOAT, Float, real());
      SUIRO_PUT(DOUBLE, Double, real());
      SUIRO_PUT(BOOL, Bool, one_in(2));
      SUIRO_PUT(ENUM, EnumValue, below(24) + (one_in(10) ? 100 : 0));
      SUIRO_PUT(STRING, String, text(field));
      case Field::CPPTYPE_MESSAGE:
        const std::unique_ptr<Message> value = part(field);
        Message* target = field->is_repeated() ? access->AddMessage(&message, field)
                                               : access->MutableMessage(&message, field);
        if (value != nullptr) target->CopyFrom(*value);
    }
#undef SUIRO_PUT
  }

  std::mt19937& random_;
  std::vector<Message*> parts_;
  std::vector<std::string> texts_ = {""};
};

}  // namespace

void mutate_message(Message& message, unsigned seed) {
  std::mt19937 random(seed);
  do {
    Mutation(message, random).apply();
  } while (random() % 3 == 0);
}

}  // namespace suiro::fuzz
