/* AVX-512, in double. */
#define DN_TABLE dn_avx512_f64
#define DN_REAL double
#define DN_REAL_BYTES 8
#define DN_VECTOR_BYTES 64
#include "../bodies.inc.h"
