/* One lane: plain C, in float. */
#define DN_TABLE dn_scalar_f32
#define DN_REAL float
#define DN_REAL_BYTES 4
#include "../bodies.inc.h"
