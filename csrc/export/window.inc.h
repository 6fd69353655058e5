/* The network as an export runs it: in plain C99, or with DN_SIMD on 16-byte vectors.
 * A row of LSTM weights is four gates wide, so it fills whole vectors and both forms read the same weights.
 */
#ifdef DN_SIMD
#if defined(__GNUC__) && defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#else
#error "DN_SIMD needs GCC or Clang on x86-64 or AArch64. Leave it undefined."
#endif
#define DN_VECTOR_BYTES 16
#endif

/* The same on every processor, so that the scratch has one small size. */
#define WINDOW_CHUNK 3
#define WINDOW_AHEAD 3

#include "../network.h"
#include "../simd.h"

#include "../lstm_cell.inc.h"
#include "../lstm_window.inc.h"
