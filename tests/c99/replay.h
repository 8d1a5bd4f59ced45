/* What each platform gives the replay. */
#include <stdbool.h>
#include <stdint.h>

/* False at the end of the input. */
bool receive(uint32_t *word);
void send(uint32_t word);

/* Instructions are counted from one call to the next. */
void mark(void);
