/* A program written against the first release. It states each declaration of that release's
 * headers, for the compiler to compare with today's, and then calls each function. Change none. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "aid.h"
#include "log_f32.h"
#include "log_i16.h"
#include "table_i8.h"

#define HOLDS(condition) static_assert(condition, #condition)
/* A declaration of our own would hide the loss of the header's. */
#define DECLARED(name, ...) static_assert(_Generic(&name, __VA_ARGS__: 1, default: 0), #name)
#define FUNCTION(name, ...) DECLARED(name, aid_status (*)(__VA_ARGS__))
#define SAME_SIZE(type) HOLDS(sizeof(type) == sizeof(struct released_##type) && \
                              _Alignof(type) == _Alignof(struct released_##type))
#define FIELD(type, name, ...) \
    DECLARED(((type *)0)->name, __VA_ARGS__); \
    HOLDS(offsetof(type, name) == offsetof(struct released_##type, name))

/* aid.h --------------------------------------------------------------------------------------- */

HOLDS(_Generic((aid_status)0, int32_t: 1, default: 0));
HOLDS(AID_OK == 0 && AID_ERROR_NULL == 1 && AID_ERROR_MISALIGNED == 2);
HOLDS(AID_ERROR_SHORT_BUFFER == 3 && AID_ERROR_NOT_A_MODEL == 4 && AID_ERROR_VERSION == 5);
HOLDS(AID_ERROR_TRUNCATED == 6 && AID_ERROR_DAMAGED == 7 && AID_ERROR_WEIGHTS == 8);
HOLDS(AID_ERROR_NOT_LOADED == 9 && AID_ERROR_INPUT_LENGTH == 10 && AID_ERROR_NOT_FINITE == 11);
HOLDS(AID_ERROR_OVERFLOW == 12 && AID_ERROR_NO_PREDICTION == 13 && AID_ERROR_NO_WINDOW == 14);
HOLDS(AID_ERROR_SAMPLE_TYPE == 15 && AID_ERROR_NOT_STARTED == 16 && AID_ERROR_INDEX == 17);
HOLDS(AID_ERROR_OTHER_MODEL == 18 && AID_ERROR_SELF_TEST == 19);
HOLDS(AID_WEIGHTS_F32 == 0 && AID_WEIGHTS_I16 == 1 && AID_WEIGHTS_I8 == 2);
HOLDS(AID_SAMPLES_NONE == 0 && AID_SAMPLES_FLOAT == 1 && AID_SAMPLES_INTEGER == 2);
HOLDS(AID_TRIGGER_NOT_NEEDED == 0 && AID_TRIGGER_NEEDED == 1 && AID_TRIGGER_UNKNOWN == 2);
HOLDS(AID_FAULT_NONE == 0 && AID_FAULT_MISSING == 1);
HOLDS(AID_FAULT_STUCK == 2 && AID_FAULT_OUT_OF_RANGE == 3);
HOLDS(AID_OFF == 0 && AID_ON == 1 && AID_TURNED_OFF == 2 && AID_TURNED_ON == 3);
HOLDS(AID_MISSING == INT32_MIN);

struct released_aid_info {
    size_t bytes, features, labels, work_words, stream_words, channels, window, stride;
    float rate;
    uint32_t schema_hash;
    uint8_t weights, samples, trigger;
};
SAME_SIZE(aid_info);
FIELD(aid_info, bytes, size_t *);
FIELD(aid_info, features, size_t *);
FIELD(aid_info, labels, size_t *);
FIELD(aid_info, work_words, size_t *);
FIELD(aid_info, stream_words, size_t *);
FIELD(aid_info, channels, size_t *);
FIELD(aid_info, window, size_t *);
FIELD(aid_info, stride, size_t *);
FIELD(aid_info, rate, float *);
FIELD(aid_info, schema_hash, uint32_t *);
FIELD(aid_info, weights, uint8_t *);
FIELD(aid_info, samples, uint8_t *);
FIELD(aid_info, trigger, uint8_t *);

struct released_aid_window {
    bool complete;
    uint8_t fault;
    size_t channel;
};
SAME_SIZE(aid_window);
FIELD(aid_window, complete, bool *);
FIELD(aid_window, fault, uint8_t *);
FIELD(aid_window, channel, size_t *);

struct released_aid_model {
    uintptr_t opaque[128];
};
SAME_SIZE(aid_model);

DECLARED(aid_engine_f32, const aid_engine *);
DECLARED(aid_engine_i16, const aid_engine *);
DECLARED(aid_engine_i8, const struct aid_engine *);
DECLARED(aid_status_text, const char *(*)(aid_status));
FUNCTION(aid_describe, const void *, size_t, struct aid_info *);
FUNCTION(aid_load, struct aid_model *, const aid_engine *, const void *, size_t, uint32_t *,
         size_t);
FUNCTION(aid_label_name, const aid_model *, size_t, char *, size_t);
FUNCTION(aid_input_name, const aid_model *, size_t, char *, size_t);
FUNCTION(aid_self_test, aid_model *, const uint32_t *, size_t);
FUNCTION(aid_predict, aid_model *, const float *, size_t);
FUNCTION(aid_predict_integers, aid_model *, const int32_t *, size_t);
FUNCTION(aid_tags, const aid_model *, bool *, size_t);
FUNCTION(aid_probabilities, const aid_model *, float *, size_t);
FUNCTION(aid_sum_bits, const aid_model *, uint32_t *, size_t);
FUNCTION(aid_start, aid_model *, uint64_t *, size_t);
FUNCTION(aid_start_integers, aid_model *, uint64_t *, size_t);
FUNCTION(aid_push, aid_model *, const float *, size_t, struct aid_window *);
FUNCTION(aid_push_integers, aid_model *, const int32_t *, size_t, aid_window *);
FUNCTION(aid_states, const aid_model *, uint8_t *, size_t);
FUNCTION(aid_restart, aid_model *);
FUNCTION(aid_reset, aid_model *);

/* The header of a table's model --------------------------------------------------------------- */

#if TABLE_I8_FEATURES != 5 || TABLE_I8_LABELS != 3 || TABLE_I8_NAME_BYTES != 12 || \
    TABLE_I8_WORK_WORDS != 17 || TABLE_I8_SCHEMA_HASH != 0xaaeb7865u
#error "a macro of table_i8.h has changed"
#endif
HOLDS((enum table_i8_label)0 == TABLE_I8_LABEL_HOT && TABLE_I8_LABEL_LEAKING == 2);
HOLDS((enum table_i8_input)0 == TABLE_I8_INPUT_TEMPERATURE && TABLE_I8_INPUT_FLOW == 4);

struct released_table_i8_state {
    aid_model model;
    uint32_t work[17];
};
SAME_SIZE(table_i8_state);
FIELD(table_i8_state, model, aid_model *);
FIELD(table_i8_state, work, uint32_t (*)[17]);
DECLARED(table_i8_file, const uint32_t (*)[118]);
FUNCTION(table_i8_load, struct table_i8_state *);
FUNCTION(table_i8_self_test, table_i8_state *);

/* What a log's model adds --------------------------------------------------------------------- */

#if LOG_I16_CHANNELS != 3 || LOG_I16_WINDOW != 64 || LOG_I16_STRIDE != 32 || \
    LOG_I16_STREAM_WORDS != 254 || LOG_F32_STREAM_WORDS != 236
#error "a macro of log_i16.h or log_f32.h has changed"
#endif
HOLDS(LOG_I16_TRIGGER == AID_TRIGGER_NOT_NEEDED && LOG_I16_INPUT_PRESSURE == 2);
HOLDS(_Generic(LOG_I16_RATE, float: 1, default: 0));

struct released_log_i16_state {
    aid_model model;
    uint32_t work[72];
    uint64_t stream[254];
};
SAME_SIZE(log_i16_state);
FIELD(log_i16_state, stream, uint64_t (*)[254]);

/* The library agrees with the headers --------------------------------------------------------- */

static void describing(void)
{
    aid_info info;

    assert(aid_describe(log_i16_file, sizeof log_i16_file, &info) == AID_OK);
    assert(info.bytes == 2592 && info.features == 60 && info.labels == 3);
    assert(info.work_words == 72 && info.stream_words == 254 && info.schema_hash == 0x4e83e210u);
    assert(info.channels == 3 && info.window == 64 && info.stride == 32);
    assert(info.rate == 800 && LOG_I16_RATE == 800 && info.trigger == AID_TRIGGER_NOT_NEEDED);
    assert(info.weights == AID_WEIGHTS_I16 && info.samples == AID_SAMPLES_INTEGER);

    assert(aid_describe(log_f32_file, sizeof log_f32_file, &info) == AID_OK);
    assert(info.weights == AID_WEIGHTS_F32 && info.samples == AID_SAMPLES_FLOAT);
    assert(aid_describe(table_i8_file, sizeof table_i8_file, &info) == AID_OK);
    assert(info.weights == AID_WEIGHTS_I8 && info.samples == AID_SAMPLES_NONE && !info.window);
    assert(strlen(aid_status_text(AID_ERROR_DAMAGED)) > 0);
}

static void predicting(void)
{
    static table_i8_state state;
    aid_model *model = &state.model;
    /* The first row of table.csv, with its answers in table-i8.sums and table-i8.tags.csv. */
    const float row[5] = {49.137f, 2.116f, 2.305f, 3.618f, 6.201f};
    const uint32_t kept[6] = {0xfff9a433, 0xfffb04ea, 0x679f, 0xfff95b4d, 0xfffbb387, 0x4d0a};
    const int32_t hot[5] = {90, 3, 3, 4, AID_MISSING};
    uint32_t sums[6];
    float probabilities[3];
    bool tags[3];
    char name[TABLE_I8_NAME_BYTES];

    assert(table_i8_load(&state) == AID_OK && table_i8_self_test(&state) == AID_OK);
    assert(aid_label_name(model, 1, name, sizeof name) == AID_OK && !strcmp(name, "worn"));
    assert(aid_input_name(model, 0, name, sizeof name) == AID_OK && !strcmp(name, "temperature"));

    assert(aid_predict(model, row, 5) == AID_OK);
    assert(aid_sum_bits(model, sums, 6) == AID_OK && !memcmp(sums, kept, sizeof kept));
    assert(aid_probabilities(model, probabilities, 3) == AID_OK && probabilities[2] == 0.5998332f);
    assert(aid_tags(model, tags, 3) == AID_OK && !tags[0] && !tags[1] && tags[2]);

    assert(aid_predict_integers(model, hot, 5) == AID_OK);
    assert(aid_tags(model, tags, 3) == AID_OK && tags[TABLE_I8_LABEL_HOT]);
}

/* The fault of a window in which the pressure swings between two values. */
static uint8_t fault(aid_model *model, int32_t low, int32_t high)
{
    aid_window window;

    assert(aid_restart(model) == AID_OK);
    for (int32_t at = 0; at < 64; at++) {
        const int32_t sample[3] = {2000 + at, 1500 + at, at % 2 ? high : low};
        assert(aid_push_integers(model, sample, 3, &window) == AID_OK);
        assert(window.complete == (at == 63));
    }
    assert(window.fault == AID_FAULT_NONE || window.channel == LOG_I16_INPUT_PRESSURE);
    return window.fault;
}

static void streaming(void)
{
    static log_i16_state integers;
    static log_f32_state floats;
    const float sample[3] = {2000, 1500, NAN};
    uint8_t states[3];
    aid_window window;

    assert(log_i16_load(&integers) == AID_OK);
    assert(fault(&integers.model, 850, 900) == AID_FAULT_NONE);
    assert(fault(&integers.model, AID_MISSING, AID_MISSING) == AID_FAULT_MISSING);
    assert(fault(&integers.model, 850, 850) == AID_FAULT_STUCK);
    assert(fault(&integers.model, 850, 30000) == AID_FAULT_OUT_OF_RANGE);
    assert(aid_reset(&integers.model) == AID_OK);
    assert(aid_states(&integers.model, states, 3) == AID_OK);
    assert(states[0] == AID_OFF && states[1] == AID_OFF && states[2] == AID_OFF);

    assert(log_f32_load(&floats) == AID_OK);
    assert(aid_push(&floats.model, sample, 3, &window) == AID_OK && !window.complete);
}

int main(void)
{
    describing();
    predicting();
    streaming();
    return 0;
}
