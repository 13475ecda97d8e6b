#include "image/taps.h"

#include <math.h>

static double weight_of(int input, double centre, double scale, sk_filter filter)
{
    double weight = filter == SK_AREA ? fmin(input + 1, centre + scale / 2) - fmax(input, centre - scale / 2)
                                      : 1 - fabs((input - centre + 0.5) * (1 / fmax(scale, 1)));
    return fmax(weight, 0);
}

void sk_taps_init(sk_taps *taps, sk_axis axis, sk_filter filter)
{
    const int inputs = axis.inputs, outputs = axis.outputs;
    const double scale = axis.step;
    const bool copies = scale == 1 && axis.start == floor(axis.start);
    double reach = filter == SK_AREA ? (scale + 1) / 2 : fmax(scale, 1); /* to the centre of the last pixel touched */
    int length = copies ? 1 : MIN((int)ceil(2 * reach), inputs);
    *taps = (sk_taps){outputs, length, g_new(int, outputs), g_new(float, outputs *length),
                      g_new(int32_t, outputs * length)};
    for (int i = 0; i < outputs; i++) {
        double centre = axis.start + (i + 0.5) * scale, sum = 0;
        int first = copies ? (int)centre : (int)(centre - reach + 0.5);
        taps->first[i] = first = CLAMP(first, 0, inputs - length);
        for (int t = 0; t < length; t++)
            sum += weight_of(first + t, centre, scale, filter);
        for (int t = 0; t < length; t++) {
            double weight = weight_of(first + t, centre, scale, filter) / sum;
            taps->weights[i * length + t] = (float)weight;
            taps->fixed_weights[i * length + t] = (int32_t)lround(ldexp(weight, SK_TAP_BITS));
        }
    }
}

void sk_taps_clear(sk_taps *taps)
{
    g_free(taps->first);
    g_free(taps->weights);
    g_free(taps->fixed_weights);
}
