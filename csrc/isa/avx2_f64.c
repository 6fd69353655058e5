/* AVX2 with FMA, in double. */
#define DN_TABLE dn_avx2_f64
#define DN_REAL double
#define DN_REAL_BYTES 8
#define DN_VECTOR_BYTES 32
#include "../bodies.inc.h"
