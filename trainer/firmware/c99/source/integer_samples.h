/* ---- The arithmetic of the features, in integers ---- */

/* A value saturates here, so the distance between two is below 2^24. */
#define SAMPLE_LIMIT INT32_C(0x7FFFFF)

/* The fraction bits of a ratio. */
#define RATIO_BITS 12

/* The noise floor of an envelope: the ratio 1/256. */
#define ENVELOPE_FLOOR 16

static INLINE model_value number_of(uint32_t bits)
{
    return (int32_t)bits;
}

/* Saturates a raw value and gives it its fraction bits. False if it is missing. */
static INLINE bool admit(model_value raw, unsigned fraction_bits, model_value *value)
{
    int32_t limit = SAMPLE_LIMIT >> fraction_bits;
    if (RARELY((uint32_t)raw + (uint32_t)limit > 2 * (uint32_t)limit)) {
        if (raw == MODEL_MISSING) {
            return false;
        }
        raw = raw < 0 ? -limit : limit;
    }
    *value = (int32_t)((uint32_t)raw << fraction_bits);
    return true;
}

static INLINE model_value plus(model_value a, model_value b)
{
    return wrapping_add(a, b);
}

static INLINE model_value minus(model_value a, model_value b)
{
    return wrapping_subtract(a, b);
}

static INLINE model_value half(model_value x)
{
    return x >> 1;
}

static INLINE int64_t wide_product(int32_t a, int32_t b)
{
#if defined(__thumb__) && !defined(__thumb2__)
    /* A Cortex-M0 has no wide product, and the library's is for 64 bits by 64. */
    int32_t a_high = a >> 16, a_low = a & 0xFFFF, b_high = b >> 16, b_low = b & 0xFFFF;
    uint32_t low = (uint32_t)a_low * (uint32_t)b_low;
    int32_t first = a_high * b_low + (int32_t)(low >> 16);
    int32_t second = a_low * b_high + (first & 0xFFFF);
    uint32_t high = (uint32_t)(a_high * b_high + (first >> 16) + (second >> 16));
    return (int64_t)((uint64_t)high << 32 | (uint32_t)a * (uint32_t)b);
#else
    return (int64_t)a * b;
#endif
}

static INLINE model_sum add_product(model_sum sum, model_value a, model_value b)
{
    return (int64_t)((uint64_t)sum + (uint64_t)wide_product(a, b));
}

/* Rounded down, and 0 for a divisor of 0. The library's 64-bit division is large and slow. */
static APART uint64_t quotient(uint64_t dividend, uint32_t divisor)
{
    uint32_t high = (uint32_t)(dividend >> 32), low = (uint32_t)dividend, rest;
    if (divisor == 0) {
        return 0;
    }
    for (; divisor % 2 == 0; divisor /= 2) {
        low = low >> 1 | high << 31;
        high >>= 1;
    }
    if (divisor == 1) {
        return (uint64_t)high << 32 | low;
    }
    if (high == 0) {
        return low / divisor;
    }
    /* Long division, by digits as wide as a remainder leaves room for. */
    rest = high % divisor;
    if (divisor <= 0xFFFFu) {
        uint32_t upper = rest << 16 | low >> 16;
        low = (upper / divisor) << 16 | ((upper % divisor) << 16 | (low & 0xFFFFu)) / divisor;
    } else {
        for (int bit = 0; bit < 32; bit++) {
            bool carries = rest >= SIGN;
            rest = rest << 1 | low >> 31;
            low <<= 1;
            if (carries || rest >= divisor) {
                rest -= divisor;
                low++;
            }
        }
    }
    return (uint64_t)(high / divisor) << 32 | low;
}

static INLINE model_sum mean_square(model_sum sum, uint32_t count)
{
    return (int64_t)quotient((uint64_t)sum + count / 2, count);
}

/* Rounded to the nearest, with halves away from zero. */
static APART model_value average(model_sum sum, uint32_t count)
{
    uint64_t size = sum < 0 ? 0 - (uint64_t)sum : (uint64_t)sum;
    uint32_t mean = (uint32_t)quotient(size + count / 2, count);
    return (int32_t)(sum < 0 ? 0 - mean : mean);
}

/* Rounded down, of a square below 2^60. The top 32 bits give 16 bits of the root, and one division
 * gives the others, or one too many (Zimmermann's square root). */
static APART model_value root_of(model_sum square)
{
    uint32_t high = (uint32_t)((uint64_t)square >> 32), rest = (uint32_t)square, root = 0;
    unsigned more = 0;
    while (high >> 2 * more != 0 && more < 14) {
        more++;
    }
    if (more > 0) {
        rest = high << (32 - 2 * more) | rest >> 2 * more;
    }
    for (uint32_t bit = UINT32_C(1) << 30; bit != 0; bit >>= 2) {
        uint32_t trial = root + bit;
        root >>= 1;
        if (rest >= trial) {
            rest -= trial;
            root += bit;
        }
    }
    if (more > 0) {
        uint32_t next = (uint32_t)square >> more & ((UINT32_C(1) << more) - 1);
        root = (root << more) + (rest << more | next) / (2 * root);
        /* The two are so near that their low words tell which is larger. */
        root -= ((uint32_t)square - root * root) >> 31;
    }
    return (int32_t)root;
}

/* log2 with 8 fraction bits, and 0 for 0. Squaring a number from 1 to 2 doubles its logarithm,
 * which moves the next bit in front of the point. */
static APART model_value logarithm(model_sum square)
{
    uint32_t top = (uint32_t)((uint64_t)square >> 32), low = (uint32_t)square, result = 63;
    if (top == 0) {
        if (low == 0) {
            return 0;
        }
        top = low;
        low = 0;
        result -= 32;
    }
    for (; top >> 24 == 0; result -= 8) {
        top = top << 8 | low >> 24;
        low <<= 8;
    }
    for (; top < SIGN; result--) {
        top <<= 1;
    }
    top >>= 16;
    for (int place = 0; place < 8; place++) {
        uint32_t bit = top * top >> 31;
        result = result << 1 | bit;
        top = top * top >> (15 + bit);
    }
    return (int32_t)result;
}

/* Within 2^doublings times the limit of a sample. */
static INLINE model_value saturated(model_value x, int doublings)
{
    int32_t limit = SAMPLE_LIMIT << doublings;
    return x < -limit ? -limit : x > limit ? limit : x;
}

/* What `ratio` divides by x with. It has 24 bits beyond those of a ratio. */
static INLINE model_sum reciprocal(model_value x)
{
    return (int64_t)quotient((uint64_t)1 << (RATIO_BITS + 24), x < 0 ? 0 : (uint32_t)x);
}

static INLINE model_value ratio(model_value x, model_sum inverse)
{
    /* x * inverse / 2^24, where only the low 24 bits of the inverse need a wide product. */
    uint32_t upper = (uint32_t)x * (uint32_t)(inverse >> 24);
    return (int32_t)(upper + (uint32_t)(wide_product(x, (int32_t)(inverse & 0xFFFFFF)) >> 24));
}

static INLINE model_value squared_ratio(model_value x)
{
    return (int32_t)(wide_product(x, x) >> RATIO_BITS);
}

static INLINE model_value mean_ratio(model_sum sum, uint32_t count)
{
    return average(sum >> RATIO_BITS, count);
}

/* A cosine has 30 fraction bits, and x is below 3 * 2^28 in size. */
static INLINE model_value by_cosine(model_value x, model_value cosine)
{
#if defined(__thumb__) && !defined(__thumb2__)
    /* The spare bits of both factors keep the middle terms within one word. */
    uint32_t x_high = (uint32_t)(x >> 16), x_low = (uint32_t)x & 0xFFFF;
    uint32_t high = (uint32_t)(cosine >> 16), low = (uint32_t)cosine & 0xFFFF;
    int32_t middle = (int32_t)((x_low * low >> 16) + x_high * low + x_low * high);
    return (int32_t)((x_high * high << 2) + (uint32_t)(middle >> 14));
#else
    return (int32_t)((int64_t)x * cosine >> 30);
#endif
}

/* The same, where the cosine is below 1. Both can then be doubled, which leaves the high word. */
static INLINE model_value by_twiddle(model_value x, model_value cosine)
{
#if defined(__thumb__) && !defined(__thumb2__)
    return by_cosine(x, cosine);
#else
    return (int32_t)((int64_t)plus(x, x) * plus(cosine, cosine) >> 32);
#endif
}

/* Four guard bits, whatever the frame. */
static INLINE model_value gain_of(size_t frame)
{
    (void)frame;
    return 16;
}

/* The Hann window. */
static INLINE model_value tapered(model_value x, model_value cosine, model_value gain)
{
    x = (int32_t)((uint32_t)x * (uint32_t)gain);
    return half(minus(x, by_cosine(x, cosine)));
}

/* Each stage of the transform halves, so that no value grows. */
static INLINE model_value shed(model_value x)
{
    return half(x);
}

/* A bin's squares, rounded to lose the guard bits. */
static INLINE model_sum bin_power(model_value re, model_value im)
{
    return add_product(add_product(128, re, re), im, im) >> 8;
}

/* The sum of a band's squares, without the guard bits. */
static INLINE model_sum band_power(model_sum squares)
{
    return squares >> 8;
}

/* 4/3 * total / frames. The 4/3 undoes the loss of power to the Hann window. */
static INLINE model_sum untapered(model_sum total, uint32_t frames)
{
    return mean_square((int64_t)((uint64_t)total << 2), 3 * frames);
}
