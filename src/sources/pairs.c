#include "sources/pairs.h"

#include <string.h>

#include "base/parallel.h"
#include "image/codec.h"
#include "sources/object_mask.h"

enum { LABEL, INSTANCE };               /* a candidate's locator; a label of 0 means a mask of one object */
enum { UNLABELLED = 0, IGNORED = 255 }; /* values that mark no object */

static bool read_labels(const char *path, sk_image *labels, sk_error *error)
{
    return sk_image_read_as(path, (sk_read_request){.as_labels = true}, labels, error) &&
           (labels->channels == 1 ||
            sk_bad_input(error, "%s holds colours or alpha, not labels. Save it as a palette or grey PNG", path));
}

/* `instances` stays empty if the photograph has none. */
static bool read_masks(const sk_photograph *photograph, sk_image *labels, sk_image *instances, sk_error *error)
{
    if (!read_labels(photograph->mask, labels, error) ||
        (photograph->instances && !read_labels(photograph->instances, instances, error)))
        return false;
    return !instances->pixels || (instances->width == labels->width && instances->height == labels->height) ||
           sk_bad_input(error, "%s and %s differ in size", photograph->mask, photograph->instances);
}

typedef struct {
    sk_photograph photograph;
    const char *stem;
    GArray *shown; /* of uint16_t: label x 256 + instance */
    char *damage;
} pair;

typedef struct {
    const sk_pairs *settings;
    pair *pairs;
} survey;

static bool find_shown(const sk_pairs *settings, pair *one, sk_error *error)
{
    g_auto(sk_image) labels = {0}, instances = {0};
    if (!read_masks(&one->photograph, &labels, &instances, error))
        return false;
    g_autofree bool *seen = g_new0(bool, SK_LABEL_VALUES *SK_LABEL_VALUES);
    for (size_t i = 0, count = sk_image_bytes(&labels); i < count; i++)
        seen[labels.pixels[i] << 8 | (instances.pixels ? instances.pixels[i] : 1)] = true;
    for (int code = 0; code < SK_LABEL_VALUES * SK_LABEL_VALUES; code++) {
        int label = code >> 8, instance = code & 255;
        if (!seen[code] || label == UNLABELLED || (label == IGNORED && !settings->named[label]))
            continue;
        if (!settings->named[label])
            return sk_bad_input(error, "%s has the value %d, which the labels do not name", one->photograph.mask,
                                label);
        if (settings->categories[label] && instance != UNLABELLED && instance != IGNORED)
            g_array_append_vals(one->shown, &(uint16_t){(uint16_t)code}, 1);
    }
    return true;
}

static bool survey_pair(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const survey *job = context;
    pair *one = &job->pairs[index];
    if (one->damage || find_shown(job->settings, one, error))
        return true;
    one->damage = g_strdup(error->message);
    return error->status == SK_BAD_INPUT;
}

static void clear_pair(void *item)
{
    g_array_unref(((pair *)item)->shown);
    g_free(((pair *)item)->damage);
}

/* From each image's path without its extension to the whole path, or to NULL if two have that stem. */
static GHashTable *index_by_stem(const char *folder, sk_error *error)
{
    g_autoptr(GPtrArray) files = sk_folder_images(folder, error);
    GHashTable *by_stem = files ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) : NULL;
    for (guint i = 0; files && i < files->len; i++) {
        char *stem = sk_path_stem(files->pdata[i]);
        g_hash_table_insert(by_stem, stem, g_hash_table_contains(by_stem, stem) ? NULL : g_strdup(files->pdata[i]));
    }
    return by_stem;
}

static const char *join(sk_catalogue *catalogue, const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return sk_catalogue_text(catalogue, path);
}

static bool match_files(const sk_pairs *settings, sk_catalogue *catalogue, GArray *pairs, sk_error *error)
{
    g_autoptr(GPtrArray) masks = sk_folder_images(settings->masks, error);
    g_autoptr(GHashTable) images = masks ? index_by_stem(settings->images, error) : NULL;
    for (guint i = 0; images && i < masks->len; i++) {
        g_autofree char *stem = sk_path_stem(masks->pdata[i]), *base = g_path_get_basename(stem);
        /* Masks may be sorted into folders while the images are not. */
        const char *image = g_hash_table_lookup(images, g_hash_table_contains(images, stem) ? stem : base);
        pair one = {{settings->images,
                     {sk_catalogue_text(catalogue, image)},
                     .mask = join(catalogue, settings->masks, masks->pdata[i]),
                     .instances = settings->instances ? join(catalogue, settings->instances, masks->pdata[i]) : NULL},
                    sk_catalogue_text(catalogue, stem),
                    g_array_new(FALSE, FALSE, sizeof(uint16_t))};
        if (!image)
            one.damage = g_strdup_printf("%s needs exactly one image called %s in %s", one.photograph.mask, stem,
                                         settings->images);
        g_array_append_val(pairs, one);
    }
    return images != NULL;
}

static bool add_single(const sk_pairs *settings, const sk_source *source, sk_catalogue *catalogue, const pair *one,
                       sk_error *error)
{
    const char *slash = strchr(one->stem, '/');
    if (!settings->category && !slash)
        return sk_bad_input(
            error, "%s is in no category. Give the source a category or labels, or sort the masks into folders",
            one->photograph.mask);
    g_autofree char *label =
        settings->category ? g_strdup(settings->category) : g_strndup(one->stem, (gsize)(slash - one->stem));
    const char *category = sk_catalogue_category(catalogue, source, label, NULL);
    const char *name = !settings->category && g_strcmp0(category, label) == 0 ? slash + 1 : one->stem;
    if (category)
        sk_catalogue_add(catalogue,
                         (sk_candidate){source, sk_catalogue_photograph(catalogue, one->photograph), category, name});
    return true;
}

static void add_labelled(const sk_pairs *settings, const sk_source *source, sk_catalogue *catalogue, const pair *one)
{
    const sk_photograph *photograph = one->shown->len ? sk_catalogue_photograph(catalogue, one->photograph) : NULL;
    g_autofree char *stem =
        settings->names_are_unique ? g_path_get_basename(one->stem) : g_strdelimit(g_strdup(one->stem), "/", '_');
    for (guint i = 0; i < one->shown->len; i++) {
        const unsigned code = g_array_index(one->shown, uint16_t, i), label = code >> 8, instance = code & 255;
        g_autofree char *name = settings->instances ? g_strdup_printf("%s_%u_%u", stem, label, instance)
                                                    : g_strdup_printf("%s_%u", stem, label);
        sk_catalogue_add(catalogue,
                         (sk_candidate){source, photograph, settings->categories[label], name, {label, instance}});
    }
}

bool sk_pairs_list(const sk_pairs *settings, const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(pair));
    g_array_set_clear_func(pairs, clear_pair);
    bool ok = match_files(settings, catalogue, pairs, error) &&
              (!settings->labelled || sk_parallel_for("Reading masks", pairs->len, catalogue->threads, survey_pair,
                                                      &(survey){settings, (pair *)pairs->data}, error));
    for (guint i = 0; ok && i < pairs->len; i++) {
        const pair *one = &g_array_index(pairs, pair, i);
        if (one->damage)
            ok = sk_catalogue_tolerate(catalogue, one->damage, error);
        else if (settings->labelled)
            add_labelled(settings, source, catalogue, one);
        else
            ok = add_single(settings, source, catalogue, one, error);
    }
    return ok;
}

bool sk_pairs_locate(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error)
{
    const char *path = candidate->photograph->mask;
    if (candidate->locator[LABEL] == UNLABELLED)
        return sk_read_object_mask(path, &specimen->region, error) &&
               (specimen->region.area || sk_bad_input(error, "%s is empty. Replace or remove it", path));
    g_auto(sk_image) labels = {0}, instances = {0};
    if (!read_masks(candidate->photograph, &labels, &instances, error))
        return false;
    const uint8_t label = (uint8_t)candidate->locator[LABEL], instance = (uint8_t)candidate->locator[INSTANCE];
    for (size_t i = 0, count = sk_image_bytes(&labels); i < count; i++)
        labels.pixels[i] =
            labels.pixels[i] == label && (!instances.pixels || instances.pixels[i] == instance) ? 255 : 0;
    return sk_region_from_opacity(&labels, &specimen->region, error);
}
