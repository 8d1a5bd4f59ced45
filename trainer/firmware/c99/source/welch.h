/* ---- The spectrum of a series, by Welch's method ---- */

#define MEL_BANDS 16

/* What the state's powers are of. */
struct welch {
    size_t frame; /* 0 before the first. */
    uint32_t frames;
#if USES_CEPSTRUM
    bool has_levels;
    model_value levels[MEL_BANDS];
#endif
};

static APART void add_bins(model_state *state, size_t frame)
{
    const model_value *own = state->spectrum + 2, *mirror = state->spectrum + frame - 2;
    const size_t step = FRAME / frame;
    model_sum *total = state->powers + 1;
    for (size_t k = step; k < FRAME / 2; k += step, own += 2, mirror -= 2) {
        model_value re, im;
        unpack(own, mirror, k, &re, &im);
        *total++ += bin_power(re, im);
    }
}

/* Takes the spectrum, unless the state has it. The frames overlap by at least half, and are spread
 * so that the first starts the series and the last ends it. */
static void take_spectrum(model_state *state, struct welch *held, const struct summary *own,
                          size_t frame)
{
    if (held->frame == frame) {
        return;
    }
    uint32_t length = (uint32_t)frame, spare = own->count - length;
    uint32_t hops = (2 * spare + length - 1) / length;
    for (size_t bin = 0; bin < frame / 2; bin++) {
        state->powers[bin] = 0;
    }
    for (uint32_t hop = 0; hop <= hops; hop++) {
        taper(own->values + (hops > 0 ? hop * spare / hops : 0), 0, frame, state->spectrum);
        transform(state->spectrum, frame);
        add_bins(state, frame);
    }
    held->frame = frame;
    held->frames = hops + 1;
#if USES_CEPSTRUM
    held->has_levels = false;
#endif
}

/* log2 of the power from one bin up to another. */
static APART model_value band_level(const model_state *state, const struct welch *held,
                                    size_t first, size_t end, model_value noise)
{
    model_sum total = 0;
    for (size_t bin = first; bin < end; bin++) {
        total += state->powers[bin];
    }
    return floored(untapered(total, held->frames), noise);
}

/* One coefficient of the discrete cosine transform (type II) of the mel bands' levels. */
static model_value cepstrum(const model_state *state, struct welch *held, size_t coefficient,
                            model_value noise)
{
    model_value sum = 0;
    for (size_t band = 0; band < MEL_BANDS; band++) {
        size_t angle = coefficient * (2 * band + 1) % (4 * MEL_BANDS);
        if (!held->has_levels) {
            size_t first = READ_16(bands[band][0]), end = READ_16(bands[band][1]);
            held->levels[band] = band_level(state, held, first, end, noise);
        }
        sum = plus(sum, by_cosine(held->levels[band], cosine_at(angle * (FRAME / (4 * MEL_BANDS)))));
    }
    held->has_levels = true;
    return sum;
}
