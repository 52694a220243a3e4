// Releasing Python's global lock.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <thread>

namespace suiro::python {

/// Takes the GIL back. Python ends a daemon thread that asks for it during shutdown by unwinding
/// its stack, which C++ would turn into an abort; such a thread sleeps until the process ends.
[[gnu::noinline]] inline void resume(PyThreadState* state) {
  struct SleepIfUnwound {
    ~SleepIfUnwound() {
      while (!resumed) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    bool resumed = false;
  } guard;
  PyEval_RestoreThread(state);
  guard.resumed = true;
}

/// Lets other Python threads run during its life.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { resume(state_); }

  /// Runs Python's signal handlers, and throws what they raise.
  void check_signals() {
    resume(state_);
    std::exception_ptr raised;
    if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nanobind::python_error());
    state_ = PyEval_SaveThread();
    if (raised) std::rethrow_exception(raised);
  }

 private:
  PyThreadState* state_;
};

}  // namespace suiro::python
