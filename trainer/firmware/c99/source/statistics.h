/* ---- Features of a series: one part of the window of one signal ---- */

/* A series, with what several features need of it. */
struct summary {
    const model_value *values, *end;
    uint32_t count;
    model_value mean;
    bool has_variance;
    model_sum variance;
};

/* The mean distance from `origin`. */
static APART model_value mean_from(model_value origin, const model_value *x, size_t count)
{
    const model_value *end = x + count;
    model_sum sum = 0;
    do {
        sum += minus(*x++, origin);
    } while (x != end);
    return average(sum, (uint32_t)count);
}

static void summarise(struct summary *own, const model_value *values, size_t count)
{
    own->values = values;
    own->end = values + count;
    own->count = (uint32_t)count;
    own->mean = plus(values[0], mean_from(values[0], values, count));
    own->has_variance = false;
}

/* The least and the greatest value. */
static APART void extremes(const model_value *x, const model_value *end, model_value both[2])
{
    model_value least = *x, greatest = *x;
    do {
        if (*x < least) {
            least = *x;
        } else if (*x > greatest) {
            greatest = *x;
        }
    } while (++x != end);
    both[0] = least;
    both[1] = greatest;
}

static model_value extreme(const struct summary *own, size_t which)
{
    model_value both[2];
    extremes(own->values, own->end, both);
    return both[which];
}

static APART model_sum variance_of(struct summary *own)
{
    if (!own->has_variance) {
        model_sum sum = 0;
        for (const model_value *x = own->values; x != own->end; x++) {
            sum = add_product(sum, minus(*x, own->mean), minus(*x, own->mean));
        }
        own->variance = mean_square(sum, own->count);
        own->has_variance = true;
    }
    return own->variance;
}

/* What `ratio` turns a distance from the mean into a standard score with. */
static model_sum inverse_deviation(struct summary *own)
{
    return reciprocal(root_of(variance_of(own)));
}

static APART model_sum plus_square(model_sum square, model_value x)
{
    return add_product(square, x, x);
}

/* log2 of a power plus the square of the noise floor. */
static model_value floored(model_sum power, model_value noise)
{
    return logarithm(plus_square(power, noise));
}

/* The rise over the whole series. */
static APART model_value slope(const struct summary *own)
{
    model_value weight = minus(0, (model_value)(6 * (own->count - 1)));
    model_sum sum = 0;
    if (own->count < 2) {
        return 0;
    }
    for (const model_value *x = own->values; x != own->end; x++) {
        sum = add_product(sum, weight, minus(*x, own->mean));
        weight = plus(weight, 12);
    }
    return saturated(average(sum, own->count * own->count - 1), 1);
}

static APART model_value skewness(struct summary *own)
{
    model_sum inverse = inverse_deviation(own), sum = 0;
    for (const model_value *x = own->values; x != own->end; x++) {
        model_value z = ratio(minus(*x, own->mean), inverse);
        sum = add_product(sum, z, squared_ratio(z));
    }
    return mean_ratio(sum, own->count);
}

/* As a logarithm, since one spike can raise it a hundredfold. */
static APART model_value kurtosis(struct summary *own)
{
    model_sum inverse = inverse_deviation(own), sum = 0;
    for (const model_value *x = own->values; x != own->end; x++) {
        model_value square = squared_ratio(ratio(minus(*x, own->mean), inverse));
        sum = add_product(sum, square, square);
    }
    return logarithm(mean_square(sum, own->count));
}

static APART model_value count_crossings(const struct summary *own, model_value level)
{
    bool was_below = own->values[0] < level;
    uint32_t count = 0;
    for (const model_value *x = own->values; x != own->end; x++) {
        if ((*x < level) != was_below) {
            was_below = !was_below;
            count++;
        }
    }
    return (model_value)count;
}

static APART model_value count_above(const struct summary *own, model_value level)
{
    uint32_t count = 0;
    for (const model_value *x = own->values; x != own->end; x++) {
        count += *x > level ? 1u : 0u;
    }
    return (model_value)count;
}

/* The mean product of the standard scores of two series, the first of which leads by `lag`. */
static APART model_value correlate(struct summary *own, struct summary *other, size_t lag)
{
    model_sum inverse = inverse_deviation(own), other_inverse = inverse_deviation(other), sum = 0;
    const model_value *y = other->values;
    for (const model_value *x = own->values + lag; x != own->end; x++, y++) {
        model_value z = ratio(minus(*x, own->mean), inverse);
        sum = add_product(sum, z, ratio(minus(*y, other->mean), other_inverse));
    }
    return mean_ratio(sum, own->count - (uint32_t)lag);
}

static model_value correlation(struct summary *own, const model_value *values)
{
    struct summary other;
    summarise(&other, values, (size_t)own->count);
    return correlate(own, &other, 0);
}

/* The mean square of half the difference between the means of two blocks in a row. It is the power
 * in about one octave, with no transform. */
static APART model_sum octave(const struct summary *own, size_t block)
{
    model_sum sum = 0;
    uint32_t pairs = 0;
    for (const model_value *x = own->values; (size_t)(own->end - x) / 2 >= block; x += 2 * block) {
        model_value early = mean_from(own->mean, x, block);
        sum = plus_square(sum, half(minus(early, mean_from(own->mean, x + block, block))));
        pairs++;
    }
    return mean_square(sum, pairs);
}
