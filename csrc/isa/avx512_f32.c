/* AVX-512, in float. */
#define DN_TABLE dn_avx512_f32
#define DN_REAL float
#define DN_REAL_BYTES 4
#define DN_VECTOR_BYTES 64
#include "../bodies.inc.h"
