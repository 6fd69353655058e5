/* AVX2 with FMA, in float. */
#define DN_TABLE dn_avx2_f32
#define DN_REAL float
#define DN_REAL_BYTES 4
#define DN_VECTOR_BYTES 32
#include "../bodies.inc.h"
