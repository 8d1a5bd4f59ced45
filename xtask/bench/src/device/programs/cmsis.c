/* The product through CMSIS-DSP, in both ways that it offers, for each type. */

/* So that the code of each way can be told by its name. */
#define arm_mat_vec_mult_f32 matrix_f32_library
#define arm_mat_vec_mult_q15 matrix_q15_library
#define arm_mat_vec_mult_q7 matrix_q7_library
#define arm_dot_prod_f32 rows_f32_library
#define arm_dot_prod_q15 rows_q15_library
#define arm_dot_prod_q7 rows_q7_library

/* As from a library, and as our own product: the sizes are not known when it is compiled. */
#define ARM_DSP_ATTRIBUTE __attribute__((noipa))

#include "BasicMathFunctions/arm_dot_prod_f32.c"
#include "BasicMathFunctions/arm_dot_prod_q15.c"
#include "BasicMathFunctions/arm_dot_prod_q7.c"
#include "MatrixFunctions/arm_mat_vec_mult_f32.c"
#include "MatrixFunctions/arm_mat_vec_mult_q15.c"
#include "MatrixFunctions/arm_mat_vec_mult_q7.c"

#define PRODUCTS(kind, value_t, dot_t)                                                    \
    void matrix_##kind(value_t *weights, value_t *inputs, value_t *sums) {                \
        const arm_matrix_instance_##kind matrix = {ROWS, FEATURES, weights};              \
        arm_mat_vec_mult_##kind(&matrix, inputs, sums);                                   \
    }                                                                                     \
    void rows_##kind(value_t *weights, value_t *inputs, dot_t *sums) {                    \
        for (int row = 0; row < ROWS; row++)                                              \
            arm_dot_prod_##kind(weights + row * FEATURES, inputs, FEATURES, sums + row);  \
    }

PRODUCTS(f32, float32_t, float32_t)
PRODUCTS(q15, q15_t, q63_t)
PRODUCTS(q7, q7_t, q31_t)
