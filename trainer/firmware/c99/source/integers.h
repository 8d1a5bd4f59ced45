#define LARGEST UINT32_C(0x7FFFFFFF)

/* A signed sum that overflows is undefined in C, and these wrap. */
static INLINE int32_t wrapping_add(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static INLINE int32_t wrapping_subtract(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

/* +-magnitude * 2^shift, rounded half away from zero and saturated. */
static int32_t shifted(bool negative, uint32_t magnitude, int shift)
{
    if (shift < 0) {
        magnitude = shift < -32 ? 0 : ((magnitude >> (-shift - 1)) + 1) >> 1;
    } else if (shift > 31) {
        magnitude = magnitude != 0 ? LARGEST : 0;
    } else {
        magnitude = magnitude > LARGEST >> shift ? LARGEST : magnitude << shift;
    }
    return (int32_t)(negative ? 0 - magnitude : magnitude);
}

/* x * 2^exponent for a finite x. It works on the bits, and so needs no floating point. */
static INLINE int32_t fixed_from_float(float x, int exponent)
{
    uint32_t bits = bits_of(x), mantissa = bits & FRACTION;
    int biased = (int)(bits >> 23 & 0xFF);
    if (biased == 0) {
        biased = 1;
    } else {
        mantissa += FRACTION + 1;
    }
    return shifted(bits >= SIGN, mantissa, biased - 150 + exponent);
}

static INLINE int32_t fixed_from_integer(int32_t x, int exponent)
{
    return shifted(x < 0, x < 0 ? 0 - (uint32_t)x : (uint32_t)x, exponent);
}
