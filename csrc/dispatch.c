/* List the instruction sets that both this processor and its operating system support. */

#include "kernels.h"

extern const dn_kernels dn_scalar_f32, dn_scalar_f64, dn_base_f32, dn_base_f64;
extern const dn_kernels dn_avx2_f32, dn_avx2_f64, dn_avx512_f32, dn_avx512_f64;

size_t dn_instruction_sets(dn_instruction_set *sets) {
    size_t count = 0;
#if defined(DN_X86)
    __builtin_cpu_init(); /* reads CPUID, and XGETBV for the registers that the system saves */
    const int avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f"))
        sets[count++] = (dn_instruction_set){"avx512", &dn_avx512_f32, &dn_avx512_f64};
    if (avx2) sets[count++] = (dn_instruction_set){"avx2", &dn_avx2_f32, &dn_avx2_f64};
    sets[count++] = (dn_instruction_set){"sse2", &dn_base_f32, &dn_base_f64};
#elif defined(DN_NEON)
    sets[count++] = (dn_instruction_set){"neon", &dn_base_f32, &dn_base_f64};
#endif
    sets[count++] = (dn_instruction_set){"scalar", &dn_scalar_f32, &dn_scalar_f64};
    return count;
}
