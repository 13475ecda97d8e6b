#include <stdio.h>

#include "base/csv.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "image/codec.h"
#include "image/contrast.h"
#include "image/moments.h"

typedef struct {
    const char *path;
    sk_moments moments;
    sk_contrast contrast;
} measured;

static bool measure(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    measured *one = (measured *)context + index;
    g_auto(sk_image) image = {0};
    if (!sk_image_read(one->path, true, &image, error) || !sk_image_convert(&image, 1, error))
        return false;
    g_autoptr(sk_contrast_meter) meter = sk_contrast_meter_new(image.width, image.height, error);
    if (!meter)
        return false;
    one->moments = sk_image_moments(&image);
    one->contrast = sk_contrast_measure(meter, image.pixels);
    return true;
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    g_autofree measured *all = g_new0(measured, arguments->operand_count);
    for (size_t i = 0; i < arguments->operand_count; i++)
        all[i].path = arguments->operands[i];
    if (!sk_parallel_for("Measuring", arguments->operand_count, sk_thread_count(arguments->threads), measure, all,
                         error))
        return false;
    g_autoptr(GString) csv = g_string_new("image,mean,sd,ce,sc\n");
    for (const measured *one = all; one < all + arguments->operand_count; one++) {
        sk_csv_text(csv, one->path);
        sk_csv_number(csv, one->moments.mean, 8);
        sk_csv_number(csv, one->moments.sd, 8);
        sk_csv_number(csv, one->contrast.energy, 7);
        sk_csv_number(csv, one->contrast.coherence, 7);
        sk_csv_end_row(csv);
    }
    fputs(csv->str, stdout);
    return true;
}

static const cli_option options[] = {CLI_THREADS_OPTION, {0}};

const cli_command cli_measure = {
    "measure", "IMAGE...", "Print the mean, SD, contrast energy and spatial coherence of images.", 1, G_MAXINT,
    options,   run};
