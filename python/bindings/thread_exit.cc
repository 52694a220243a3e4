// While Python shuts down, it ends a daemon thread that asks for the GIL by unwinding its stack.
// That can happen inside any call into Python or NumPy, and our destructors would then release
// Python objects without the GIL. So the linker routes the unwinding of every frame in this module
// through here, and such a thread sleeps until the process ends.
#ifdef __linux__

#include <Python.h>
#include <unistd.h>
#include <unwind.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                                _Unwind_Exception*, _Unwind_Context*);

[[gnu::used]] _Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                              _Unwind_Exception_Class kind,
                                                              _Unwind_Exception* exception,
                                                              _Unwind_Context* context) {
  while ((actions & _UA_FORCE_UNWIND) != 0 && Py_IsInitialized() == 0) pause();
  return __real___gxx_personality_v0(version, actions, kind, exception, context);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#endif
