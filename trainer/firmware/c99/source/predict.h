#if USES_FLOAT_WEIGHTS
#if USES_STREAM
static APART model_status predict(model_state *state, const float *features)
#else
model_status model_predict(model_state *state, const float features[MODEL_FEATURES])
#endif
{
    operand inputs[MODEL_FEATURES];
    model_logit logits[PADDED(ROWS)];
    scale(features, inputs);
    score(inputs, logits);
    /* A feature that is not finite spoils every logit, so only a failure searches them. */
    for (size_t row = 0; row < ROWS; row++) {
        if (RARELY(!is_finite(logits[row]))) {
            return blame(features);
        }
    }
    decide(state, logits);
    return MODEL_TAGGED;
}
#else
static model_status tag_levels(model_state *state, const operand *inputs)
{
    model_logit logits[PADDED(ROWS)];
    score(inputs, logits);
    decide(state, logits);
    return MODEL_TAGGED;
}

#if !USES_INTEGER_SAMPLES
#if USES_STREAM
static APART model_status predict(model_state *state, const float *features)
#else
model_status model_predict(model_state *state, const float features[MODEL_FEATURES])
#endif
{
    operand inputs[OPERANDS(MODEL_FEATURES)];
    return quantise_floats(features, inputs) ? tag_levels(state, inputs) : MODEL_NOT_FINITE;
}
#endif

#if USES_INTEGER_FEATURES
#if USES_STREAM
static APART model_status predict(model_state *state, const int32_t *features)
#else
model_status model_predict_integers(model_state *state, const int32_t features[MODEL_FEATURES])
#endif
{
    operand inputs[OPERANDS(MODEL_FEATURES)];
    quantise(features, inputs);
    return tag_levels(state, inputs);
}
#endif
#endif
