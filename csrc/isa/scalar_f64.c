/* One lane: plain C, in double. */
#define DN_TABLE dn_scalar_f64
#define DN_REAL double
#define DN_REAL_BYTES 8
#include "../bodies.inc.h"
