/* Makes each mistake that a caller can make. Buffers have their exact size, so that the address
 * sanitizer guards their ends. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log_f32.h"
#include "table_f32.h"
#include "table_i16.h"

static int failures;

#define EXPECT(expected, call)                                                      \
    do {                                                                            \
        aid_status status = (call);                                                 \
        if (status != (expected)) {                                                 \
            fprintf(stderr, "line %d: %s\n", __LINE__, aid_status_text(status));    \
            failures++;                                                             \
        }                                                                           \
    } while (0)
#define HOLDS(condition) EXPECT(AID_OK, (condition) ? AID_OK : -1)

static void loading(void)
{
    enum { SIZE = sizeof table_f32_file, WORDS = TABLE_F32_WORK_WORDS };
    const aid_engine *f32 = &aid_engine_f32;
    unsigned char *slot = malloc(SIZE + 4);
    uint32_t work[WORDS];
    aid_model model;
    aid_info info;

    EXPECT(AID_ERROR_NULL, table_f32_load(NULL));
    EXPECT(AID_ERROR_NULL, table_f32_self_test(NULL));
    EXPECT(AID_ERROR_NULL, aid_describe(NULL, SIZE, &info));
    EXPECT(AID_ERROR_NULL, aid_describe(table_f32_file, SIZE, NULL));
    EXPECT(AID_ERROR_NULL, aid_load(NULL, f32, table_f32_file, SIZE, work, WORDS));
    EXPECT(AID_ERROR_NULL, aid_load(&model, NULL, table_f32_file, SIZE, work, WORDS));
    EXPECT(AID_ERROR_NULL, aid_load(&model, f32, NULL, SIZE, work, WORDS));
    EXPECT(AID_ERROR_NULL, aid_load(&model, f32, table_f32_file, SIZE, NULL, WORDS));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_load(&model, f32, table_f32_file, SIZE, work, WORDS - 1));
    EXPECT(AID_ERROR_WEIGHTS, aid_load(&model, &aid_engine_i8, table_f32_file, SIZE, work, WORDS));
    EXPECT(AID_ERROR_NOT_A_MODEL, aid_load(&model, f32, "text", 4, work, WORDS));
    for (size_t size = 0; size < SIZE; size++) {
        EXPECT(AID_ERROR_TRUNCATED, aid_load(&model, f32, table_f32_file, size, work, WORDS));
    }
    memcpy(slot + 1, table_f32_file, SIZE);
    EXPECT(AID_ERROR_MISALIGNED, aid_load(&model, f32, slot + 1, SIZE, work, WORDS));
    memcpy(slot, table_f32_file, SIZE);
    EXPECT(AID_OK, aid_load(&model, f32, slot, SIZE + 4, work, WORDS));
    EXPECT(AID_OK, aid_describe(slot, SIZE + 4, &info));
    HOLDS(info.bytes == SIZE && info.work_words == WORDS && info.stream_words == 0);
    HOLDS(info.schema_hash == TABLE_F32_SCHEMA_HASH && info.weights == AID_WEIGHTS_F32);

    /* What an upload has not reached is still erased. */
    memset(slot + SIZE / 2, 0xFF, SIZE / 2);
    EXPECT(AID_ERROR_DAMAGED, aid_load(&model, f32, slot, SIZE, work, WORDS));
    EXPECT(AID_ERROR_NOT_LOADED, aid_restart(&model));
    slot[4] = 3;
    EXPECT(AID_ERROR_VERSION, aid_describe(slot, SIZE, &info));
    free(slot);
}

static void predicting(void)
{
    static table_f32_state floats;
    static table_i16_state integers;
    aid_model *model = &floats.model;
    float x[5] = {60, 2, 3, 4, 5}, probabilities[3];
    const int32_t whole[5] = {60, 2, 3, 4, 5};
    uint32_t bits[6], whole_bits[6];
    uint64_t memory[1];
    bool tags[3];
    char name[4];

    EXPECT(AID_ERROR_NOT_LOADED, aid_predict(model, x, 5));
    EXPECT(AID_OK, table_f32_load(&floats));
    EXPECT(AID_ERROR_NO_PREDICTION, aid_tags(model, tags, 3));
    EXPECT(AID_ERROR_NULL, aid_predict(NULL, x, 5));
    EXPECT(AID_ERROR_INPUT_LENGTH, aid_predict(model, x, 4));
    EXPECT(AID_ERROR_WEIGHTS, aid_predict_integers(model, whole, 5));
    EXPECT(AID_ERROR_INPUT_LENGTH, aid_unfamiliar(model, x, 4, tags));
    EXPECT(AID_ERROR_NULL, aid_unfamiliar(model, x, 5, NULL));
    EXPECT(AID_ERROR_NOT_STARTED, aid_window_unfamiliar(model, tags));
    EXPECT(AID_OK, aid_unfamiliar_integers(model, whole, 5, tags));
    HOLDS(!tags[0]);
    EXPECT(AID_ERROR_NO_WINDOW, aid_start(model, memory, 1));

    EXPECT(AID_OK, aid_predict(model, x, 5));
    EXPECT(AID_ERROR_NULL, aid_tags(model, NULL, 3));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_tags(model, tags, 2));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_probabilities(model, probabilities, 2));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_sum_bits(model, bits, 5));
    EXPECT(AID_ERROR_NULL, aid_predict(model, NULL, 5));
    EXPECT(AID_ERROR_NO_PREDICTION, aid_tags(model, tags, 3));
    x[1] = INFINITY;
    EXPECT(AID_ERROR_NOT_FINITE, aid_predict(model, x, 5));
    x[1] = 2;

    EXPECT(AID_ERROR_NULL, aid_label_name(model, 0, NULL, 4));
    EXPECT(AID_ERROR_INDEX, aid_label_name(model, 3, name, 4));
    EXPECT(AID_ERROR_INDEX, aid_input_name(model, SIZE_MAX, name, 4));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_label_name(model, TABLE_F32_LABEL_HOT, name, 3));
    EXPECT(AID_OK, aid_label_name(model, TABLE_F32_LABEL_HOT, name, 4));
    HOLDS(strcmp(name, "hot") == 0);

    EXPECT(AID_OK, table_i16_load(&integers));
    EXPECT(AID_OK, aid_predict(&integers.model, x, 5));
    EXPECT(AID_OK, aid_sum_bits(&integers.model, bits, 6));
    EXPECT(AID_OK, aid_predict_integers(&integers.model, whole, 5));
    EXPECT(AID_OK, aid_sum_bits(&integers.model, whole_bits, 6));
    HOLDS(memcmp(bits, whole_bits, sizeof bits) == 0);

    /* The checksum that names the model, then one case: its input, sums and tags. */
    uint32_t cases[1 + 5 + 6 + 3] = {table_i16_file[sizeof table_i16_file / 4 - 1]};
    EXPECT(AID_OK, aid_tags(&integers.model, tags, 3));
    memcpy(cases + 1, x, sizeof x);
    memcpy(cases + 6, bits, sizeof bits);
    for (int label = 0; label < 3; label++) {
        cases[12 + label] = tags[label];
    }
    EXPECT(AID_OK, aid_self_test(&integers.model, cases, 15));
    EXPECT(AID_ERROR_OTHER_MODEL, aid_self_test(model, cases, 15));
    for (size_t words = 0; words < 15; words++) {
        EXPECT(AID_ERROR_OTHER_MODEL, aid_self_test(&integers.model, cases, words));
    }
    for (int word = 6; word < 15; word++) {
        cases[word] ^= 1;
        EXPECT(AID_ERROR_SELF_TEST, aid_self_test(&integers.model, cases, 15));
        cases[word] ^= 1;
    }
}

static void streaming(void)
{
    static log_f32_state state;
    aid_model *model = &state.model;
    const float sample[LOG_F32_CHANNELS] = {0};
    const int32_t whole[LOG_F32_CHANNELS] = {0};
    uint8_t states[3];
    bool unfamiliar;
    aid_window window;
    aid_info info;

    EXPECT(AID_OK, aid_describe(log_f32_file, sizeof log_f32_file, &info));
    HOLDS(info.stream_words == LOG_F32_STREAM_WORDS && info.trigger == LOG_F32_TRIGGER);
    HOLDS(info.window == 64 && info.stride == 32 && info.rate == 800 && LOG_F32_RATE == 800);

    EXPECT(AID_OK, log_f32_load(&state));
    EXPECT(AID_ERROR_NULL, aid_start(model, NULL, LOG_F32_STREAM_WORDS));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_start(model, state.stream, LOG_F32_STREAM_WORDS - 1));
    EXPECT(AID_ERROR_SAMPLE_TYPE, aid_start_integers(model, state.stream, LOG_F32_STREAM_WORDS));
    EXPECT(AID_ERROR_NOT_STARTED, aid_push(model, sample, LOG_F32_CHANNELS, &window));
    EXPECT(AID_ERROR_NOT_STARTED, aid_states(model, states, 3));
    EXPECT(AID_ERROR_NOT_STARTED, aid_reset(model));
    EXPECT(AID_ERROR_NOT_STARTED, log_f32_self_test(&state));

    EXPECT(AID_OK, aid_start(model, state.stream, LOG_F32_STREAM_WORDS));
    EXPECT(AID_ERROR_NULL, aid_push(model, NULL, LOG_F32_CHANNELS, &window));
    EXPECT(AID_ERROR_NULL, aid_push(model, sample, LOG_F32_CHANNELS, NULL));
    EXPECT(AID_ERROR_INPUT_LENGTH, aid_push(model, sample, LOG_F32_CHANNELS - 1, &window));
    EXPECT(AID_ERROR_SAMPLE_TYPE, aid_push_integers(model, whole, LOG_F32_CHANNELS, &window));
    EXPECT(AID_ERROR_SHORT_BUFFER, aid_states(model, states, 2));
    for (int pushed = 1; pushed <= 10 + LOG_F32_WINDOW; pushed++) {
        EXPECT(AID_OK, aid_push(model, sample, LOG_F32_CHANNELS, &window));
        HOLDS(window.complete == (pushed == 10 + LOG_F32_WINDOW));
        EXPECT(window.complete ? AID_OK : AID_ERROR_NO_PREDICTION,
               aid_window_unfamiliar(model, &unfamiliar));
        EXPECT(AID_OK, pushed == 10 ? aid_restart(model) : AID_OK);
    }
}

int main(void)
{
    loading();
    predicting();
    streaming();
    return failures;
}
