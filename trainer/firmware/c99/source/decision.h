/* ---- From logits to tags ---- */

#if USES_PRUNED
/* For each label, how many labels see it, and then which. */
static const uint16_t seen_by[] ROM = {
#include "seen_by.inc"
};
#endif

/* For each label, the weights with which h2's labels see it. */
static const uint32_t label_weights[] ROM = {
#include "label_weights.inc"
};

#if USES_PROBABILITIES
/* What h2 is given for a label. */
typedef float feed;

static INLINE model_logit weigh(uint32_t weight, feed given)
{
    return product(float_of(weight), given);
}

static INLINE bool is_given(feed given)
{
    return exceeds(given, 0.0f);
}
#else
/* What h2 is given for a label. */
typedef bool feed;

static INLINE model_logit weigh(uint32_t weight, feed given)
{
    (void)given;
    return logit_of(weight);
}

static INLINE bool is_given(feed given)
{
    return given;
}
#endif

/* Adds the weights of each label that is given as anything but zero. */
static void add_labels(const feed *given, model_logit *dependent)
{
    const uint32_t *weight = label_weights;
#if USES_PRUNED
    const uint16_t *list = seen_by;
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        size_t count = READ_16(list[0]);
        for (size_t k = 0; k < count && is_given(given[label]); k++) {
            model_logit *logit = dependent + READ_16(list[1 + k]);
            *logit = logit_plus(*logit, weigh(READ_32(weight[k]), given[label]));
        }
        list += 1 + count;
        weight += count;
    }
#else
    for (size_t label = 0; label < MODEL_LABELS; label++, weight += MODEL_LABELS) {
        if (is_given(given[label])) {
            for (size_t k = 0; k < MODEL_LABELS; k++) {
                dependent[k] = logit_plus(dependent[k], weigh(READ_32(weight[k]), given[label]));
            }
        }
    }
#endif
}

/* Lets h2 see what h1 says of the labels. */
static void complete_dependent(const model_logit *independent, model_logit *dependent)
{
    feed given[MODEL_LABELS];
    for (size_t label = 0; label < MODEL_LABELS; label++) {
#if USES_PROBABILITIES
        given[label] = sigmoid(independent[label]);
#else
        given[label] = is_greater(independent[label], 0);
#endif
    }
#if USES_REPEATED
    /* The labels that h2 then puts above zero join them, until none does. */
    bool joined[MODEL_LABELS], any = true;
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        joined[label] = given[label];
    }
    while (any) {
        add_labels(given, dependent);
        any = false;
        for (size_t label = 0; label < MODEL_LABELS; label++) {
            given[label] = !joined[label] && is_greater(dependent[label], 0);
            if (given[label]) {
                joined[label] = any = true;
            }
        }
    }
#else
    add_labels(given, dependent);
#endif
}

/* For each label, what the logits of h1 and h2 must exceed. */
static const uint32_t thresholds[] ROM = {
#include "thresholds.inc"
};

/* How far a label's logit of h1 (0) or h2 (1) is above its threshold. */
static INLINE model_logit lead(const model_state *state, size_t label, size_t which)
{
    model_logit threshold = logit_of(READ_32(thresholds[2 * label + which]));
    return logit_minus(state->logits[which * MODEL_LABELS + label], threshold);
}

/* Sets a label's tag by itself, and gives its margin. */
static INLINE model_logit aggregate(model_state *state, size_t label)
{
#if USES_OR
    model_logit a = lead(state, label, 0), b = lead(state, label, 1);
    state->tags[label] = is_greater(a, 0) || is_greater(b, 0);
    return is_greater(b, a) ? b : a;
#elif USES_BLEND
    model_logit a = lead(state, label, 0), b = lead(state, label, 1);
#if USES_FLOAT_WEIGHTS
    const float share = float_of(GIVEN_SHARE);
    model_logit margin = product(1.0f - share, a) + product(share, b);
#else
    const uint32_t share = GIVEN_SHARE; /* Of 2^14. */
    model_logit margin = multiple(logit_plus(rescale(a, 16384 - share), rescale(b, share)), 4);
#endif
    state->tags[label] = is_greater(margin, 0) && (is_greater(a, 0) || is_greater(b, 0));
    return margin;
#else
#if USES_AND
    model_logit a = lead(state, label, 0), b = lead(state, label, 1);
    model_logit margin = is_greater(a, b) ? b : a;
#elif USES_H1_ALONE
    model_logit margin = lead(state, label, 0);
#else
    model_logit margin = lead(state, label, 1);
#endif
    state->tags[label] = is_greater(margin, 0);
    return margin;
#endif
}

/* Stands for no label. */
#define NOBODY ((size_t)MODEL_LABELS)

/* Of the best label so far and a later one, the first with the larger margin. */
static INLINE size_t better(const model_logit *margins, size_t best, size_t label)
{
#if USES_FLOAT_WEIGHTS
    if (best == NOBODY && is_nan(margins[label])) {
        return NOBODY;
    }
#endif
    return best == NOBODY || is_greater(margins[label], margins[best]) ? label : best;
}

#if USES_AT_LEAST_ONE
/* The label with the largest margin is always on. */
static void apply_rule(const model_logit *margins, bool *tags)
{
    size_t best = NOBODY;
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        best = better(margins, best, label);
    }
    if (best != NOBODY) {
        tags[best] = true;
    }
}
#elif USES_BEST_KNOWN
/* The label sets seen in training: each one's length, and then its labels. */
static const uint16_t known_sets[] ROM = {
#include "label_sets.inc"
};

static const uint32_t priors[] ROM = {
#include "priors.inc"
};

/* The tags are the first known set with the largest sum of its prior and its margins. */
static void apply_rule(const model_logit *margins, bool *tags)
{
    const uint16_t *set = known_sets, *best = NULL;
#if USES_FLOAT_WEIGHTS
    float total, largest = 0.0f;
#else
    int64_t total, largest = 0;
#endif
    for (size_t k = 0; k < sizeof priors / sizeof *priors; k++) {
        size_t count = READ_16(set[0]);
        total = logit_of(READ_32(priors[k]));
        for (size_t member = 1; member <= count; member++) {
            total += margins[READ_16(set[member])];
        }
#if USES_FLOAT_WEIGHTS
        if (best ? exceeds(total, largest) : !is_nan(total)) {
#else
        if (!best || total > largest) {
#endif
            best = set;
            largest = total;
        }
        set += 1 + count;
    }
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        tags[label] = false;
    }
    for (size_t member = best ? READ_16(best[0]) : 0u; member > 0; member--) {
        tags[READ_16(best[member])] = true;
    }
}
#elif USES_EXCLUSIVE
/* Lists, each its length and then its labels. First, for each label, those that it rules out. Then
 * the groups of which one label always holds. */
static const uint16_t exclusions[] ROM = {
#include "label_sets.inc"
};

enum { WANTED = 1, RULED_OUT = 2, CHOSEN = 4 };

static const uint16_t *exclusion_list(size_t which)
{
    const uint16_t *list = exclusions;
    for (; which > 0; which--) {
        list += (size_t)1 + READ_16(list[0]);
    }
    return list;
}

static void choose(size_t label, uint8_t *marks)
{
    const uint16_t *list = exclusion_list(label);
    for (size_t member = READ_16(list[0]); member > 0; member--) {
        marks[READ_16(list[member])] |= RULED_OUT;
    }
    marks[label] |= CHOSEN;
}

/* Each required group gets its best label first. The other labels follow by falling margin. */
static void apply_rule(const model_logit *margins, bool *tags)
{
    const uint16_t *end = exclusions + sizeof exclusions / sizeof *exclusions;
    uint8_t marks[MODEL_LABELS];
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        marks[label] = (uint8_t)(tags[label] ? WANTED : 0);
    }
    for (const uint16_t *group = exclusion_list(MODEL_LABELS); group != end;) {
        size_t best = NOBODY, count = READ_16(group[0]);
        for (size_t member = 1; member <= count; member++) {
            size_t label = READ_16(group[member]);
            best = marks[label] & RULED_OUT ? best : better(margins, best, label);
        }
        if (best != NOBODY) {
            choose(best, marks);
        }
        group += 1 + count;
    }
    for (;;) {
        size_t best = NOBODY;
        for (size_t label = 0; label < MODEL_LABELS; label++) {
            best = marks[label] == WANTED ? better(margins, best, label) : best;
        }
        if (best == NOBODY) {
            break;
        }
        choose(best, marks);
    }
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        tags[label] = marks[label] >= CHOSEN;
    }
}
#endif

/* Fills the state's logits and tags. The rows' logits are then overwritten. */
static void decide(model_state *state, model_logit *logits)
{
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        state->logits[label] = logits[label];
        state->logits[MODEL_LABELS + label] = logits[ROWS - MODEL_LABELS + label];
    }
#if USES_DEPENDENT
    complete_dependent(state->logits, state->logits + MODEL_LABELS);
#endif
    for (size_t label = 0; label < MODEL_LABELS; label++) {
#if USES_AT_LEAST_ONE || USES_BEST_KNOWN || USES_EXCLUSIVE
        logits[label] = aggregate(state, label);
    }
    apply_rule(logits, state->tags);
#else
        aggregate(state, label);
    }
#endif
}

/* An integer that rises with the logit that has these bits. */
static INLINE int32_t order(uint32_t bits)
{
#if USES_FLOAT_WEIGHTS
    return (int32_t)(bits >= SIGN ? bits ^ LARGEST : bits);
#else
    return (int32_t)bits;
#endif
}

/* The logit behind a label's probability. */
static model_logit ranking(const model_state *state, size_t label)
{
#if USES_H1_ALONE
    return state->logits[label];
#elif USES_H2_ALONE
    return state->logits[MODEL_LABELS + label];
#else
    model_logit first = state->logits[label], second = state->logits[MODEL_LABELS + label];
    return order(word_of(second)) > order(word_of(first)) ? second : first;
#endif
}

float model_probability(const model_state *state, size_t label)
{
    if (label >= MODEL_LABELS) {
        return 0.0f;
    }
#if USES_FLOAT_WEIGHTS
    return sigmoid(ranking(state, label));
#else
    return sigmoid(product((float)ranking(state, label), float_of(GIVEN_UNIT)));
#endif
}
