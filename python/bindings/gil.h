// Releasing Python's global lock.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <thread>

namespace suiro::python {

/// Holds the GIL during its life, on any thread.
class WithGil {
 public:
  WithGil() {
    while (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    state_ = PyGILState_Ensure();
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
  ~WithoutGil() { PyEval_RestoreThread(state_); }

  /// Runs Python's signal handlers, and throws what they raise.
  void check_signals() {
    PyEval_RestoreThread(state_);
    std::exception_ptr raised;
    if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nanobind::python_error());
    state_ = PyEval_SaveThread();
    if (raised) std::rethrow_exception(raised);
  }

 private:
  PyThreadState* state_;
};

}  // namespace suiro::python
