/* Written by `aid export`, which replaces any change. GIVEN_TITLE
 *
 * It gives the bits that aid's Rust runtime gives, so the order of the operations matters. The
 * pages on the model format and the window section in aid's manual define each step. */
#include "model.h"

#include "portable.h"

#include "floats.h"

#include "integers.h"

#if USES_FLOAT_WEIGHTS
#include "float_weights.h"
#else
#include "integer_weights.h"
#endif

#include "expansion.h"

#include "decision.h"

#include "predict.h"

#if USES_CLUSTERS
#include "unfamiliar.h"
#endif

#if USES_STREAM
#if USES_INTEGER_SAMPLES
#include "integer_samples.h"
#else
#include "float_samples.h"
#endif

#include "channels.h"

#if USES_SPECTRUM
#include "fourier.h"
#endif

#if USES_LIST
#include "statistics.h"

#if USES_SPECTRUM
#include "welch.h"
#endif

#include "list.h"
#else
#include "grid.h"
#endif

#include "stream.h"
#endif

#include "names.h"

#if USES_SELF_TEST
#include "self_test.h"
#endif
