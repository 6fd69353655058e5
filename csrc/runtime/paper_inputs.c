#include "paper_inputs.h"

DN_API void dn_paper_reset(const dn_paper_settings *settings, dn_denoiser *denoisers)
{
    for (int c = 0; c < settings->channels; c++)
        dn_denoiser_reset(&denoisers[c]);
}

DN_API double dn_paper_step(const dn_paper_settings *settings, dn_denoiser *denoisers, const double *values,
                            dn_real *row)
{
    for (int c = 0; c < settings->channels; c++) {
        const double denoised = dn_denoiser_step(&denoisers[c], settings->method, values[c]);
        const double scaled = (denoised - settings->center[c]) * settings->gain[c]; /* (1) */
        row[c] = (dn_real)(fabs(scaled) <= 1e6 ? scaled : settings->fill[c]);
    }
    return isfinite(values[0]) ? 1 : NAN;
}
