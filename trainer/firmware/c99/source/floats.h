/* ---- Floats. Tables hold their bits, so that no compiler has a say in them ---- */

#define SIGN UINT32_C(0x80000000)

#define INFINITE UINT32_C(0x7F800000)

#define FRACTION UINT32_C(0x007FFFFF)

union pun {
    float real;
    uint32_t bits;
};

static INLINE float float_of(uint32_t bits)
{
    union pun both;
    both.bits = bits;
    return both.real;
}

static INLINE uint32_t bits_of(float real)
{
    union pun both;
    both.real = real;
    return both.bits;
}

static INLINE bool is_finite(float x)
{
    return bits_of(x) << 1 < INFINITE << 1;
}

static INLINE bool is_nan(float x)
{
    return bits_of(x) << 1 > INFINITE << 1;
}

/* Hides where a float came from, so that no flag can fuse a product with the addition after it. */
static INLINE float rounded(float x)
{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__("" : "+t"(x));
    return x;
#elif defined(__GNUC__) && defined(__SOFTFP__)
    return x;
#else
    volatile float stored = x;
    return stored;
#endif
}

static INLINE float product(float a, float b)
{
    return rounded(a * b);
}

static INLINE float difference(float a, float b)
{
#if defined(__GNUC__) && defined(__SOFTFP__)
    /* A Cortex-M0's routine for subtraction is 900 bytes beside that for addition. */
    uint32_t negated = bits_of(b) ^ SIGN;
    __asm__("" : "+r"(negated));
    return a + float_of(negated);
#else
    return a - b;
#endif
}

static inline bool exceeds(float a, float b)
{
#if defined(__SOFTFP__)
    /* On the bits, which is smaller and faster than the library's routines. */
    int32_t x = (int32_t)(bits_of(a) & ~SIGN), y = (int32_t)(bits_of(b) & ~SIGN);
    bool are_numbers = x <= (int32_t)INFINITE && y <= (int32_t)INFINITE;
    return are_numbers && (bits_of(a) >= SIGN ? -x : x) > (bits_of(b) >= SIGN ? -y : y);
#else
    return a > b;
#endif
}

/* Correctly rounded. */
static float square_root(float x)
{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__("vsqrt.f32 %0, %0" : "+t"(x));
    return x;
#else
    uint32_t bits = bits_of(x), rest = bits & FRACTION, root = 0;
    int exponent = (int)(bits >> 23);
    if (bits << 1 == 0 || bits == INFINITE) {
        return x;
    }
    if (bits > INFINITE) {
        return float_of(INFINITE | FRACTION);
    }
    if (exponent > 0) {
        rest += FRACTION + 1;
    } else {
        for (exponent = 1; rest <= FRACTION; exponent--) {
            rest <<= 1;
        }
    }
    exponent += 127;
    rest <<= 1 + exponent % 2;
    /* Twice the root, bit by bit. It has one bit more than a float, and is never a tie. */
    for (uint32_t bit = UINT32_C(1) << 24; bit != 0; bit >>= 1) {
        if (root + bit <= rest) {
            rest -= root + bit;
            root += 2 * bit;
        }
        rest <<= 1;
    }
    return float_of(((root + 2) >> 2) + ((uint32_t)(exponent / 2 - 1) << 23));
#endif
}

static float power_of_two(int exponent)
{
    return float_of((uint32_t)(exponent + 127) << 23);
}

/* The model format fixes e^x as FreeBSD's expf rounds it: x = k ln 2 + r, and a rational function
 * of r. The C library's own may differ in the last bit. */
static float exponential(float x)
{
    uint32_t size = bits_of(x) & ~SIGN;
    bool negative = bits_of(x) != size;
    int k = 0;
    if (size > INFINITE) {
        return x;
    }
    if (size >= (negative ? UINT32_C(0x42CFF1B5) : UINT32_C(0x42B17218))) {
        return float_of(negative ? 0 : INFINITE);
    }
    if (size <= UINT32_C(0x39000000)) {
        return 1.0f + x;
    }
    if (size > UINT32_C(0x3F851592)) {
        k = (int)(product(1.4426950216f, x) + (negative ? -0.5f : 0.5f));
    } else if (size > UINT32_C(0x3EB17218)) {
        k = negative ? -1 : 1;
    }
    float high = difference(x, product((float)k, 6.9314575195e-1f));
    float low = product((float)k, 1.4286067653e-6f), r = difference(high, low), r2 = product(r, r);
    float c = difference(r, product(r2, 1.6666625440e-1f + product(r2, -2.7667332906e-3f)));
    float y = 1.0f + (difference(product(r, c) / difference(2.0f, c), low) + high);
    if (k < -125 || k > 127) {
        return product(product(y, power_of_two(k / 2)), power_of_two(k - k / 2));
    }
    return float_of(bits_of(y) + ((uint32_t)k << 23));
}

static float sigmoid(float x)
{
    return 1.0f / (1.0f + exponential(-x));
}

/* Of a positive normal number, as FreeBSD's log2f rounds it: x = 2^k (1 + f), and a series in
 * f / (2 + f). */
static float binary_logarithm(float x)
{
    const uint32_t half_root_two = UINT32_C(0x3F3504F3);
    if (!is_finite(x)) {
        return x;
    }
    uint32_t moved = bits_of(x) + (UINT32_C(0x3F800000) - half_root_two);
    float f = float_of((moved & FRACTION) + half_root_two) - 1.0f;
    float s = f / (2.0f + f), s2 = product(s, s), s4 = product(s2, s2);
    float series = product(s2, 0.66666662693f + product(s4, 0.28498786688f)) +
                   product(s4, 0.40000972152f + product(s4, 0.24279078841f));
    float half_square = product(product(0.5f, f), f);
    float high = float_of(bits_of(f - half_square) & UINT32_C(0xFFFFF000));
    float low = f - high - half_square + product(s, half_square + series);
    return product(low + high, -1.7605285393e-4f) + product(low, 1.4428710938f) +
           product(high, 1.4428710938f) + (float)((int)(moved >> 23) - 127);
}
