/* ---- What differs between compilers and chips ---- */

#if USES_FLOAT_ARITHMETIC
#include <float.h>
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || defined(_M_FP_FAST) ||                                     \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "-ffast-math would change this model's answers: compile this file with -fno-fast-math"
#endif
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2)
#error "excess precision would change this model's answers: on x86, use -msse2 -mfpmath=sse"
#endif
#endif

/* C leaves these to the compiler: the sign must fill a shift, and a conversion must wrap. */
extern char model_needs_twos_complement[(-INT32_C(3) >> 1) == -2 && (int8_t)0xFFu == -1 ? 1 : -1];

/* An AVR would copy constants into its RAM, and needs other instructions to read its flash. */
#if defined(__AVR__)
#include <avr/pgmspace.h>
#define ROM PROGMEM
#define READ_8(item) pgm_read_byte(&(item))
#define READ_16(item) pgm_read_word(&(item))
#define READ_32(item) pgm_read_dword(&(item))
#else
#define ROM
#define READ_8(item) (item)
#define READ_16(item) (item)
#define READ_32(item) (item)
#endif

/* INLINE is for the steps of inner loops. APART keeps a loop's registers and stack its own. */
#if defined(__GNUC__) && !defined(__AVR__)
#define INLINE inline __attribute__((always_inline))
#else
#define INLINE inline
#endif
#if defined(__GNUC__) && !defined(__clang__)
#define APART __attribute__((noinline, noclone))
#elif defined(__GNUC__)
#define APART __attribute__((noinline))
#else
#define APART
#endif

/* Moves a rare case out of a loop's straight path. */
#if defined(__GNUC__)
#define RARELY(condition) __builtin_expect(condition, 0)
#else
#define RARELY(condition) (condition)
#endif
