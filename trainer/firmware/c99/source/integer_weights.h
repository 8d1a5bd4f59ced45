/* ---- Dot products in integers ---- */

/* Two levels from 0 to 32,767, the first in the low half. Each is a feature or a hidden unit. */
typedef uint32_t operand;

#define OPERANDS(count) (((size_t)(count) + 1) / 2)

#if USES_BYTE_WEIGHTS
/* The words that four rows have for a pair of inputs. Each holds two rows' weights for the first
 * input, and then for the second. */
#define PAIR_WORDS 2
#else
/* The words that four rows have for a pair of inputs. Each holds one row's two weights. */
#define PAIR_WORDS 4
#endif

/* A panel is the weights of four rows, and then the multiplier and the bias of each. */
#define PANEL_WORDS(inputs) (PAIR_WORDS * OPERANDS(inputs) + 8)

/* For each feature, the low end of its range, its span and a gain. */
static const uint32_t scaler[] ROM = {
#include "scaler.inc"
};

/* For each feature, the level of a missing one; all ones where there is no fill. */
static const uint32_t fills[] ROM = {
#include "fills.inc"
};

/* For each feature, the power of two that makes it a fixed-point number. */
static const int8_t exponents[] ROM = {
#include "exponents.inc"
};

static INLINE model_logit logit_of(uint32_t bits)
{
    return (int32_t)bits;
}

static INLINE uint32_t word_of(model_logit logit)
{
    return (uint32_t)logit;
}

static INLINE model_logit logit_plus(model_logit a, model_logit b)
{
    return wrapping_add(a, b);
}

static INLINE model_logit logit_minus(model_logit a, model_logit b)
{
    return wrapping_subtract(a, b);
}

static INLINE bool is_greater(model_logit a, model_logit b)
{
    return a > b;
}

static INLINE model_logit multiple(model_logit step, int8_t count)
{
    return (int32_t)((uint32_t)step * (uint32_t)(int32_t)count);
}

static INLINE bool is_above(const operand *inputs, size_t input, uint32_t threshold)
{
    return (input % 2 ? inputs[input / 2] >> 16 : inputs[input / 2] & 0xFFFFu) > threshold;
}

/* In ascending order. */
static INLINE void set_level(operand *inputs, size_t input, uint32_t level)
{
    inputs[input / 2] = input % 2 ? inputs[input / 2] | level << 16 : level & 0xFFFFu;
}

static INLINE void set_unit(operand *units, size_t unit, model_logit logit)
{
    set_level(units, unit, logit < 0 ? 0 : logit > 32767 ? 32767 : (uint32_t)logit);
}

/* dot * multiplier / 2^16, rounded down, with no product of 64 bits. */
static INLINE int32_t rescale(int32_t dot, uint32_t multiplier)
{
    int32_t factor = (int16_t)multiplier;
    return (dot >> 16) * factor + (((dot & INT32_C(0xFFFF)) * factor) >> 16);
}

/* Adds one row's products with a pair of levels. */
#if USES_BYTE_WEIGHTS
static INLINE uint32_t add_pair(uint32_t dot, uint32_t word, uint32_t levels)
{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FEATURE_SIMD32)
    __asm__("sxtb16 %0, %1" : "=r"(word) : "r"(word));
    __asm__("smlad %0, %1, %2, %0" : "+r"(dot) : "r"(word), "r"(levels));
    return dot;
#else
    dot += (uint32_t)((int32_t)(int8_t)word * (int16_t)levels);
    return dot + (uint32_t)((int32_t)(int8_t)(word >> 16) * ((int32_t)levels >> 16));
#endif
}
#else
static INLINE uint32_t add_pair(uint32_t dot, uint32_t word, uint32_t levels)
{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FEATURE_SIMD32)
    __asm__("smlad %0, %1, %2, %0" : "+r"(dot) : "r"(word), "r"(levels));
    return dot;
#else
    dot += (uint32_t)((int32_t)(int16_t)word * (int16_t)levels);
    return dot + (uint32_t)(((int32_t)word >> 16) * ((int32_t)levels >> 16));
#endif
}
#endif

static INLINE void run_panel(const uint32_t *panel, const operand *inputs, size_t count,
                             model_logit logits[4])
{
    uint32_t a = 0, b = 0, c = 0, d = 0;
    const operand *end = inputs + OPERANDS(count);
    do {
        uint32_t levels = *inputs++;
#if USES_BYTE_WEIGHTS
        a = add_pair(a, READ_32(panel[0]), levels);
        b = add_pair(b, READ_32(panel[0]) >> 8, levels);
        c = add_pair(c, READ_32(panel[1]), levels);
        d = add_pair(d, READ_32(panel[1]) >> 8, levels);
#else
        a = add_pair(a, READ_32(panel[0]), levels);
        b = add_pair(b, READ_32(panel[1]), levels);
        c = add_pair(c, READ_32(panel[2]), levels);
        d = add_pair(d, READ_32(panel[3]), levels);
#endif
        panel += PAIR_WORDS;
    } while (inputs != end);
    logits[0] = logit_plus(rescale((int32_t)a, READ_32(panel[0])), logit_of(READ_32(panel[1])));
    logits[1] = logit_plus(rescale((int32_t)b, READ_32(panel[2])), logit_of(READ_32(panel[3])));
    logits[2] = logit_plus(rescale((int32_t)c, READ_32(panel[4])), logit_of(READ_32(panel[5])));
    logits[3] = logit_plus(rescale((int32_t)d, READ_32(panel[6])), logit_of(READ_32(panel[7])));
}

/* Where a fixed-point feature lies in its range. Outside, it counts as the nearer end. */
static INLINE uint32_t level_of(int32_t x, size_t feature)
{
    const uint32_t *range = scaler + 3 * feature;
    uint32_t low = READ_32(range[0]), span = READ_32(range[1]), above = (uint32_t)x - low;
    if (above > span) {
        above = x < (int32_t)low ? 0 : span;
    }
    return above * READ_32(range[2]) >> 16;
}

static INLINE int exponent_of(size_t feature)
{
#if USES_EXPONENTS
    return (int8_t)READ_8(exponents[feature]);
#else
    (void)feature;
    return 0;
#endif
}

/* False if a feature is infinite, or NaN and without a fill. */
static bool quantise_floats(const float *features, operand *inputs)
{
    for (size_t k = 0; k < MODEL_FEATURES; k++) {
        if (is_finite(features[k])) {
            set_level(inputs, k, level_of(fixed_from_float(features[k], exponent_of(k)), k));
#if USES_FILLS
        } else if (is_nan(features[k]) && READ_32(fills[k]) != UINT32_C(0xFFFFFFFF)) {
            set_level(inputs, k, READ_32(fills[k]));
#endif
        } else {
            return false;
        }
    }
    return true;
}

static void quantise(const int32_t *features, operand *inputs)
{
    for (size_t k = 0; k < MODEL_FEATURES; k++) {
#if USES_FILLS
        if (features[k] == MODEL_MISSING && READ_32(fills[k]) != UINT32_C(0xFFFFFFFF)) {
            set_level(inputs, k, READ_32(fills[k]));
            continue;
        }
#endif
#if USES_FILLS || USES_EXPONENTS
        set_level(inputs, k, level_of(fixed_from_integer(features[k], exponent_of(k)), k));
#else
        set_level(inputs, k, level_of(features[k], k));
#endif
    }
}
