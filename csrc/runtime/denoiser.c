#include "denoiser.h"

#include <string.h>

/* A level of n samples gives (n + TAPS - 1) / 2 coefficients of each kind. */
enum {
    DN_TAPS = 8,
    DN_LEVEL_1 = (DN_DENOISER_HISTORY + DN_TAPS - 1) / 2,
    DN_LEVEL_2 = (DN_LEVEL_1 + DN_TAPS - 1) / 2,
    DN_LEVEL_3 = (DN_LEVEL_2 + DN_TAPS - 1) / 2
};

static const double dn_db4[DN_TAPS] = {-0.010597401785069032, 0.0328830116668852,    0.030841381835560764,
                                       -0.18703481171909309,  -0.027983769416859854, 0.6308807679298589,
                                       0.7148465705529157,    0.2303778133088965};

static double dn_db4_high(int m)
{
    return m % 2 ? dn_db4[DN_TAPS - 1 - m] : -dn_db4[DN_TAPS - 1 - m];
}

/* One level of the transform. `approximation` may be `signal`. */
static void dn_wavelet_split(const double *signal, int n, double *approximation, double *details)
{
    double mirrored[DN_DENOISER_HISTORY + 2 * (DN_TAPS - 1)];
    double *x = mirrored + DN_TAPS - 1;

    memcpy(x, signal, (size_t)n * sizeof *x);
    for (int m = 0; m < DN_TAPS - 1; m++) {
        x[-1 - m] = signal[m];
        x[n + m] = signal[n - 1 - m];
    }
    for (int k = 0; k < (n + DN_TAPS - 1) / 2; k++) {
        double low = 0, high = 0;
        for (int m = 0; m < DN_TAPS; m++) {
            low += dn_db4[m] * x[2 * k + 1 - m];
            high += dn_db4_high(m) * x[2 * k + 1 - m];
        }
        approximation[k] = low;
        details[k] = high;
    }
}

/* The median of |details|, whose count is odd: a quickselect whose passes do not branch on the data. */
static double dn_median_size(const double *details)
{
    double size[DN_LEVEL_1];
    int first = 0, last = DN_LEVEL_1;

    for (int k = 0; k < DN_LEVEL_1; k++)
        size[k] = fabs(details[k]);
    for (;;) {
        const double pivot = size[(first + last) / 2];
        int below = first, equal = 0;
        size[(first + last) / 2] = size[last - 1];
        last--;
        for (int k = first; k < last; k++) {
            const double value = size[k];
            size[k] = size[below];
            size[below] = value;
            below += value < pivot;
            equal += value == pivot;
        }
        if (DN_LEVEL_1 / 2 < below) {
            last = below;
        } else if (DN_LEVEL_1 / 2 <= below + equal) {
            return pivot;
        } else { /* the pivot's slot passes to the front, where it is left behind */
            size[last++] = size[below];
            first = below + 1;
        }
    }
}

/* Reference: reference.wavelet.heuristic_sure. */
static double dn_heuristic_sure(const double *details, int n)
{
    const double universal = sqrt(2 * log(n));
    double squares[DN_LEVEL_1], total = 0, least_risk = INFINITY, best = 0;

    for (int k = 0; k < n; k++)
        total += details[k] * details[k];
    if ((total - n) / n < log2(n) * sqrt(log2(n)) / sqrt(n))
        return universal;
    for (int k = 0; k < n; k++) {
        const double square = details[k] * details[k];
        int at = k;
        for (; at > 0 && squares[at - 1] > square; at--)
            squares[at] = squares[at - 1];
        squares[at] = square;
    }
    total = 0;
    for (int k = 1; k <= n; k++) {
        total += squares[k - 1];
        const double risk = n - 2 * k + total + (n - k) * squares[k - 1];
        if (risk < least_risk) {
            least_risk = risk;
            best = squares[k - 1];
        }
    }
    return fmin(universal, sqrt(best));
}

/* Shrink one level's details and undo that level in place, for samples [first, n) only. */
static void dn_wavelet_merge(double *signal, double *details, int first, int n, int method, double fixed_threshold)
{
    const int count = (n + DN_TAPS - 1) / 2;
    const double threshold = method == DN_THRESHOLD_FIXED ? fixed_threshold : dn_heuristic_sure(details, count);

    for (int k = first / 2; k < count; k++) {
        const double within = details[k] > threshold ? threshold : details[k] < -threshold ? -threshold : details[k];
        if (method != DN_THRESHOLD_HARD || within == details[k])
            details[k] -= within;
    }
    /* Sample t reads coefficients t / 2 to t / 2 + 3, all before t here, so going down overwrites none too soon. */
    for (int t = n - 1; t >= first; t--) {
        double sum = 0;
        for (int k = t / 2; k < t / 2 + DN_TAPS / 2; k++)
            sum += signal[k] * dn_db4[2 * k + 1 - t] + details[k] * dn_db4_high(2 * k + 1 - t);
        signal[t] = sum;
    }
}

DN_API void dn_denoiser_reset(dn_denoiser *denoiser)
{
    for (int t = 0; t < DN_DENOISER_HISTORY; t++)
        denoiser->history[t] = NAN;
}

DN_API double dn_denoiser_step(dn_denoiser *denoiser, int method, double value)
{
    enum { NEWEST = DN_DENOISER_HISTORY - 1 };
    double *history = denoiser->history;
    double signal[DN_DENOISER_HISTORY], fine[DN_LEVEL_1], middle[DN_LEVEL_2], coarse[DN_LEVEL_3], threshold = 0;

    if (!isfinite(value)) {
        dn_denoiser_reset(denoiser);
        return NAN;
    }
    if (isnan(history[NEWEST]))
        for (int t = 0; t <= NEWEST; t++)
            history[t] = value;
    memmove(history, history + 1, NEWEST * sizeof *history);
    history[NEWEST] = value;

    dn_wavelet_split(history, DN_DENOISER_HISTORY, signal, fine);
    dn_wavelet_split(signal, DN_LEVEL_1, signal, middle);
    dn_wavelet_split(signal, DN_LEVEL_2, signal, coarse);
    if (method == DN_THRESHOLD_FIXED)
        threshold = dn_median_size(fine) / 0.6745 * sqrt(2 * log(DN_LEVEL_1 + DN_LEVEL_2 + 2 * DN_LEVEL_3));
    dn_wavelet_merge(signal, coarse, NEWEST / 4, DN_LEVEL_2, method, threshold);
    dn_wavelet_merge(signal, middle, NEWEST / 2, DN_LEVEL_1, method, threshold);
    dn_wavelet_merge(signal, fine, NEWEST, DN_DENOISER_HISTORY, method, threshold);
    return signal[NEWEST];
}
