/* ---- The self-test ---- */

/* For each case its input, the bits of its logits on the host, and its tags. */
static const uint32_t cases[] ROM = {
#include "cases.inc"
};

/* Through `volatile`, or the compiler could work out the answers and the chip be asked nothing. */
static uint32_t next_word(const uint32_t *volatile *cursor)
{
    const uint32_t *word = *cursor;
    *cursor = word + 1;
    return READ_32(*word);
}

bool model_self_test(model_state *state)
{
    const uint32_t *volatile cursor = cases;
    bool agrees = true;
    while (agrees && cursor != cases + sizeof cases / sizeof *cases) {
#if USES_STREAM
        model_reset(state);
        for (size_t t = 0; t < MODEL_WINDOW; t++) {
            model_value sample[MODEL_CHANNELS];
            for (size_t k = 0; k < MODEL_CHANNELS; k++) {
                sample[k] = number_of(next_word(&cursor));
            }
            agrees = model_push(state, sample) == MODEL_TAGGED;
        }
#else
        float features[MODEL_FEATURES];
        for (size_t k = 0; k < MODEL_FEATURES; k++) {
            features[k] = float_of(next_word(&cursor));
        }
        agrees = model_predict(state, features) == MODEL_TAGGED;
#endif
        for (size_t row = 0; row < 2 * MODEL_LABELS; row++) {
            agrees = agrees && word_of(state->logits[row]) == next_word(&cursor);
        }
        for (size_t label = 0; label < MODEL_LABELS; label++) {
            agrees = agrees && state->tags[label] == (next_word(&cursor) != 0);
        }
    }
#if USES_STREAM
    model_reset(state);
#endif
    return agrees;
}
