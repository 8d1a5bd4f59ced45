/* What CMSIS-DSP needs of CMSIS-Core, which its source archive lacks. Without these, it builds
 * only with its SIMD path off. */
#pragma once

#include <arm_acle.h>
#include <stdint.h>

#define __ASM __asm__
#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE static inline __attribute__((always_inline))
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __CLZ(x) ((x) ? __builtin_clz(x) : 32)
#define __ROR(x, bits) ((uint32_t)(x) >> (bits) | (uint32_t)(x) << (32 - (bits)))

#ifdef __ARM_FEATURE_DSP
#define __SSAT __ssat
#define __QADD __qadd
#define __QSUB __qsub
#define __SMLAD __smlad
#define __SMLALD __smlald
#define __SXTB16 __sxtb16
#define __PKHTB(top, bottom, shift) (((top) & 0xFFFF0000) | ((bottom) >> (shift) & 0xFFFF))
#else
__STATIC_FORCEINLINE int32_t __SSAT(int32_t x, uint32_t bits) {
    const int32_t top = (1 << (bits - 1)) - 1;
    return x > top ? top : x < ~top ? ~top : x;
}
#endif
