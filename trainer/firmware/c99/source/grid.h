/* ---- The same features of every channel, built up sample by sample ---- */

/* The features are these statistics, the segment means and the bands, each for every channel. */
#define STATISTICS GIVEN_STATISTICS

#define SEGMENTS GIVEN_SEGMENTS

#define BANDS GIVEN_BANDS

/* The frames of a window, and the runs of them that each have bands of their own. */
#define FRAMES ((uint32_t)MODEL_WINDOW / (FRAME / 2) - 1)

#define SLICES GIVEN_SLICES

/* Where each segment starts, and where the last ends. */
static const uint16_t edges[SEGMENTS + 1] ROM = {
#include "edges.inc"
};

static void forget(model_state *state)
{
    for (size_t k = 0; k < MODEL_CHANNELS; k++) {
        struct model_running *own = state->running + k;
#if USES_INTEGER_SAMPLES
        own->total = own->ramp = 0;
        own->squares = 0;
#else
        own->mean = own->scatter = own->trend = 0.0f;
#endif
#if USES_SEGMENTS
        own->segment = 0;
#endif
        own->origin = own->latest = own->least = own->greatest = 0;
        own->crossings = 0;
        own->present = false;
#if USES_SPECTRUM
        for (size_t band = 0; band < BANDS; band++) {
            state->powers[k][band] = 0;
        }
#endif
    }
#if USES_SEGMENTS
    state->segment = 0;
#endif
}

/* The first value is the origin. */
static INLINE void note_extremes(struct model_running *own, model_value value)
{
    if (RARELY(!own->present)) {
        own->origin = own->latest = own->least = own->greatest = value;
        own->present = true;
    } else if (RARELY(value < own->least)) {
        own->least = value;
    } else if (RARELY(value > own->greatest)) {
        own->greatest = value;
    }
}

/* Notes a value, unless it is missing, and gives the latest one's distance from the origin. Until
 * one is present that is zero, just as if it had been there from the start. */
static INLINE model_value follow(struct model_running *own, const struct channel *source,
                                 model_value raw)
{
    model_value value, distance;
    if (take(source, raw, &value)) {
        note_extremes(own, value);
#if USES_CROSSINGS
        model_value level = number_of(READ_32(source->level));
        if ((value < level) != (own->latest < level)) {
            own->crossings++;
        }
#endif
        own->latest = value;
    }
    distance = minus(own->latest, own->origin);
#if USES_INTEGER_SAMPLES
#if defined(__GNUC__) && defined(__thumb2__)
    /* Or else GCC widens and squares it in each branch above, and runs out of registers. */
    __asm__("" : "+r"(distance));
#endif
#endif
    return distance;
}

/* The origin is added when the window ends, as a channel may not have one yet. */
static APART void close_segment(model_state *state)
{
    model_value *means = state->features + (STATISTICS + state->segment) * MODEL_CHANNELS;
    uint32_t count = (uint32_t)state->position - READ_16(edges[state->segment]);
    for (size_t k = 0; k < MODEL_CHANNELS; k++) {
        means[k] = average(state->running[k].segment, count);
        state->running[k].segment = 0;
    }
    state->segment++;
}

/* Adds each band's power in the frame that has just ended. */
static APART void add_frame(model_state *state, size_t k)
{
    taper(state->history[k], state->position % FRAME, FRAME, state->spectrum);
    transform(state->spectrum, FRAME);
    for (size_t band = 0; band < BANDS; band++) {
        size_t end = READ_16(bands[band][1]);
        model_sum squares = 0;
        for (size_t bin = READ_16(bands[band][0]); bin < end; bin++) {
            model_value re, im;
            unpack(state->spectrum + 2 * bin, state->spectrum + FRAME - 2 * bin, bin, &re, &im);
            squares = add_product(add_product(squares, re, re), im, im);
        }
        state->powers[k][band] += band_power(squares);
    }
}

/* After the last frame of a slice, writes its bands. */
static APART void close_slice(model_state *state)
{
    uint32_t done = (uint32_t)state->position / (FRAME / 2) - 1, slice = 0, before = 0, end = 0;
    for (; end < done; slice++) {
        before = end;
        end = ((slice + 1) * FRAMES + SLICES - 1) / SLICES;
    }
    if (end != done) {
        return;
    }
    model_value *level = state->features + MODEL_FEATURES - (SLICES + 1 - slice) * BANDS * MODEL_CHANNELS;
    for (size_t band = 0; band < BANDS; band++) {
        for (size_t k = 0; k < MODEL_CHANNELS; k++) {
            *level++ = logarithm(untapered(state->powers[k][band], end - before));
            state->powers[k][band] = 0;
        }
    }
}

/* Adds the window's next sample to the sums. */
static INLINE void accumulate(model_state *state, const model_value *sample)
{
    size_t position = state->position++;
    if (position == 0) {
        forget(state);
    }
#if !USES_INTEGER_SAMPLES && USES_MOMENTS
    float share = 1.0f / (float)(position + 1);
#if USES_SLOPE
    float lever = half((float)position);
#endif
#endif
    for (size_t k = 0; k < MODEL_CHANNELS; k++) {
        struct model_running *own = state->running + k;
#if USES_MOMENTS || USES_SEGMENTS || USES_SPECTRUM
        model_value distance = follow(own, channels + k, sample[k]);
#else
        follow(own, channels + k, sample[k]);
#endif
#if USES_SPECTRUM
        state->history[k][position % FRAME] = distance;
#endif
#if USES_SEGMENTS
        own->segment += distance;
#endif
#if USES_INTEGER_SAMPLES && USES_MOMENTS
        own->total += distance;
#if USES_SLOPE
        own->ramp += own->total;
#endif
#if USES_DEVIATION || USES_RMS
        own->squares += (uint64_t)wide_product(distance, distance);
#endif
#elif USES_MOMENTS
        /* Welford's updates. A plain sum of squares would cancel when the origin is an outlier. */
        float surprise = distance - own->mean;
        own->mean += product(surprise, share);
#if USES_DEVIATION || USES_RMS
        own->scatter += product(surprise, distance - own->mean);
#endif
#if USES_SLOPE
        own->trend += product(surprise, lever);
#endif
#endif
    }
#if USES_SEGMENTS
    if (state->position == READ_16(edges[state->segment + 1])) {
        close_segment(state);
    }
#endif
#if USES_SPECTRUM
    /* Frames overlap by half. */
    if (state->position % (FRAME / 2) == 0 && state->position >= FRAME) {
        for (size_t k = 0; k < MODEL_CHANNELS; k++) {
            add_frame(state, k);
        }
#if USES_SLICES
        close_slice(state);
#endif
    }
#endif
}

#if USES_OVERLAP
/* The samples that two windows share, and the newest one. */
#define BACKLOG ((size_t)MODEL_WINDOW - MODEL_STRIDE + 1)

/* Takes a sample, and tells whether it completes a window. When one ends, the next has already
 * begun: each push goes over just enough of its old samples to catch up by its end. */
static INLINE bool absorb(model_state *state, const model_value *sample)
{
    for (size_t k = 0; k < MODEL_CHANNELS; k++) {
        state->backlog[state->next][k] = sample[k];
    }
    state->next = state->next + 1 == BACKLOG ? 0 : state->next + 1;
    state->waiting++;
    for (size_t pace = (MODEL_WINDOW - 1) / MODEL_STRIDE + 1; pace > 0 && state->waiting > 0; pace--) {
        size_t behind = state->waiting--, next = state->next;
        accumulate(state, state->backlog[next < behind ? next + BACKLOG - behind : next - behind]);
    }
    return state->position == MODEL_WINDOW;
}
#else
/* Takes a sample, and tells whether it completes a window. */
static INLINE bool absorb(model_state *state, const model_value *sample)
{
    accumulate(state, sample);
    return state->position == MODEL_WINDOW;
}
#endif

#if USES_INTEGER_SAMPLES
static model_value running_mean(const struct model_running *own)
{
    return own->origin + average(own->total, MODEL_WINDOW);
}

/* The squares about a centre c are those about 0, less c (2 total - n c). */
static model_sum running_variance(const struct model_running *own)
{
    int64_t centre = average(own->total, MODEL_WINDOW);
    uint64_t excess = (uint64_t)centre * (uint64_t)(2 * own->total - MODEL_WINDOW * centre);
    return mean_square((int64_t)(own->squares - excess), MODEL_WINDOW);
}

static model_value running_slope(const struct model_running *own)
{
    const uint32_t n = MODEL_WINDOW;
    const int32_t limit = INT32_C(1) << 24;
    int32_t rise = average(6 * ((int64_t)(n + 1) * own->total - 2 * own->ramp), n * n - 1);
    return rise < -limit ? -limit : rise > limit ? limit : rise;
}
#else
static model_value running_mean(const struct model_running *own)
{
    return own->origin + own->mean;
}

static model_sum running_variance(const struct model_running *own)
{
    return average(own->scatter, MODEL_WINDOW);
}

static model_value running_slope(const struct model_running *own)
{
    const float n = (float)MODEL_WINDOW;
    return MODEL_WINDOW < 2 ? 0.0f : product(12.0f, own->trend) / (product(n, n) - 1.0f);
}
#endif

/* Writes a channel's next feature. */
static INLINE void put(model_state *state, size_t *place, model_value value)
{
    state->features[*place] = value;
    *place += MODEL_CHANNELS;
}

/* Completes the features of a whole window. */
static APART void finish(model_state *state)
{
    for (size_t k = 0; k < MODEL_CHANNELS; k++) {
        const struct model_running *own = state->running + k;
        size_t place = k;
#if USES_MEAN || USES_RMS
        model_value mean = running_mean(own);
#endif
#if USES_DEVIATION || USES_RMS
        model_sum variance = running_variance(own);
#endif
#if USES_MEAN
        put(state, &place, mean);
#endif
#if USES_DEVIATION
        put(state, &place, root_of(variance));
#endif
#if USES_MINIMUM
        put(state, &place, own->least);
#endif
#if USES_MAXIMUM
        put(state, &place, own->greatest);
#endif
#if USES_RMS
        put(state, &place, root_of(add_product(variance, mean, mean)));
#endif
#if USES_SLOPE
        put(state, &place, running_slope(own));
#endif
#if USES_CROSSINGS
        put(state, &place, (model_value)own->crossings);
#endif
#if USES_SEGMENTS
        for (size_t segment = 0; segment < SEGMENTS; segment++) {
            put(state, &place, plus(own->origin, state->features[place]));
        }
#endif
#if USES_SPECTRUM && !USES_SLICES
        for (size_t band = 0; band < BANDS; band++) {
            put(state, &place, logarithm(untapered(state->powers[k][band], FRAMES)));
        }
#endif
        diagnose(state, channels + k, own->present, own->least, own->greatest);
    }
    state->position = 0;
#if USES_OVERLAP
    state->waiting = BACKLOG - 1;
#endif
}

static void drop_windows(model_state *state)
{
    state->position = 0;
#if USES_OVERLAP
    state->next = 0;
    state->waiting = 0;
#endif
}
