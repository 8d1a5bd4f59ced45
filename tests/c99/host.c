/* The replay's words come from a file and go to standard output. */
#include <stdio.h>

#include "replay.h"

bool receive(uint32_t *word)
{
    static FILE *input;
    input = input ? input : fopen("firmware.in", "rb");
    return fread(word, sizeof *word, 1, input) == 1;
}

void send(uint32_t word)
{
    fwrite(&word, sizeof word, 1, stdout);
}

void mark(void) {}
