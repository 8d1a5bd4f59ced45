/* The product through the C that m2cgen generates, which holds the weights as doubles. */

#include "m2cgen.inc"

void generated(const void *unused, double *inputs, double *sums) {
    generated_library(inputs, sums);
}
