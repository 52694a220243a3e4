// AddressSanitizer's operator new aborts where the usual one throws, so the linker sends calls
// here.
#include <new>

extern "C" void* __wrap__Znwm(std::size_t bytes) {
  if (void* block = operator new(bytes, std::nothrow)) return block;
  throw std::bad_alloc();
}
