/* ---- From scaled features to logits ---- */

#if USES_DEPENDENT
/* The logits: h1's for each label, then h2's. */
#define ROWS (2 * (size_t)MODEL_LABELS)
#else
/* The logits. This model has no h2. */
#define ROWS ((size_t)MODEL_LABELS)
#endif

/* The rows, with zeros up to a whole panel. */
#define PADDED(rows) (((size_t)(rows) + 3) / 4 * 4)

/* A panel for each four rows. */
static const uint32_t weights[] ROM = {
#include "weights.inc"
};

static APART void run_layer(const uint32_t *panels, const operand *inputs, size_t count,
                            model_logit *logits, size_t rows)
{
    for (size_t row = 0; row < rows; row += 4) {
        run_panel(panels, inputs, count, logits + row);
        panels += PANEL_WORDS(count);
    }
}

#define PROTOTYPES GIVEN_PROTOTYPES

/* Gamma, and then the scaled features of each prototype. */
static const uint32_t basis[] ROM = {
#include "basis.inc"
};

/* The inputs of the rows are exp(-gamma * squared distance), one for each prototype. */
static void run_basis(const float *inputs, model_logit *logits)
{
    const uint32_t *centre = basis + 1;
    for (size_t row = 0; row < ROWS; row++) {
        logits[row] = float_of(READ_32(weights[row / 4 * PANEL_WORDS(PROTOTYPES) + row % 4]));
    }
    for (size_t prototype = 0; prototype < PROTOTYPES; prototype++) {
        float lanes[4];
        lanes[0] = lanes[1] = lanes[2] = lanes[3] = 0.0f;
        for (size_t k = 0; k < MODEL_FEATURES; k++, centre++) {
            float gap = difference(inputs[k], float_of(READ_32(*centre)));
            lanes[k % 4] += product(gap, gap);
        }
        float z = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
        if (is_finite(z)) {
            z = exponential(product(-float_of(READ_32(basis[0])), z));
        }
        const uint32_t *four = weights + 4 * (prototype + 1);
        for (size_t row = 0; row < ROWS; row += 4, four += PANEL_WORDS(PROTOTYPES)) {
            for (size_t lane = 0; lane < 4 && row + lane < ROWS; lane++) {
                logits[row + lane] += product(float_of(READ_32(four[lane])), z);
            }
        }
    }
}

#define UNITS GIVEN_UNITS

/* The panels of the hidden units, over the features. */
static const uint32_t into_units[] ROM = {
#include "into_units.inc"
};

/* The panels of the rows, over the hidden units. */
static const uint32_t from_units[] ROM = {
#include "from_units.inc"
};

static void add_hidden_layer(const operand *inputs, model_logit *logits)
{
    model_logit terms[PADDED(UNITS > ROWS ? UNITS : ROWS)];
    operand units[OPERANDS(UNITS)];
    run_layer(into_units, inputs, MODEL_FEATURES, terms, UNITS);
    for (size_t unit = 0; unit < UNITS; unit++) {
        set_unit(units, unit, terms[unit]);
    }
    run_layer(from_units, units, UNITS, terms, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        logits[row] = logit_plus(logits[row], terms[row]);
    }
}

/* A child below this is a later split of the same tree. From here on, children count leaves. */
#define LEAF 128u

struct split {
    uint32_t threshold;
    uint16_t feature;
    uint8_t children[2]; /* For "not above", and for "above". */
};

/* The number of splits in each tree, which has one leaf more. */
static const uint8_t tree_sizes[] ROM = {
#include "tree_sizes.inc"
};

static const struct split splits[] ROM = {
#include "splits.inc"
};

/* For each leaf, the steps that each row gains. */
static const int8_t leaves[] ROM = {
#include "leaves.inc"
};

static APART void add_trees(const operand *inputs, model_logit *logits)
{
    const model_logit step = logit_of(GIVEN_LEAF_STEP);
    const struct split *top = splits;
    const int8_t *first_leaf = leaves;
    for (size_t tree = 0; tree < sizeof tree_sizes; tree++) {
        size_t node = 0, size = READ_8(tree_sizes[tree]);
        do {
            const struct split *at = top + node;
            bool side = is_above(inputs, READ_16(at->feature), READ_32(at->threshold));
            node = READ_8(at->children[side]);
        } while (node < LEAF);
        const int8_t *leaf = first_leaf + (node - LEAF) * ROWS;
        for (size_t row = 0; row < ROWS; row++) {
            logits[row] = logit_plus(logits[row], multiple(step, (int8_t)READ_8(leaf[row])));
        }
        top += size;
        first_leaf += (size + 1) * ROWS;
    }
}

/* The rows' logits, before h2 sees any label. */
static void score(const operand *inputs, model_logit logits[PADDED(ROWS)])
{
#if USES_BASIS
    run_basis(inputs, logits);
#else
    run_layer(weights, inputs, MODEL_FEATURES, logits, ROWS);
#endif
#if USES_HIDDEN
    add_hidden_layer(inputs, logits);
#endif
#if USES_TREES
    add_trees(inputs, logits);
#endif
}
