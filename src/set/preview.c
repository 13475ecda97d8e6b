/* A contact sheet: conditions across, in bands; objects down each band. */
#include <string.h>

#include "base/files.h"
#include "base/parallel.h"
#include "image/codec.h"
#include "image/label.h"
#include "image/resize.h"
#include "set/studio.h"

enum { TILE_PX = 216, GAP_PX = 4, LABEL_LINES = 3, MOST_ACROSS = 9 };
enum { STEP_PX = TILE_PX + GAP_PX, LABEL_PX = LABEL_LINES * SK_LABEL_LINE_PX + GAP_PX };

typedef struct {
    const sk_studio *studio;
    size_t rows, columns, across; /* a last column shows masks, if there are any */
    size_t *shown;                /* each row's object */
    sk_image image;
} sheet;

static sk_box tile_of(const sheet *self, size_t row, size_t column)
{
    size_t band_top = column / self->across * (LABEL_PX + self->rows * STEP_PX + GAP_PX);
    return (sk_box){GAP_PX + (int)(1 + column % self->across) * STEP_PX,
                    GAP_PX + (int)(band_top + LABEL_PX + row * STEP_PX), TILE_PX, TILE_PX};
}

static bool draw_tile(void *context, size_t index, int worker, sk_error *error)
{
    const sheet *self = context;
    const sk_studio *studio = self->studio;
    const size_t row = index / self->columns, column = index % self->columns;
    const bool is_mask = column == studio->recipe->condition_count;
    sk_stimulus stimulus = {.object = self->shown[row], .condition = column};
    g_auto(sk_image) full = {0}, small = {0};
    if (is_mask && row >= (size_t)studio->recipe->masks.count)
        return true;
    if (!sk_image_alloc(&full, studio->shape.width, studio->shape.height, studio->shape.channels, error) ||
        !(is_mask ? sk_studio_mask(studio, worker, row, &stimulus, full.pixels, error)
                  : sk_studio_stimulus(studio, worker, &stimulus, full.pixels, error)) ||
        !sk_image_resize(&full, TILE_PX, TILE_PX, &small, error))
        return false;
    sk_box tile = tile_of(self, row, column);
    for (int y = 0; y < TILE_PX; y++)
        memcpy(sk_image_at(&self->image, tile.x, tile.y + y), sk_image_at(&small, 0, y),
               TILE_PX * (size_t)small.channels);
    return true;
}

static void draw_labels(const sheet *self)
{
    const sk_recipe *recipe = self->studio->recipe;
    for (size_t column = 0; column < self->columns; column++) {
        sk_box top = tile_of(self, 0, column);
        sk_draw_label(&self->image, (sk_box){top.x, top.y - LABEL_PX, TILE_PX, LABEL_PX - GAP_PX},
                      column < recipe->condition_count ? recipe->conditions[column].name : "backward masks");
        for (size_t row = 0; column % self->across == 0 && row < self->rows; row++)
            sk_draw_label(&self->image, (sk_box){GAP_PX, tile_of(self, row, column).y, TILE_PX, TILE_PX / 2},
                          self->studio->objects->all[self->shown[row]].id);
    }
}

bool sk_preview(const sk_recipe *recipe, const char *png_path, int object_count, int threads, sk_error *error)
{
    const char *extension = strrchr(png_path, '.');
    if (!extension || g_ascii_strcasecmp(extension, ".png") != 0)
        return sk_bad_input(error, "the preview is a PNG, so its name must end in .png, which %s does not", png_path);
    g_autoptr(sk_studio) studio = sk_studio_open(recipe, sk_thread_count(threads), error);
    if (!studio)
        return false;
    sheet self = {studio, MIN((size_t)object_count, studio->objects->count),
                  recipe->condition_count + (recipe->masks.count > 0)};
    size_t bands = (self.columns + MOST_ACROSS - 1) / MOST_ACROSS;
    self.across = (self.columns + bands - 1) / bands;
    g_autofree size_t *shown = self.shown = g_new(size_t, self.rows);
    for (size_t row = 0; row < self.rows; row++)
        shown[row] = row * studio->objects->count / self.rows;
    size_t height = bands * (LABEL_PX + self.rows * STEP_PX + GAP_PX);
    if (height > SK_MAX_IMAGE_SIDE)
        return sk_bad_input(error,
                            "%zu objects under %zu conditions make a sheet over %d pixels high. Show fewer --objects",
                            self.rows, recipe->condition_count, SK_MAX_IMAGE_SIDE);
    g_auto(sk_image) image = {0};
    if (!sk_image_alloc(&image, GAP_PX + (int)(1 + self.across) * STEP_PX, (int)height, studio->shape.channels, error))
        return false;
    memset(image.pixels, 255, sk_image_bytes(&image));
    self.image = image;
    draw_labels(&self);
    if (!sk_parallel_for("Drawing", self.rows * self.columns, studio->threads, draw_tile, &self, error))
        return false;
    g_autoptr(GString) png = sk_png_encode(&image, error);
    g_autofree char *folder = g_path_get_dirname(png_path);
    return png && (!g_mkdir_with_parents(folder, 0777) || sk_fail_errno(error, "make the folder", folder)) &&
           sk_file_write(png_path, png->str, png->len, error);
}
