/* The least program with an integer model, from samples to tags. */
#include "log_i16.h"

int main(void)
{
    log_i16_state state;
    const int32_t sample[LOG_I16_CHANNELS] = {1};
    uint8_t states[LOG_I16_LABELS];
    aid_window window;

    return log_i16_load(&state) || log_i16_self_test(&state) ||
           aid_push_integers(&state.model, sample, LOG_I16_CHANNELS, &window) ||
           aid_states(&state.model, states, LOG_I16_LABELS);
}
