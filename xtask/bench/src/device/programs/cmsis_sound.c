/* The cepstrum of each frame through CMSIS-DSP. It is given a full buffer, which it overwrites. Its
 * filters are our bands, and so half as long as the usual overlapping triangles. */

#include "BasicMathFunctions/arm_dot_prod_f32.c"
#include "BasicMathFunctions/arm_mult_f32.c"
#include "BasicMathFunctions/arm_offset_f32.c"
#include "BasicMathFunctions/arm_scale_f32.c"
#include "CommonTables/arm_common_tables.c"
#include "CommonTables/arm_const_structs.c"
#include "ComplexMathFunctions/arm_cmplx_mag_f32.c"
#include "FastMathFunctions/arm_vlog_f32.c"
#include "MatrixFunctions/arm_mat_vec_mult_f32.c"
#include "StatisticsFunctions/arm_absmax_f32.c"
#include "StatisticsFunctions/arm_absmax_no_idx_f32.c"
#include "TransformFunctions/arm_bitreversal2.c"
#include "TransformFunctions/arm_cfft_f32.c"
#include "TransformFunctions/arm_cfft_init_f32.c"
#include "TransformFunctions/arm_cfft_radix8_f32.c"
#include "TransformFunctions/arm_mfcc_f32.c"
#include "TransformFunctions/arm_mfcc_init_f32.c"
#include "TransformFunctions/arm_rfft_fast_f32.c"
#include "TransformFunctions/arm_rfft_fast_init_f32.c"

struct tables {
    float32_t hann[FRAME], cosines[COEFFICIENTS * BANDS];
    uint32_t firsts[BANDS], widths[BANDS];
};

static arm_mfcc_instance_f32 mfcc;
static float32_t ones[FRAME / 2], scratch[2 * FRAME];

void prepare(const struct tables *tables)
{
    for (int bin = 0; bin < FRAME / 2; bin++) {
        ones[bin] = 1.0f;
    }
    arm_mfcc_init_512_f32(&mfcc, BANDS, COEFFICIENTS, tables->cosines, tables->firsts,
                          tables->widths, ones, tables->hann);
}

void cepstra(float32_t *samples, float32_t *cepstra)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        arm_mfcc_f32(&mfcc, samples + frame * FRAME, cepstra + frame * COEFFICIENTS, scratch);
    }
}
