/* Two rows travel as one complex line, as in fourier.c. That is quicker than FFTW's own 2-D transforms by estimate. */
#include "image/spectrum.h"

#include <fftw3.h>
#include <string.h>

#include "image/fourier_kernels.h"
#include "image/shine_kernels.h"

typedef struct {
    sk_complex *line, *block, *columns;
    int line_pitch, column_pitch;
} room;

static room room_in(const sk_spectra *spectra, float *scratch)
{
    const int line_pitch = sk_fourier_pitch(spectra->width);
    sk_complex *line = (sk_complex *)scratch;
    return (room){line, line + line_pitch, line + (1 + SK_BLOCK_PAIRS) * line_pitch, line_pitch,
                  sk_fourier_pitch(spectra->height)};
}

sk_spectra *sk_spectra_new(int width, int height, sk_error *error)
{
    const int columns = width / 2 + 1, longest = sk_fourier_pitch(MAX(width, height));
    g_autofree fftwf_complex *model = sk_alloc(2 * (size_t)longest, sizeof *model, error);
    if (!model)
        return NULL;
    sk_spectra *spectra = g_new(sk_spectra, 1);
    *spectra = (sk_spectra){
        width, height, columns, (2 * (size_t)columns * (size_t)height + 15) / 16 * 16,
        2 * ((size_t)columns * (size_t)sk_fourier_pitch(height) + (1 + SK_BLOCK_PAIRS) * sk_fourier_pitch(width))};
    g_mutex_lock(&sk_planner_lock);
    for (int backward = 0; backward <= 1; backward++) {
        const int sign = backward ? FFTW_BACKWARD : FFTW_FORWARD;
        spectra->across[backward] = fftwf_plan_dft_1d(width, model, model + longest, sign, FFTW_ESTIMATE);
        spectra->down[backward] =
            fftwf_plan_dft_1d(height, model, model + longest, sign, FFTW_ESTIMATE | (height % 2 ? FFTW_UNALIGNED : 0));
    }
    g_mutex_unlock(&sk_planner_lock);
    return spectra;
}

void sk_spectra_free(sk_spectra *spectra)
{
    g_mutex_lock(&sk_planner_lock);
    for (int backward = 0; backward <= 1; backward++) {
        fftwf_destroy_plan(spectra->across[backward]);
        fftwf_destroy_plan(spectra->down[backward]);
    }
    g_mutex_unlock(&sk_planner_lock);
    g_free(spectra);
}

/* The first pixel's grey is kept out of the transform, so that an even image has exact zeros. */
void sk_spectrum_of(const sk_spectra *spectra, const uint8_t *grey, float *scratch, float *spectrum)
{
    const sk_fourier_kernels *pass = SK_ISA_PICK(sk_fourier_passes);
    const room own = room_in(spectra, scratch);
    const size_t width = (size_t)spectra->width, height = (size_t)spectra->height;
    for (size_t top = 0; top < height; top += SK_BLOCK_ROWS) {
        for (size_t pair = 0, y = top; pair < SK_BLOCK_PAIRS; pair++, y += 2) {
            memset(own.line, 0, width * sizeof *own.line);
            pass->add_rows(grey + MIN(y, height - 1) * width, grey + MIN(y + 1, height - 1) * width, (int)width, 1,
                           *grey, own.line);
            fftwf_execute_dft(spectra->across[0], (void *)own.line, (void *)(own.block + pair * own.line_pitch));
        }
        pass->split(own.block, (int)width, own.line_pitch, own.column_pitch, own.columns + top);
    }
    for (size_t x = 0; x < (size_t)spectra->columns; x++)
        fftwf_execute_dft(spectra->down[0], (void *)(own.columns + x * own.column_pitch),
                          (void *)(spectrum + 2 * x * height));
    *spectrum += (float)*grey * (float)width * (float)height;
}

void sk_spectrum_invert(const sk_spectra *spectra, float *scratch, float *spectrum)
{
    const room own = room_in(spectra, scratch);
    const size_t width = (size_t)spectra->width, height = (size_t)spectra->height;
    for (size_t x = 0; x < (size_t)spectra->columns; x++) {
        sk_complex *column = own.columns + x * own.column_pitch;
        fftwf_execute_dft(spectra->down[1], (void *)(spectrum + 2 * x * height), (void *)column);
        column[height] = (sk_complex){0}; /* partner of an odd image's last row */
    }
    for (size_t y = 0; y < height; y += 2) {
        if (y % SK_BLOCK_ROWS == 0)
            SK_ISA_PICK(sk_fourier_passes)
                ->join(own.columns + y, spectra->columns, (int)width, own.line_pitch, own.column_pitch, own.block);
        fftwf_execute_dft(spectra->across[1], (void *)(own.block + y / 2 % SK_BLOCK_PAIRS * own.line_pitch),
                          (void *)own.line);
        SK_ISA_PICK(sk_shining)
            ->unpair(&own.line->re, (int)width, spectrum + y * width,
                     y + 1 < height ? spectrum + (y + 1) * width : &own.block->re);
    }
}
