#include "analysis/neural/images.h"

#include <math.h>

#include "analysis/values.h"
#include "base/text.h"
#include "eval/folds.h"

sk_images *sk_images_new(const char *origin)
{
    sk_images *images = g_new(sk_images, 1);
    *images = (sk_images){.origin = g_strdup(origin),
                          .categories = sk_names_new(),
                          .given_folds = sk_names_new(),
                          .category_forms = sk_names_new(),
                          .fold_forms = sk_names_new(),
                          .storage = g_array_new(FALSE, FALSE, sizeof(sk_shown)),
                          .index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return images;
}

void sk_images_free(sk_images *images)
{
    g_free(images->origin);
    sk_names_free(images->categories);
    sk_names_free(images->given_folds);
    sk_names_free(images->category_forms);
    sk_names_free(images->fold_forms);
    g_array_unref(images->storage);
    g_hash_table_unref(images->index);
    g_free(images);
}

ptrdiff_t sk_images_find(const sk_images *images, const char *name)
{
    return sk_look_up(images->index, name);
}

const char *sk_images_category(const sk_images *images, size_t image)
{
    g_assert(image < images->count);
    return images->categories->texts->pdata[images->all[image].category];
}

static bool number_label(sk_names *names, sk_names *forms, const char *what, const char *text, size_t *number,
                         sk_error *error)
{
    const guint known = names->texts->len;
    if ((*number = sk_names_number(names, text)) < known)
        return true;
    g_autofree char *folded = sk_fold_name(text);
    const guint alike = sk_names_number(forms, folded);
    if (alike < known)
        return sk_bad_input(error, "the %s '%s' differs from '%s' only in case or form. Spell them alike", what, text,
                            (char *)names->texts->pdata[alike]);
    return known < SK_MAX_IMAGE_LABELS ||
           sk_bad_input(error, "the %s has over %d values, the limit for this analysis", what, SK_MAX_IMAGE_LABELS);
}

/* A blank screen with the category NA must not be decoded as a category. */
static bool check_filled(const sk_images *images, const char *what, const char *text, sk_error *error)
{
    return !text || (*text && images->from_set) || !sk_is_missing_name(text) ||
           sk_bad_input(error, "the %s is %s. Fill it in, or leave that image out", what, *text ? text : "empty");
}

static bool append(sk_images *images, const char *name, const char *category, const char *fold, sk_error *error)
{
    sk_shown image = {.photograph = images->count};
    if (!check_filled(images, "image", name, error) || !check_filled(images, "category", category, error) ||
        !check_filled(images, "fold", fold, error))
        return false;
    if (images->count == SK_MAX_DECODED_IMAGES)
        return sk_bad_input(error, "there are over %d images, the limit for this analysis. Take fewer",
                            SK_MAX_DECODED_IMAGES);
    if (!number_label(images->categories, images->category_forms, "category", category, &image.category, error) ||
        (fold && !number_label(images->given_folds, images->fold_forms, "fold", fold, &image.fold, error)))
        return false;
    image.name = g_strdup(name);
    sk_index_name(images->index, image.name, images->count++);
    images->all = (sk_shown *)g_array_append_val(images->storage, image)->data;
    return true;
}

static bool keeps(const char *name, const char *what, const char *earlier, const char *now, sk_error *error)
{
    return g_str_equal(earlier, now) ||
           sk_bad_input(error,
                        "image '%s' has the %s '%s' here and '%s' above. Give it one, and different images "
                        "different names",
                        name, what, now, earlier);
}

bool sk_images_add(sk_images *images, const char *name, const char *category, const char *fold, size_t *position,
                   sk_error *error)
{
    if (*position >= images->count || !g_str_equal(images->all[*position].name, name)) {
        const ptrdiff_t found = sk_images_find(images, name);
        *position = found < 0 ? images->count : (size_t)found;
        if (found < 0)
            return append(images, name, category, fold, error);
    }
    return keeps(name, "category", sk_images_category(images, *position), category, error) &&
           (!fold || keeps(name, "fold", images->given_folds->texts->pdata[images->all[*position].fold], fold, error));
}

sk_images *sk_images_of_set(const sk_set *set, sk_error *error)
{
    g_autoptr(sk_images) images = sk_images_new(set->path);
    images->from_set = true;
    for (size_t i = 0, position = 0; i < set->stimulus_count; i++)
        if (!sk_images_add(images, set->stimuli[i].id, set->categories[set->stimuli[i].category], NULL, &position,
                           error)) {
            sk_error_prefix(error, "%s", set->path);
            return NULL;
        }
    return g_steal_pointer(&images);
}

/* Maps each name to its stimulus, or to the count of stimuli if it could mean several. */
static GHashTable *index_stimuli(const sk_set *set)
{
    GHashTable *index = sk_index_names(NULL, 0);
    for (size_t i = 0; i < set->stimulus_count; i++) {
        const sk_set_object *object = &set->objects[set->stimuli[i].object];
        for (const char *const *name = (const char *const[]){object->id, object->source_id, NULL}; *name; name++) {
            const ptrdiff_t earlier = sk_look_up(index, *name);
            sk_index_name(index, *name, earlier < 0 || (size_t)earlier == i ? i : set->stimulus_count);
        }
    }
    for (size_t i = 0; i < set->stimulus_count; i++)
        sk_index_name(index, set->stimuli[i].id, i);
    return index;
}

static void add_other_names(sk_images *images, size_t image, const sk_set *set, GHashTable *stimuli, size_t row)
{
    const sk_set_object *object = &set->objects[set->stimuli[row].object];
    const char *const names[] = {set->stimuli[row].id, object->id, object->source_id};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (*names[i] && sk_look_up(stimuli, names[i]) == (ptrdiff_t)row && sk_images_find(images, names[i]) < 0)
            sk_index_name(images->index, g_strdup(names[i]), image);
}

static bool find_rows(sk_images *images, const sk_set *set, size_t *rows, sk_error *error)
{
    g_autoptr(GHashTable) stimuli = index_stimuli(set);
    g_autofree size_t *photographs = sk_photographs_of_objects(set);
    /* Categories may have other names in the set, but they must divide the images alike. */
    g_autofree const sk_stimulus **examples = g_new0(const sk_stimulus *, images->categories->texts->len);
    for (size_t i = 0; i < images->count; i++) {
        sk_shown *image = &images->all[i];
        const ptrdiff_t row = sk_look_up(stimuli, image->name);
        if (row < 0 || (size_t)row == set->stimulus_count)
            return sk_bad_input(error,
                                "image '%s' of %s is no stimulus of the set %s. Name images by their IDs in its "
                                "stimuli.csv, such as '%s'",
                                image->name, images->origin, set->path, set->stimuli->id);
        const sk_stimulus *stimulus = &set->stimuli[row], **example = &examples[image->category];
        *example = *example ? *example : stimulus;
        if ((*example)->category != stimulus->category)
            return sk_bad_input(error,
                                "%s and %s are both '%s' in %s, but '%s' and '%s' in the set %s. Check that the "
                                "names mean the same images",
                                (*example)->id, stimulus->id, sk_images_category(images, i), images->origin,
                                set->categories[(*example)->category], set->categories[stimulus->category], set->path);
        rows[i] = (size_t)row;
        image->photograph = photographs[stimulus->object];
        add_other_names(images, i, set, stimuli, rows[i]);
    }
    return true;
}

size_t *sk_images_locate(sk_images *images, const sk_set *set, sk_error *error)
{
    g_autofree size_t *rows = g_new(size_t, images->count);
    return find_rows(images, set, rows, error) ? g_steal_pointer(&rows) : NULL;
}

bool sk_images_check_numbering(const sk_images *images, GHashTable *names, const char *origin, sk_error *error)
{
    g_autofree char *last = g_strdup_printf("%zu", images->count);
    const bool from_zero = g_hash_table_contains(names, "0");
    const bool shifted = g_hash_table_size(names) == images->count && g_hash_table_contains(names, last) != from_zero &&
                         (sk_images_find(images, "0") >= 0) != from_zero &&
                         (sk_images_find(images, last) >= 0) == from_zero;
    return !shifted || sk_bad_input(error, "%s counts the images from %d, and %s from %d. Give them the same names",
                                    origin, !from_zero, images->origin, from_zero);
}

bool sk_images_match(const sk_images *images, const sk_images *others, ptrdiff_t *places, sk_error *error)
{
    g_autofree const sk_shown **examples = g_new0(const sk_shown *, images->categories->texts->len);
    g_autofree const sk_shown **matched = g_new0(const sk_shown *, images->count);
    bool any = false;
    if (!sk_images_check_numbering(images, others->index, others->origin, error))
        return false;
    for (size_t i = 0; i < others->count; i++) {
        const sk_shown *other = &others->all[i];
        if ((places[i] = sk_images_find(images, other->name)) < 0)
            continue;
        if (matched[places[i]])
            return sk_bad_input(error, "%s calls one image both '%s' and '%s'. Give it one name", others->origin,
                                matched[places[i]]->name, other->name);
        matched[places[i]] = other;
        const sk_shown **example = &examples[images->all[places[i]].category];
        *example = *example ? *example : other;
        if ((*example)->category != other->category)
            return sk_bad_input(error,
                                "%s and %s are both '%s' in %s, but differ in category in %s. Check that the "
                                "names mean the same images",
                                (*example)->name, other->name, sk_images_category(images, (size_t)places[i]),
                                images->origin, others->origin);
        any = true;
    }
    return any || sk_bad_input(error, SK_NO_SHARED_IMAGES, others->origin, images->origin, images->all->name);
}

double *sk_missing_values(size_t count)
{
    double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return values;
}
