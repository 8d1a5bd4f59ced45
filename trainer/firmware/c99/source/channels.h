/* ---- The channels, and their faults ---- */

/* The channels that the features read. */
#define KEPT GIVEN_KEPT

struct channel {
#if USES_LIST
    uint32_t level; /* The noise floor. */
#else
    uint32_t level; /* Where crossings are counted. */
#endif
    uint32_t low, high; /* The limits of its range. */
    uint16_t place; /* In a sample. */
    uint8_t fraction_bits;
    uint8_t faults; /* Those that it can have, as FAULT_BIT gives them. */
};

static const struct channel channels[KEPT] ROM = {
#include "channels.inc"
};

#define FAULT_BIT(fault) (1u << (fault) >> 1)

/* Whether a fault leaves every label as it is. */
static INLINE bool holds(uint8_t fault)
{
    const unsigned tolerated = GIVEN_TOLERATED;
    return (FAULT_BIT(fault) & ~tolerated) != 0;
}

/* Keeps the window's first fault that holds the labels, or else its first. */
static void report(model_state *state, const struct channel *source, uint8_t fault)
{
    bool is_worse = state->fault == MODEL_FAULT_NONE || (holds(fault) && !holds(state->fault));
    if (is_worse && (READ_8(source->faults) & FAULT_BIT(fault))) {
        state->fault = fault;
        state->fault_channel = READ_16(source->place);
    }
}

static void diagnose(model_state *state, const struct channel *source, bool present,
                     model_value least, model_value greatest)
{
    if (!present) {
        report(state, source, MODEL_FAULT_MISSING);
        return;
    }
    if (!(least < greatest)) {
        report(state, source, MODEL_FAULT_STUCK);
    }
    if (least < number_of(READ_32(source->low)) || greatest > number_of(READ_32(source->high))) {
        report(state, source, MODEL_FAULT_OUT_OF_RANGE);
    }
}

/* One channel's value, as the features take it. False if it is missing. */
static INLINE bool take(const struct channel *source, model_value raw, model_value *value)
{
#if USES_INTEGER_SAMPLES
    return admit(raw, READ_8(source->fraction_bits), value);
#else
    (void)source;
    return admit(raw, value);
#endif
}
