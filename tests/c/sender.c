/* Prints simulated samples on the MPS2's UART at 400 Hz, as a sketch would. The first channel is
 * quiet for half of them, and then shakes. */
#include <stdint.h>

enum { SAMPLES = 1600, TICKS_A_SAMPLE = 25000000 / 400 };

#define UART_DATA (*(volatile uint32_t *)0x40004000)
#define UART_IS_FULL (*(volatile uint32_t *)0x40004004 & 1u)
#define UART_CONTROL (*(volatile uint32_t *)0x40004008)
#define UART_DIVIDER (*(volatile uint32_t *)0x40004010)
#define TICKS (*(volatile uint32_t *)0x40028018)

static void put(char character)
{
    while (UART_IS_FULL) {
    }
    UART_DATA = (uint8_t)character;
}

static void put_text(const char *text)
{
    while (*text) {
        put(*text++);
    }
}

static void put_number(uint32_t number)
{
    if (number >= 10) {
        put_number(number / 10);
    }
    put((char)('0' + number % 10));
}

int main(void)
{
    UART_DIVIDER = 25000000 / 115200;
    UART_CONTROL = 1;
    put_text("Sensor ready\r\n");
    const uint32_t start = TICKS;
    for (uint32_t k = 0; k < SAMPLES; k++) {
        while (TICKS - start < k * TICKS_A_SAMPLE) {
        }
        put_number(k * k % (k < SAMPLES / 2 ? 7 : 97));
        put('\t');
        put_number(k * k % 11);
        put_text("\r\n");
    }
    return 0;
}
