// TF_TString, the element of a string tensor: 24 bytes that hold, own or point to a byte string.
#ifndef TENSORFLOW_CORE_PLATFORM_CTSTRING_H_
#define TENSORFLOW_CORE_PLATFORM_CTSTRING_H_

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "suiro needs a little-endian processor"
#endif

#ifdef __cplusplus
extern "C" {
#endif

// This is C, which has no nullptr.
// NOLINTBEGIN(modernize-use-nullptr)

typedef enum TF_TString_Type {
  TF_TSTR_SMALL = 0,   ///< The bytes are inside the struct.
  TF_TSTR_LARGE = 1,   ///< They are its own, from malloc.
  TF_TSTR_OFFSET = 2,  ///< They lie some distance after the struct's start.
  TF_TSTR_VIEW = 3,    ///< They are another's.
  TF_TSTR_TYPE_MASK = 3
} TF_TString_Type;

enum { TF_TString_SmallCapacity = 22 };

/// Each `size` is four times the length, plus the type. All zeros is the empty string.
typedef struct TF_TString {
  union {
    struct {
      uint8_t size;
      char str[TF_TString_SmallCapacity + 1];
    } smll;
    struct {
      size_t size;
      size_t cap;
      char* ptr;
    } large;
    struct {
      uint32_t size;
      uint32_t offset;
      uint32_t count;
    } offset;
    struct {
      size_t size;
      const char* ptr;
    } view;
  } u;
} TF_TString;

/// Call this before any other function. It frees nothing.
static inline void TF_TString_Init(TF_TString* text) { memset(text, 0, sizeof *text); }

static inline TF_TString_Type TF_TString_GetType(const TF_TString* text) {
  return (TF_TString_Type)(text->u.smll.size & TF_TSTR_TYPE_MASK);
}

static inline size_t TF_TString_GetSize(const TF_TString* text) {
  const TF_TString_Type type = TF_TString_GetType(text);
  if (type == TF_TSTR_SMALL) return text->u.smll.size / 4;
  return (type == TF_TSTR_OFFSET ? text->u.offset.size : text->u.large.size) / 4;
}

/// 0 unless the string owns its bytes.
static inline size_t TF_TString_GetCapacity(const TF_TString* text) {
  const TF_TString_Type type = TF_TString_GetType(text);
  if (type == TF_TSTR_SMALL) return TF_TString_SmallCapacity;
  return type == TF_TSTR_LARGE ? text->u.large.cap : 0;
}

/// A zero follows the bytes if the string owns them.
static inline const char* TF_TString_GetDataPointer(const TF_TString* text) {
  const TF_TString_Type type = TF_TString_GetType(text);
  if (type == TF_TSTR_SMALL) return text->u.smll.str;
  if (type == TF_TSTR_OFFSET) return (const char*)text + text->u.offset.offset;
  return type == TF_TSTR_LARGE ? text->u.large.ptr : text->u.view.ptr;
}

/// Frees what the string owns, and leaves it empty.
static inline void TF_TString_Dealloc(TF_TString* text) {
  if (TF_TString_GetType(text) == TF_TSTR_LARGE) free(text->u.large.ptr);
  TF_TString_Init(text);
}

/// Private. Makes `text` own `size` bytes, with room for at least `room`. They start as `head` and
/// then `tail`, either of which may lie in `text`. Null, with no change, if memory runs out.
static inline char* suiro_tstring_remake(TF_TString* text, size_t size, size_t room,
                                         const char* head, size_t head_size, const char* tail,
                                         size_t tail_size) {
  TF_TString made;
  char* bytes = made.u.smll.str;
  TF_TString_Init(&made);
  if (room < size) room = size;
  if (room <= TF_TString_SmallCapacity) {
    made.u.smll.size = (uint8_t)(size * 4);
  } else {
    bytes = room < SIZE_MAX / 4 ? (char*)malloc((room | 15) + 1) : NULL;
    if (bytes == NULL) return NULL;
    made.u.large.size = size * 4 + TF_TSTR_LARGE;
    made.u.large.cap = room | 15;
    made.u.large.ptr = bytes;
  }
  if (head_size > 0) memcpy(bytes, head, head_size);
  if (tail_size > 0) memcpy(bytes + head_size, tail, tail_size);
  bytes[size] = '\0';
  TF_TString_Dealloc(text);
  *text = made;
  return room <= TF_TString_SmallCapacity ? text->u.smll.str : text->u.large.ptr;
}

/// Keeps as many bytes as fit, and returns them for writing; null if memory runs out.
static inline char* TF_TString_ResizeUninitialized(TF_TString* text, size_t size) {
  const size_t old_size = TF_TString_GetSize(text);
  if (TF_TString_GetType(text) == TF_TSTR_LARGE && size <= text->u.large.cap) {
    text->u.large.size = size * 4 + TF_TSTR_LARGE;
    text->u.large.ptr[size] = '\0';
    return text->u.large.ptr;
  }
  return suiro_tstring_remake(text, size, 0, TF_TString_GetDataPointer(text),
                              size < old_size ? size : old_size, NULL, 0);
}

/// The same, with any new bytes set to `filler`.
static inline char* TF_TString_Resize(TF_TString* text, size_t size, char filler) {
  const size_t old_size = TF_TString_GetSize(text);
  char* bytes = TF_TString_ResizeUninitialized(text, size);
  if (bytes != NULL && size > old_size) memset(bytes + old_size, filler, size - old_size);
  return bytes;
}

/// First copies the bytes, if they are another's.
static inline char* TF_TString_GetMutableDataPointer(TF_TString* text) {
  return TF_TString_ResizeUninitialized(text, TF_TString_GetSize(text));
}

static inline void TF_TString_Reserve(TF_TString* text, size_t capacity) {
  const size_t size = TF_TString_GetSize(text);
  if (capacity <= TF_TString_GetCapacity(text)) return;
  suiro_tstring_remake(text, size, capacity, TF_TString_GetDataPointer(text), size, NULL, 0);
}

/// If it must grow, it at least doubles.
static inline void TF_TString_ReserveAmortized(TF_TString* text, size_t capacity) {
  const size_t old = TF_TString_GetCapacity(text);
  if (capacity > old) TF_TString_Reserve(text, capacity / 2 < old ? 2 * old : capacity);
}

static inline void TF_TString_Copy(TF_TString* text, const char* bytes, size_t size) {
  suiro_tstring_remake(text, size, 0, bytes, size, NULL, 0);
}

/// The bytes are not copied, so they must outlive the view.
static inline void TF_TString_AssignView(TF_TString* text, const char* bytes, size_t size) {
  TF_TString_Dealloc(text);
  text->u.view.size = size * 4 + TF_TSTR_VIEW;
  text->u.view.ptr = bytes;
}

static inline void TF_TString_AppendN(TF_TString* text, const char* bytes, size_t size) {
  const size_t old_size = TF_TString_GetSize(text);
  const size_t total = old_size + size;
  if (size == 0 || total < size) return;
  if (TF_TString_GetType(text) == TF_TSTR_LARGE && total <= text->u.large.cap) {
    memmove(TF_TString_ResizeUninitialized(text, total) + old_size, bytes, size);
  } else {
    suiro_tstring_remake(text, total, total > TF_TString_SmallCapacity ? 2 * old_size : 0,
                         TF_TString_GetDataPointer(text), old_size, bytes, size);
  }
}

static inline void TF_TString_Append(TF_TString* text, const TF_TString* tail) {
  TF_TString_AppendN(text, TF_TString_GetDataPointer(tail), TF_TString_GetSize(tail));
}

/// Copies the bytes that `from` owns, and views those that it does not.
static inline void TF_TString_Assign(TF_TString* to, const TF_TString* from) {
  if (to == from) return;
  if (TF_TString_GetCapacity(from) > 0) {
    TF_TString_Copy(to, TF_TString_GetDataPointer(from), TF_TString_GetSize(from));
  } else {
    TF_TString_AssignView(to, TF_TString_GetDataPointer(from), TF_TString_GetSize(from));
  }
}

/// As TF_TString_Assign, but takes over allocated bytes, and then leaves `from` empty.
static inline void TF_TString_Move(TF_TString* to, TF_TString* from) {
  if (to == from || TF_TString_GetType(from) != TF_TSTR_LARGE) {
    TF_TString_Assign(to, from);
    return;
  }
  TF_TString_Dealloc(to);
  *to = *from;
  TF_TString_Init(from);
}

// NOLINTEND(modernize-use-nullptr)

#ifdef __cplusplus
}
#endif

#endif
