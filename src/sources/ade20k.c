/* ADE20K in two layouts. The scene-parsing release has a mask of classes for each image. The full release has NAME.jpg,
   NAME.json and NAME_seg.png, in which red and green give the class and blue tells instances apart. */
#include <string.h>

#include "base/csv.h"
#include "base/files.h"
#include "base/json.h"
#include "base/parallel.h"
#include "image/codec.h"
#include "sources/pairs.h"

#define SEGMENTATION_SUFFIX "_seg.png"

enum { MAX_CLASS = 26 * 256 };

/* A class is a list of synonyms, and goes by the first unless that would merge it with another class. */
static void choose_categories(const sk_source *source, sk_catalogue *catalogue, const char *const *names, size_t count,
                              const char **categories)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++) {
            if (!names[i])
                continue;
            g_autofree char *first = g_strndup(names[i], strcspn(names[i], ",;"));
            const char *owner = g_hash_table_lookup(owners, first);
            if (pass == 0)
                g_hash_table_insert(owners, g_strdup(first),
                                    !owner || g_str_equal(owner, names[i]) ? (char *)names[i] : "");
            else
                categories[i] = sk_catalogue_category(catalogue, source, owner && *owner ? first : names[i], names[i]);
        }
}

static bool list_scene_parsing(const sk_source *source, const char *table_path, sk_catalogue *catalogue,
                               sk_error *error)
{
    g_autoptr(sk_table) table = sk_table_read(table_path, (const char *[]){"Idx", "Name", NULL}, error);
    g_autofree char *images = g_build_filename(source->path.actual, "images", NULL);
    g_autofree char *masks = g_build_filename(source->path.actual, "annotations", NULL);
    sk_pairs pairs = {images, masks, .labelled = true, .names_are_unique = true};
    const char *names[SK_LABEL_VALUES] = {0};
    for (size_t row = 0; table && row < table->rows; row++) {
        guint64 value = 0;
        if (!g_ascii_string_to_unsigned(sk_table_cell(table, row, sk_table_column(table, "Idx")), 10, 1,
                                        SK_LABEL_VALUES - 1, &value, NULL) ||
            names[value])
            return sk_bad_input(error, "%s:%u: Idx must be from 1 to 255, and differ in each row", table_path,
                                sk_table_line(table, row));
        names[value] = sk_table_cell(table, row, sk_table_column(table, "Name"));
        pairs.named[value] = true;
    }
    choose_categories(source, catalogue, names, SK_LABEL_VALUES, pairs.categories);
    return table && sk_pairs_list(&pairs, source, catalogue, error);
}

/* Listing reads only the JSON files: candidate k of a class is its k-th blue value, found when it is needed. One that
   is hidden behind others has no pixels. */
enum { CLASS, RANK }; /* a candidate's locator; the rank is k x 2^32 + the number of the class's objects */

typedef struct {
    char *stem;
    GArray *classes; /* of uint16_t: one for each whole object */
    char *damage;
} scene;

typedef struct {
    const char *root;
    GArray *scenes;
    char *names[MAX_CLASS];
} survey;

static bool note_object(survey *job, scene *one, const sk_json *object)
{
    uint64_t level = 0, class = 0;
    const char *name = sk_json_get_text(object, "name");
    if (!sk_json_get_count(sk_json_get(object, "parts", yajl_t_object), "part_level", &level) ||
        !sk_json_get_count(object, "name_ndx", &class) || class >= MAX_CLASS || !name)
        return false;
    if (level > 0 || class == 0)
        return true;
    g_array_append_vals(one->classes, &(uint16_t){(uint16_t) class}, 1);
#pragma omp critical(sk_ade20k_names)
    if (!job->names[class] || strcmp(name, job->names[class]) < 0) { /* the same choice in any order */
        g_free(job->names[class]);
        job->names[class] = g_strdup(name);
    }
    return true;
}

static bool read_objects(survey *job, scene *one, sk_error *error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.json", job->root, one->stem);
    g_autofree char *bytes = sk_file_read(path, 100000000, NULL, error);
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : NULL; /* annotators' notes are not all UTF-8 */
    g_autoptr(sk_json) root = text ? sk_json_parse(text, path, error) : NULL;
    const sk_json *objects = sk_json_get(sk_json_get(root, "annotation", yajl_t_object), "object", yajl_t_array);
    if (!objects)
        return root && sk_bad_input(error, "%s has no list at annotation.object", path);
    for (size_t i = 0; i < objects->u.array.len; i++)
        if (!note_object(job, one, objects->u.array.values[i]))
            return sk_bad_input(error, "%s: object %zu lacks a name, name_ndx or part_level", path, i);
    return true;
}

static bool survey_scene(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    survey *job = context;
    scene *one = &g_array_index(job->scenes, scene, index);
    if (read_objects(job, one, error))
        return true;
    one->damage = g_strdup(error->message);
    return error->status == SK_BAD_INPUT;
}

static void clear_scene(void *item)
{
    scene *one = item;
    g_free(one->stem);
    g_free(one->damage);
    g_array_unref(one->classes);
}

static void add_scene(const sk_source *source, sk_catalogue *catalogue, const scene *one, const char *const *categories)
{
    const uint16_t *classes = (const uint16_t *)one->classes->data;
    const sk_photograph *photograph = NULL;
    g_autofree char *file = g_strconcat(one->stem, ".jpg", NULL), *base = g_path_get_basename(one->stem);
    g_autofree char *mask = g_strdup_printf("%s/%s" SEGMENTATION_SUFFIX, source->path.actual, one->stem);
    g_autofree unsigned *counts = g_new0(unsigned, MAX_CLASS), *ranks = g_new0(unsigned, MAX_CLASS);
    for (guint i = 0; i < one->classes->len; i++)
        counts[classes[i]]++;
    for (guint i = 0; i < one->classes->len; i++) {
        if (!categories[classes[i]])
            continue;
        const unsigned rank = ranks[classes[i]]++, count = counts[classes[i]];
        g_autofree char *name = g_strdup_printf("%s_%u_%u", base, classes[i], rank + 1);
        if (!photograph)
            photograph = sk_catalogue_photograph(catalogue, (sk_photograph){source->path.actual, {file}, .mask = mask});
        sk_catalogue_add(
            catalogue,
            (sk_candidate){
                source, photograph, categories[classes[i]], name, {classes[i], (uint64_t)rank << 32 | count}});
    }
}

static bool list_full(const sk_source *source, sk_catalogue *catalogue, survey *job, sk_error *error)
{
    g_autoptr(GPtrArray) files = sk_folder_files(job->root, error);
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i];
        if (g_str_has_suffix(file, "/objectInfo150.txt"))
            return sk_bad_input(
                error, "%s holds a release of ADE20K in a folder below it (%s). Name the folder of one release",
                job->root, file);
        if (g_str_has_suffix(file, SEGMENTATION_SUFFIX))
            g_array_append_vals(job->scenes,
                                &(scene){g_strndup(file, strlen(file) - strlen(SEGMENTATION_SUFFIX)),
                                         g_array_new(FALSE, FALSE, sizeof(uint16_t))},
                                1);
    }
    if (!job->scenes->len)
        return files && sk_bad_input(error,
                                     "%s has neither objectInfo150.txt nor any file that ends in " SEGMENTATION_SUFFIX
                                     ". Name the folder of one ADE20K release",
                                     job->root);
    if (!sk_parallel_for("Reading ADE20K", job->scenes->len, catalogue->threads, survey_scene, job, error))
        return false;
    g_autofree const char **categories = g_new0(const char *, MAX_CLASS);
    choose_categories(source, catalogue, (const char *const *)job->names, MAX_CLASS, categories);
    for (guint i = 0; i < job->scenes->len; i++) {
        const scene *one = &g_array_index(job->scenes, scene, i);
        if (!one->damage)
            add_scene(source, catalogue, one, categories);
        else if (!sk_catalogue_tolerate(catalogue, one->damage, error))
            return false;
    }
    return true;
}

static bool list(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    g_autofree char *table = g_build_filename(source->path.actual, "objectInfo150.txt", NULL);
    if (g_file_test(table, G_FILE_TEST_EXISTS))
        return list_scene_parsing(source, table, catalogue, error);
    g_autoptr(GArray) scenes = g_array_new(FALSE, FALSE, sizeof(scene));
    g_array_set_clear_func(scenes, clear_scene);
    g_autofree survey *job = g_new0(survey, 1);
    job->root = source->path.actual;
    job->scenes = scenes;
    bool ok = list_full(source, catalogue, job, error);
    for (size_t i = 0; i < MAX_CLASS; i++)
        g_free(job->names[i]);
    return ok;
}

static bool is_of_class(const uint8_t *rgb, uint64_t class)
{
    return rgb[0] / 10U * 256 + rgb[1] == class;
}

static bool locate(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error)
{
    const uint64_t class = candidate->locator[CLASS], rank = candidate->locator[RANK] >> 32;
    const char *path = candidate->photograph->mask;
    if (!g_str_has_suffix(path, SEGMENTATION_SUFFIX))
        return sk_pairs_locate(candidate, specimen, error);
    g_auto(sk_image) coded = {0}, mask = {0};
    if (!sk_image_read(path, false, &coded, error) || !sk_image_convert(&coded, 3, error) ||
        !sk_image_alloc(&mask, coded.width, coded.height, 1, error))
        return false;
    const size_t count = sk_image_bytes(&mask);
    bool seen[256] = {false};
    for (const uint8_t *rgb = coded.pixels; rgb < coded.pixels + 3 * count; rgb += 3)
        if (is_of_class(rgb, class))
            seen[rgb[2]] = true;
    int blue = -1;
    uint32_t found = 0;
    for (int value = 0; value < 256; value++)
        if (seen[value] && found++ == rank)
            blue = value;
    if (found > (uint32_t)candidate->locator[RANK])
        return sk_bad_input(error, "%s shows more objects of class %u than its JSON file lists", path, (unsigned)class);
    for (size_t i = 0; i < count; i++)
        mask.pixels[i] = coded.pixels[3 * i + 2] == blue && is_of_class(coded.pixels + 3 * i, class) ? 255 : 0;
    return sk_region_from_opacity(&mask, &specimen->region, error);
}

static const sk_param params[] = {
    {"ade20k", SK_PATH, offsetof(sk_source, path),
     "The full release (ADE20K_2021_17_01), which has instances, or ADEChallengeData2016, where all pixels of a class "
     "are one object."},
    {0},
};

const sk_source_kind sk_source_ade20k = {"ADE20K as downloaded. A class goes by its first synonym.", params,
                                         .has_backgrounds = true, .list = list, .locate = locate};
