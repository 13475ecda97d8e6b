#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "image/codec.h"
#include "image/decoders.h"

enum { MOST_SCANS = 100 }; /* each is a pass over the whole image; encoders write about ten */

typedef struct {
    struct jpeg_decompress_struct jpeg; /* first, so that libjpeg's pointer is ours too */
    struct jpeg_error_mgr handlers;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    sk_error *error;
} decoder;

static void on_error(j_common_ptr jpeg)
{
    decoder *self = (decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    sk_error_set(self->error, SK_BAD_INPUT, "damaged or unsupported JPEG (%s). Replace or remove the file", message);
    longjmp(self->escape, 1);
}

/* libjpeg only warns when it fills lost data with grey. The exceptions are cameras' quirks that lose nothing. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    bool in_header = ((j_decompress_ptr)jpeg)->input_scan_number == 0;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL &&
        !(code == JWRN_EXTRANEOUS_DATA && in_header))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    decoder *self = (decoder *)jpeg;
    if (self->jpeg.input_scan_number <= MOST_SCANS)
        return;
    sk_error_set(self->error, SK_BAD_INPUT, "the JPEG is past the limit of %d scans. Save it again", MOST_SCANS);
    longjmp(self->escape, 1);
}

static void copy_exif(const struct jpeg_decompress_struct *jpeg, GString *exif)
{
    const size_t skipped = sizeof SK_EXIF_SIGNATURE;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && !exif->len; marker = marker->next)
        if (marker->data_length > skipped && !memcmp(marker->data, SK_EXIF_SIGNATURE, skipped))
            g_string_append_len(exif, (const char *)marker->data + skipped, (gssize)(marker->data_length - skipped));
}

/* JPEG files hold inks inverted, as Adobe's programs first wrote them. */
static void inks_to_rgb(sk_image *image)
{
    uint8_t *to = image->pixels;
    for (const uint8_t *inks = image->pixels, *end = inks + sk_image_bytes(image); inks < end; inks += 4)
        for (int channel = 0; channel < 3; channel++)
            *to++ = (uint8_t)((inks[channel] * inks[3] + 127) / 255);
    image->channels = 3;
}

static void read_rows(struct jpeg_decompress_struct *jpeg, const sk_image *image, int left, int end)
{
    while ((int)jpeg->output_scanline < end)
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){sk_image_at(image, left, (int)jpeg->output_scanline)}, 1);
}

static void skip_rows(struct jpeg_decompress_struct *jpeg, int end)
{
    if (end > (int)jpeg->output_scanline)
        jpeg_skip_scanlines(jpeg, (JDIMENSION)end - jpeg->output_scanline);
}

/* The margin gives the box's chroma its true neighbours. The last row is read too, since damage anywhere in the data
   often shows only at its end. */
static void read_box(struct jpeg_decompress_struct *jpeg, const sk_image *image, sk_box box)
{
    const int margin = 8, band = 32; /* skips end on whole bands, the largest unit that a JPEG is coded in */
    JDIMENSION left = (JDIMENSION)MAX(box.x - margin, 0);
    JDIMENSION width = (JDIMENSION)MIN(box.x + box.width + margin, image->width) - left;
    jpeg_crop_scanline(jpeg, &left, &width);
    skip_rows(jpeg, MAX(box.y - margin, 0) / band * band);
    read_rows(jpeg, image, (int)left, MIN((box.y + box.height + band - 1) / band * band, image->height));
    skip_rows(jpeg, (image->height - 1) / band * band);
    read_rows(jpeg, image, (int)left, image->height);
}

static int reduction_for(sk_box whole, int size_px)
{
    int reduction = 1;
    while (size_px && reduction < 8 && MIN(whole.width, whole.height) / (2 * reduction) >= 2 * size_px)
        reduction *= 2;
    return reduction;
}

static bool read_pixels(decoder *self, sk_read_request reading, int size_px, sk_reduced *picture, GString *exif)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    sk_image *image = &picture->image;
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    copy_exif(jpeg, exif);
    if (reading.as_labels)
        return sk_bad_input(self->error, "a JPEG does not keep labels exactly. Use the PNG that it was made from");
    if (reading.grey_suffices && jpeg->jpeg_color_space == JCS_YCbCr)
        jpeg->out_color_space = JCS_GRAYSCALE;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        ERREXIT(jpeg, JERR_CONVERSION_NOTIMPL);
    const sk_box whole = picture->whole = (sk_box){0, 0, (int)jpeg->image_width, (int)jpeg->image_height};
    jpeg->scale_denom = (unsigned)(picture->reduction = reduction_for(whole, size_px));
    jpeg_calc_output_dimensions(jpeg);
    sk_box wanted;
    if (!sk_image_check_size(whole.width, whole.height, self->error) ||
        !sk_find_orientation(whole.width, whole.height, exif, reading, &(sk_orientation){0}, &wanted, self->error))
        return false;
    *image = (sk_image){whole.width, whole.height, 1};
    if (reading.jpeg_size_suffices)
        return true;
    if (!sk_image_alloc(image, (int)jpeg->output_width, (int)jpeg->output_height, jpeg->output_components, self->error))
        return false;
    jpeg_start_decompress(jpeg);
    if (reading.wanted.width > 0 && jpeg->out_color_space != JCS_CMYK && !jpeg_has_multiple_scans(jpeg))
        read_box(jpeg, image, wanted);
    else
        read_rows(jpeg, image, 0, image->height);
    jpeg_finish_decompress(jpeg);
    if (jpeg->out_color_space == JCS_CMYK)
        inks_to_rgb(image);
    return true;
}

static bool read_or_escape(decoder *self, const uint8_t *bytes, size_t size, sk_read_request reading, int size_px,
                           sk_reduced *picture, GString *exif)
{
    if (setjmp(self->escape))
        return false;
    jpeg_create_decompress(&self->jpeg);
    self->jpeg.progress = &self->progress;
    jpeg_mem_src(&self->jpeg, bytes, size);
    return read_pixels(self, reading, size_px, picture, exif);
}

bool sk_jpeg_decode(const uint8_t *bytes, size_t size, sk_read_request reading, int size_px, sk_reduced *picture,
                    GString *exif, sk_error *error)
{
    decoder self = {.progress = {on_progress}, .error = error};
    self.jpeg.err = jpeg_std_error(&self.handlers);
    self.handlers.error_exit = on_error;
    self.handlers.emit_message = on_message;
    bool ok = read_or_escape(&self, bytes, size, reading, size_px, picture, exif);
    jpeg_destroy_decompress(&self.jpeg);
    return ok;
}

const char *sk_jpeg_version(void)
{
    return G_STRINGIFY(LIBJPEG_TURBO_VERSION);
}
