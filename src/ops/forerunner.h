// What ops need to know of datasets that make several elements at once, ahead of their reader.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace suiro {

/// The trait of a stateful op whose calls for different elements may be made in any order.
struct RunsInAnyOrder {};

/// The making of one such element. Through it, an op acts as if elements were made one by one.
class Forerunner {
 public:
  /// Sets current() for this thread.
  class Scope {
   public:
    explicit Scope(Forerunner* forerunner) : outer_(std::exchange(slot(), forerunner)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { slot() = outer_; }

   private:
    Forerunner* outer_;
  };

  /// Null unless this thread is making such an element.
  static Forerunner* current() { return slot(); }

  /// Moves a seeded stream's `position` on by `count` once earlier elements have, and returns where
  /// it was. If the element is never read, the stream moves back.
  virtual std::uint64_t draw(std::atomic<std::uint64_t>& position, std::uint64_t count) = 0;
  /// Waits until each earlier element is made or has passed on the turn that `key` stands for.
  virtual void await_turn(const void* key) = 0;
  virtual void pass_turn(const void* key) = 0;

 protected:
  ~Forerunner() = default;

 private:
  static Forerunner*& slot() {
    thread_local Forerunner* forerunner = nullptr;
    return forerunner;
  }
};

}  // namespace suiro
