/* What the kernels need from the processor and the system: denormal handling and shared counters. */
#ifndef DN_PLATFORM_H
#define DN_PLATFORM_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && defined(__x86_64__)
#define DN_X86 1
#include <immintrin.h>
#elif defined(__GNUC__) && defined(__aarch64__)
#define DN_NEON 1
#include <arm_neon.h>
#endif

#if defined(__GNUC__)
#define dn_prefetch(address) __builtin_prefetch(address)
#else
#define dn_prefetch(address) ((void)(address))
#endif

/* Denormal numbers are slow, and vanishing gradients make many. Kernels flush them and restore the mode on exit. */
typedef uint64_t dn_float_mode;

static inline void dn_restore_float_mode(dn_float_mode mode) {
#if defined(DN_X86)
    _mm_setcsr((unsigned)mode);
#elif defined(DN_NEON)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
#else
    (void)mode;
#endif
}

static inline dn_float_mode dn_flush_denormals(void) {
    dn_float_mode mode = 0;
#if defined(DN_X86)
    mode = _mm_getcsr();
    dn_restore_float_mode(mode | 0x8040); /* flush to zero; denormals are zero */
#elif defined(DN_NEON)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    dn_restore_float_mode(mode | 1u << 24);
#endif
    return mode;
}

/* Counters that the threads of one training run share. Without atomics a run keeps to one thread. */
#if defined(__GNUC__) && !defined(_WIN32)
#include <sched.h>
#define DN_THREADS_SHARE 1
static inline size_t dn_shared_load(size_t *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
static inline size_t dn_shared_add(size_t *counter) { return __atomic_add_fetch(counter, 1, __ATOMIC_ACQ_REL); }
static inline int dn_shared_swap(size_t *counter, size_t expected, size_t value) {
    return __atomic_compare_exchange_n(counter, &expected, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}
/* A batch lasts well under a millisecond, so spin at first; then offer the core to whoever holds the work. */
static inline void dn_wait(size_t waits) {
    if (waits > 2000) sched_yield();
}
#else
#define DN_THREADS_SHARE 0
static inline size_t dn_shared_load(size_t *counter) { return *counter; }
static inline size_t dn_shared_add(size_t *counter) { return ++*counter; }
static inline int dn_shared_swap(size_t *counter, size_t expected, size_t value) {
    return *counter == expected && (*counter = value, 1);
}
static inline void dn_wait(size_t waits) { (void)waits; }
#endif

#endif
