/* Runs the words that it receives through the export called `model`, and sends all that comes out.
 *
 * The first word is 1 if a table's features are integers. Each sample of a log follows a word that
 * is 1 for a restart and 2 for a reset. With BRIEF it sends only what `aid emulate` asks for. */
#include "model.h"
#include "replay.h"

#if defined(MODEL_CHANNELS)
#define WIDTH MODEL_CHANNELS
#else
#define WIDTH MODEL_FEATURES
#endif

static model_state state;

static union {
    uint32_t bits[WIDTH];
    float floats[WIDTH];
    int32_t integers[WIDTH];
} row;

static bool receive_row(void)
{
    for (size_t k = 0; k < WIDTH; k++) {
        if (!receive(&row.bits[k])) {
            return false;
        }
    }
    return true;
}

static void send_bits(const void *numbers, size_t count)
{
    for (const uint8_t *byte = (const uint8_t *)numbers; count > 0; count--, byte += 4) {
        send((uint32_t)byte[3] << 24 | (uint32_t)byte[2] << 16 | (uint32_t)byte[1] << 8 | byte[0]);
    }
}

static void answer(model_status status, bool is_unfamiliar)
{
    send((uint32_t)status);
#if defined(MODEL_CHANNELS) && !defined(BRIEF)
    send_bits(state.features, MODEL_FEATURES);
#endif
    if (status != MODEL_TAGGED) {
        return;
    }
    send_bits(state.logits, 2 * MODEL_LABELS);
    send(is_unfamiliar);
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        send(state.tags[label]);
#if !defined(BRIEF)
        float probability = model_probability(&state, label);
        send_bits(&probability, 1);
#endif
#if defined(MODEL_CHANNELS)
        send(state.states[label]);
#endif
    }
#if defined(MODEL_CHANNELS)
    send(state.fault);
    send(state.fault_channel);
#endif
}

#if defined(UNFAMILIAR)
#define ASK(question) (status == MODEL_TAGGED && question)
#else
#define ASK(question) false
#endif

int main(void)
{
    uint32_t integers = 0;
    model_status status;
    bool is_unfamiliar;
#if defined(SELF_TEST)
    if (!model_self_test(&state)) {
        return 1;
    }
#endif
    receive(&integers);
#if defined(MODEL_CHANNELS)
    for (uint32_t boundary; receive(&boundary) && receive_row();) {
        if (boundary == 1) {
            model_restart(&state);
        } else if (boundary == 2) {
            model_reset(&state);
        }
        mark();
        status = model_push(&state, (const model_value *)(const void *)&row);
        is_unfamiliar = ASK(model_unfamiliar(&state));
        mark();
        if (status != MODEL_WAITING) {
            answer(status, is_unfamiliar);
        }
    }
#else
    while (receive_row()) {
#if defined(MODEL_MISSING) && !defined(BRIEF)
        if (integers) {
            mark();
            status = model_predict_integers(&state, row.integers);
            is_unfamiliar = ASK(model_unfamiliar_integers(row.integers));
            mark();
            answer(status, is_unfamiliar);
            continue;
        }
#endif
        mark();
        status = model_predict(&state, row.floats);
        is_unfamiliar = ASK(model_unfamiliar(row.floats));
        mark();
        answer(status, is_unfamiliar);
    }
#endif
    return 0;
}
