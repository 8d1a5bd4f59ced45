/* ---- A list of features, from a buffer of the window ---- */

enum { CHANNEL, MAGNITUDE, SUM, DIFFERENCE, ENVELOPE };

enum {
    MEAN, DEVIATION, MINIMUM, MAXIMUM, RMS, SLOPE, CROSSINGS, LOG_VARIANCE, SKEWNESS, KURTOSIS,
    MEAN_CROSSINGS, ABOVE, AUTOCORRELATION, CORRELATION, OCTAVE, BAND, CEPSTRUM
};

struct series {
    uint8_t signal;
    uint8_t features; /* It has so many of the next. */
    uint16_t start, count; /* Its part of the window. */
    uint16_t rows[3]; /* Its places in `channels`. */
};

static const struct series all_series[] ROM = {
#include "series.inc"
};

struct feature {
    uint8_t formula;
    uint16_t frame;
    uint32_t argument; /* A level, a lag, a row, a block, two bins or a coefficient. */
};

static const struct feature all_features[MODEL_FEATURES] ROM = {
#include "features.inc"
};

/* The size of each step from one sample to the next, over the mean size. */
static void envelope(const model_value *x, size_t count, model_value *out)
{
    out[0] = 0;
    for (size_t t = 1; t < count; t++) {
        out[t] = x[t] < x[t - 1] ? minus(x[t - 1], x[t]) : minus(x[t], x[t - 1]);
    }
    model_sum inverse = reciprocal(mean_from(0, out, count));
    for (size_t t = 0; t < count; t++) {
        out[t] = saturated(ratio(out[t], inverse), 0);
    }
}

static INLINE const model_value *row_of(const model_state *state, const struct series *from,
                                        size_t which)
{
    return state->samples[READ_16(from->rows[which])] + READ_16(from->start);
}

/* The values of a series. Unless they are a channel's, they are written to the state. */
static APART const model_value *derive(model_state *state, const struct series *from)
{
    const model_value *a = row_of(state, from, 0);
    model_value *out = state->derived;
    size_t count = READ_16(from->count);
    switch (READ_8(from->signal)) {
#if USES_MAGNITUDE
    case MAGNITUDE: {
        const model_value *b = row_of(state, from, 1), *c = row_of(state, from, 2);
        for (size_t t = 0; t < count; t++) {
            model_sum square = add_product(add_product(0, a[t], a[t]), b[t], b[t]);
            out[t] = half(root_of(add_product(square, c[t], c[t])));
        }
        return out;
    }
#endif
#if USES_SUM
    case SUM: {
        const model_value *b = row_of(state, from, 1);
        for (size_t t = 0; t < count; t++) {
            out[t] = half(plus(a[t], b[t]));
        }
        return out;
    }
#endif
#if USES_DIFFERENCE
    case DIFFERENCE: {
        const model_value *b = row_of(state, from, 1);
        for (size_t t = 0; t < count; t++) {
            out[t] = half(minus(a[t], b[t]));
        }
        return out;
    }
#endif
#if USES_ENVELOPE
    case ENVELOPE:
        envelope(a, count, out);
        return out;
#endif
    default:
        return a;
    }
}

/* Writes the features of one series, from the one with the index `first` on. */
static APART void extract(model_state *state, const struct series *from, size_t first)
{
    const struct feature *next = all_features + first;
    model_value *out = state->features + first;
    struct summary own;
#if USES_LOG_VARIANCE || USES_OCTAVE || USES_SPECTRUM
    model_value noise = number_of(READ_32(channels[READ_16(from->rows[0])].level));
#if USES_ENVELOPE
    if (READ_8(from->signal) == ENVELOPE) {
        noise = ENVELOPE_FLOOR;
    }
#endif
#endif
#if USES_SPECTRUM
    struct welch held;
    held.frame = 0;
    held.frames = 0;
#if USES_CEPSTRUM
    held.has_levels = false;
#endif
#endif
#if USES_DERIVED
    summarise(&own, derive(state, from), READ_16(from->count));
#else
    summarise(&own, row_of(state, from, 0), READ_16(from->count));
#endif
    for (size_t left = READ_8(from->features); left > 0; left--, next++, out++) {
#if USES_ARGUMENT
        uint32_t argument = READ_32(next->argument);
#endif
        switch (READ_8(next->formula)) {
#if USES_MEAN
        case MEAN:
            *out = own.mean;
            break;
#endif
#if USES_DEVIATION
        case DEVIATION:
            *out = root_of(variance_of(&own));
            break;
#endif
#if USES_MINIMUM
        case MINIMUM:
            *out = extreme(&own, 0);
            break;
#endif
#if USES_MAXIMUM
        case MAXIMUM:
            *out = extreme(&own, 1);
            break;
#endif
#if USES_RMS
        case RMS:
            *out = root_of(plus_square(variance_of(&own), own.mean));
            break;
#endif
#if USES_SLOPE
        case SLOPE:
            *out = slope(&own);
            break;
#endif
#if USES_CROSSINGS
        case CROSSINGS:
            *out = count_crossings(&own, number_of(argument));
            break;
#endif
#if USES_LOG_VARIANCE
        case LOG_VARIANCE:
            *out = floored(variance_of(&own), noise);
            break;
#endif
#if USES_SKEWNESS
        case SKEWNESS:
            *out = skewness(&own);
            break;
#endif
#if USES_KURTOSIS
        case KURTOSIS:
            *out = kurtosis(&own);
            break;
#endif
#if USES_MEAN_CROSSINGS
        case MEAN_CROSSINGS:
            *out = count_crossings(&own, own.mean);
            break;
#endif
#if USES_ABOVE
        case ABOVE:
            *out = count_above(&own, number_of(argument));
            break;
#endif
#if USES_AUTOCORRELATION
        case AUTOCORRELATION:
            *out = correlate(&own, &own, (size_t)argument);
            break;
#endif
#if USES_CORRELATION
        case CORRELATION:
            *out = correlation(&own, state->samples[argument] + READ_16(from->start));
            break;
#endif
#if USES_OCTAVE
        case OCTAVE:
            *out = floored(octave(&own, (size_t)argument), noise);
            break;
#endif
#if USES_BAND
        case BAND:
            take_spectrum(state, &held, &own, READ_16(next->frame));
            *out = band_level(state, &held, (uint16_t)argument, (size_t)(argument >> 16), noise);
            break;
#endif
#if USES_CEPSTRUM
        case CEPSTRUM:
            take_spectrum(state, &held, &own, READ_16(next->frame));
            *out = cepstrum(state, &held, (size_t)argument, noise);
            break;
#endif
        default:
            break;
        }
    }
}

/* The gaps have a bit for each sample that was missing, since no window may inherit a value from
 * before its start. They are a ring, in which this is the place of a position. */
static INLINE size_t gap_at(const model_state *state, size_t position)
{
    size_t room = MODEL_WINDOW - state->oldest;
    return position < room ? state->oldest + position : position - room;
}

/* Takes the window's next sample, and tells whether it is the last. */
static INLINE bool absorb(model_state *state, const model_value *sample)
{
    size_t position = MODEL_WINDOW > 1 ? state->position : 0, gap = gap_at(state, position);
    uint8_t bit = (uint8_t)(1u << gap % 8);
    for (size_t row = 0; row < KEPT; row++) {
        model_value *slot = &state->samples[row][position];
        uint8_t *gaps = &state->gaps[row][gap / 8];
        if (take(channels + row, sample[READ_16(channels[row].place)], slot)) {
            *gaps = (uint8_t)(*gaps & ~bit);
        } else {
            *gaps = (uint8_t)(*gaps | bit);
            *slot = position > 0 ? slot[-1] : 0;
        }
    }
    return ++state->position == MODEL_WINDOW;
}

/* Gives the missing values at the start of a row the first that is present, and checks it. */
static void complete_row(model_state *state, size_t row)
{
    model_value *values = state->samples[row], both[2];
    size_t missing = 0;
    for (; missing < MODEL_WINDOW; missing++) {
        size_t gap = gap_at(state, missing);
        if (!(state->gaps[row][gap / 8] >> gap % 8 & 1)) {
            break;
        }
    }
    for (size_t t = 0; t < missing; t++) {
        values[t] = missing < MODEL_WINDOW ? values[missing] : 0;
    }
    extremes(values, values + MODEL_WINDOW, both);
    diagnose(state, channels + row, missing < MODEL_WINDOW, both[0], both[1]);
}

/* Works out the features of a whole window. */
static APART void finish(model_state *state)
{
    const struct series *from = all_series;
    for (size_t row = 0; row < KEPT; row++) {
        complete_row(state, row);
    }
    for (size_t first = 0; first < MODEL_FEATURES; first += READ_8(from->features), from++) {
        extract(state, from, first);
    }
#if USES_OVERLAP
    /* The next window shares some samples. Without `volatile` this loop would become a memmove,
     * which small C libraries do by bytes. */
    state->position = MODEL_WINDOW - MODEL_STRIDE;
    state->oldest = gap_at(state, MODEL_STRIDE);
    for (size_t row = 0; row < KEPT; row++) {
        volatile model_value *values = state->samples[row];
        for (size_t t = 0; t < MODEL_WINDOW - MODEL_STRIDE; t++) {
            values[t] = values[t + MODEL_STRIDE];
        }
    }
#else
    state->position = 0;
#endif
}

static void drop_windows(model_state *state)
{
    state->position = 0;
    state->oldest = 0;
}
