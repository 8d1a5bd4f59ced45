/* The replay's words come from an AVR's flash, and go to its serial port as lines of hex digits.
 * simavr ends when the core sleeps with interrupts off. */
#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

#include "replay.h"

static const uint32_t input[] PROGMEM = {
#include "input.inc"
};

static void put(char letter)
{
    UCSR0B = _BV(TXEN0);
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)letter;
}

bool receive(uint32_t *word)
{
    static size_t next;
    if (next == sizeof input / sizeof *input) {
        return false;
    }
    *word = pgm_read_dword(&input[next++]);
    return true;
}

void send(uint32_t word)
{
    put('=');
    for (int shift = 28; shift >= 0; shift -= 4) {
        put("0123456789abcdef"[word >> shift & 15]);
    }
    put('\n');
}

void mark(void) {}

__attribute__((destructor)) static void stop(void)
{
    cli();
    sleep_mode();
}
