/* The vector type and its few operations. Every kernel is written once against these names.
 *
 * The including unit defines DN_REAL (float or double) and, for more than one lane, DN_REAL_BYTES and
 * DN_VECTOR_BYTES (16, 32 or 64). With one lane this file is plain C99 on libm.
 *
 * `sigmoid` and `vtanh` are within 2e-7 of the true value in float and 5e-16 in double, and pass NaN on.
 */
#ifndef DN_SIMD_H
#define DN_SIMD_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef DN_REAL real;

/* Kernels take their tile sizes as constant arguments; inlining and unrolling then put the tile in registers.
 * Each tile gets a function of its own: inside a larger one, GCC keeps constants in registers and spills the tile. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define DN_INLINE static inline __attribute__((always_inline))
#define DN_OWN_FUNCTION static __attribute__((noinline))
#define UNROLL _Pragma("GCC unroll 32")
#else
#define DN_INLINE static inline
#define DN_OWN_FUNCTION static
#define UNROLL
#endif

#ifndef DN_VECTOR_BYTES /* ---- one lane ---- */

#define LANES 1
#define REGISTERS 16
typedef real vec;

#define splat(x) ((real)(x))
#define load(from) (*(from))
#define store(to, v) (*(to) = (v))
#define muladd(a, b, c) ((a) * (b) + (c))
#define fold(a, b) ((a) + (b))
#define where_less(a, b, then, otherwise) ((a) < (b) ? (then) : (otherwise))
#define LIBM(name, x) (sizeof(real) == sizeof(float) ? (real)name##f((float)(x)) : (real)name((double)(x)))
#define vsqrt(x) LIBM(sqrt, x)
#define vexp(x) LIBM(exp, x)
#define vtanh(x) LIBM(tanh, x)
#define sigmoid(x) (1 / (1 + vexp(-(x))))

#else /* ---- compiler vector types ---- */

#define LANES (DN_VECTOR_BYTES / DN_REAL_BYTES)
typedef real vec __attribute__((vector_size(DN_VECTOR_BYTES)));

#if DN_REAL_BYTES == 4
typedef uint32_t vbits __attribute__((vector_size(DN_VECTOR_BYTES)));
#define BY_TYPE(single, twice) single
#else
typedef uint64_t vbits __attribute__((vector_size(DN_VECTOR_BYTES)));
#define BY_TYPE(single, twice) twice
#endif

/* vmin and vmax take the bound first: x86 returns its second operand when one is NaN. */
#if defined(__aarch64__)
#define REGISTERS 32
#define NEON(op) BY_TYPE(op##q_f32, op##q_f64)
#define muladd(a, b, c) NEON(vfma)(c, a, b)
#define vmin(bound, x) NEON(vmin)(bound, x)
#define vmax(bound, x) NEON(vmax)(bound, x)
#define vsqrt(x) NEON(vsqrt)(x)
#else
#if DN_VECTOR_BYTES == 64
#define REGISTERS 32
#define X86(op) BY_TYPE(_mm512_##op##_ps, _mm512_##op##_pd)
#elif DN_VECTOR_BYTES == 32
#define REGISTERS 16
#define X86(op) BY_TYPE(_mm256_##op##_ps, _mm256_##op##_pd)
#else
#define REGISTERS 16
#define X86(op) BY_TYPE(_mm_##op##_ps, _mm_##op##_pd)
#endif
#if DN_VECTOR_BYTES == 16
#define muladd(a, b, c) ((a) * (b) + (c))
#else
#define muladd(a, b, c) X86(fmadd)(a, b, c)
#endif
#define vmin(bound, x) X86(min)(bound, x)
#define vmax(bound, x) X86(max)(bound, x)
#define vsqrt(x) X86(sqrt)(x)
#endif

DN_INLINE vec splat(real x) { return x - (vec){0}; }

/* load and store need no alignment. */
DN_INLINE vec load(const real *from) {
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

DN_INLINE void store(real *to, vec v) { memcpy(to, &v, sizeof v); }

DN_INLINE vec where_less(vec a, vec b, vec then, vec otherwise) {
    const vbits less = (vbits)(a < b);
    return (vec)((less & (vbits)then) | (~less & (vbits)otherwise));
}

#if LANES == 2
#define EVERY_OTHER(s) s, s + 2
#elif LANES == 4
#define EVERY_OTHER(s) s, s + 2, s + 4, s + 6
#elif LANES == 8
#define EVERY_OTHER(s) s, s + 2, s + 4, s + 6, s + 8, s + 10, s + 12, s + 14
#else
#define EVERY_OTHER(s) \
    s, s + 2, s + 4, s + 6, s + 8, s + 10, s + 12, s + 14, s + 16, s + 18, s + 20, s + 22, s + 24, s + 26, s + 28, s + 30
#endif

/* Sum neighbouring lanes: a's sums fill the lower half and b's the upper. */
DN_INLINE vec fold(vec a, vec b) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, EVERY_OTHER(0)) + __builtin_shufflevector(a, b, EVERY_OTHER(1));
#else
    return __builtin_shuffle(a, b, (vbits){EVERY_OTHER(0)}) + __builtin_shuffle(a, b, (vbits){EVERY_OTHER(1)});
#endif
}

/* exp(scale * x) + offset, as 2^n 2^f with n whole and |f| <= 1/2. The argument is clamped to the finite range. */
DN_INLINE vec exp_plus(real scale, vec x, real offset) {
    /* 2^f: a minimax polynomial in float, the Taylor series in double. Highest power first. */
#if DN_REAL_BYTES == 4
    const real terms[] = {1.3264727e-3f, 9.6715129e-3f, 5.5507337e-2f, 2.4022242e-1f, 6.9314698e-1f, 1};
#else
    const real terms[] = {2.5678435993488206e-11, 4.4455382718708116e-10, 7.054911620801123e-9, 1.01780860092397e-7,
                          1.321548679014431e-6,   1.5252733804059841e-5,  1.540353039338161e-4, 1.3333558146428443e-3,
                          9.618129107628477e-3,   5.550410866482158e-2,   2.4022650695910072e-1, 6.931471805599453e-1,
                          1};
#endif
    /* Adding `shifter` rounds to a whole number and leaves n plus the exponent bias in the low bits. */
    const vec shifter = splat(BY_TYPE(0x1.8p23f + 127, 0x1.8p52 + 1023));
    const vec to_base_2 = splat(scale * (real)1.4426950408889634);
    const real limit = BY_TYPE(80, 700) / (scale < 0 ? -scale : scale);
    x = vmax(splat(-limit), vmin(splat(limit), x));
    const vec shifted = muladd(x, to_base_2, shifter), f = muladd(x, to_base_2, shifter - shifted);
    vec power = splat(terms[0]);
    UNROLL for (size_t k = 1; k < sizeof terms / sizeof *terms; k++) power = muladd(power, f, splat(terms[k]));
    return muladd(power, (vec)((vbits)shifted << BY_TYPE(23, 52)), splat(offset));
}

DN_INLINE vec vexp(vec x) { return exp_plus(1, x, 0); }
DN_INLINE vec sigmoid(vec x) { return 1 / exp_plus(-1, x, 1); }
DN_INLINE vec vtanh(vec x) { return 1 - 2 / exp_plus(2, x, 1); }

#endif

/* Round a count of reals up to whole vectors. */
#define PADDED(count) (((size_t)(count) + LANES - 1) / LANES * LANES)

#endif
