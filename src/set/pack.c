#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "image/codec.h"
#include "set/draft.h"
#include "set/export_names.h"
#include "set/pack_list.h"
#include "sources/photograph_index.h"
#include "sources/source.h"
#include "stimkiln/build.h"

enum { LONGEST_OBJECT_ID = 120 };

typedef struct {
    sk_draft *draft;
    const sk_pack_item *items;
    size_t count;
    bool from_folder, exact_objects;
    atomic_bool met_colour;
} packing;

/* The distinct values of one field of the items, in the order of their first use. */
static GPtrArray *distinct(const packing *self, size_t field, sk_error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) by_folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const sk_pack_item *item = self->items; item < self->items + self->count; item++) {
        char *name = G_STRUCT_MEMBER(char *, item, field);
        g_autofree char *folded = sk_fold_name(name);
        const char *earlier = g_hash_table_lookup(by_folded, folded);
        if (earlier && !g_str_equal(earlier, name)) {
            sk_error_set(error, SK_BAD_INPUT, "%s: '%s' differs from '%s' only in case or form. Spell them alike",
                         item->place, name, earlier);
            return NULL;
        }
        if (!earlier) {
            g_hash_table_insert(by_folded, g_steal_pointer(&folded), name);
            g_ptr_array_add(names, name);
        }
    }
    return g_steal_pointer(&names);
}

static bool find_control(sk_set *set, const char *named, sk_error *error)
{
    for (size_t i = 0; i < set->condition_count; i++)
        if (!g_ascii_strcasecmp(set->conditions[i], named ? named : "control"))
            set->control = (int)i;
    return !named || set->control >= 0 ||
           sk_bad_input(error, "--control names '%s', which is no condition here. Did you mean '%s'?", named,
                        sk_nearest_name(set->conditions, set->condition_count, named));
}

/* An object keeps its own name as its ID, unless another category uses that name too. */
static char *object_id(const sk_pack_item *item, GHashTable *shared_names)
{
    if (!*item->object) {
        g_autofree char *file = g_path_get_basename(item->path), *stem = sk_path_stem(file);
        return sk_object_id(item->category, stem);
    }
    return g_hash_table_contains(shared_names, item->object) || !g_ascii_isalpha(*item->object)
               ? sk_object_id(item->category, item->object)
           : sk_is_id(item->object, LONGEST_OBJECT_ID) ? g_strdup(item->object)
                                                       : sk_make_id(item->object);
}

static GHashTable *names_in_several_categories(const packing *self)
{
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) first_category = g_hash_table_new(g_str_hash, g_str_equal);
    for (const sk_pack_item *item = self->items; item < self->items + self->count; item++) {
        const char *category = g_hash_table_lookup(first_category, item->object);
        if (!category)
            g_hash_table_insert(first_category, (char *)item->object, (char *)item->category);
        else if (!g_str_equal(category, item->category))
            g_hash_table_add(shared, (char *)item->object);
    }
    return shared;
}

static bool note_fact(const sk_set_object *object, const char *column, const char **known, const char *given,
                      const sk_pack_item *item, sk_error *error)
{
    if (*given && *known && !g_str_equal(*known, given))
        return sk_bad_input(error, "%s: object '%s' has the %s '%s' here and '%s' above. Give it one", item->place,
                            object->id, column, given, *known);
    *known = *given ? given : *known;
    return true;
}

static bool note_source(sk_set_object *object, const sk_pack_item *item, sk_error *error)
{
    return note_fact(object, "source", &object->source, item->source, item, error) &&
           note_fact(object, "source_hash", &object->source_hash, item->source_hash, item, error) &&
           note_fact(object, "licence", &object->licence, item->licence, item, error);
}

/* A source that has no hash takes the one that it has elsewhere in the table, or else that of its name. */
static void hash_sources(sk_draft *draft)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sk_set_object *objects = (sk_set_object *)draft->objects->data, *end = objects + draft->objects->len;
    for (const sk_set_object *object = objects; object < end; object++)
        if (object->source && object->source_hash)
            g_hash_table_insert(hashes, sk_fold_name(object->source), (char *)object->source_hash);
    for (sk_set_object *object = objects; object < end; object++)
        if (object->source && !object->source_hash) {
            g_autofree char *folded = sk_fold_name(object->source);
            const char *given = g_hash_table_lookup(hashes, folded);
            object->source_hash = given ? given : sk_draft_keep(draft, sk_hash_of_name(object->source).text);
        }
}

/* A column called `id` may mean anything, so it names the stimuli only if it is fit to. */
static bool has_stimulus_ids(const packing *self)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const sk_pack_item *item = self->items; item < self->items + self->count; item++)
        if (!sk_is_id(item->id, SK_LONGEST_STIMULUS_ID) || !g_hash_table_add(seen, (char *)item->id))
            return false;
    return true;
}

/* Categories are sorted, unless a `label` column numbers them from 0 with no gap or conflict. */
static void order_categories(const packing *self, GPtrArray *categories)
{
    g_ptr_array_sort(categories, sk_compare_strings);
    g_autofree const char **by_label = g_new0(const char *, categories->len);
    for (const sk_pack_item *item = self->items; item < self->items + self->count; item++) {
        guint64 label = 0;
        if (!g_ascii_string_to_unsigned(item->label, 10, 0, categories->len - 1, &label, NULL) ||
            (by_label[label] && !g_str_equal(by_label[label], item->category)))
            return;
        by_label[label] = item->category;
    }
    memcpy(categories->pdata, by_label, categories->len * sizeof *by_label);
}

static bool list_contents(const packing *self, sk_error *error)
{
    sk_draft *draft = self->draft;
    g_autoptr(GHashTable) categories = sk_index_names(draft->set.categories, draft->set.category_count);
    g_autoptr(GHashTable) conditions = sk_index_names(draft->set.conditions, draft->set.condition_count);
    g_autoptr(GHashTable) shared_names = names_in_several_categories(self);
    g_autoptr(GHashTable) objects = sk_index_names(NULL, 0), ids = sk_index_names(NULL, 0);
    bool keeps_ids = has_stimulus_ids(self);
    for (const sk_pack_item *item = self->items; item < self->items + self->count; item++) {
        g_autofree char *name = !*item->object        ? g_strdup(item->path)
                                : self->exact_objects ? g_strdup(item->object)
                                                      : sk_fold_name(item->object);
        g_autofree char *key = g_strjoin("\n", item->category, name, NULL);
        if (sk_look_up(objects, key) < 0) {
            g_autofree char *id = object_id(item, shared_names);
            sk_set_object object = {sk_draft_unique_id(draft, ids, id), .source_id = item->object, .source_area = NAN,
                                    .category = (size_t)sk_look_up(categories, item->category)};
            sk_index_name(objects, sk_draft_keep(draft, key), draft->objects->len);
            g_array_append_val(draft->objects, object);
        }
        size_t object = (size_t)sk_look_up(objects, key);
        if (!note_source(&g_array_index(draft->objects, sk_set_object, object), item, error))
            return false;
        sk_draft_add_stimulus(draft, object, (size_t)sk_look_up(conditions, item->condition));
        sk_stimulus *stimulus = &g_array_index(draft->stimuli, sk_stimulus, draft->stimuli->len - 1);
        stimulus->id = keeps_ids ? item->id : stimulus->id;
        stimulus->split = item->split;
        stimulus->values = item->values;
    }
    hash_sources(draft);
    return true;
}

/* In a folder, names are the only link between conditions, and one that the control lacks shows that they differ. */
static const char *find_identity_problem(const packing *self)
{
    const sk_draft *draft = self->draft;
    const sk_stimulus *stimuli = (const sk_stimulus *)draft->stimuli->data;
    g_autofree bool *has_control = g_new0(bool, draft->objects->len);
    bool all_objects = true, all_sources = true;
    for (size_t i = 0; i < self->count; i++) {
        if (*self->items[i].identity_problem)
            return self->items[i].identity_problem;
        has_control[stimuli[i].object] |= stimuli[i].condition == (size_t)draft->set.control;
        all_objects &= *self->items[i].object != '\0';
        all_sources &= *self->items[i].source || *self->items[i].source_hash;
    }
    for (size_t i = 0; self->from_folder && draft->set.control >= 0 && i < self->count; i++)
        if (!has_control[stimuli[i].object] && !*self->items[i].source_hash) {
            const sk_pack_item *item = &self->items[i];
            g_autofree char *text = g_strdup_printf("%s/%s/%s has no namesake in the control. Give an object the same "
                                                    "file name in every condition, or pack "
                                                    "from a table with an object column",
                                                    item->condition, item->category, item->object);
            return sk_draft_keep(self->draft, text);
        }
    return all_objects || all_sources
               ? NULL
               : "the packed table does not give every row an object. Fill in that column and pack again";
}

static bool check_pixels(packing *self, const sk_image *image, const char *path, sk_error *error)
{
    const sk_set *set = &self->draft->set;
    if (image->width != set->width || image->height != set->height)
        return sk_bad_input(error, "%s is %d x %d, but %s is %d x %d. All images of a set need one size", path,
                            image->width, image->height, self->items->path, set->width, set->height);
    const uint8_t *end = image->pixels + sk_image_bytes(image);
    for (const uint8_t *pixel = image->pixels; sk_image_has_alpha(image) && pixel < end; pixel += image->channels)
        if (pixel[image->channels - 1] != 255)
            return sk_bad_input(
                error, "%s has transparent pixels. Put it on a background, or use it as a cut-out in a recipe", path);
    for (const uint8_t *pixel = image->pixels; image->channels >= 3 && set->channels == 1 && pixel < end;
         pixel += image->channels)
        if (pixel[0] != pixel[1] || pixel[0] != pixel[2]) {
            self->met_colour = true;
            return sk_bad_input(error, "%s is in colour", path);
        }
    return true;
}

static bool copy_image(void *context, size_t index, sk_stimulus *stimulus G_GNUC_UNUSED, int worker G_GNUC_UNUSED,
                       uint8_t *pixels, sk_error *error)
{
    packing *self = context;
    const sk_pack_item *item = &self->items[index];
    g_auto(sk_image) image = {0};
    if (!sk_image_read(item->path, false, &image, error) || !check_pixels(self, &image, item->path, error) ||
        !sk_image_convert(&image, self->draft->set.channels, error))
        return !self->from_folder && sk_fail_within(error, "%s", item->place);
    memcpy(pixels, image.pixels, sk_image_bytes(&image));
    return true;
}

/* The set is grey until an image turns out to have colour, which usually happens at once. */
static bool write_images(packing *self, int threads, sk_error *error)
{
    sk_set *set = &self->draft->set;
    g_auto(sk_image) first = {0};
    if (!sk_image_read(self->items->path, false, &first, error))
        return !self->from_folder && sk_fail_within(error, "%s", self->items->place);
    set->width = first.width;
    set->height = first.height;
    set->channels = 1;
    if (sk_draft_write_stimuli(self->draft, 1, copy_image, self, threads, error))
        return true;
    set->channels = 3;
    return self->met_colour && sk_draft_write_stimuli(self->draft, 1, copy_image, self, threads, error);
}

bool sk_pack(const char *input, const char *root, const char *control, const char *folder, int threads, sk_error *error)
{
    g_auto(sk_pack_list) list;
    if (!sk_pack_list_read(input, root, &list, error))
        return false;
    if (list.items->len > SK_MAX_STIMULI)
        return sk_bad_input(error, "%s has %u images, and the limit is %d in a set", input, list.items->len,
                            SK_MAX_STIMULI);
    g_autoptr(sk_draft) draft = sk_draft_begin(folder, error);
    packing self = {
        draft, (const sk_pack_item *)list.items->data, list.items->len, list.from_folder, list.exact_objects, false};
    g_autoptr(GPtrArray) categories = draft ? distinct(&self, offsetof(sk_pack_item, category), error) : NULL;
    g_autoptr(GPtrArray) conditions = categories ? distinct(&self, offsetof(sk_pack_item, condition), error) : NULL;
    if (!conditions)
        return false;
    order_categories(&self, categories);
    g_autofree char *absolute = g_canonicalize_filename(input, NULL), *file = g_path_get_basename(absolute);
    g_autofree char *name = list.from_folder ? g_strdup(file) : sk_path_stem(file);
    draft->set = (sk_set){.name = name,
                          .categories = (const char *const *)categories->pdata,
                          .category_count = categories->len,
                          .conditions = (const char *const *)conditions->pdata,
                          .condition_count = conditions->len,
                          .control = -1};
    if (!find_control(&draft->set, control, error) || !list_contents(&self, error))
        return false;
    draft->set.identity_problem = find_identity_problem(&self);
    return write_images(&self, sk_thread_count(threads), error) && sk_draft_commit(draft, NULL, NULL, error);
}
