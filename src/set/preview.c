/* Contact sheets: a grid of tiles with labels. */
#include <string.h>

#include "base/outfile.h"
#include "base/parallel.h"
#include "image/codec.h"
#include "image/label.h"
#include "image/resize.h"
#include "set/contents.h"

enum { TILE_PX = 216, GAP_PX = 4, LABEL_LINES = 3, MOST_ACROSS = 9, ID_ROWS = 10, ID_COLUMNS = 10 };
enum { STEP_PX = TILE_PX + GAP_PX, LABEL_PX = LABEL_LINES * SK_LABEL_LINE_PX + GAP_PX };

/* Columns run on in bands of `across`. Each band has a row of labels, and `rows` rows of tiles. */
typedef struct sheet {
    sk_studio *studio;
    size_t rows, columns, across;
    int margin_px; /* at the left, for the rows' labels */
    /* Gives a tile's picture at any size, or leaves it empty, and its column's label. */
    bool (*draw)(const struct sheet *self, size_t row, size_t column, int worker, sk_image *tile, char **label,
                 sk_error *error);
    GArray *conditions;    /* of sk_stimulus: what each column does to an object */
    const size_t *objects; /* of each row */
    size_t first_object;
    sk_image image;
} sheet;

/* Evenly over the categories, however unequal they are, and none twice. Free with g_free. */
static size_t *spread_objects(const sk_objects *objects, size_t rows)
{
    const size_t categories = objects->categories->len, count = objects->all->len;
    g_autofree size_t *starts = g_new0(size_t, categories + 1);
    for (size_t i = 0; i < count; i++)
        starts[sk_objects_at(objects, i)->category + 1]++;
    for (size_t category = 0; category < categories; category++)
        starts[category + 1] += starts[category];
    size_t *chosen = g_new(size_t, rows);
    for (size_t row = 0; row < rows; row++) {
        const size_t *start = &starts[row * categories / rows], within = row * categories % rows;
        const size_t even = start[0] + within * (start[1] - start[0]) / rows;
        chosen[row] = CLAMP(even, row ? chosen[row - 1] + 1 : 0, count - (rows - row));
    }
    return chosen;
}

/* A last column shows masks, if there are any. */
static bool draw_stimulus(const sheet *self, size_t row, size_t column, int worker, sk_image *tile, char **label,
                          sk_error *error)
{
    sk_studio *studio = self->studio;
    const bool is_mask = column == self->conditions->len;
    const bool is_shared_mask = is_mask && studio->recipe->masks.from != SK_MASKS_FROM_STIMULI;
    if (is_shared_mask && row >= (size_t)studio->recipe->masks.count)
        return true;
    if (!sk_image_alloc(tile, studio->shape.width, studio->shape.height, studio->shape.channels, error))
        return false;
    if (is_shared_mask) {
        *label = g_strdup("backward masks");
        return sk_studio_mask(studio, worker, row, &(sk_stimulus){0}, tile->pixels, error);
    }
    sk_stimulus stimulus = g_array_index(self->conditions, sk_stimulus, column - is_mask);
    const char *condition = studio->recipe->conditions[stimulus.condition].name;
    stimulus.object = self->objects[row];
    g_autofree char *id = sk_stimulus_id(sk_objects_at(studio->objects, stimulus.object)->id, condition, &stimulus);
    stimulus.id = id;
    if (is_mask) {
        *label = g_strdup_printf("backward masks of %s", condition);
        return sk_studio_own_mask(studio, SIZE_MAX, stimulus, worker, &(sk_stimulus){0}, tile->pixels, error);
    }
    *label = g_strjoin(", ", condition, stimulus.background, stimulus.colour, NULL);
    return sk_studio_stimulus(studio, SIZE_MAX, &stimulus, worker, tile->pixels, error);
}

/* The object fills its tile, so that flaws in its mask can be seen. */
static bool draw_object(const sheet *self, size_t row G_GNUC_UNUSED, size_t column, int worker G_GNUC_UNUSED,
                        sk_image *tile, char **label, sk_error *error)
{
    const sk_studio *studio = self->studio;
    const int size = studio->recipe->objects.size_px;
    g_auto(sk_cutout) cutout = {0};
    if (!sk_object_load(studio->objects, self->first_object + column, studio->shape.channels, NULL, &cutout, error) ||
        !sk_image_alloc(tile, size, size, studio->shape.channels, error))
        return false;
    memset(tile->pixels, studio->recipe->canvas.background, sk_image_bytes(tile));
    sk_cutout_draw(&cutout, tile);
    *label = g_strdup(sk_objects_at(studio->objects, self->first_object + column)->id);
    return true;
}

static size_t band_height(const sheet *self)
{
    return LABEL_PX + self->rows * STEP_PX + GAP_PX;
}

static bool place_tile(void *context, size_t index, int worker, sk_error *error)
{
    const sheet *self = context;
    const size_t row = index / self->columns, column = index % self->columns;
    const int x = self->margin_px + GAP_PX + (int)(column % self->across) * STEP_PX;
    const int y = GAP_PX + (int)(column / self->across * band_height(self) + LABEL_PX + row * STEP_PX);
    g_auto(sk_image) full = {0}, small = {0};
    g_autofree char *label = NULL;
    if (!self->draw(self, row, column, worker, &full, &label, error) ||
        (full.pixels && !sk_image_resize(&full, TILE_PX, TILE_PX, &small, error)))
        return false;
    sk_image_paste(&small, &self->image, x, y);
    if (row == 0)
        sk_draw_label(&self->image, (sk_box){x, y - LABEL_PX, TILE_PX, LABEL_PX - GAP_PX}, label);
    if (self->margin_px && column % self->across == 0)
        sk_draw_label(&self->image, (sk_box){GAP_PX, y, TILE_PX, TILE_PX / 2},
                      sk_objects_at(self->studio->objects, self->objects[row])->id);
    return true;
}

/* A PNG text chunk after the header tells a sheet from a picture of the user's own. */
static const char SIGNATURE[] = "\0\0\0\x19tEXtSoftware\0stimkiln preview"
                                "\xb0\xec\x87\x5c";
enum { SIGNATURE_AT = 33 };

static bool is_sheet(const char *start, size_t size)
{
    return size > SIGNATURE_AT + sizeof SIGNATURE && !memcmp(start + SIGNATURE_AT, SIGNATURE, sizeof SIGNATURE - 1);
}

static bool write_sheet(sheet *self, const char *path, sk_error *error)
{
    const size_t height = (self->columns + self->across - 1) / self->across * band_height(self);
    if (height > SK_MAX_IMAGE_SIDE)
        return sk_bad_input(error, "the sheet would be over %d pixels high. Show fewer --objects", SK_MAX_IMAGE_SIDE);
    g_auto(sk_image) image = {0};
    if (!sk_image_alloc(&image, self->margin_px + GAP_PX + (int)self->across * STEP_PX, (int)height,
                        self->studio->shape.channels, error))
        return false;
    memset(image.pixels, 255, sk_image_bytes(&image));
    self->image = image;
    if (!sk_parallel_for("Drawing", self->rows * self->columns, self->studio->threads, place_tile, self, error))
        return false;
    g_autoptr(GString) png = sk_png_encode(&image, error);
    if (png)
        g_string_insert_len(png, SIGNATURE_AT, SIGNATURE, sizeof SIGNATURE - 1);
    return png && sk_file_write(path, png->str, png->len, error);
}

static bool show_conditions(sk_studio *studio, const sk_preview_options *options, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    const sk_fine_tuning *mix = &recipe->fine_tuning;
    g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(sk_stimulus));
    for (size_t i = 0; i < recipe->condition_count * mix->rendering_count; i++) {
        sk_stimulus column = {.condition = i / mix->rendering_count};
        sk_rendering rendering = mix->renderings[i % mix->rendering_count];
        if (mix->images_per_category)
            sk_stimulus_render_as(&column, rendering);
        if (!mix->images_per_category || mix->condition_shares[rendering.on_original][column.condition] > 0)
            g_array_append_val(conditions, column);
    }
    const size_t columns = conditions->len + (recipe->masks.count || recipe->masks.from == SK_MASKS_FROM_STIMULI),
                 bands = (columns + MOST_ACROSS - 1) / MOST_ACROSS;
    sheet self = {studio,    MIN((size_t)options->objects, studio->objects->all->len),
                  columns,   (columns + bands - 1) / bands,
                  STEP_PX,   draw_stimulus,
                  conditions};
    g_autofree size_t *objects = spread_objects(studio->objects, self.rows);
    self.objects = objects;
    g_autoptr(sk_draft) whole = sk_draft_new(NULL); /* matching takes its targets from all stimuli */
    return (!recipe->match.kind_count || sk_list_contents(studio, whole, error)) &&
           sk_studio_prepare(studio, whole->stimuli, NULL, (sk_part){0}, error) &&
           write_sheet(&self, options->png_path, error);
}

static bool show_ids(sk_studio *studio, const sk_preview_options *options, sk_error *error)
{
    const size_t per_page = ID_ROWS * ID_COLUMNS, count = studio->objects->all->len,
                 pages = (count + per_page - 1) / per_page;
    if ((size_t)options->page > pages)
        return sk_bad_input(error, "there is no page %d: the %zu objects fill %zu", options->page, count, pages);
    const size_t first = (size_t)(options->page - 1) * per_page, columns = MIN(per_page, count - first);
    if (options->log && pages > 1)
        fprintf(options->log, "This is page %d of %zu; --page gives the others.\n", options->page, pages);
    sheet self = {studio, 1, columns, MIN(columns, ID_COLUMNS), .draw = draw_object, .first_object = first};
    return write_sheet(&self, options->png_path, error);
}

bool sk_preview(const sk_recipe *recipe, const sk_preview_options *options, sk_error *error)
{
    const char *extension = strrchr(options->png_path, '.');
    if (!extension || g_ascii_strcasecmp(extension, ".png") != 0)
        return sk_bad_input(error, "the preview is a PNG, so its name must end in .png, which %s does not",
                            options->png_path);
    if (!sk_outfile_check(options->png_path, "preview", is_sheet, error))
        return false;
    g_autoptr(sk_studio) studio = sk_studio_open(recipe, true, options->threads, options->log, error);
    return studio && (options->page ? show_ids : show_conditions)(studio, options, error);
}
