#include "image/distort.h"

#include <string.h>

#include "image/distort_kernels.h"
#include "image/orient.h"

double sk_rescale_values(const sk_image *image, double gain, double offset)
{
    const sk_distort_kernels *kernels = SK_ISA_PICK(sk_distorting);
    const int length = image->width * image->channels;
    g_autofree float *zeros = g_new0(float, length);
    size_t clipped = 0;
    for (int y = 0; y < image->height; y++)
        clipped += kernels->mix(sk_image_at(image, 0, y), 1, zeros, length, (sk_mix){(float)gain, 0, (float)offset});
    return (double)clipped / (double)sk_image_bytes(image);
}

double sk_add_uniform_noise(const sk_image *image, double reach, sk_random random)
{
    const sk_distort_kernels *kernels = SK_ISA_PICK(sk_distorting);
    const sk_mix mix = {1, (float)(reach / 32768), 0};
    g_autofree float *noise = g_new(float, image->width + 4);
    g_autofree int16_t *scratch = g_new(int16_t, image->width + 4);
    size_t clipped = 0;
    for (int y = 0; y < image->height; y++) {
        kernels->draw(&random, image->width, scratch, noise);
        for (int channel = 0; channel < image->channels; channel++)
            clipped += kernels->mix(sk_image_at(image, 0, y) + channel, image->channels, noise, image->width, mix);
    }
    return (double)clipped / (double)sk_image_bytes(image);
}

static size_t mix_plane(const sk_image *image, int channel, sk_floats plane, sk_mix mix)
{
    const sk_distort_kernels *kernels = SK_ISA_PICK(sk_distorting);
    size_t clipped = 0;
    for (int y = 0; y < image->height; y++)
        clipped += kernels->mix(sk_image_at(image, 0, y) + channel, image->channels, sk_floats_row(plane, y),
                                image->width, mix);
    return clipped;
}

void sk_low_pass(sk_blurrer *blurrer, const sk_image *image, double sd_px, double outside)
{
    for (int channel = 0; channel < image->channels; channel++)
        mix_plane(image, channel, sk_blur_channel(blurrer, image, channel, sd_px, outside),
                  (sk_mix){0, 1, (float)outside});
}

double sk_high_pass(sk_blurrer *blurrer, const sk_image *image, double sd_px, double outside, double mean)
{
    const sk_distort_kernels *kernels = SK_ISA_PICK(sk_distorting);
    size_t clipped = 0;
    for (int channel = 0; channel < image->channels; channel++) {
        const sk_floats blurred = sk_blur_channel(blurrer, image, channel, sd_px, outside);
        double sum = 0;
        for (int y = 0; y < image->height; y++)
            sum += kernels->excess(sk_image_at(image, 0, y) + channel, image->channels, sk_floats_row(blurred, y),
                                   image->width);
        clipped +=
            mix_plane(image, channel, blurred, (sk_mix){1, -1, (float)(mean - sum / image->width / image->height)});
    }
    return (double)clipped / (double)sk_image_bytes(image);
}

void sk_turn_by_quarters(const sk_image *image, int quarters, uint8_t *scratch)
{
    if (!quarters)
        return;
    sk_orient(image, sk_image_box(image), (sk_orientation){quarters <= 2, quarters >= 2, quarters % 2},
              &(sk_image){image->width, image->height, image->channels, scratch});
    memcpy(image->pixels, scratch, sk_image_bytes(image));
}
