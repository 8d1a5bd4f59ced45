/* Written by `aid export`, which replaces any change. GIVEN_TITLE
 *
 * Plain C99, and valid C++. It allocates nothing and keeps nothing outside a model_state. */
#ifndef MODEL_AID_H
#define MODEL_AID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MODEL_FEATURES GIVEN_FEATURES
#define MODEL_LABELS GIVEN_LABELS
#define MODEL_SCHEMA_HASH GIVEN_SCHEMA_HASH /* Equal for the same inputs, labels and rate. */
#if USES_STREAM
#define MODEL_CHANNELS GIVEN_CHANNELS /* The values in one sample. */
#define MODEL_WINDOW GIVEN_WINDOW /* The samples in a window. */
#define MODEL_STRIDE GIVEN_STRIDE /* The samples from one window's start to the next. */
#define MODEL_RATE GIVEN_RATE /* Samples a second; 0 if training did not know. */
#if USES_SCALES

/* GIVEN_SCALES_ADVICE */
#define MODEL_SCALES {GIVEN_SCALES}
#endif

/* GIVEN_TRIGGER_ADVICE */
#define MODEL_NEEDS_TRIGGER GIVEN_NEEDS_TRIGGER
#endif

#if USES_INTEGER_FEATURES
/* Marks a missing integer, as NaN marks a missing float. */
#define MODEL_MISSING (-INT32_C(2147483647) - 1)
#endif

enum model_label {
#include "label_constants.inc"
};

enum model_input {
#include "input_constants.inc"
};

typedef enum model_status {
    MODEL_TAGGED = 0, /* The state holds new tags. */
#if USES_STREAM
    MODEL_WAITING = 1, /* The window needs more samples. */
#endif
    MODEL_NOT_FINITE = 2, /* A feature is infinite, or NaN and without a fill. */
    MODEL_OVERFLOW = 3 /* The input is so large that a logit is not finite. */
} model_status;

#if USES_FLOAT_WEIGHTS
typedef float model_logit;
#else
typedef int32_t model_logit;
#endif
#if USES_INTEGER_SAMPLES
typedef int32_t model_value;
typedef int64_t model_sum;
#elif USES_STREAM
typedef float model_value;
typedef float model_sum;
#endif

#if USES_STREAM
/* A label's debounced state, and whether the latest window changed it. Odd states are on. */
enum { MODEL_OFF, MODEL_ON, MODEL_TURNED_OFF, MODEL_TURNED_ON };

enum {
    MODEL_FAULT_NONE,
    MODEL_FAULT_MISSING, /* A channel had no value in the whole window. */
    MODEL_FAULT_STUCK, /* It never changed, though it did in training. */
    MODEL_FAULT_OUT_OF_RANGE /* It was far outside its training range. */
};
#endif

#if USES_GRID
/* What is kept of one channel. The sums are of each value's distance from the window's first. */
struct model_running {
#if USES_INTEGER_SAMPLES
    int64_t total, ramp;
    uint64_t squares;
#else
    float mean, scatter, trend;
#endif
#if USES_SEGMENTS
    model_sum segment;
#endif
    model_value origin, latest, least, greatest;
    uint16_t crossings;
    bool present;
};
#endif

/* All the memory besides the stack. One of zeros, as a static one is, is ready for use. */
typedef struct model_state {
#if USES_STREAM
    /* Read these after MODEL_TAGGED, and before the next push. */
    uint8_t states[MODEL_LABELS]; /* MODEL_OFF to MODEL_TURNED_ON */
    bool tags[MODEL_LABELS]; /* Of this window alone. */
    uint8_t fault; /* MODEL_FAULT_ */
    uint16_t fault_channel;
#else
    bool tags[MODEL_LABELS];
#endif
    model_logit logits[2 * MODEL_LABELS]; /* h1's for each label, then h2's. */
#if USES_STREAM
    model_value features[MODEL_FEATURES];

    /* The rest is private. */
    size_t position;
    uint8_t streaks[MODEL_LABELS];
#if USES_SKIP
    uint32_t skip;
#endif
#if USES_LIST
    size_t oldest;
    uint8_t gaps[GIVEN_KEPT][(MODEL_WINDOW - 1) / 8 + 1];
    model_value samples[GIVEN_KEPT][MODEL_WINDOW];
#if USES_DERIVED
    model_value derived[MODEL_WINDOW];
#endif
#if USES_SPECTRUM
    model_sum powers[GIVEN_FRAME / 2];
#endif
#else
#if USES_SEGMENTS
    size_t segment;
#endif
    struct model_running running[MODEL_CHANNELS];
#if USES_OVERLAP
    size_t next, waiting;
    model_value backlog[MODEL_WINDOW - MODEL_STRIDE + 1][MODEL_CHANNELS];
#endif
#if USES_SPECTRUM
    model_sum powers[MODEL_CHANNELS][GIVEN_BANDS];
    model_value history[MODEL_CHANNELS][GIVEN_FRAME];
#endif
#endif
#if USES_SPECTRUM
    model_value spectrum[GIVEN_FRAME];
#endif
#endif
} model_state;

#if USES_STREAM
/* Takes one value for each channel. A missing value repeats the one before it. After an error the
 * window is lost, and the stream goes on. */
model_status model_push(model_state *state, const model_value sample[MODEL_CHANNELS]);

/* Makes the next sample start a window. Call it on a trigger, and after samples were lost. */
void model_restart(model_state *state);

/* As model_restart, and turns every label off. It also readies a state of any content. */
void model_reset(model_state *state);
#else
/* Tags one example. */
model_status model_predict(model_state *state, const float features[MODEL_FEATURES]);
#if USES_INTEGER_FEATURES

/* The same from whole numbers, which is faster. Neither uses floating point. */
model_status model_predict_integers(model_state *state, const int32_t features[MODEL_FEATURES]);
#endif
#endif

/* How likely a label is, by the latest tags' logits. It is 0 if there is no such label. */
float model_probability(const model_state *state, size_t label);

#if USES_CLUSTERS
/* Whether an example is unlike the training data, so that its tags are guesses. */
#if USES_STREAM
bool model_unfamiliar(const model_state *state);
#else
bool model_unfamiliar(const float features[MODEL_FEATURES]);
#if USES_INTEGER_FEATURES
bool model_unfamiliar_integers(const int32_t features[MODEL_FEATURES]);
#endif
#endif
#endif

/* A name as the training data spells it, in UTF-8. It is null if there is no such label or input. */
const char *model_label_name(size_t label);
const char *model_input_name(size_t input);

#if USES_SELF_TEST
#if USES_STREAM
/* Whether this build gives the host's bits for a few windows. It ends with model_reset. */
#else
/* Whether this build gives the host's bits for a few examples. */
#endif
bool model_self_test(model_state *state);
#endif

#ifdef __cplusplus
}
#endif

#endif
