/* ---- Unfamiliar input: the distance from the clusters of the training examples ---- */

#define CENTRES 12

/* How one feature becomes a coordinate, and where each centre lies along it. */
struct axis {
    int32_t origin;
    uint16_t gain;
    int8_t exponent;
    int16_t centres[CENTRES];
};

static const struct axis axes[MODEL_FEATURES] ROM = {
#include "axes.inc"
};

/* Adds a fixed-point feature to the squared distance from each centre. Every step saturates. */
static APART void add_distances(const struct axis *along, int32_t x, uint32_t *distances)
{
    int32_t origin = (int32_t)READ_32(along->origin), steps = wrapping_subtract(x, origin);
    uint32_t gain = READ_16(along->gain);
    if ((x < origin) != (steps < 0)) {
        steps = (int32_t)(x < origin ? SIGN : LARGEST);
    }
    int32_t at = (steps >> 16) * (int32_t)gain + (int32_t)(((uint32_t)steps & 0xFFFFu) * gain >> 16);
    at = at < -INT32_C(32768) ? -INT32_C(32768) : at > 32767 ? 32767 : at;
    for (size_t centre = 0; centre < CENTRES; centre++) {
        uint32_t gap = (uint32_t)(at - (int16_t)READ_16(along->centres[centre]));
        uint32_t distance = distances[centre] + gap * gap;
        distances[centre] = distance < distances[centre] ? UINT32_C(0xFFFFFFFF) : distance;
    }
}

static bool are_all_far(const uint32_t *distances)
{
    const uint32_t limit = GIVEN_FAMILIAR_LIMIT;
    for (size_t centre = 0; centre < CENTRES; centre++) {
        if (distances[centre] <= limit) {
            return false;
        }
    }
    return true;
}

#if !USES_INTEGER_SAMPLES
#if USES_STREAM
bool model_unfamiliar(const model_state *state)
{
    const float *features = state->features;
#else
bool model_unfamiliar(const float features[MODEL_FEATURES])
{
#endif
    uint32_t distances[CENTRES];
    for (size_t centre = 0; centre < CENTRES; centre++) {
        distances[centre] = 0;
    }
    for (size_t k = 0; k < MODEL_FEATURES; k++) {
        if (is_finite(features[k])) {
            int exponent = (int8_t)READ_8(axes[k].exponent);
            add_distances(axes + k, fixed_from_float(features[k], exponent), distances);
        }
    }
    return are_all_far(distances);
}
#endif

#if USES_INTEGER_FEATURES
#if USES_STREAM
bool model_unfamiliar(const model_state *state)
{
    const int32_t *features = state->features;
#else
bool model_unfamiliar_integers(const int32_t features[MODEL_FEATURES])
{
#endif
    uint32_t distances[CENTRES];
    for (size_t centre = 0; centre < CENTRES; centre++) {
        distances[centre] = 0;
    }
    for (size_t k = 0; k < MODEL_FEATURES; k++) {
        if (features[k] != MODEL_MISSING) {
            int exponent = (int8_t)READ_8(axes[k].exponent);
            add_distances(axes + k, fixed_from_integer(features[k], exponent), distances);
        }
    }
    return are_all_far(distances);
}
#endif
