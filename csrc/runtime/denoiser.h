/* Causal wavelet denoising, [LC] Section 3.3. Reference: reference.wavelet.denoise_causal.
 *
 * Each value is replaced by the last sample of its own denoised history (db4, three levels, mirrored ends).
 * One call takes about 3.5 kB of stack.
 */
#ifndef DN_DENOISER_H
#define DN_DENOISER_H

#include "runtime.h"

#define DN_DENOISER_HISTORY 128

enum { DN_THRESHOLD_HARD = 0, DN_THRESHOLD_SOFT = 1, DN_THRESHOLD_FIXED = 2 };

typedef struct {
    double history[DN_DENOISER_HISTORY]; /* oldest first; NaN when empty */
} dn_denoiser;

DN_API void dn_denoiser_reset(dn_denoiser *denoiser);

/* Return the denoised value. One that is not finite gives NaN and empties the history; the next one fills it. */
DN_API double dn_denoiser_step(dn_denoiser *denoiser, int method, double value);

#endif
