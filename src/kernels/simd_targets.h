// The vector targets that kernels are compiled for: AVX-512, AVX2, NEON and the portable fallback.
// Each further target would cost build time and size for few machines. Include this before any
// Highway header.
#pragma once

// The complement of what is kept, so that targets added by later Highway versions stay off.
#ifdef __aarch64__
// HWY_NEON needs AES. The next bit is HWY_NEON_WITHOUT_AES, whose name Highway 1.0.3 lacks.
#define HWY_DISABLED_TARGETS (~(HWY_NEON | HWY_NEON << 1 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#endif
