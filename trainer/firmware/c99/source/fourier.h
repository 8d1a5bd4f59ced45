/* ---- The Fourier transform of a real frame, with each two values as one complex number ---- */

/* The samples in the longest frame. */
#define FRAME GIVEN_FRAME

/* cos(2 pi k / FRAME). */
static const uint32_t cosines[FRAME] ROM = {
#include "cosines.inc"
};

static INLINE model_value cosine_at(size_t k)
{
    return number_of(READ_32(cosines[k]));
}

static APART model_value frame_mean(const model_value *ring, size_t frame)
{
    model_sum sum = 0;
    for (const model_value *x = ring; x != ring + frame; x += 4) {
#if USES_INTEGER_SAMPLES
        sum += x[0] + x[1] + x[2] + x[3];
#else
        sum = sum + x[0] + x[1] + x[2] + x[3];
#endif
    }
    return average(sum, (uint32_t)frame);
}

/* Takes the mean out of a frame and applies the Hann window. The pairs go to `out` in bit-reversed
 * order, where each of the earlier half meets its twin of the later one: the transform's first stage. */
static APART void taper(const model_value *ring, size_t oldest, size_t frame, model_value *out)
{
    const model_value *early = ring + oldest, *late = ring + (frame / 2 - oldest);
    const model_value mean = frame_mean(ring, frame), gain = gain_of(frame);
    const size_t step = FRAME / frame;
    size_t place = 0;
    for (const uint32_t *at = cosines; at != cosines + FRAME / 2;) {
        model_value *to = out + place;
        for (int part = 0; part < 2; part++, to++, at += step) {
            model_value a = tapered(minus(*early++, mean), number_of(READ_32(at[0])), gain);
            model_value b = tapered(minus(*late++, mean), number_of(READ_32(at[FRAME / 2])), gain);
            to[0] = shed(plus(a, b));
            to[2] = shed(minus(a, b));
        }
        /* Counts in reverse: the carry runs downward. */
        size_t bit = frame / 2;
        for (; place & bit; bit /= 2) {
            place ^= bit;
        }
        place |= bit;
    }
}

/* Joins the complex number at `low` with x + iy, which came from `high`. */
static INLINE void butterfly(model_value *low, model_value *high, model_value x, model_value y)
{
    model_value re = low[0], im = low[1];
    low[0] = shed(plus(re, x));
    low[1] = shed(plus(im, y));
    high[0] = shed(minus(re, x));
    high[1] = shed(minus(im, y));
}

/* The same, after turning the number at `high` by the root with this index among the cosines. */
static INLINE void join(model_value *low, model_value *high, size_t k)
{
    model_value c = cosine_at(k), s = cosine_at(k + FRAME / 4), re = high[0], im = high[1];
    butterfly(low, high, minus(by_twiddle(re, c), by_twiddle(im, s)),
              plus(by_twiddle(re, s), by_twiddle(im, c)));
}

#if !USES_INTEGER_SAMPLES
#if defined(__ARM_FP) || defined(__riscv_flen) || defined(__SSE2__)
#define HAS_FPU true
#else
#define HAS_FPU false
#endif
#endif

/* Two stages at once for each four numbers, as an FPU has the registers to hold them in between. */
static INLINE void join_fours(model_value *first, size_t frame, size_t span, size_t k, bool is_turned)
{
    for (size_t at = 0; at < frame; at += 4 * span) {
        model_value *a = first + at, *b = a + span, *c = b + span, *d = c + span, held[8];
        held[0] = a[0], held[1] = a[1], held[2] = b[0], held[3] = b[1];
        held[4] = c[0], held[5] = c[1], held[6] = d[0], held[7] = d[1];
        if (is_turned) {
            join(held, held + 2, 2 * k);
            join(held + 4, held + 6, 2 * k);
            join(held, held + 4, k);
        } else {
            butterfly(held, held + 2, held[2], held[3]);
            butterfly(held + 4, held + 6, held[6], held[7]);
            butterfly(held, held + 4, held[4], held[5]);
        }
        join(held + 2, held + 6, k + FRAME / 4);
        a[0] = held[0], a[1] = held[1], b[0] = held[2], b[1] = held[3];
        c[0] = held[4], c[1] = held[5], d[0] = held[6], d[1] = held[7];
    }
}

/* The other stages of the radix-2 transform, by decimation in time. */
static APART void transform(model_value *values, size_t frame)
{
    size_t span = 4, turn = FRAME / 4;
#if !USES_INTEGER_SAMPLES
    for (; HAS_FPU && 2 * span < frame; span *= 4, turn /= 4) {
        join_fours(values, frame, span, 0, false);
        for (size_t offset = 2, k = turn / 2; offset < span; offset += 2, k += turn / 2) {
            join_fours(values + offset, frame, span, k, true);
        }
    }
#endif
    for (; span < frame; span *= 2, turn /= 2) {
        const model_value *end = values + frame;
        for (model_value *low = values; low != end; low += 2 * span) {
            butterfly(low, low + span, low[span], low[span + 1]);
        }
        for (size_t offset = 2, k = turn; offset < span; offset += 2, k += turn) {
            for (size_t at = offset; at < frame; at += 2 * span) {
                join(values + at, values + at + span, k);
            }
        }
    }
}

/* A bin of the real frame, from two of the transform and the index of its root among the cosines. */
static INLINE void unpack(const model_value *own, const model_value *mirror, size_t k,
                          model_value *re, model_value *im)
{
    model_value c = cosine_at(k), s = cosine_at(k + FRAME / 4);
    model_value x = shed(plus(own[1], mirror[1])), y = shed(minus(mirror[0], own[0]));
    *re = plus(shed(plus(own[0], mirror[0])), minus(by_twiddle(x, c), by_twiddle(y, s)));
    *im = plus(shed(minus(own[1], mirror[1])), plus(by_twiddle(x, s), by_twiddle(y, c)));
}

/* The first bin of each band, and the bin after its last. */
static const uint16_t bands[][2] ROM = {
#include "bands.inc"
};
