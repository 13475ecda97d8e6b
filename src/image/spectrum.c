#include "image/spectrum.h"

#include <fftw3.h>

#include "image/fourier_kernels.h"
#include "image/shine_kernels.h"

sk_spectra *sk_spectra_new(int width, int height, sk_error *error)
{
    const int columns = width / 2 + 1;
    const size_t floats = (2 * (size_t)columns * (size_t)height + 15) / 16 * 16;
    g_autofree float *model = sk_alloc(floats, sizeof *model, error);
    if (!model)
        return NULL;
    sk_spectra *spectra = g_new(sk_spectra, 1);
    g_mutex_lock(&sk_planner_lock);
    *spectra = (sk_spectra){width,
                            height,
                            columns,
                            floats,
                            fftwf_plan_dft_r2c_2d(height, width, model, (void *)model, FFTW_ESTIMATE),
                            fftwf_plan_dft_c2r_2d(height, width, (void *)model, model, FFTW_ESTIMATE)};
    g_mutex_unlock(&sk_planner_lock);
    return spectra;
}

void sk_spectra_free(sk_spectra *spectra)
{
    g_mutex_lock(&sk_planner_lock);
    fftwf_destroy_plan(spectra->forward);
    fftwf_destroy_plan(spectra->inverse);
    g_mutex_unlock(&sk_planner_lock);
    g_free(spectra);
}

/* The first pixel's grey is kept out of the transform, so that an even image has exact zeros. */
void sk_spectrum_of(const sk_spectra *spectra, const uint8_t *grey, float *spectrum)
{
    SK_ISA_PICK(sk_shining)->load(spectra, grey, *grey, spectrum);
    fftwf_execute_dft_r2c(spectra->forward, spectrum, (void *)spectrum);
    *spectrum += (float)*grey * (float)spectra->width * (float)spectra->height;
}

void sk_spectrum_invert(const sk_spectra *spectra, float *spectrum)
{
    fftwf_execute_dft_c2r(spectra->inverse, (void *)spectrum, spectrum);
}
