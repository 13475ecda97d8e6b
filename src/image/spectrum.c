/* Two rows travel as one complex line, as in fourier.c. That is quicker than FFTW's own 2-D transforms by estimate. */
#include "image/spectrum.h"

#include <string.h>

#include "image/fourier_kernels.h"
#include "image/shine_kernels.h"

typedef struct {
    sk_complex *scratch;
    sk_lines batch, block, columns;
} room;

static size_t scratch_values(const sk_spectra *spectra)
{
    return MAX(spectra->across.scratch_values, spectra->down.scratch_values);
}

static room room_in(const sk_spectra *spectra, float *memory)
{
    sk_complex *scratch = (sk_complex *)memory;
    const sk_lines batch = {scratch + scratch_values(spectra), sk_fourier_pitch(spectra->width)};
    const sk_lines block = sk_lines_from(batch, spectra->across.batch);
    return (room){scratch, batch, block, {sk_line(block, spectra->across.batch), sk_fourier_pitch(spectra->height)}};
}

sk_spectra *sk_spectra_new(int width, int height, sk_error *error)
{
    const size_t columns = (size_t)width / 2 + 1;
    sk_spectra *spectra = g_new(sk_spectra, 1);
    *spectra = (sk_spectra){width, height, (int)columns, (2 * columns * (size_t)height + 15) / 16 * 16};
    if (!sk_transform_init(&spectra->across, width, error) || !sk_transform_init(&spectra->down, height, error)) {
        sk_spectra_free(spectra);
        return NULL;
    }
    spectra->scratch_floats = 2 * (scratch_values(spectra) + columns * (size_t)sk_fourier_pitch(height) +
                                   2 * (size_t)spectra->across.batch * (size_t)sk_fourier_pitch(width));
    return spectra;
}

void sk_spectra_free(sk_spectra *spectra)
{
    sk_transform_clear(&spectra->across);
    sk_transform_clear(&spectra->down);
    g_free(spectra);
}

/* The first pixel's grey is kept out of the transform, so that an even image has exact zeros. */
void sk_spectrum_of(const sk_spectra *spectra, const uint8_t *grey, float *scratch, float *spectrum)
{
    const sk_fourier_kernels *pass = SK_ISA_PICK(sk_fourier_passes);
    const room own = room_in(spectra, scratch);
    const int width = spectra->width, height = spectra->height, batch = spectra->across.batch;
    for (int top = 0; top < height; top += 2 * batch) {
        memset(own.batch.first, 0, (size_t)batch * (size_t)own.batch.pitch * sizeof(sk_complex));
        for (int y = top; y < MIN(top + 2 * batch, height); y += 2)
            pass->add_rows(grey + y * width, grey + MIN(y + 1, height - 1) * width, width, 1, *grey,
                           sk_line(own.batch, (y - top) / 2));
        sk_transform_lines(&spectra->across, SK_FORWARD, own.batch, own.block, batch, own.scratch);
        for (int y = top; y < MIN(top + 2 * batch, height); y += SK_BLOCK_ROWS)
            pass->split(sk_lines_from(own.block, (y - top) / 2), width, own.columns, y);
    }
    sk_transform_lines(&spectra->down, SK_FORWARD, own.columns, (sk_lines){(sk_complex *)spectrum, height},
                       spectra->columns, own.scratch);
    *spectrum += (float)*grey * (float)width * (float)height;
}

void sk_spectrum_invert(const sk_spectra *spectra, float *scratch, float *spectrum)
{
    const sk_fourier_kernels *pass = SK_ISA_PICK(sk_fourier_passes);
    const room own = room_in(spectra, scratch);
    const int width = spectra->width, height = spectra->height, batch = spectra->across.batch;
    sk_transform_lines(&spectra->down, SK_BACKWARD, (sk_lines){(sk_complex *)spectrum, height}, own.columns,
                       spectra->columns, own.scratch);
    for (int x = 0; x < spectra->columns; x++)
        sk_line(own.columns, x)[height] = (sk_complex){0}; /* partner of an odd image's last row */
    for (int top = 0; top < height; top += 2 * batch) {
        const int end = MIN(top + 2 * batch, height);
        for (int y = top; y < end; y += SK_BLOCK_ROWS)
            pass->join(own.columns, spectra->columns, y, width, sk_lines_from(own.block, (y - top) / 2));
        sk_transform_lines(&spectra->across, SK_BACKWARD, own.block, own.batch, (end - top + 1) / 2, own.scratch);
        for (int y = top; y < end; y += 2)
            SK_ISA_PICK(sk_shining)
                ->unpair(&sk_line(own.batch, (y - top) / 2)->re, width, spectrum + y * width,
                         y + 1 < height ? spectrum + (y + 1) * width : &own.block.first->re);
    }
}
