/* Uses the C library and floats beside a model, as any real program does. */
#include <math.h>
#include <string.h>

#include "table_f32.h"

int main(void)
{
    static table_f32_state state;
    static const char from[64] = "text";
    static char to[64];
    volatile float x = 2.25f;
    volatile size_t length = sizeof to;
    memcpy(to, from, length);
    bool is_right = to[3] == 't' && sqrtf(x) == 1.5f && sinf(x) > 0.7f && fmod(x, 2) == 0.25;
    return !is_right || table_f32_load(&state) || table_f32_self_test(&state);
}
