#include "image/power.h"

#include <string.h>

#include "image/shine.h"
#include "image/shine_kernels.h"

struct sk_power {
    sk_spectra *spectra;
    size_t images, values; /* the second is of one spectrum */
    int channels, workers;
    double *sums; /* for each worker and channel, until they are finished */
    sk_spectrum_target targets[3];
};

sk_power *sk_power_new(const sk_image *shape, size_t images, int workers, sk_error *error)
{
    sk_power *power = g_new(sk_power, 1);
    *power = (sk_power){sk_spectra_new(shape->width, shape->height, error), images,
                        (size_t)(shape->width / 2 + 1) * (size_t)shape->height, shape->channels, workers};
    const size_t count = power->values * (size_t)(workers * shape->channels);
    if (!power->spectra || !(power->sums = sk_alloc(count, sizeof(double), error))) {
        sk_power_free(power);
        return NULL;
    }
    memset(power->sums, 0, count * sizeof(double));
    return power;
}

void sk_power_free(sk_power *power)
{
    for (int channel = 0; channel < power->channels; channel++)
        sk_spectrum_target_clear(&power->targets[channel]);
    g_clear_pointer(&power->spectra, sk_spectra_free);
    g_free(power->sums);
    g_free(power);
}

/* The room has a spectrum, the transform's scratch memory, and a channel's bytes.
   Leaves the channel's spectrum there, and lends its bytes: the image's own if it is grey. */
static uint8_t *transform(const sk_power *power, const sk_image *image, int channel, float **room, sk_error *error)
{
    const size_t area = (size_t)image->width * (size_t)image->height;
    const size_t floats = power->spectra->floats + power->spectra->scratch_floats;
    if (!*room && !(*room = sk_alloc(floats + area / sizeof(float) + 1, sizeof(float), error)))
        return NULL;
    uint8_t *plane = image->channels == 1 ? image->pixels : (uint8_t *)(*room + floats);
    for (size_t i = 0; image->channels > 1 && i < area; i++)
        plane[i] = image->pixels[3 * i + (size_t)channel];
    sk_spectrum_of(power->spectra, plane, *room + power->spectra->floats, *room);
    return plane;
}

static double *sums_of(const sk_power *power, int worker, int channel)
{
    return power->sums + (size_t)(worker * power->channels + channel) * power->values;
}

bool sk_power_add(sk_power *power, int worker, const sk_image *image, float **room, sk_error *error)
{
    for (int channel = 0; channel < power->channels; channel++) {
        if (!transform(power, image, channel, room, error))
            return false;
        sk_add_amplitudes(power->spectra, *room, power->images, sums_of(power, worker, channel));
    }
    return true;
}

bool sk_power_finish(sk_power *power, sk_error *error)
{
    for (int channel = 0; channel < power->channels; channel++) {
        double *total = sums_of(power, 0, channel);
        for (int worker = 1; worker < power->workers; worker++)
            for (size_t i = 0; i < power->values; i++)
                total[i] += sums_of(power, worker, channel)[i];
        if (!sk_spectrum_target_init(&power->targets[channel], power->spectra, total, power->images, false, error))
            return false;
    }
    g_clear_pointer(&power->sums, g_free);
    return true;
}

bool sk_power_impose(const sk_power *power, const sk_image *image, float **room, double *clipped, sk_error *error)
{
    const size_t area = (size_t)image->width * (size_t)image->height;
    for (int channel = 0; channel < power->channels; channel++) {
        uint8_t *plane = transform(power, image, channel, room, error);
        if (!plane)
            return false;
        sk_match_spectrum(power->spectra, &power->targets[channel], *room);
        sk_spectrum_invert(power->spectra, *room + power->spectra->floats, *room);
        *clipped += (double)SK_ISA_PICK(sk_shining)->round(*room, area, 1 / (float)area, 0, plane) /
                    (double)sk_image_bytes(image);
        for (size_t i = 0; image->channels > 1 && i < area; i++)
            image->pixels[3 * i + (size_t)channel] = plane[i];
    }
    return true;
}
