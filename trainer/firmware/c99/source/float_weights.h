/* ---- Dot products in floats ---- */

/* A scaled feature, or a hidden unit. */
typedef float operand;

#define OPERANDS(count) (count)

/* A panel is the biases of four rows, and then their four weights for each input. */
#define PANEL_WORDS(inputs) (4 * (size_t)(inputs) + 4)

/* For each feature, an offset and a scale. */
static const uint32_t scaler[] ROM = {
#include "scaler.inc"
};

/* For each feature, what a missing one is when scaled. It is NaN where there is no fill. */
static const uint32_t fills[] ROM = {
#include "fills.inc"
};

static INLINE model_logit logit_of(uint32_t bits)
{
    return float_of(bits);
}

static INLINE uint32_t word_of(model_logit logit)
{
    return bits_of(logit);
}

static INLINE model_logit logit_plus(model_logit a, model_logit b)
{
    return a + b;
}

static INLINE model_logit logit_minus(model_logit a, model_logit b)
{
    return difference(a, b);
}

static INLINE bool is_greater(model_logit a, model_logit b)
{
    return exceeds(a, b);
}

static INLINE model_logit multiple(model_logit step, int8_t count)
{
    return product(step, (float)count);
}

static INLINE bool is_above(const operand *inputs, size_t input, uint32_t threshold)
{
    return exceeds(inputs[input], float_of(threshold));
}

static INLINE void set_unit(operand *units, size_t unit, model_logit logit)
{
    units[unit] = bits_of(logit) >= SIGN ? 0.0f : logit;
}

static INLINE void run_panel(const uint32_t *panel, const operand *inputs, size_t count,
                             model_logit logits[4])
{
    float a = float_of(READ_32(panel[0])), b = float_of(READ_32(panel[1]));
    float c = float_of(READ_32(panel[2])), d = float_of(READ_32(panel[3]));
    const operand *end = inputs + count;
    do {
        float z = *inputs++;
        panel += 4;
        a += product(float_of(READ_32(panel[0])), z);
        b += product(float_of(READ_32(panel[1])), z);
        c += product(float_of(READ_32(panel[2])), z);
        d += product(float_of(READ_32(panel[3])), z);
    } while (inputs != end);
    logits[0] = a;
    logits[1] = b;
    logits[2] = c;
    logits[3] = d;
}

static void scale(const float *features, operand *inputs)
{
    for (size_t k = 0; k < MODEL_FEATURES; k++) {
#if USES_FILLS
        if (RARELY(is_nan(features[k]))) {
            inputs[k] = float_of(READ_32(fills[k]));
            continue;
        }
#endif
        float centred = difference(features[k], float_of(READ_32(scaler[2 * k])));
        inputs[k] = product(centred, float_of(READ_32(scaler[2 * k + 1])));
    }
}

/* Why a logit is not finite. */
static model_status blame(const float *features)
{
    for (size_t k = 0; k < MODEL_FEATURES; k++) {
#if USES_FILLS
        if (is_nan(features[k]) && READ_32(fills[k]) != UINT32_C(0xFFFFFFFF)) {
            continue;
        }
#endif
        if (!is_finite(features[k])) {
            return MODEL_NOT_FINITE;
        }
    }
    return MODEL_OVERFLOW;
}
