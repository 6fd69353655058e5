/* Start the check on qemu's MPS2 AN386 board, and measure its stack. Newlib prints and exits by semihosting. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

#define RAM_END 0x20400000u
#define CPACR (*(volatile uint32_t *)0xE000ED88u)
#define PAINT 0xA5C3E187u
#define PAINTED_WORDS 65536

void _start(void);
void __real_run_vectors(check_result *result);

static void reset(void) {
    CPACR |= 0xFu << 20; /* turn the floating-point unit on */
    __asm__ volatile("dsb\n\tisb");
    _start();
}

static void fault(void) {
    puts("FAILED: the processor faulted");
    _Exit(1);
}

__attribute__((section(".vectors"), used)) static const struct {
    uintptr_t stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vector_table = {RAM_END, reset, fault, fault};

/* The linker's --wrap sends main's call here: paint the free stack, run, and see how much paint is gone. */
void __wrap_run_vectors(check_result *result) {
    volatile uint32_t *top;
    long used = PAINTED_WORDS;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (long word = 1; word <= PAINTED_WORDS; word++) top[-word] = PAINT;
    __real_run_vectors(result);
    while (used > 0 && top[-used] == PAINT) used--;
    printf("stack: %ld bytes\n", used * 4);
}
