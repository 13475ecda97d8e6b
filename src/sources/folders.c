/* Folders of <category>/<name>: cut-outs, and whole photographs. */
#include <string.h>

#include "image/codec.h"
#include "sources/catalogue.h"

static bool list(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    const char *folder = source->path.actual;
    g_autoptr(GPtrArray) files = sk_folder_images(folder, error);
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i], *slash = strchr(file, '/');
        if (!slash)
            return sk_bad_input(error, "%s/%s is in no category. Move it into a folder named after one", folder, file);
        g_autofree char *label = g_strndup(file, (gsize)(slash - file)), *name = sk_path_stem(slash + 1);
        const char *category = sk_catalogue_category(catalogue, source, label, NULL);
        /* A folder that is merged into another may repeat its file names. */
        g_autofree char *merged = g_strcmp0(category, label) ? g_strconcat(label, "_", name, NULL) : NULL;
        if (category)
            sk_catalogue_add(catalogue,
                             (sk_candidate){source, sk_catalogue_photograph(catalogue, (sk_photograph){folder, {file}}),
                                            category, merged ? merged : name});
    }
    return files != NULL;
}

static bool locate(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error)
{
    g_autofree char *path = sk_photograph_path(candidate->photograph);
    const sk_image *picture = &specimen->picture;
    if (!sk_image_read_as(path, (sk_read_request){.jpeg_size_suffices = true}, &specimen->picture, error))
        return false;
    if (sk_image_has_alpha(picture))
        return sk_region_from_opacity(picture, &specimen->region, error) &&
               (specimen->region.area ||
                sk_bad_input(error, "%s is empty: no pixel is even half opaque. Replace or remove it", path));
    if (candidate->source->kind == &sk_source_cutouts)
        return sk_bad_input(error, "%s has no alpha channel. Save it as a PNG with a transparent background", path);
    sk_region *whole = &specimen->region;
    *whole = (sk_region){picture->width, picture->height, {0, 0, picture->width, picture->height}};
    if (!sk_image_alloc(&whole->opacity, picture->width, picture->height, 1, error))
        return false;
    whole->area = sk_image_bytes(&whole->opacity);
    memset(whole->opacity.pixels, 255, whole->area);
    return true;
}

static const sk_param cutout_params[] = {
    {"cutouts", SK_PATH, offsetof(sk_source, path),
     "A folder of <category>/<name>.png, each with a transparent background."},
    {0},
};

static const sk_param photograph_params[] = {
    {"photographs", SK_PATH, offsetof(sk_source, path), "A folder of <category>/<name>.jpg or .png."},
    {0},
};

const sk_source_kind sk_source_cutouts = {"Objects that are already cut out.", cutout_params, .list = list,
                                          .locate = locate};
const sk_source_kind sk_source_photographs = {"Whole images with no mask.", photograph_params, .list = list,
                                              .locate = locate};
