/* SSE2 or NEON, in float. */
#define DN_TABLE dn_base_f32
#define DN_REAL float
#define DN_REAL_BYTES 4
#define DN_VECTOR_BYTES 16
#include "../bodies.inc.h"
