/* Image and mask pairs in any folders, or in those of Pascal VOC. */
#include <string.h>

#include "base/files.h"
#include "sources/pairs.h"

static const char voc_labels[] =
    "background\naeroplane\nbicycle\nbird\nboat\nbottle\nbus\ncar\ncat\nchair\ncow\n"
    "diningtable\ndog\nhorse\nmotorbike\nperson\npottedplant\nsheep\nsofa\ntrain\ntvmonitor";

/* "7 cat", "7,cat" and "7: cat" give their own value. */
static char *split_value(char *line, guint64 *value)
{
    char *end = NULL;
    guint64 number = g_ascii_strtoull(line, &end, 10);
    size_t gap = strspn(end, " \t,;:");
    if (!g_ascii_isdigit(*line) || !gap || !end[gap])
        return line;
    *value = number;
    return end + gap;
}

static bool names_background(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return strstr(lower, "background") || strstr(lower, "unlabel") || g_str_equal(lower, "void");
}

/* Without values, lines count from 0. A list that starts with a real class might count from either 0 or 1. */
static bool name_values(const char *text, const char *origin, const sk_source *source, sk_catalogue *catalogue,
                        sk_pairs *pairs, sk_error *error)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    guint64 value = 0;
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line) || g_str_equal(*line, "__ignore__"))
            continue;
        const char *name = split_value(*line, &value);
        if (value == 0 && !names_background(name))
            return sk_bad_input(
                error,
                "%s starts with '%s', but the value 0 is the background. Put background first, or a value "
                "before each name",
                origin, *line);
        if (value >= SK_LABEL_VALUES || pairs->named[value])
            return sk_bad_input(error, "%s: '%s' has a value that is taken or above 255", origin, *line);
        pairs->named[value] = pairs->labelled = true;
        pairs->categories[value] = value ? sk_catalogue_category(catalogue, source, name, NULL) : NULL;
        value++;
    }
    return pairs->labelled || sk_bad_input(error, "%s names no labels", origin);
}

static bool read_labels(const char *path, const sk_source *source, sk_catalogue *catalogue, sk_pairs *pairs,
                        sk_error *error)
{
    g_autofree char *text = sk_file_read_text(path, 1000000, error);
    return text && name_values(text, path, source, catalogue, pairs, error);
}

static bool list_masks(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    sk_pairs pairs = {source->images.actual, source->path.actual, source->instances.actual,
                      .category = source->category};
    const char *labels = source->labels.actual;
    if (labels ? source->category != NULL : source->instances.actual != NULL)
        return sk_bad_input(error, "give either a category, or labels with or without instances");
    return (!labels || read_labels(labels, source, catalogue, &pairs, error)) &&
           sk_pairs_list(&pairs, source, catalogue, error);
}

static bool list_voc(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    const char *root = source->path.actual;
    g_autofree char *images = g_build_filename(root, "JPEGImages", NULL),
                    *masks = g_build_filename(root, "SegmentationClass", NULL);
    g_autofree char *instances = g_build_filename(root, "SegmentationObject", NULL),
                    *labels = g_build_filename(root, "class_names.txt", NULL);
    g_autofree char *label_map = g_build_filename(root, "labelmap.txt", NULL);
    sk_pairs pairs = {images, masks, g_file_test(instances, G_FILE_TEST_IS_DIR) ? instances : NULL};
    if (g_file_test(label_map, G_FILE_TEST_EXISTS))
        return sk_bad_input(error, "%s gives labels that are not VOC's own. Use a masks source with labels", label_map);
    bool named = g_file_test(labels, G_FILE_TEST_EXISTS)
                     ? read_labels(labels, source, catalogue, &pairs, error)
                     : name_values(voc_labels, "VOC", source, catalogue, &pairs, error);
    return named && sk_pairs_list(&pairs, source, catalogue, error);
}

static const sk_param mask_params[] = {
    {"masks", SK_PATH, offsetof(sk_source, path), "A folder of masks. Without labels, each shows one object on black."},
    {"images", SK_PATH, offsetof(sk_source, images), "A folder of photographs with the same names."},
    {"category", SK_TEXT, offsetof(sk_source, category),
     "The category of all masks, if they are not in folders by category.", .preset = "none", .word = "none"},
    {"labels", SK_PATH, offsetof(sk_source, labels),
     "A file that names the masks' palette indexes or greys: a name to a line from background on, or a value and a "
     "name.",
     .preset = "none", .word = "none"},
    {"instances", SK_PATH, offsetof(sk_source, instances),
     "A folder of masks that number the objects. Without it, all pixels of a label are one object.", .preset = "none",
     .word = "none"},
    {0},
};

static const sk_param voc_params[] = {
    {"voc", SK_PATH, offsetof(sk_source, path),
     "The folder that holds JPEGImages and SegmentationClass, and perhaps SegmentationObject and class_names.txt."},
    {0},
};

const sk_source_kind sk_source_masks = {"Pairs of a photograph and a mask.", mask_params, .has_backgrounds = true,
                                        .list = list_masks, .locate = sk_pairs_locate};
const sk_source_kind sk_source_voc = {"Pascal VOC, or an export in its layout.", voc_params, .has_backgrounds = true,
                                      .list = list_voc, .locate = sk_pairs_locate};
