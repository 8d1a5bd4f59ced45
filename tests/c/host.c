/* Where the host's programs print. */
#include <stdio.h>

void print(const char *text)
{
    fputs(text, stdout);
}
