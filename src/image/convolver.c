#include "image/convolver.h"

#include <math.h>
#include <string.h>

/* False unless the length is 4 times a product of the radices. The last pass, which also filters, always has 4. */
static bool choose_passes(sk_convolver *self)
{
    static const int radices[] = {5, 3, 4, 2};
    int span = self->length;
    self->pass_count = 0;
    for (const int *radix = radices; radix < radices + G_N_ELEMENTS(radices); radix++)
        while (span % (4 * *radix) == 0)
            self->passes[self->pass_count++] = (sk_fourier_pass){*radix, span /= *radix};
    return span == 4;
}

void sk_convolver_init(sk_convolver *convolver, int least_length)
{
    *convolver = (sk_convolver){SK_ISA_PICK(sk_convolving), least_length};
    while (!choose_passes(convolver))
        convolver->length++;
    convolver->bundle_floats = 2 * (size_t)convolver->length * (size_t)convolver->kernels->lanes;
    for (sk_fourier_pass *pass = convolver->passes; pass < convolver->passes + convolver->pass_count; pass++) {
        sk_complex *next = pass->twiddles = g_new(sk_complex, pass->radix * pass->span);
        for (int point = 0; point < pass->span; point++)
            for (int branch = 1; branch < pass->radix; branch++) {
                const double angle = -2 * G_PI * point * branch / (pass->radix * pass->span);
                *next++ = (sk_complex){(float)cos(angle), (float)sin(angle)};
            }
    }
}

void sk_convolver_clear(sk_convolver *convolver)
{
    while (convolver->pass_count)
        g_free(convolver->passes[--convolver->pass_count].twiddles);
}

void sk_convolver_prepare(const sk_convolver *convolver, sk_complex *weights, float *bundle)
{
    const int lanes = convolver->kernels->lanes, length = convolver->length;
    memset(bundle, 0, convolver->bundle_floats * sizeof *bundle);
    for (int i = 0; i < length; i++) {
        bundle[2 * i * lanes] = weights[i].re;
        bundle[(2 * i + 1) * lanes] = weights[i].im;
    }
    convolver->kernels->analyse(convolver, bundle);
    for (int i = 0; i < length; i++)
        weights[i] = (sk_complex){bundle[2 * i * lanes] / (float)length, bundle[(2 * i + 1) * lanes] / (float)length};
}
