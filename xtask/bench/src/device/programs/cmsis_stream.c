/* The default features of one window and their product with the weights, through CMSIS-DSP. It is
 * given a full buffer with one channel after the other, and checks for no missing value. */

#include "BasicMathFunctions/arm_dot_prod_f32.c"
#include "BasicMathFunctions/arm_dot_prod_q31.c"
#include "BasicMathFunctions/arm_mult_f32.c"
#include "BasicMathFunctions/arm_mult_q31.c"
#include "BasicMathFunctions/arm_offset_f32.c"
#include "BasicMathFunctions/arm_offset_q31.c"
#include "BasicMathFunctions/arm_shift_q31.c"
#include "BasicMathFunctions/arm_sub_f32.c"
#include "BasicMathFunctions/arm_sub_q31.c"
#include "CommonTables/arm_common_tables.c"
#include "CommonTables/arm_const_structs.c"
#include "FastMathFunctions/arm_sqrt_q31.c"
#include "FastMathFunctions/arm_vlog_q31.c"
#include "MatrixFunctions/arm_mat_vec_mult_f32.c"
#include "MatrixFunctions/arm_mat_vec_mult_q15.c"
#include "StatisticsFunctions/arm_max_no_idx_f32.c"
#include "StatisticsFunctions/arm_max_no_idx_q31.c"
#include "StatisticsFunctions/arm_mean_f32.c"
#include "StatisticsFunctions/arm_mean_q31.c"
#include "StatisticsFunctions/arm_min_no_idx_f32.c"
#include "StatisticsFunctions/arm_min_no_idx_q31.c"
#include "StatisticsFunctions/arm_power_f32.c"
#include "StatisticsFunctions/arm_power_q31.c"
#include "StatisticsFunctions/arm_rms_f32.c"
#include "StatisticsFunctions/arm_rms_q31.c"
#include "SupportFunctions/arm_q31_to_q15.c"
#include "TransformFunctions/arm_bitreversal.c"
#include "TransformFunctions/arm_bitreversal2.c"
#include "TransformFunctions/arm_cfft_f32.c"
#include "TransformFunctions/arm_cfft_init_f32.c"
#include "TransformFunctions/arm_cfft_init_q31.c"
#include "TransformFunctions/arm_cfft_q31.c"
#include "TransformFunctions/arm_cfft_radix4_q31.c"
#include "TransformFunctions/arm_cfft_radix8_f32.c"
#include "TransformFunctions/arm_rfft_fast_f32.c"
#include "TransformFunctions/arm_rfft_fast_init_f32.c"
#include "TransformFunctions/arm_rfft_init_q31.c"
#include "TransformFunctions/arm_rfft_q31.c"

enum { MEAN, DEVIATION, MINIMUM, MAXIMUM, RMS, SLOPE, SEGMENT, BAND = SEGMENT + 12, BANDS = 16 };
enum { SEGMENTS = BAND - SEGMENT, BINS_A_BAND = WINDOW / 2 / BANDS };

#define FEATURE(kind) features[(kind) * CHANNELS + channel]
#define EDGE(segment) ((segment) * WINDOW / SEGMENTS)
/* The first band leaves out bin 0. */
#define FIRST_BIN(band) ((band) ? (band) * BINS_A_BAND : 1)
#define BINS(band) (((band) + 1) * BINS_A_BAND - FIRST_BIN(band))

/* The same for both types, which are both one word wide. */
static union {
    struct {
        float32_t hann[WINDOW], ramp[WINDOW], offsets[FEATURES], scales[FEATURES];
        float32_t weights[ROWS * FEATURES], centred[WINDOW], spectrum[WINDOW];
        arm_rfft_fast_instance_f32 fft;
    } f;
    struct {
        q31_t hann[WINDOW], ramp[WINDOW], offsets[FEATURES], scales[FEATURES];
        q15_t weights[ROWS * FEATURES];
        q31_t centred[WINDOW], spectrum[2 * WINDOW];
        arm_rfft_instance_q31 fft;
    } q;
} state;

/* A core with an FPU takes as long for any weights and scales, and so do integers. */
void prepare_f32(const float32_t *hann)
{
    arm_rfft_fast_init_128_f32(&state.f.fft);
    for (int t = 0; t < WINDOW; t++) {
        state.f.hann[t] = hann[t];
        state.f.ramp[t] = (12.0f * t - 6.0f * (WINDOW - 1)) / (WINDOW * WINDOW - 1);
    }
}

void prepare_q31(const float32_t *hann)
{
    arm_rfft_init_128_q31(&state.q.fft, 0, 1);
    for (int t = 0; t < WINDOW; t++) {
        state.q.hann[t] = (q31_t)(hann[t] * 0x7FFFFF80);
        state.q.ramp[t] = (12 * t - 6 * (WINDOW - 1)) * (INT32_MAX / (WINDOW * WINDOW - 1));
    }
}

void window_f32(const float32_t *samples, float32_t *features)
{
    float32_t *const centred = state.f.centred, *const spectrum = state.f.spectrum;
    for (int channel = 0; channel < CHANNELS; channel++, samples += WINDOW) {
        arm_mean_f32(samples, WINDOW, &FEATURE(MEAN));
        arm_offset_f32(samples, -FEATURE(MEAN), centred, WINDOW);
        arm_rms_f32(centred, WINDOW, &FEATURE(DEVIATION));
        arm_min_no_idx_f32(samples, WINDOW, &FEATURE(MINIMUM));
        arm_max_no_idx_f32(samples, WINDOW, &FEATURE(MAXIMUM));
        const float32_t mean = FEATURE(MEAN), deviation = FEATURE(DEVIATION);
        arm_sqrt_f32(mean * mean + deviation * deviation, &FEATURE(RMS));
        arm_dot_prod_f32(centred, state.f.ramp, WINDOW, &FEATURE(SLOPE));
        for (int k = 0; k < SEGMENTS; k++) {
            arm_mean_f32(samples + EDGE(k), EDGE(k + 1) - EDGE(k), &FEATURE(SEGMENT + k));
        }
        arm_mult_f32(centred, state.f.hann, centred, WINDOW);
        arm_rfft_fast_f32(&state.f.fft, centred, spectrum, 0);
        for (int k = 0; k < BANDS; k++) {
            float32_t power;
            arm_power_f32(spectrum + 2 * FIRST_BIN(k), 2 * BINS(k), &power);
            FEATURE(BAND + k) = log2f(power * (16.0f / 3 / WINDOW / WINDOW) + 1e-30f);
        }
    }
    float32_t sums[ROWS];
    const arm_matrix_instance_f32 matrix = {ROWS, FEATURES, state.f.weights};
    arm_sub_f32(features, state.f.offsets, spectrum, FEATURES);
    arm_mult_f32(spectrum, state.f.scales, spectrum, FEATURES);
    arm_mat_vec_mult_f32(&matrix, spectrum, sums);
    __asm__ volatile("" : : "r"(sums) : "memory");
}

/* The samples are 12-bit counts, in the top bits. */
void window_q31(const q31_t *samples, q31_t *features)
{
    q31_t *const centred = state.q.centred, *const spectrum = state.q.spectrum;
    q63_t sum;
    for (int channel = 0; channel < CHANNELS; channel++, samples += WINDOW) {
        arm_mean_q31(samples, WINDOW, &FEATURE(MEAN));
        arm_offset_q31(samples, -FEATURE(MEAN), centred, WINDOW);
        arm_rms_q31(centred, WINDOW, &FEATURE(DEVIATION));
        arm_min_no_idx_q31(samples, WINDOW, &FEATURE(MINIMUM));
        arm_max_no_idx_q31(samples, WINDOW, &FEATURE(MAXIMUM));
        const q63_t mean = FEATURE(MEAN), deviation = FEATURE(DEVIATION);
        arm_sqrt_q31((q31_t)((mean * mean + deviation * deviation) >> 31), &FEATURE(RMS));
        arm_dot_prod_q31(centred, state.q.ramp, WINDOW, &sum);
        FEATURE(SLOPE) = (q31_t)(sum >> 17);
        for (int k = 0; k < SEGMENTS; k++) {
            arm_mean_q31(samples + EDGE(k), EDGE(k + 1) - EDGE(k), &FEATURE(SEGMENT + k));
        }
        arm_mult_q31(centred, state.q.hann, centred, WINDOW);
        arm_rfft_q31(&state.q.fft, centred, spectrum);
        for (int k = 0; k < BANDS; k++) {
            arm_power_q31(spectrum + 2 * FIRST_BIN(k), 2 * BINS(k), &sum);
            FEATURE(BAND + k) = (q31_t)(sum >> 12);
        }
    }
    arm_vlog_q31(features + BAND * CHANNELS, features + BAND * CHANNELS, BANDS * CHANNELS);
    q15_t levels[FEATURES], sums[ROWS];
    const arm_matrix_instance_q15 matrix = {ROWS, FEATURES, state.q.weights};
    arm_sub_q31(features, state.q.offsets, spectrum, FEATURES);
    arm_mult_q31(spectrum, state.q.scales, spectrum, FEATURES);
    arm_q31_to_q15(spectrum, levels, FEATURES);
    arm_mat_vec_mult_q15(&matrix, levels, sums);
    __asm__ volatile("" : : "r"(sums) : "memory");
}
