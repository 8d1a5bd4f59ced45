/* Starts a Cortex-M, a RISC-V or an Xtensa core in QEMU, which has cleared the RAM. The replay's
 * words go through semihosting, and the last that is sent is the depth of the stack. */
#include "replay.h"

int main(void);
void reset(void);

extern uint32_t stack_top[];

static uintptr_t input, output;

#if defined(__XTENSA__)
#include "rom.h"

enum { EXIT = 1, READ = 3, WRITE = 4, OPEN = 5 };

__asm__(".section .vectors, \"ax\"\n.global start\nstart: j 2f\n.align 4\n"
        "1: .word stack_top\n2: l32r a1, 1b\n call0 reset\n.text");

static uintptr_t call(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    register uintptr_t a2 __asm__("a2") = operation, a3 __asm__("a3") = first;
    register uintptr_t a4 __asm__("a4") = second, a5 __asm__("a5") = third;
    /* This is `simcall`, which the assembler for the lx106 does not know. */
    __asm__ volatile(".byte 0, 0x51, 0" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
    return a2;
}

enum { WHOLE_WORD = 4 };

static void open_files(void)
{
    input = call(OPEN, (uintptr_t) "firmware.in", 0, 0);
    output = 1;
}

static void leave(bool has_failed)
{
    call(EXIT, has_failed, 0, 0);
}
#else
enum { OPEN = 1, WRITE = 5, READ = 6, EXIT = 0x18, FINISHED = 0x20026, FAILED = 0x20023 };

static uintptr_t trap(uintptr_t operation, uintptr_t argument)
{
#if defined(__riscv)
    register uintptr_t a __asm__("a0") = operation, b __asm__("a1") = argument;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 31\n ebreak\n srai zero, zero, 7\n.option pop"
                     : "+r"(a) : "r"(b) : "memory");
#else
    register uintptr_t a __asm__("r0") = operation, b __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(a) : "r"(b) : "memory");
#endif
    return a;
}

static uintptr_t call(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    uintptr_t block[] = {first, second, third};
    return trap(operation, (uintptr_t)block);
}

/* A read or a write gives the bytes that are left over. */
enum { WHOLE_WORD = 0 };

static void open_files(void)
{
    input = call(OPEN, (uintptr_t) "firmware.in", 1, 11);
    output = call(OPEN, (uintptr_t) ":tt", 4, 3);
}

static void leave(bool has_failed)
{
    trap(EXIT, has_failed ? FAILED : FINISHED);
}

#if defined(__riscv)
__asm__(".section .vectors, \"ax\"\n.global start\nstart: la sp, stack_top\n j reset\n.text");
#else
static void fault(void)
{
    leave(true);
}

__attribute__((section(".vectors"))) const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} start = {stack_top, {reset, fault, fault}};
#endif
#endif

bool receive(uint32_t *word)
{
    return call(READ, input, (uintptr_t)word, 4) == WHOLE_WORD;
}

void send(uint32_t word)
{
    /* A full pipe takes nothing. */
    while (call(WRITE, output, (uintptr_t)&word, 4) != WHOLE_WORD) {
    }
}

__attribute__((noinline)) void mark(void)
{
    __asm__ volatile("");
}

/* Words of stack, of which the first few are those of `reset`. */
enum { PAINTED = 512, OWN = 16, PAINT = 0x5A17C0DE };

#define LOWEST ((volatile uint32_t *)((uintptr_t)stack_top - 4 * PAINTED))

/* Apart, since it may save the FPU's registers as it starts, and take in `main` with its stack. */
__attribute__((noinline)) static void run(void)
{
    volatile uint32_t *lowest = LOWEST;
    open_files();
    bool has_failed = main() != 0;
    while (*lowest == PAINT) {
        lowest++;
    }
    send((uintptr_t)stack_top - (uintptr_t)lowest);
    leave(has_failed);
}

void reset(void)
{
#if defined(__ARM_FP)
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* Turns the FPU on. */
    __asm__ volatile("dsb\n isb" ::: "memory");
#elif defined(__riscv_flen)
    __asm__ volatile("csrs mstatus, %0" ::"r"(1 << 13));
#endif
    for (int word = 0; word < PAINTED - OWN; word++) {
        LOWEST[word] = PAINT;
    }
    run();
}
