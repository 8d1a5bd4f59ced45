/* ---- Names ---- */

const char *model_label_name(size_t label)
{
    static const char *const names[] = {
#include "label_names.inc"
    };
    return label < sizeof names / sizeof *names ? names[label] : NULL;
}

const char *model_input_name(size_t input)
{
    static const char *const names[] = {
#include "input_names.inc"
    };
    return input < sizeof names / sizeof *names ? names[input] : NULL;
}
