#include <math.h>

#include "analysis/neural/labels.h"
#include "analysis/neural/layers.h"
#include "base/parallel.h"
#include "base/progress.h"

/* A wide layer is read in blocks of units. Their dot products are summed in tiles of images, whose size does not follow
   the thread count, so neither do the sums. */
enum { BLOCK_UNITS = 2048, TILE_IMAGES = 336 };

typedef struct {
    const sk_saved_layer *layer;
    const sk_layer_step *step;
    const sk_images *images;
    size_t first_unit, tiles;
    sk_matrix block, *dots;
} reading;

static bool read_row(const reading *self, size_t image, float *values, sk_error *error)
{
    const size_t first = self->step->first + self->layer->rows[image] * self->step->stride + self->first_unit;
    return sk_read_floats(self->layer->file, self->step->tensor, first, self->block.columns, values, error);
}

/* The first image is subtracted from all, so that a large common offset costs no digits. */
static bool read_tile(void *context, size_t tile, int worker G_GNUC_UNUSED, sk_error *error)
{
    const reading *self = context;
    const size_t units = self->block.columns;
    g_autofree float *origin = g_new(float, units), *values = g_new(float, units);
    if (!read_row(self, 0, origin, error))
        return false;
    for (size_t image = tile * TILE_IMAGES; image < MIN((tile + 1) * TILE_IMAGES, self->block.rows); image++) {
        double *row = sk_matrix_at(&self->block, image), sum = 0;
        if (!read_row(self, image, values, error))
            return false;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < units; j++) {
            row[j] = (double)values[j] - origin[j];
            sum += row[j];
        }
        if (!isfinite(sum))
            return sk_bad_input(error, "%s: image '%s' has values that are not finite in '%s'", self->layer->file->path,
                                self->images->all[image].name, self->step->tensor->name);
    }
    return true;
}

static sk_matrix tile_of(const sk_matrix *block, size_t tile)
{
    return sk_matrix_rows(block, tile * TILE_IMAGES, MIN(TILE_IMAGES, block->rows - tile * TILE_IMAGES));
}

static bool add_dots(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const reading *self = context;
    const size_t down = index / self->tiles, across = index % self->tiles;
    const sk_matrix a = tile_of(&self->block, down), b = tile_of(&self->block, across);
    g_auto(sk_matrix) dots = {0};
    if (across > down)
        return true;
    if (!sk_matrix_dots(&a, across == down ? &a : &b, &dots, error))
        return false;
    for (size_t i = 0; i < dots.rows; i++)
        for (size_t j = 0; j < dots.columns; j++)
            sk_matrix_at(self->dots, down * TILE_IMAGES + i)[across * TILE_IMAGES + j] += sk_matrix_at(&dots, i)[j];
    return true;
}

static bool sum_dots(reading *self, int threads, sk_error *error)
{
    const size_t count = self->images->count, units = self->layer->dimensions;
    g_auto(sk_matrix) room = {0};
    g_autoptr(sk_progress) progress = sk_progress_start("Reading activations", units);
    if (!sk_matrix_zeros(&room, count, MIN(units, BLOCK_UNITS), error) ||
        !sk_matrix_zeros(self->dots, count, count, error))
        return false;
    for (; self->first_unit < units; self->first_unit += BLOCK_UNITS) {
        self->block = (sk_matrix){room.values, count, MIN(BLOCK_UNITS, units - self->first_unit)};
        if (!sk_parallel_for(NULL, self->tiles, threads, read_tile, self, error) ||
            !sk_parallel_for(NULL, self->tiles * self->tiles, threads, add_dots, self, error))
            return false;
        sk_progress_add(progress, self->block.columns);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            sk_matrix_at(self->dots, j)[i] = sk_matrix_at(self->dots, i)[j];
    return true;
}

bool sk_layer_points(const sk_saved_layer *layer, size_t step, const sk_images *images, int threads, sk_points *points,
                     sk_error *error)
{
    reading self = {layer, &g_array_index(layer->steps, sk_layer_step, step), images,
                    .tiles = (images->count + TILE_IMAGES - 1) / TILE_IMAGES, .dots = &points->matrix};
    *points = (sk_points){.as_dots = layer->dimensions > images->count};
    if (points->as_dots)
        return sum_dots(&self, threads, error);
    if (!sk_matrix_zeros(&points->matrix, images->count, layer->dimensions, error))
        return false;
    self.block = points->matrix;
    return sk_parallel_for(NULL, self.tiles, threads, read_tile, &self, error);
}
