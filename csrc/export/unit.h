/* An export is one translation unit with a private runtime, so that several models link together. */

#define DN_API static inline

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Compile this file without -ffast-math, -Ofast or -ffinite-math-only: nulls are NaN, and they would be missed."
#endif

/* C99's static assertion. */
#define DN_ASSERT(name, condition) typedef char name[(condition) ? 1 : -1]

DN_ASSERT(double_must_have_64_bits, sizeof(double) == 8); /* or times since 1970 would be minutes out */
