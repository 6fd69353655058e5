/* Build one function table. Each unit in isa/ defines DN_TABLE and what simd.h asks for, then includes this. */

#include "kernels.h"

#if !defined(DN_VECTOR_BYTES) || defined(DN_X86) || (defined(DN_NEON) && DN_VECTOR_BYTES == 16)

#include <math.h> /* before the target changes, so that the system's inline functions keep theirs */
#include <string.h>

/* setuptools has no per-file flags, so a pragma selects the instruction set. */
#if DN_VECTOR_BYTES == 64 && defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx2,fma"))), apply_to = function)
#elif DN_VECTOR_BYTES == 32 && defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif DN_VECTOR_BYTES == 64
#pragma GCC target("avx512f,avx2,fma")
#elif DN_VECTOR_BYTES == 32
#pragma GCC target("avx2,fma")
#endif

#include "simd.h"

#include "lstm_cell.inc.h"
#include "lstm_forward.inc.h"
#include "lstm_backward.inc.h"
#include "lstm_window.inc.h"
#include "predict.inc.h"
#include "train.inc.h"
#include "probe.inc.h"
#if DN_REAL_BYTES == 8
#include "fitness.inc.h"
#include "kmeans.inc.h"
#endif

#if DN_VECTOR_BYTES > 16 && defined(__clang__)
#pragma clang attribute pop
#endif

const dn_kernels DN_TABLE = {
    .lanes = LANES,
    .tile_windows = TILE_WINDOWS,
    .batch_scratch_bytes = batch_scratch_bytes,
    .predict_batch = predict_batch,
    .window_scratch_bytes = window_scratch_bytes,
    .predict_each = predict_each,
    .training_scratch_bytes = training_scratch_bytes,
    .train = train,
    .activations = activations,
    .multiply_add = multiply_add,
#if DN_REAL_BYTES == 8
    .fitness_scratch_bytes = fitness_scratch_bytes,
    .population_fitness = population_fitness,
    .cluster_sums = cluster_sums,
#endif
};

#endif
