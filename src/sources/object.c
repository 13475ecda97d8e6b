/* One object's pixels, from its source to its cutout. */

#include "image/codec.h"
#include "sources/objects.h"

enum { KEPT_BYTES = 200000000 };            /* objects beyond this are read a second time */
enum { KEPT_PHOTOGRAPH_BYTES = 100000000 }; /* of those that are shown whole */

static sk_cutout_form form_of(const sk_objects *objects, int channels)
{
    const sk_object_settings *settings = objects->request.settings;
    return (sk_cutout_form){settings->size_px, settings->size_tolerance_px, channels, settings->edges == SK_EDGES_HARD};
}

/* A set in colour always decodes colour, so that a grey rendering is the same whatever was decoded before it. */
static sk_read_request reading_of(const sk_objects *objects, const sk_region *region, sk_box wanted)
{
    return (sk_read_request){.grey_suffices = objects->request.channels == 1,
                             .width = region->width,
                             .height = region->height,
                             .wanted = wanted};
}

/* Lends the object's photograph, sound at least within `wanted`. Either `specimen` or `shared` then holds it. */
static const sk_image *picture_of(const sk_objects *objects, const sk_object *object, sk_specimen *specimen,
                                  sk_box wanted, sk_shared_picture **shared, sk_error *error)
{
    const sk_photograph *photograph = object->candidate->photograph;
    if (specimen->picture.pixels)
        return &specimen->picture;
    if (object->shares_photograph) {
        *shared = sk_pictures_take(objects->pictures, photograph, reading_of(objects, &specimen->region, (sk_box){0}),
                                   0, 0, error);
        return *shared ? &(*shared)->image : NULL;
    }
    g_autofree char *path = sk_photograph_path(photograph);
    return sk_image_read_as(path, reading_of(objects, &specimen->region, wanted), &specimen->picture, error)
               ? &specimen->picture
               : NULL;
}

/* ADE20K has each photograph at two sizes under one name. A cut-out goes by its pixels, which survive being saved
   again; any other photograph by its file, which is quicker. */
static bool identify_photograph(sk_object *object, const sk_image *picture, sk_error *error)
{
    const sk_photograph *photograph = object->candidate->photograph;
    g_autofree char *path = sk_photograph_path(photograph), *file = g_path_get_basename(path),
                    *stem = sk_path_stem(file);
    if (object->candidate->source->kind == &sk_source_cutouts)
        object->file_hash = sk_hash_bytes(picture->pixels, sk_image_bytes(picture));
    else if (!sk_hash_file(path, &object->file_hash, error))
        return sk_fail_within(error, "check the source's images");
    object->goes_by_name =
        photograph->original || g_str_has_prefix(stem, "ADE_train_") || g_str_has_prefix(stem, "ADE_val_");
    object->source_hash =
        object->goes_by_name ? sk_hash_of_name(photograph->original ? photograph->original : stem) : object->file_hash;
    return true;
}

static sk_hash hash_region(const sk_region *region)
{
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    sk_hasher_add(hasher, &region->box, sizeof region->box);
    sk_hasher_add(hasher, region->opacity.pixels, sk_image_bytes(&region->opacity));
    return sk_hasher_result(hasher);
}

bool sk_object_examine(sk_objects *objects, sk_object *object, sk_verdict *verdict, sk_error *error)
{
    const sk_object_request *request = &objects->request;
    const sk_candidate *candidate = object->candidate;
    g_auto(sk_specimen) specimen = {0};
    if (!candidate->source->kind->locate(candidate, &specimen, error))
        return false;
    if ((*verdict = sk_judge_region(&request->settings->filters, &specimen.region)) != SK_FIT)
        return true;
    if (!identify_photograph(object, &specimen.picture, error))
        return false;
    const sk_set_object known = {.source = candidate->photograph->credit.source,
                                 .source_hash = object->source_hash.text,
                                 .file_hash = object->file_hash.text};
    if (sk_photograph_index_find(request->avoided, &known)) {
        *verdict = SK_AVOIDED;
        return true;
    }
    object->source_area = specimen.region.area;
    object->region_hash = hash_region(&specimen.region);
    /* Otherwise the photograph is first decoded when it is drawn, and damage to it then ends the build. */
    if (!request->pools_lumas && request->settings->damaged == SK_DAMAGE_REFUSE)
        return true;
    g_autoptr(sk_shared_picture) shared = NULL;
    const sk_image *picture = picture_of(objects, object, &specimen, specimen.region.box, &shared, error);
    if (!picture ||
        !sk_cutout_make(picture, &specimen.region, form_of(objects, request->channels), &object->kept, error))
        return false;
    sk_luma_pool own = sk_cutout_lumas(&object->kept);
#pragma omp critical(sk_pool_lumas)
    sk_luma_pool_add(&objects->target, &own);
    size_t bytes = sk_image_bytes(&object->kept.colour) + sk_image_bytes(&object->kept.opacity);
    if (atomic_fetch_add(&objects->kept_bytes, bytes) > KEPT_BYTES)
        sk_cutout_clear(&object->kept);
    return true;
}

static bool locate_again(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error)
{
    return candidate->source->kind->locate(candidate, specimen, error) &&
           (specimen->region.area || sk_fail(error, "its mask changed during the build. Run it again"));
}

static bool read_cutout(const sk_objects *objects, const sk_object *object, sk_cutout_form form,
                        const sk_image *surroundings, sk_cutout *cutout, sk_error *error)
{
    const sk_candidate *candidate = object->candidate;
    g_auto(sk_specimen) specimen = {0};
    const sk_region *region = &specimen.region;
    if (!locate_again(candidate, &specimen, error))
        return false;
    if (!form.channels)
        return sk_cutout_make(NULL, region, form, cutout, error);
    sk_box wanted = surroundings ? sk_surroundings_box(region, form, surroundings->width) : region->box;
    g_autoptr(sk_shared_picture) shared = NULL;
    const sk_image *picture = picture_of(objects, object, &specimen, wanted, &shared, error);
    return picture && sk_cutout_make(picture, region, form, cutout, error) &&
           (!surroundings || sk_surroundings_draw(picture, region, form, surroundings, error));
}

bool sk_object_load(const sk_objects *objects, size_t index, int channels, const sk_image *surroundings,
                    sk_cutout *cutout, sk_error *error)
{
    const sk_object *object = sk_objects_at(objects, index);
    const sk_object_settings *settings = objects->request.settings;
    *cutout = (sk_cutout){0};
    bool at_hand =
        object->kept.colour.pixels && !surroundings && (!channels || channels == object->kept.colour.channels);
    if (!(at_hand ? sk_image_copy(&object->kept.opacity, &cutout->opacity, error) &&
                        (!channels || sk_image_copy(&object->kept.colour, &cutout->colour, error))
                  : read_cutout(objects, object, form_of(objects, channels), surroundings, cutout, error)))
        return sk_fail_within(error, "object %s, which objects.exclude or objects.damaged: skip would leave out",
                              object->id);
    if (channels)
        sk_equalise(cutout, settings->equalise, settings->equalise_tolerance, &objects->target);
    return true;
}

sk_shared_picture *sk_object_photograph(const sk_objects *objects, size_t index, int size_px, sk_region *region,
                                        sk_error *error)
{
    const sk_candidate *candidate = sk_objects_at(objects, index)->candidate;
    g_auto(sk_specimen) specimen = {0};
    if (!locate_again(candidate, &specimen, error))
        return NULL;
    const sk_image picture = specimen.picture;
    *region = specimen.region;
    specimen = (sk_specimen){0};
    return picture.pixels
               ? sk_share_picture((sk_reduced){picture, 1, sk_image_box(&picture)})
               : sk_pictures_take(objects->pictures, candidate->photograph, reading_of(objects, region, (sk_box){0}),
                                  size_px, KEPT_PHOTOGRAPH_BYTES, error);
}
