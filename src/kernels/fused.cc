#include "kernels/fused.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/select.h"

namespace suiro::kernels {
namespace {

using std::int64_t;
using Axes = std::span<const StridedCopy::Axis>;

// A dozen tiles of floats fit a 32 KB cache, and each is long enough to hide a call.
constexpr int64_t kTile = 512;
constexpr int64_t kMinRunInPlace = 128;
constexpr std::size_t kStackSpace = 32768;
// Threads divide the work at multiples of this, so that they share no cache line.
constexpr int64_t kFusedGrain = 64;

int64_t source_offset(Axes axes, int64_t position) {
  int64_t offset = 0;
  for (const StridedCopy::Axis& axis : axes.first(axes.size() - 1)) {
    offset += position % axis.size * axis.from_stride;
    position /= axis.size;
  }
  return offset + position * axes.back().from_stride;
}

template <std::size_t kSize>
void gather_as(Axes axes, const char* from, int64_t position, int64_t count, char* to) {
  struct Element {
    char bytes[kSize];
  };
  const int64_t run = axes[0].size;
  const int64_t stride = axes[0].from_stride;
  const Axes outer = axes.subspan(1);
  auto* out = reinterpret_cast<Element*>(to);
  // Dividing costs more than copying a short run, so the next axis is stepped along.
  const StridedCopy::Axis next = outer.empty() ? StridedCopy::Axis{1, 0, 0} : outer[0];
  int64_t row = position / run;
  int64_t offset = 0;
  int64_t rows_left = 0;
  for (int64_t column = position % run; count > 0; column = 0, ++row, --rows_left) {
    if (rows_left > 0) {
      offset += next.from_stride;
    } else if (!outer.empty()) {
      offset = source_offset(outer, row);
      rows_left = next.size - row % next.size;
    }
    const int64_t length = std::min(count, run - column);
    const Element* in = reinterpret_cast<const Element*>(from) + column * stride + offset;
    if (stride == 1) {
      std::memcpy(out, in, length * kSize);
    } else if (stride == 0) {
      // Whole vectors are written, which the slack after each buffer allows.
      Element pattern[kAlignment / kSize];
      std::fill(std::begin(pattern), std::end(pattern), *in);
      for (int64_t i = 0; i < length; i += std::ssize(pattern)) {
        std::memcpy(out + i, pattern, sizeof pattern);
      }
    } else {
      for (int64_t i = 0; i < length; ++i) out[i] = in[i * stride];
    }
    out += length;
    count -= length;
  }
}

/// Copies `count` elements, from the one at `position` in dense order on.
void gather(Axes axes, int element_size, const char* from, int64_t position, int64_t count,
            char* to) {
  const auto typed = element_size == 4   ? gather_as<4>
                     : element_size == 8 ? gather_as<8>
                     : element_size == 2 ? gather_as<2>

                                         : gather_as<1>;
  typed(axes, from, position, count, to);
}

int64_t period_of(Axes axes) { return axes[0].from_stride == 0 ? 1 : axes[0].size; }

}  // namespace

int FusedProgram::add_register(int element_size) {
  registers_.push_back({element_size});
  return static_cast<int>(registers_.size()) - 1;
}

int FusedProgram::load(int input, const StridedCopy& reader, int element_size) {
  std::vector<StridedCopy::Axis> axes(reader.axes().begin(), reader.axes().end());
  if (axes.empty()) axes.push_back({1, 1, 1});
  Access access = Access::kGathered;
  if (reader.is_contiguous()) {
    access = Access::kDense;
  } else if (axes.size() == 1 && axes[0].from_stride == 0) {
    access = Access::kScalar;
  } else if (axes[0].from_stride == 1 && axes.size() == 2 && axes[1].from_stride == 0 &&
             axes[0].size < kTile) {
    access = Access::kPeriodic;
  } else if (axes[0].from_stride == 1 && axes[0].size >= kMinRunInPlace) {
    access = Access::kRuns;
  }
  const int target = add_register(element_size);
  registers_[target].is_scalar = access == Access::kScalar;
  loads_.push_back({target, input, access, reader.from_offset(), std::move(axes)});
  if (access != Access::kScalar) nanos_each_ += access == Access::kGathered ? 0.2 : 0.03;
  return target;
}

void FusedProgram::spread_scalar(int index) {
  for (Load& load : loads_) {
    if (load.target == index && load.access == Access::kScalar) load.access = Access::kPeriodic;
  }
}

int FusedProgram::apply(const SpanKernel& kernel, int x, int y) {
  Scalars scalars = registers_[y].is_scalar ? Scalars::kY : Scalars::kNeither;
  if (registers_[x].is_scalar && registers_[y].is_scalar) {
    spread_scalar(x);
  } else if (registers_[x].is_scalar) {
    scalars = Scalars::kX;
  }
  registers_[x].last_use = registers_[y].last_use = num_operations();
  operations_.push_back(
      {kernel.function, nullptr, x, y, add_register(kernel.result_size), scalars});
  nanos_each_ += kernel.nanos_each;
  return operations_.back().result;
}

int FusedProgram::convert(Conversion conversion, int x, int result_size) {
  const int result =
      apply({.nanos_each = 0.1F, .result_size = static_cast<std::uint8_t>(result_size)}, x, x);
  operations_.back().conversion = conversion;
  return result;
}

int FusedProgram::select(int condition, int x, int y) {
  for (const int operand : {condition, x, y}) spread_scalar(operand);
  registers_[condition].last_use = num_operations();
  const auto size = static_cast<std::uint8_t>(registers_[x].element_size);
  const int result = apply({.nanos_each = 0.1F, .result_size = size}, x, y);
  operations_.back().condition = condition;
  return result;
}

void FusedProgram::store(int result) {
  registers_[result].output = static_cast<int>(outputs_.size());
  outputs_.push_back(result);
}

void FusedProgram::finish() {
  const auto reserve = [&](int64_t elements, int element_size) {
    const std::size_t bytes = std::min(elements, size_) * element_size;
    return std::exchange(space_size_, space_size_ + (bytes / kAlignment + 2) * kAlignment);
  };
  for (const Load& load : loads_) {
    Register& target = registers_[load.target];
    if (load.access == Access::kGathered) target.buffer = reserve(kTile, target.element_size);
    if (load.access == Access::kPeriodic) {
      target.buffer = reserve(kTile + period_of(load.axes), target.element_size);
    }
  }
  std::vector<const Register*> holders;
  for (int at = 0; at < num_operations(); ++at) {
    Register& result = registers_[operations_[at].result];
    if (result.output >= 0) continue;
    const auto spent = std::find_if(holders.begin(), holders.end(), [&](const Register* holder) {
      return holder->last_use <= at && holder->element_size == result.element_size;
    });
    if (spent == holders.end()) {
      result.buffer = reserve(kTile, result.element_size);
      holders.push_back(&result);
    } else {
      result.buffer = std::exchange(*spent, &result)->buffer;
    }
  }
}

int FusedProgram::overwritable_input(int output) const {
  const auto writes = [&](const Operation& operation) {
    return operation.result == outputs_[output];
  };
  const auto written_at =
      std::find_if(operations_.begin(), operations_.end(), writes) - operations_.begin();
  int best = -1;
  int best_use = -1;
  for (const Load& load : loads_) {
    const int last_use = registers_[load.target].last_use;
    const auto shares_input = [&](const Load& other) { return other.input == load.input; };
    if (load.access == Access::kDense && load.offset == 0 && last_use <= written_at &&
        last_use > best_use && std::count_if(loads_.begin(), loads_.end(), shares_input) == 1) {
      best = load.input;
      best_use = last_use;
    }
  }
  return best;
}

void FusedProgram::run_range(const void* const* inputs, void* const* outputs, int64_t begin,
                             int64_t end, char* space) const {
  const char* tiles[kMaxRegisters];
  for (int64_t position = begin; position < end;) {
    int64_t count = std::min(kTile, end - position);
    for (const Load& load : loads_) {
      if (load.access != Access::kRuns) continue;
      count = std::min(count, load.axes[0].size - position % load.axes[0].size);
    }
    for (const Load& load : loads_) {
      const int size = registers_[load.target].element_size;
      const char* from = static_cast<const char*>(inputs[load.input]) + load.offset * size;
      char* buffer = space + registers_[load.target].buffer;
      const char*& tile = tiles[load.target];
      switch (load.access) {
        case Access::kDense:
          tile = from + position * size;
          break;
        case Access::kScalar:
          tile = from;
          break;
        case Access::kRuns:
          tile = from + source_offset(load.axes, position) * size;
          break;
        case Access::kPeriodic:
          if (position == begin) {
            gather(load.axes, size, from, 0, std::min(kTile + period_of(load.axes), size_), buffer);
          }
          tile = buffer + position % period_of(load.axes) * size;
          break;
        case Access::kGathered:
          gather(load.axes, size, from, position, count, buffer);
          tile = buffer;
          break;
      }
    }
    for (const Operation& operation : operations_) {
      const Register& result = registers_[operation.result];
      char* out = result.output < 0
                      ? space + result.buffer
                      : static_cast<char*>(outputs[result.output]) + position * result.element_size;
      if (operation.function != nullptr) {
        operation.function(tiles[operation.x], tiles[operation.y], out, count, operation.scalars);
      } else if (operation.conversion != nullptr) {
        operation.conversion(tiles[operation.x], out, count);
      } else {
        kernels::select(reinterpret_cast<const bool*>(tiles[operation.condition]),
                        tiles[operation.x], tiles[operation.y], out, count, result.element_size);
      }
      tiles[operation.result] = out;
    }
    position += count;
  }
}

void FusedProgram::run(const void* const* inputs, void* const* outputs) const {
  const auto run_part = [&](int64_t first, int64_t last) {
    const int64_t end = std::min(last * kFusedGrain, size_);
    if (space_size_ <= kStackSpace) {
      alignas(kAlignment) char space[kStackSpace];
      run_range(inputs, outputs, first * kFusedGrain, end, space);
    } else {
      const Scratch<char> space(static_cast<int64_t>(space_size_));
      run_range(inputs, outputs, first * kFusedGrain, end, space.data());
    }
  };
  if (size_ <= kFusedGrain) {
    run_part(0, 1);
  } else {
    parallel_for((size_ + kFusedGrain - 1) / kFusedGrain, nanos_each_ * kFusedGrain, run_part);
  }
}

}  // namespace suiro::kernels
