#include "base/files.h"
#include "sources/catalogue.h"
#include "sources/coco_index.h"
#include "sources/coco_mask.h"

enum { OFFSET, LENGTH }; /* a candidate's locator: where its segmentation is in the file */
enum { MAX_SEGMENTATION_BYTES = 16000000 };

typedef struct {
    const sk_source *source;
    sk_catalogue *catalogue;
    const sk_coco_index *index;
    const char **categories;           /* for each of the file's; NULL if not wanted */
    const sk_photograph **photographs; /* for each of its images, once needed */
} listing;

static const sk_photograph *photograph_of(const listing *self, sk_coco_id id)
{
    const ptrdiff_t found = sk_coco_find(self->index->images, id);
    const sk_coco_record *image = found < 0 ? NULL : &g_array_index(self->index->images, sk_coco_record, found);
    if (image && self->photographs[found])
        return self->photographs[found];
    sk_photograph photograph = {self->source->images.actual, {""}};
    if (!image || !image->name || image->ambiguous) {
        photograph.fault = image && image->ambiguous
                               ? "its image_id belongs to several images"
                               : "its image_id names no image with a file_name, in UTF-8 and of up to 4096 bytes";
        return sk_catalogue_photograph(self->catalogue, photograph);
    }
    g_autofree char *file = g_strdelimit(g_strdup(image->name), "\\", '/');
    photograph.credit = sk_coco_credit(self->index, image);
    photograph.credit.source = file;
    photograph.width = image->width;
    photograph.height = image->height;
    if (!image->width || !image->height || MAX(image->width, image->height) > SK_MAX_IMAGE_SIDE ||
        image->width * image->height > SK_MAX_IMAGE_PIXELS)
        photograph.fault = "its image's width and height are missing or past the limits";
    return self->photographs[found] = sk_catalogue_photograph(self->catalogue, photograph);
}

static bool add_annotation(const listing *self, const sk_coco_annotation *annotation, sk_error *error)
{
    const ptrdiff_t found = sk_coco_find(self->index->categories, annotation->category);
    const sk_coco_record *category = found < 0 ? NULL : &g_array_index(self->index->categories, sk_coco_record, found);
    const bool sound = category && !category->ambiguous && category->name && *category->name;
    if (sound && !self->categories[found])
        return true;
    g_autofree char *name = sk_coco_id_text(self->index, annotation->id);
    if (!sound || annotation->id == SK_COCO_NO_ID) {
        g_autofree char *damage =
            g_strdup_printf("%s: annotation %s: %s", self->source->path.actual, name,
                            sound ? "it has no id" : "its category_id names no one category with a name");
        return sk_catalogue_tolerate(self->catalogue, damage, error);
    }
    sk_catalogue_add(self->catalogue, (sk_candidate){self->source,
                                                     photograph_of(self, annotation->image),
                                                     self->categories[found],
                                                     name,
                                                     {annotation->offset, annotation->length},
                                                     annotation->is_crowd});
    return true;
}

static bool list(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    if (!g_file_test(source->images.actual, G_FILE_TEST_IS_DIR))
        return sk_bad_input(error, "images: there is no folder %s", source->images.actual);
    g_autoptr(sk_coco_index) index = sk_coco_index_read(source->path.actual, error);
    if (!index)
        return false;
    if (!index->annotations->len || !index->categories->len)
        return sk_bad_input(error, "%s has no annotations with categories. Use an instances or stuff file",
                            source->path.actual);
    g_autofree const char **categories = g_new0(const char *, index->categories->len);
    g_autofree const sk_photograph **photographs = g_new0(const sk_photograph *, index->images->len);
    for (guint i = 0; i < index->categories->len; i++) {
        const char *label = g_array_index(index->categories, sk_coco_record, i).name;
        categories[i] = label && *label ? sk_catalogue_category(catalogue, source, label, NULL) : NULL;
    }
    const listing self = {source, catalogue, index, categories, photographs};
    for (guint i = 0; i < index->annotations->len; i++)
        if (!add_annotation(&self, &g_array_index(index->annotations, sk_coco_annotation, i), error))
            return false;
    return true;
}

static bool read_region(const sk_candidate *candidate, sk_region *region, sk_error *error)
{
    const sk_photograph *photograph = candidate->photograph;
    const char *path = candidate->source->path.actual;
    const size_t length = candidate->locator[LENGTH];
    uint64_t size = 0;
    if (photograph->fault || !length)
        return sk_bad_input(error, "%s", photograph->fault ? photograph->fault : "it has no segmentation");
    if (length > MAX_SEGMENTATION_BYTES)
        return sk_bad_input(error, "its segmentation is longer than the limit of %d MB",
                            MAX_SEGMENTATION_BYTES / 1000000);
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    g_autofree char *text = fd < 0 ? NULL : sk_alloc(length + 1, 1, error);
    if (!text || !sk_file_read_at(fd, path, candidate->locator[OFFSET], text, length, error))
        return false;
    text[length] = '\0';
    g_autoptr(sk_json) segmentation = sk_json_parse(text, "its segmentation", error);
    return segmentation && sk_coco_mask(segmentation, photograph->width, photograph->height, region, error);
}

static bool locate(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error)
{
    return read_region(candidate, &specimen->region, error) ||
           sk_fail_within(error, "%s: annotation %s", candidate->source->path.actual, candidate->name);
}

static const sk_param params[] = {
    {"coco", SK_PATH, offsetof(sk_source, path),
     "An instances or stuff file, or a labelling tool's export in that form."},
    {"images", SK_PATH, offsetof(sk_source, images), "The folder where each file_name starts."},
    {"crowds", SK_CHOICE, offsetof(sk_source, crowds), "What becomes of annotations that cover a crowd.",
     .preset = "drop", .choices = SK_CHOICES("drop", "keep")},
    {0},
};

const sk_source_kind sk_source_coco = {"Polygons and run-length masks in COCO's JSON.",
                                       params,
                                       .has_backgrounds = true,
                                       .locates_quickly = true,
                                       list,
                                       locate};
