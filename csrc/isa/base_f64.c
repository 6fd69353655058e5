/* SSE2 or NEON, in double. */
#define DN_TABLE dn_base_f64
#define DN_REAL double
#define DN_REAL_BYTES 8
#define DN_VECTOR_BYTES 16
#include "../bodies.inc.h"
