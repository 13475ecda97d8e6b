#include "set/read.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/safetensors.h"
#include "base/text.h"
#include "image/image.h"

typedef struct {
    char *path;
    uint64_t rows, images_offset, labels_offset;
    sk_stamp stamp;
} shard;

typedef struct {
    size_t shard, row;
} image_place;

typedef struct {
    sk_set set; /* first, so that the caller's pointer is ours too */
    sk_json *index;
    sk_hash hash;
    sk_manifest *manifest;
    sk_table *objects, *stimuli, *masks;
    image_place *mask_places;
    GArray *shards; /* those of stimuli, then those of masks */
} open_set;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_set, sk_set_close)

static bool read_names(const sk_json *index, const char *key, const char *const **names, size_t *count)
{
    const sk_json *list = sk_json_get(index, key, yajl_t_array);
    *count = list ? list->u.array.len : 0;
    const char **texts = g_new(const char *, *count);
    *names = texts;
    g_autoptr(GHashTable) seen = sk_index_names(NULL, 0);
    for (size_t i = 0; i < *count; i++)
        if (!(texts[i] = YAJL_GET_STRING(list->u.array.values[i])) || !g_utf8_validate(texts[i], -1, NULL) ||
            !g_hash_table_add(seen, (char *)texts[i]))
            return false;
    return *count > 0;
}

static bool read_side(const sk_json *index, const char *key, int *side)
{
    uint64_t value = 0;
    *side = sk_json_get_count(index, key, &value) && value <= SK_MAX_IMAGE_SIDE ? (int)value : 0;
    return *side > 0;
}

static bool read_description(open_set *self, sk_error *error)
{
    sk_set *set = &self->set;
    const char *control = sk_json_get_text(self->index, "control");
    uint64_t masks = 0;
    bool ok = (set->name = sk_json_get_text(self->index, "name")) && read_side(self->index, "width", &set->width) &&
              read_side(self->index, "height", &set->height) && read_side(self->index, "channels", &set->channels) &&
              (set->channels == 1 || set->channels == 3) && sk_json_get_count(self->index, "masks", &masks) &&
              read_names(self->index, "categories", &set->categories, &set->category_count) &&
              read_names(self->index, "conditions", &set->conditions, &set->condition_count);
    set->control = ok && control ? sk_find_name(set->conditions, set->condition_count, control) : -1;
    set->identity_problem = sk_json_get_text(self->index, "identity_problem");
    set->mask_count = masks;
    set->own_masks = masks && !g_strcmp0(sk_json_get_text(self->index, "masks_from"), "stimuli");
    set->is_subset = sk_json_get(self->index, "subset", yajl_t_object);
    set->hash = self->hash.text;
    set->file_count = self->manifest->records->len;
    for (size_t i = 0; i < set->file_count; i++)
        set->bytes += ((const sk_file_record *)self->manifest->records->pdata[i])->bytes;
    return (ok && (!control || set->control >= 0)) ||
           sk_bad_input(error, "%s/set.json is damaged. Copy or make the set again", set->path);
}

static sk_table *read_table(const open_set *self, const char *name, const char *const *columns, int *places,
                            sk_error *error)
{
    g_autofree char *path = g_build_filename(self->set.path, name, NULL);
    sk_table *table =
        sk_manifest_verify(self->manifest, self->set.path, name, error) ? sk_table_read(path, columns, error) : NULL;
    for (size_t i = 0; table && columns[i]; i++)
        places[i] = sk_table_column(table, columns[i]);
    return table;
}

static bool disagrees(const sk_table *table, size_t row, sk_error *error)
{
    return sk_bad_input(error, "%s:%u: this row does not agree with the rest of the set. Copy or make the set again",
                        table->path, sk_table_line(table, row));
}

static double number_in(const char *cell)
{
    double value = 0;
    return *cell && sk_parse_number(cell, &value) ? value : NAN;
}

static bool read_objects(open_set *self, GHashTable *object_ids, sk_error *error)
{
    enum { ID, CATEGORY, SOURCE, SOURCE_ID, AREA, LICENCE, SOURCE_HASH, PIXEL_HASH, FILE_HASH, COLUMNS };
    static const char *const columns[] = {"object",  "category",    "source",     "source_id", "source_area",
                                          "licence", "source_hash", "pixel_hash", "file_hash", NULL};
    int places[COLUMNS];
    if (!(self->objects = read_table(self, "objects.csv", columns, places, error)))
        return false;
    g_autoptr(GHashTable) categories = sk_index_names(self->set.categories, self->set.category_count);
    sk_set_object *objects = g_new(sk_set_object, self->objects->rows);
    self->set.objects = objects;
    self->set.object_count = self->objects->rows;
    for (size_t row = 0; row < self->objects->rows; row++) {
        const char *cells[COLUMNS];
        sk_table_cells(self->objects, row, places, COLUMNS, cells);
        ptrdiff_t category = sk_look_up(categories, cells[CATEGORY]);
        if (category < 0 || g_hash_table_contains(object_ids, cells[ID]))
            return disagrees(self->objects, row, error);
        objects[row] = (sk_set_object){cells[ID],         cells[SOURCE],          cells[SOURCE_ID],
                                       cells[LICENCE],    number_in(cells[AREA]), cells[SOURCE_HASH],
                                       cells[PIXEL_HASH], (size_t)category,       .file_hash = cells[FILE_HASH]};
        sk_index_name(object_ids, cells[ID], row);
    }
    return true;
}

static bool add_shard(open_set *self, const char *name, sk_error *error)
{
    const sk_set *set = &self->set;
    g_autofree char *path = g_build_filename(set->path, name, NULL);
    if (!sk_manifest_find(self->manifest, name))
        return sk_bad_input(error, "%s/set.json does not list %s. Copy or make the set again", set->path, name);
    g_autoptr(sk_safetensors) file = sk_safetensors_open(path, error);
    if (!file)
        return false;
    const sk_tensor *images = sk_safetensors_find(file, "images"), *labels = sk_safetensors_find(file, "labels");
    if (!images || !labels || !g_str_equal(images->dtype, "U8") || !g_str_equal(labels->dtype, "I64") ||
        images->rank != 4 || labels->rank != 1 || labels->shape[0] != images->shape[0] ||
        images->shape[1] != (uint64_t)set->height || images->shape[2] != (uint64_t)set->width ||
        images->shape[3] != (uint64_t)set->channels)
        return sk_bad_input(error, "%s does not hold the images that set.json describes. Copy or make the set again",
                            path);
    shard added = {g_steal_pointer(&path), images->shape[0], images->offset, labels->offset, sk_fd_stamp(file->fd)};
    g_array_append_val(self->shards, added);
    return true;
}

/* Finds the image that a table's row points to. `known` indexes the shards that the table has named so far. */
static bool locate(open_set *self, GHashTable *known, const sk_table *table, size_t row, const char *shard_cell,
                   const char *row_cell, image_place *place, sk_error *error)
{
    ptrdiff_t file = sk_look_up(known, shard_cell);
    if (file < 0) {
        file = self->shards->len;
        sk_index_name(known, shard_cell, (size_t)file);
        if (!add_shard(self, shard_cell, error))
            return false;
    }
    char *end = NULL;
    *place = (image_place){(size_t)file, g_ascii_strtoull(row_cell, &end, 10)};
    return (g_ascii_isdigit(*row_cell) && !*end && place->row < g_array_index(self->shards, shard, file).rows) ||
           disagrees(table, row, error);
}

/* Exports make file names of it. */
static bool is_split(const char *text)
{
    return !*text || g_str_equal(text, "train") || g_str_equal(text, "validation");
}

static void read_optional_columns(const sk_table *table, sk_stimulus *stimuli)
{
    const int occluder = sk_table_column(table, "occluder");
    for (size_t row = 0; row < table->rows; row++)
        stimuli[row].occluder = sk_table_cell(table, row, occluder);
    for (sk_value which = 0; which < SK_VALUE_COUNT; which++) {
        const int column = sk_table_column(table, sk_value_names[which]);
        for (size_t row = 0; column >= 0 && row < table->rows; row++)
            sk_value_set(&stimuli[row].values, which, number_in(sk_table_cell(table, row, column)));
    }
}

static bool read_stimuli(open_set *self, GHashTable *object_ids, sk_error *error)
{
    enum { ID, OBJECT, CONDITION, SHARD, ROW, HIDDEN, MEAN, SD, CLIPPED, SCENE, SPLIT, BACKGROUND, COLOUR, COLUMNS };
    static const char *const columns[] = {"id", "object",  "condition", "shard", "row",        "hidden", "mean",
                                          "sd", "clipped", "scene",     "split", "background", "colour", NULL};
    int places[COLUMNS];
    if (!(self->stimuli = read_table(self, "stimuli.csv", columns, places, error)))
        return false;
    g_autoptr(GHashTable) conditions = sk_index_names(self->set.conditions, self->set.condition_count);
    g_autoptr(GHashTable) shards = sk_index_names(NULL, 0);
    sk_stimulus *stimuli = g_new(sk_stimulus, self->stimuli->rows);
    self->set.stimuli = stimuli;
    self->set.stimulus_count = self->stimuli->rows;
    for (size_t row = 0; row < self->stimuli->rows; row++) {
        const char *cells[COLUMNS];
        sk_table_cells(self->stimuli, row, places, COLUMNS, cells);
        image_place place;
        if (!locate(self, shards, self->stimuli, row, cells[SHARD], cells[ROW], &place, error))
            return false;
        ptrdiff_t object = sk_look_up(object_ids, cells[OBJECT]), condition = sk_look_up(conditions, cells[CONDITION]);
        if (object < 0 || condition < 0 || !is_split(cells[SPLIT]))
            return disagrees(self->stimuli, row, error);
        stimuli[row] = (sk_stimulus){cells[ID],
                                     (size_t)object,
                                     self->set.objects[object].category,
                                     (size_t)condition,
                                     place.shard,
                                     place.row,
                                     number_in(cells[HIDDEN]),
                                     number_in(cells[MEAN]),
                                     number_in(cells[SD]),
                                     number_in(cells[CLIPPED]),
                                     cells[SCENE],
                                     cells[SPLIT],
                                     cells[BACKGROUND],
                                     cells[COLOUR]};
    }
    read_optional_columns(self->stimuli, stimuli);
    self->set.shard_count = self->shards->len;
    return self->stimuli->rows || sk_bad_input(error, "%s has no rows. Make the set again", self->stimuli->path);
}

static bool read_masks(open_set *self, sk_error *error)
{
    enum { ID, SHARD, ROW, COLUMNS };
    static const char *const columns[] = {"id", "shard", "row", NULL};
    int places[COLUMNS];
    if (!(self->masks = read_table(self, "masks.csv", columns, places, error)))
        return false;
    if (self->masks->rows != self->set.mask_count)
        return sk_bad_input(error, "%s has %zu rows, but set.json counts %zu masks. Copy or make the set again",
                            self->masks->path, self->masks->rows, self->set.mask_count);
    if (self->set.own_masks && self->set.mask_count != self->set.stimulus_count)
        return sk_bad_input(error, "%s lacks a mask for each stimulus. Copy or make the set again", self->masks->path);
    g_autoptr(GHashTable) shards = sk_index_names(NULL, 0);
    self->mask_places = g_new(image_place, self->masks->rows);
    for (size_t row = 0; row < self->masks->rows; row++) {
        const char *cells[COLUMNS];
        sk_table_cells(self->masks, row, places, COLUMNS, cells);
        if (!locate(self, shards, self->masks, row, cells[SHARD], cells[ROW], &self->mask_places[row], error))
            return false;
    }
    return true;
}

sk_set *sk_set_open(const char *path, sk_error *error)
{
    open_set *self = g_new(open_set, 1);
    *self = (open_set){
        .set.path = g_strdup(path), .manifest = sk_manifest_new(), .shards = g_array_new(FALSE, FALSE, sizeof(shard))};
    g_autoptr(sk_set) set = &self->set;
    g_autoptr(GHashTable) object_ids = sk_index_names(NULL, 0);
    self->index = sk_index_read(path, "set", self->manifest, &self->hash, error);
    if (!self->index)
        return NULL;
    bool ok = read_description(self, error) && read_objects(self, object_ids, error) &&
              read_stimuli(self, object_ids, error) && (!set->mask_count || read_masks(self, error));
    return sk_set_check_current(set, error) && ok ? g_steal_pointer(&set) : NULL;
}

void sk_set_close(sk_set *set)
{
    open_set *self = (open_set *)set;
    if (!self)
        return;
    for (guint i = 0; i < self->shards->len; i++)
        g_free(g_array_index(self->shards, shard, i).path);
    g_array_unref(self->shards);
    g_clear_pointer(&self->objects, sk_table_free);
    g_clear_pointer(&self->stimuli, sk_table_free);
    g_clear_pointer(&self->masks, sk_table_free);
    g_free(self->mask_places);
    sk_manifest_free(self->manifest);
    yajl_tree_free(self->index);
    const void *owned[] = {set->path, set->categories, set->conditions, set->objects, set->stimuli, self};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free((void *)owned[i]);
}

/* A shard is opened for each read, since a set may have more of them than a process may keep open. So it
   may be another set's by now. */
static bool read_shard(const shard *file, uint64_t offset, void *to, size_t size, sk_error *error)
{
    uint64_t file_size = 0;
    g_auto(sk_fd) fd = sk_file_open(file->path, &file_size, error);
    if (fd >= 0 && !sk_same_stamp(sk_fd_stamp(fd), file->stamp))
        return sk_fail(error, "%s was replaced while it was being read. Give the command again", file->path);
    return fd >= 0 && sk_file_read_at(fd, file->path, offset, to, size, error);
}

static bool read_image(const sk_set *set, image_place place, uint8_t *pixels, sk_error *error)
{
    const shard *file = &g_array_index(((const open_set *)set)->shards, shard, place.shard);
    size_t bytes = sk_image_bytes(&(sk_image){set->width, set->height, set->channels, NULL});
    return read_shard(file, file->images_offset + place.row * bytes, pixels, bytes, error);
}

bool sk_set_read(const sk_set *set, size_t stimulus, uint8_t *pixels, sk_error *error)
{
    return read_image(set, (image_place){set->stimuli[stimulus].shard, set->stimuli[stimulus].row}, pixels, error);
}

bool sk_set_read_mask(const sk_set *set, size_t mask, uint8_t *pixels, sk_error *error)
{
    return read_image(set, ((const open_set *)set)->mask_places[mask], pixels, error);
}

const sk_table *sk_set_stimulus_table(const sk_set *set)
{
    return ((const open_set *)set)->stimuli;
}

const sk_table *sk_set_mask_table(const sk_set *set)
{
    return ((const open_set *)set)->masks;
}

const sk_table *sk_set_object_table(const sk_set *set)
{
    return ((const open_set *)set)->objects;
}

const sk_json *sk_set_index(const sk_set *set)
{
    return ((const open_set *)set)->index;
}

const sk_manifest *sk_set_manifest(const sk_set *set)
{
    return ((const open_set *)set)->manifest;
}

bool sk_set_check_current(const sk_set *set, sk_error *error)
{
    return sk_index_check_current(sk_set_manifest(set), set->path, "set", error);
}

bool sk_set_has_file(const sk_set *set, const char *name)
{
    return sk_manifest_find(((const open_set *)set)->manifest, name) != NULL;
}

static bool verify_file(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const open_set *self = context;
    const sk_file_record *record = self->manifest->records->pdata[index];
    return sk_manifest_verify(self->manifest, self->set.path, record->name, error);
}

static bool verify_labels(const open_set *self, sk_error *error)
{
    g_autofree int64_t *labels = NULL;
    const shard *loaded = NULL;
    for (size_t i = 0; i < self->set.stimulus_count; i++) {
        const sk_stimulus *stimulus = &self->set.stimuli[i];
        const shard *file = &g_array_index(self->shards, shard, stimulus->shard);
        if (!labels || file != loaded) {
            loaded = file;
            labels = g_renew(int64_t, labels, file->rows);
            if (!read_shard(file, file->labels_offset, labels, file->rows * sizeof *labels, error))
                return false;
        }
        if (labels[stimulus->row] != (int64_t)stimulus->category)
            return disagrees(self->stimuli, i, error);
    }
    return true;
}

bool sk_set_verify(const sk_set *set, int threads, sk_error *error)
{
    const bool whole =
        sk_parallel_for("Verifying", set->file_count, sk_thread_count(threads), verify_file, (void *)set, error) &&
        verify_labels((const open_set *)set, error);
    return sk_set_check_current(set, error) && whole;
}

bool sk_set_check_elsewhere(const sk_set *set, const char *folder, sk_error *error)
{
    g_autofree char *from = realpath(set->path, NULL), *to = realpath(folder, NULL);
    return !from || g_strcmp0(from, to) != 0 ||
           sk_bad_input(error, "%s is the set that is read, whose pixels would be lost. Write to another folder",
                        folder);
}
