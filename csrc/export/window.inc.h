/* The network as an export runs it: in plain C99, or with DN_SIMD on the widest vectors that the compiler may use.
 * Both read the same weights, so a vector must divide every row of them. DN_ROW_BYTES does, and is 16 or more.
 */
#ifdef DN_SIMD
#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#else
#error "DN_SIMD needs GCC or Clang on x86-64 or AArch64. Leave it undefined."
#endif
#if defined(__AVX512F__) && DN_ROW_BYTES >= 64
#define DN_VECTOR_BYTES 64
#elif defined(__AVX2__) && defined(__FMA__) && DN_ROW_BYTES >= 32
#define DN_VECTOR_BYTES 32
#else
#define DN_VECTOR_BYTES 16
#endif
#endif

/* The same on every processor, so that the scratch has one small size. */
#define WINDOW_CHUNK 3
#define WINDOW_AHEAD 3

#include "../network.h"
#include "../simd.h"

#include "../lstm_cell.inc.h"
#include "../lstm_window.inc.h"
