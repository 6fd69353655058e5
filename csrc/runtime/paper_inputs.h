/* The paper recipe's network inputs, one row per bin: causal denoising, then [LC] Eq. (1).
 * Reference: drillnum/reference/paper_inputs.py.
 */
#ifndef DN_PAPER_INPUTS_H
#define DN_PAPER_INPUTS_H

#include "denoiser.h"

typedef struct {
    int channels; /* the first is the pit volume */
    int method;   /* a DN_THRESHOLD_ value */
    const double *center, *gain; /* (channels) Eq. (1) is (x - center) * gain */
    const double *fill;          /* (channels) the scaled value that stands in for a missing one */
} dn_paper_settings;

/* `denoisers` has one member for each channel. */
DN_API void dn_paper_reset(const dn_paper_settings *settings, dn_denoiser *denoisers);

/* Write one row (channels) and return the unit of the network's answer: 1, or NaN without a pit volume, when no
 * window may hold the row.
 */
DN_API double dn_paper_step(const dn_paper_settings *settings, dn_denoiser *denoisers, const double *values,
                            dn_real *row);

#endif
