/* ---- The arithmetic of the features, in floats ---- */

/* The noise floor of an envelope. */
#define ENVELOPE_FLOOR (1.0f / 256.0f)

static INLINE model_value number_of(uint32_t bits)
{
    return float_of(bits);
}

/* Saturates a raw value at +-1e15, so that no sum of squares overflows. False if it is missing. */
static INLINE bool admit(model_value raw, model_value *value)
{
    const uint32_t limit = UINT32_C(0x58635FA9), size = bits_of(raw) & ~SIGN;
    *value = size <= limit ? raw : float_of((bits_of(raw) & SIGN) | limit);
    return size < INFINITE;
}

static INLINE model_value plus(model_value a, model_value b)
{
    return a + b;
}

static INLINE model_value minus(model_value a, model_value b)
{
    return a - b;
}

static INLINE model_value half(model_value x)
{
    return product(x, 0.5f);
}

static INLINE model_sum add_product(model_sum sum, model_value a, model_value b)
{
    return sum + product(a, b);
}

static INLINE model_value average(model_sum sum, uint32_t count)
{
    return rounded(sum / (float)count);
}

static INLINE model_sum mean_square(model_sum sum, uint32_t count)
{
    return average(sum, count);
}

static INLINE model_value root_of(model_sum square)
{
    return square_root(square);
}

/* With a floor, so that silence has one. */
static INLINE model_value logarithm(model_sum square)
{
    return binary_logarithm(square + 1e-30f);
}

/* Only integers need to saturate. */
static INLINE model_value saturated(model_value x, int doublings)
{
    (void)doublings;
    return x;
}

/* What `ratio` divides by x with. The squares behind a smaller x have lost their digits. */
static INLINE model_sum reciprocal(model_value x)
{
    return x > 1e-15f ? 1.0f / x : 0.0f;
}

static INLINE model_value ratio(model_value x, model_sum inverse)
{
    return product(x, inverse);
}

static INLINE model_value squared_ratio(model_value x)
{
    return product(x, x);
}

static INLINE model_value mean_ratio(model_sum sum, uint32_t count)
{
    return average(sum, count);
}

static INLINE model_value by_cosine(model_value x, model_value cosine)
{
    return product(x, cosine);
}

/* The same, where the cosine is below 1. */
static INLINE model_value by_twiddle(model_value x, model_value cosine)
{
    return product(x, cosine);
}

/* The Hann window's half, with all those of the transform. */
static INLINE model_value gain_of(size_t frame)
{
    return 0.5f / (float)frame;
}

static INLINE model_value tapered(model_value x, model_value cosine, model_value gain)
{
    return product(x - product(x, cosine), gain);
}

/* The half of a stage of the transform, which `tapered` has taken. */
static INLINE model_value shed(model_value x)
{
    return x;
}

/* A bin's squares, as they are added to a total. */
static INLINE model_sum bin_power(model_value re, model_value im)
{
    return product(re, re) + product(im, im);
}

/* The same for the sum of a band's squares. */
static INLINE model_sum band_power(model_sum squares)
{
    return squares;
}

/* 4/3 * total / frames. The 4/3 undoes the loss of power to the Hann window. */
static INLINE model_sum untapered(model_sum total, uint32_t frames)
{
    return average(product(4.0f, total), 3 * frames);
}
