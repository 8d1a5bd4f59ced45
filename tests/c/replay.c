/* Runs every kept model in one program, and prints a line for each example: the bits of its sums,
 * those of its probabilities, its tags, its fault and its flag. It needs no C library.
 *
 * The test writes `models.h`, whose MODELS names each model and its rows. */
#include "models.h"

enum { LABELS = 3, LONGEST = 8 };

void print(const char *text);

static void print_word(uint32_t word)
{
    char text[10];
    for (int digit = 0; digit < 8; digit++) {
        text[digit] = "0123456789abcdef"[(word >> (28 - 4 * digit)) & 15];
    }
    text[8] = ' ';
    text[9] = 0;
    print(text);
}

static void check(aid_status status)
{
    if (status != AID_OK) {
        print(aid_status_text(status));
        print("\n");
    }
}

static void report(const aid_model *model, const aid_window *window, bool unfamiliar)
{
    uint32_t sums[2 * LABELS];
    union {
        float values[LABELS];
        uint32_t bits[LABELS];
    } probabilities;
    bool tags[LABELS];
    uint8_t states[LABELS];

    check(aid_sum_bits(model, sums, 2 * LABELS));
    check(aid_probabilities(model, probabilities.values, LABELS));
    check(window ? aid_states(model, states, LABELS) : aid_tags(model, tags, LABELS));
    for (int sum = 0; sum < 2 * LABELS; sum++) {
        print_word(sums[sum]);
    }
    for (size_t label = 0; label < LABELS; label++) {
        print_word(probabilities.bits[label]);
    }
    for (size_t label = 0; label < LABELS; label++) {
        char name[32];
        int state = window ? states[label] : tags[label];
        check(aid_label_name(model, label, name, sizeof name));
        if (state != AID_OFF) {
            print(state == AID_ON ? "=" : state == AID_TURNED_ON ? "+" : "-");
            print(name);
        }
    }
    if (window && window->fault != AID_FAULT_NONE) {
        char name[32];
        check(aid_input_name(model, window->channel, name, sizeof name));
        print(window->fault == AID_FAULT_STUCK ? " stuck " : " faulty ");
        print(name);
    }
    print(unfamiliar ? " unfamiliar\n" : "\n");
}

static void replay(aid_model *model, const aid_info *info, const uint32_t *cells, size_t count)
{
    size_t width = info->samples == AID_SAMPLES_NONE ? info->features : info->channels;
    for (size_t start = 0; start < count; start += width) {
        union {
            uint32_t bits[LONGEST];
            float floats[LONGEST];
            int32_t integers[LONGEST];
        } row;
        aid_window window;
        bool unfamiliar = false;
        for (size_t cell = 0; cell < width; cell++) {
            row.bits[cell] = cells[start + cell];
        }
        if (info->samples == AID_SAMPLES_NONE) {
            check(aid_predict(model, row.floats, width));
            check(aid_unfamiliar(model, row.floats, width, &unfamiliar));
            report(model, NULL, unfamiliar);
            continue;
        }
        check(info->samples == AID_SAMPLES_FLOAT
                  ? aid_push(model, row.floats, width, &window)
                  : aid_push_integers(model, row.integers, width, &window));
        if (window.complete) {
            check(aid_window_unfamiliar(model, &unfamiliar));
            report(model, &window, unfamiliar);
        }
    }
}

#define REPLAY(name)                                                            \
    {                                                                           \
        name##_state state;                                                     \
        aid_info info;                                                          \
        check(aid_describe(name##_file, sizeof name##_file, &info));            \
        check(name##_load(&state));                                             \
        check(name##_self_test(&state));                                        \
        replay(&state.model, &info, name##_cells, sizeof name##_cells / 4);     \
    }

int main(void)
{
    MODELS(REPLAY)
    return 0;
}
