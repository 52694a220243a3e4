// Releasing Python's global lock.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <thread>

namespace suiro::python {

/// Calls `body`, which may ask for the GIL and must not throw. Python ends a daemon thread that
/// asks for it during shutdown by unwinding its stack, which C++ would turn into an abort; such a
/// thread sleeps until the process ends.
template <class Body>
[[gnu::noinline]] void sleeping_at_shutdown(const Body& body) {
  struct SleepIfUnwound {
    ~SleepIfUnwound() {
      while (!has_returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    bool has_returned = false;
  } guard;
  body();
  guard.has_returned = true;
}

/// Takes the GIL back.
inline void resume(PyThreadState* state) {
  sleeping_at_shutdown([state] { PyEval_RestoreThread(state); });
}

/// Holds the GIL during its life, on any thread.
class WithGil {
 public:
  WithGil() {
    while (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    sleeping_at_shutdown([this] { state_ = PyGILState_Ensure(); });
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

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
