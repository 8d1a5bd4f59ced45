/* The C interface of aid's runtime, for C99 and C++. Written by `aid export`.
 *
 * The caller owns all memory; nothing here allocates or aborts. A null or misaligned pointer and a
 * short buffer are errors. Counts are in elements. One aid_model serves one thread at a time, and
 * any number of them may share a model's bytes.
 */
#ifndef AID_H
#define AID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a call gives. Its size is fixed, which that of an enum is not. */
typedef int32_t aid_status;
enum {
    AID_OK = 0,
    AID_ERROR_NULL = 1,          /* A pointer is null. */
    AID_ERROR_MISALIGNED = 2,    /* A pointer is not aligned for its type, or a model for a word. */
    AID_ERROR_SHORT_BUFFER = 3,  /* A buffer is too short. */
    AID_ERROR_NOT_A_MODEL = 4,   /* The bytes do not start as a model does. */
    AID_ERROR_VERSION = 5,       /* The model is from a newer release. */
    AID_ERROR_TRUNCATED = 6,     /* The bytes end before the model does. */
    AID_ERROR_DAMAGED = 7,       /* The checksum is wrong, or the contents break the format. */
    AID_ERROR_WEIGHTS = 8,       /* The engine, or the call, is for another type of weights. */
    AID_ERROR_NOT_LOADED = 9,    /* aid_load has not succeeded. */
    AID_ERROR_INPUT_LENGTH = 10, /* The number of features or channels is not the model's. */
    AID_ERROR_NOT_FINITE = 11,   /* A feature is infinite, or NaN and without a fill. */
    AID_ERROR_OVERFLOW = 12,     /* The input is so large that a score is not finite. */
    AID_ERROR_NO_PREDICTION = 13, /* There has been no prediction, or the latest has failed. */
    AID_ERROR_NO_WINDOW = 14,    /* The model takes features, not samples. */
    AID_ERROR_SAMPLE_TYPE = 15,  /* The model takes the other type of sample. */
    AID_ERROR_NOT_STARTED = 16,  /* aid_start has not succeeded. */
    AID_ERROR_INDEX = 17,        /* There is no such label or input. */
    AID_ERROR_OTHER_MODEL = 18,  /* The self-test was exported with another model. */
    AID_ERROR_SELF_TEST = 19     /* The chip's answer differs from the host's. */
};

/* A sentence for any status. It is never null. */
const char *aid_status_text(aid_status status);

/* Loading ------------------------------------------------------------------------------------- */

enum { AID_WEIGHTS_F32 = 0, AID_WEIGHTS_I16 = 1, AID_WEIGHTS_I8 = 2 };
enum { AID_SAMPLES_NONE = 0, AID_SAMPLES_FLOAT = 1, AID_SAMPLES_INTEGER = 2 };
enum { AID_TRIGGER_NOT_NEEDED = 0, AID_TRIGGER_NEEDED = 1, AID_TRIGGER_UNKNOWN = 2 };

/* What a model is and needs. The fields of a window are 0 for a model without one. */
typedef struct aid_info {
    size_t bytes;
    size_t features;
    size_t labels;
    size_t work_words;    /* For aid_load. */
    size_t stream_words;  /* For aid_start. */
    size_t channels;      /* The values in one sample. */
    size_t window;        /* The samples in a window. */
    size_t stride;        /* The samples from one window's start to the next. */
    float rate;           /* Samples a second; 0 if training did not know. */
    uint32_t schema_hash; /* Equal for models with the same inputs, labels and rate. */
    uint8_t weights;      /* AID_WEIGHTS_ */
    uint8_t samples;      /* AID_SAMPLES_ */
    uint8_t trigger;      /* AID_TRIGGER_; if needed, call aid_restart as each cycle starts. */
} aid_info;

/* Checks the model at the start of `size` bytes, and describes it. */
aid_status aid_describe(const void *bytes, size_t size, aid_info *info);

/* The code for one type of weights. With --gc-sections, a program links only those it names. */
typedef struct aid_engine aid_engine;
extern const aid_engine aid_engine_f32;
extern const aid_engine aid_engine_i16;
extern const aid_engine aid_engine_i8;

/* A loaded model, with its latest prediction and its stream. Do not copy one that is in use. */
typedef struct aid_model {
    uintptr_t opaque[128];
} aid_model;

/* Checks and opens the model at the start of `size` bytes, at an address that is a multiple of
 * four. The model keeps `bytes`, which must not change, and `work`, which is then its alone. After
 * an error the model is not loaded. */
aid_status aid_load(aid_model *model, const aid_engine *engine, const void *bytes, size_t size,
                    uint32_t *work, size_t work_words);

/* Copies a name, as UTF-8 with a final zero. Inputs are the features, or a stream's channels. */
aid_status aid_label_name(const aid_model *model, size_t label, char *name, size_t capacity);
aid_status aid_input_name(const aid_model *model, size_t input, char *name, size_t capacity);

/* Runs the cases of `aid export --self-test`, and compares every bit with the host's. A model with
 * a window must be started, and is reset afterwards. */
aid_status aid_self_test(aid_model *model, const uint32_t *cases, size_t words);

/* Predicting ---------------------------------------------------------------------------------- */

/* Marks a missing integer, as NaN marks a missing float. */
#define AID_MISSING INT32_MIN

/* Tags one example. Integer weights use no floating point, and take either kind of input. */
aid_status aid_predict(aid_model *model, const float *features, size_t count);
aid_status aid_predict_integers(aid_model *model, const int32_t *features, size_t count);

/* Of the latest example or window: whether each label is on, and how likely it is. */
aid_status aid_tags(const aid_model *model, bool *tags, size_t capacity);
aid_status aid_probabilities(const aid_model *model, float *probabilities, size_t capacity);

/* Its two logits for each label, first all of h1's and then all of h2's: the bits of floats if the
 * weights are floats, and of int32_t otherwise. They are the same on every target. */
aid_status aid_sum_bits(const aid_model *model, uint32_t *bits, size_t capacity);

/* Whether an example is unlike the training data, so that its tags are guesses. It is false unless
 * the model was trained with --unfamiliar. Neither call uses floating point. */
aid_status aid_unfamiliar(const aid_model *model, const float *features, size_t count,
                          bool *unfamiliar);
aid_status aid_unfamiliar_integers(const aid_model *model, const int32_t *features, size_t count,
                                   bool *unfamiliar);

/* Streaming ----------------------------------------------------------------------------------- */

enum {
    AID_FAULT_NONE = 0,
    AID_FAULT_MISSING = 1,     /* A channel had no value in the whole window. */
    AID_FAULT_STUCK = 2,       /* It never changed, though it did in training. */
    AID_FAULT_OUT_OF_RANGE = 3 /* It was far outside its training range. */
};

/* What a sample has brought. */
typedef struct aid_window {
    bool complete;  /* It ended a window, so there is a new prediction. */
    uint8_t fault;  /* AID_FAULT_; a missing channel turns no label on or off, and the model
                       says whether the others hold the labels too. */
    size_t channel; /* The first channel at fault. */
} aid_window;

/* Starts the stream of a loaded model, with every label off. The model keeps `memory`. */
aid_status aid_start(aid_model *model, uint64_t *memory, size_t words);
aid_status aid_start_integers(aid_model *model, uint64_t *memory, size_t words);

/* Takes one value for each channel. A missing value repeats the one before it. */
aid_status aid_push(aid_model *model, const float *sample, size_t count, aid_window *window);
aid_status aid_push_integers(aid_model *model, const int32_t *sample, size_t count,
                             aid_window *window);

/* Each label's debounced state, and whether the latest window changed it. Odd states are on. */
enum { AID_OFF = 0, AID_ON = 1, AID_TURNED_OFF = 2, AID_TURNED_ON = 3 };
aid_status aid_states(const aid_model *model, uint8_t *states, size_t capacity);

/* As aid_unfamiliar, of the window that the latest push has completed. */
aid_status aid_window_unfamiliar(const aid_model *model, bool *unfamiliar);

/* Makes the next sample start a window. Call it on a trigger, and after samples were lost. */
aid_status aid_restart(aid_model *model);

/* As aid_restart, and turns every label off. */
aid_status aid_reset(aid_model *model);

#ifdef __cplusplus
}
#endif

#endif
