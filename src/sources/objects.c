#include "sources/objects.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"

enum { KEPT_BYTES = 200000000 }; /* objects beyond this are read a second time */

static bool list_candidates(sk_objects *objects, sk_error *error)
{
    const sk_object_settings *settings = objects->settings;
    for (const sk_source *source = settings->sources; source < settings->sources + settings->source_count; source++)
        if (!source->kind->list(source, &objects->catalogue, error))
            return sk_fail_within(error, "%s", sk_source_path(source)->place);
    return true;
}

static bool choose_categories(sk_objects *objects, sk_error *error)
{
    const GArray *candidates = objects->catalogue.candidates;
    const sk_texts *wanted = &objects->settings->categories;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        char *category = (char *)g_array_index(candidates, sk_candidate, i).category;
        if (g_hash_table_add(seen, category))
            g_ptr_array_add(found, category);
    }
    g_ptr_array_sort(found, sk_compare_strings);
    for (size_t i = 0; i < wanted->count; i++) {
        if (!g_hash_table_contains(seen, wanted->items[i]))
            return sk_bad_input(error, "objects.categories names '%s', which no source has. The nearest is '%s'",
                                wanted->items[i],
                                sk_nearest_name((const char *const *)found->pdata, found->len, wanted->items[i]));
        g_ptr_array_add(objects->categories, (char *)wanted->items[i]);
    }
    if (!wanted->count)
        g_ptr_array_extend(objects->categories, found, NULL, NULL);
    return true;
}

static char *describe(const sk_candidate *candidate)
{
    return g_build_filename(sk_source_path(candidate->source)->actual, candidate->photograph, NULL);
}

static bool name_objects(sk_objects *objects, sk_random random, sk_error *error)
{
    const GArray *candidates = objects->catalogue.candidates;
    g_autoptr(GHashTable) categories =
        sk_index_names((const char *const *)objects->categories->pdata, objects->categories->len);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    objects->all = g_new0(sk_object, candidates->len);
    for (guint i = 0; i < candidates->len; i++) {
        const sk_candidate *candidate = &g_array_index(candidates, sk_candidate, i);
        ptrdiff_t category = sk_look_up(categories, candidate->category);
        if (category < 0)
            continue;
        g_autofree char *id = sk_object_id(candidate->category, candidate->name);
        const sk_candidate *namesake = g_hash_table_lookup(by_id, id);
        if (namesake) {
            g_autofree char *first = describe(namesake), *second = describe(candidate);
            return sk_bad_input(error, "%s and %s would both be object %s. Rename one", first, second, id);
        }
        sk_object *object = &objects->all[objects->count++];
        *object = (sk_object){candidate, g_string_chunk_insert(objects->catalogue.strings, id), (size_t)category,
                              .lot = sk_random_child(random, id).state};
        g_hash_table_insert(by_id, (char *)object->id, (void *)candidate);
    }
    return true;
}

/* Leaves `cutout` empty if the object is too small. */
static bool load_cutout(const sk_objects *objects, const sk_candidate *candidate, sk_cutout *cutout, uint64_t *area,
                        sk_hash *hash, sk_error *error)
{
    g_auto(sk_image) picture = {0};
    g_autofree char *path = describe(candidate);
    if (!candidate->source->kind->load(candidate, &picture, error))
        return false;
    sk_extent extent = sk_picture_extent(&picture);
    *area = extent.area;
    *hash = sk_hash_bytes(picture.pixels, sk_image_bytes(&picture));
    if (!extent.area)
        return sk_bad_input(error, "%s is empty: no pixel is even half opaque. Replace or remove it", path);
    return extent.area < (uint64_t)objects->settings->min_area_px ||
           sk_cutout_make(&picture, extent.box, objects->form, cutout, error) || sk_fail_within(error, "%s", path);
}

typedef struct {
    sk_objects *objects;
    GPtrArray *wave; /* of sk_object: the next to be looked at */
    atomic_size_t kept_bytes;
} survey;

static bool examine(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    survey *job = context;
    sk_object *object = job->wave->pdata[index];
    if (!load_cutout(job->objects, object->candidate, &object->kept, &object->source_area, &object->source_hash, error))
        return false;
    object->chosen = object->kept.colour.pixels != NULL;
    if (!object->chosen)
        return true;
    sk_luma_pool own = sk_cutout_lumas(&object->kept);
#pragma omp critical(sk_pool_lumas)
    sk_luma_pool_add(&job->objects->target, &own);
    size_t bytes = sk_image_bytes(&object->kept.colour) + sk_image_bytes(&object->kept.opacity);
    if (atomic_fetch_add(&job->kept_bytes, bytes) > KEPT_BYTES)
        sk_cutout_clear(&object->kept);
    return true;
}

static int compare_lots(const void *a, const void *b)
{
    uint64_t first = ((const sk_object *)a)->lot, second = ((const sk_object *)b)->lot;
    return (first > second) - (first < second);
}

static int compare_places(const void *a, const void *b)
{
    const sk_object *first = a, *second = b;
    if (first->chosen != second->chosen)
        return first->chosen ? -1 : 1;
    if (first->category != second->category)
        return first->category < second->category ? -1 : 1;
    return strverscmp(first->id, second->id);
}

static bool check_counts(const sk_objects *objects, const size_t *taken, sk_error *error)
{
    const sk_object_settings *settings = objects->settings;
    for (guint category = 0; category < objects->categories->len; category++)
        if (taken[category] < (size_t)MAX(settings->per_category, 1))
            return sk_bad_input(error,
                                "category '%s' has %zu objects of at least %d pixels, and needs %d. Add objects, or "
                                "lower objects.per_category or objects.min_area",
                                (char *)objects->categories->pdata[category], taken[category], settings->min_area_px,
                                MAX(settings->per_category, 1));
    return true;
}

/* Objects are looked at in the order of their lots, in waves that are just large enough to fill every category. */
static bool choose_objects(sk_objects *objects, int threads, sk_error *error)
{
    const size_t wanted = objects->settings->per_category ? (size_t)objects->settings->per_category : SIZE_MAX;
    g_autofree size_t *taken = g_new0(size_t, objects->categories->len);
    g_autoptr(GPtrArray) wave = g_ptr_array_new();
    survey job = {objects, wave, 0};
    qsort(objects->all, objects->count, sizeof *objects->all, compare_lots);
    do {
        g_ptr_array_set_size(wave, 0);
        for (sk_object *object = objects->all; object < objects->all + objects->count; object++)
            if (!object->source_area && taken[object->category] < wanted) {
                taken[object->category]++;
                g_ptr_array_add(wave, object);
            }
        if (!sk_parallel_for("Reading objects", wave->len, threads, examine, &job, error))
            return false;
        for (guint i = 0; i < wave->len; i++) {
            const sk_object *object = wave->pdata[i];
            taken[object->category] -= !object->chosen;
            objects->too_small += !object->chosen;
        }
    } while (wave->len);
    qsort(objects->all, objects->count, sizeof *objects->all, compare_places);
    objects->count = objects->target.objects;
    return check_counts(objects, taken, error);
}

sk_objects *sk_objects_open(const sk_object_settings *settings, int channels, sk_random random, int threads,
                            sk_error *error)
{
    g_autoptr(sk_objects) objects = g_new(sk_objects, 1);
    *objects = (sk_objects){
        .settings = settings,
        .form = {settings->size_px, settings->size_tolerance_px, channels, settings->edges == SK_EDGES_HARD},
        .catalogue = {g_array_new(FALSE, FALSE, sizeof(sk_candidate)), g_string_chunk_new(1 << 16)},
        .categories = g_ptr_array_new(),
    };
    bool ok = list_candidates(objects, error) && choose_categories(objects, error) &&
              name_objects(objects, random, error) && choose_objects(objects, threads, error);
    return ok ? g_steal_pointer(&objects) : NULL;
}

void sk_objects_free(sk_objects *objects)
{
    for (size_t i = 0; i < objects->count; i++)
        sk_cutout_clear(&objects->all[i].kept);
    g_free(objects->all);
    g_ptr_array_unref(objects->categories);
    g_array_unref(objects->catalogue.candidates);
    g_string_chunk_free(objects->catalogue.strings);
    g_free(objects);
}

static bool load_again(const sk_objects *objects, const sk_object *object, sk_cutout *cutout, sk_error *error)
{
    uint64_t area = 0;
    sk_hash hash;
    return load_cutout(objects, object->candidate, cutout, &area, &hash, error) &&
           (g_str_equal(hash.text, object->source_hash.text) ||
            sk_fail(error, "%s changed during the build. Run it again", object->candidate->photograph));
}

bool sk_objects_get(const sk_objects *objects, size_t index, sk_cutout *cutout, sk_error *error)
{
    const sk_object *object = &objects->all[index];
    *cutout = (sk_cutout){0};
    bool ok = object->kept.colour.pixels ? sk_image_copy(&object->kept.colour, &cutout->colour, error) &&
                                               sk_image_copy(&object->kept.opacity, &cutout->opacity, error)
                                         : load_again(objects, object, cutout, error);
    if (ok)
        sk_equalise(cutout, objects->settings->equalise, objects->settings->equalise_tolerance, &objects->target);
    return ok;
}
