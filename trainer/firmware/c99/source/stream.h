/* ---- From samples to debounced tags ---- */

struct alarm {
    uint32_t release; /* While the label is on, a window has it if its logit is above this. */
    uint8_t on_after, off_after; /* So many windows in a row turn it on, and off. */
};

static const struct alarm alarms[MODEL_LABELS] ROM = {
#include "alarms.inc"
};

static void debounce(model_state *state)
{
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        bool on = state->states[label] % 2 != 0, has = state->tags[label];
        state->states[label] = (uint8_t)(on ? MODEL_ON : MODEL_OFF);
        if (holds(state->fault)) {
            continue;
        }
#if USES_ALARMS
        const struct alarm *own = alarms + label;
        const uint8_t on_after = READ_8(own->on_after), off_after = READ_8(own->off_after);
        has = has || (on && order(word_of(ranking(state, label))) > order(READ_32(own->release)));
#else
        const uint8_t on_after = GIVEN_ON_AFTER, off_after = GIVEN_OFF_AFTER;
#endif
        state->streaks[label] = (uint8_t)(has == on ? 0 : state->streaks[label] + 1);
        if (state->streaks[label] == (on ? off_after : on_after)) {
            state->states[label] = (uint8_t)(on ? MODEL_TURNED_OFF : MODEL_TURNED_ON);
            state->streaks[label] = 0;
        }
    }
}

static APART model_status conclude(model_state *state)
{
#if USES_SKIP
    state->skip = MODEL_STRIDE - MODEL_WINDOW;
#endif
    state->fault = MODEL_FAULT_NONE;
    state->fault_channel = 0;
    finish(state);
    model_status status = predict(state, state->features);
    if (status == MODEL_TAGGED) {
        debounce(state);
    }
    return status;
}

model_status model_push(model_state *state, const model_value sample[MODEL_CHANNELS])
{
#if USES_SKIP
    if (state->skip > 0) {
        state->skip--;
        return MODEL_WAITING;
    }
#endif
    return absorb(state, sample) ? conclude(state) : MODEL_WAITING;
}

void model_restart(model_state *state)
{
    drop_windows(state);
#if USES_SKIP
    state->skip = 0;
#endif
}

void model_reset(model_state *state)
{
    model_restart(state);
    for (size_t label = 0; label < MODEL_LABELS; label++) {
        state->states[label] = MODEL_OFF;
        state->streaks[label] = 0;
    }
}
