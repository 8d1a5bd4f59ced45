/* Starts a Cortex-M in QEMU, and prints and ends through semihosting. Nothing here has a variable
 * that would need to be initialised. */
#include <stdint.h>

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_EXIT = 0x18, FINISHED = 0x20026, FAILED = 0x20023 };

int main(void);

static uintptr_t output;

static uintptr_t call(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void print(const char *text)
{
    uintptr_t block[] = {output, (uintptr_t)text, 0};
    while (text[block[2]]) {
        block[2]++;
    }
    call(SYS_WRITE, (uintptr_t)block);
}

static void fault(void)
{
    call(SYS_EXIT, FAILED);
}

void reset(void)
{
    static const uintptr_t terminal[] = {(uintptr_t) ":tt", 4, 3};
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* Turns the FPU on. */
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    output = call(SYS_OPEN, (uintptr_t)terminal);
    call(SYS_EXIT, main() == 0 ? FINISHED : FAILED);
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, fault,
                                                                                  fault};
