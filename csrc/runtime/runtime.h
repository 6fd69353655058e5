/* Shared by the per-sample runtime, which the Python extension runs and `drillnum export` copies.
 *
 * Strict C99 and libm: no heap, globals, recursion or variable-length arrays. Settings are const structs;
 * state is plain data that the caller owns. Time is always a double.
 */
#ifndef DN_RUNTIME_H
#define DN_RUNTIME_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* The type of weights and network inputs. An export may choose float. */
#ifndef DN_REAL
#define DN_REAL double
#endif
typedef DN_REAL dn_real;

/* An export compiles the runtime into one unit with `static` here, so that two models link together. */
#ifndef DN_API
#define DN_API
#endif

#endif
