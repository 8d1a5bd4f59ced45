/* The trees through the C that emlearn generates. */

#include "emlearn.inc"
