#include "eval/folds.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "image/image.h"
#include "sources/photograph_index.h"

#define OTHER_READOUTS "or train on another set with --readout fit:SET"

typedef struct {
    const char *first_id; /* the least of its objects' IDs */
    GArray *controls;     /* of size_t: the category of each of its control images */
    size_t fold;
} photograph;

static void photograph_free(void *item)
{
    g_array_unref(((photograph *)item)->controls);
    g_free(item);
}

static size_t control_category(const photograph *photo, size_t index)
{
    return g_array_index(photo->controls, size_t, index);
}

/* Maps each hash to an object that has it. */
static GHashTable *index_hashes(const sk_set *set)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (const sk_set_object *object = set->objects; object < set->objects + set->object_count; object++) {
        g_hash_table_insert(index, (char *)object->source_hash, (void *)object);
        g_hash_table_insert(index, (char *)object->pixel_hash, (void *)object);
    }
    g_hash_table_remove(index, "");
    return index;
}

/* Copies agree in this, so only the few stimuli that do need to be read. */
static char *moments_key(const sk_stimulus *stimulus)
{
    return g_strdup_printf("%.6g %.6g", stimulus->mean, stimulus->sd);
}

/* Maps the hash of a stimulus's pixels, as RGB, to its ID, for those that may be in `other` too. A blank image shows
   no object, so it is left out. */
static GHashTable *index_possible_copies(const sk_set *set, const sk_set *other, sk_error *error)
{
    g_autoptr(GHashTable) moments = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < other->stimulus_count; i++)
        if (other->stimuli[i].sd > 0)
            g_hash_table_add(moments, moments_key(&other->stimuli[i]));
    for (size_t i = 0; i < set->stimulus_count; i++) {
        g_autofree char *key = moments_key(&set->stimuli[i]);
        g_auto(sk_image) image = {0};
        if (!g_hash_table_contains(moments, key))
            continue;
        if (!sk_keep_going(error) || !sk_image_alloc(&image, set->width, set->height, set->channels, error) ||
            !sk_set_read(set, i, image.pixels, error) || !sk_image_convert(&image, 3, error))
            return NULL;
        sk_hash hash = sk_hash_bytes(image.pixels, sk_image_bytes(&image));
        g_hash_table_insert(index, g_strdup(hash.text), (char *)set->stimuli[i].id);
    }
    return g_steal_pointer(&index);
}

static bool check_no_shared_image(const sk_set *training, const sk_set *test, sk_error *error)
{
    g_autoptr(GHashTable) trained = index_possible_copies(training, test, error);
    g_autoptr(GHashTable) tested = trained ? index_possible_copies(test, training, error) : NULL;
    if (!tested)
        return false;
    GHashTableIter next;
    g_hash_table_iter_init(&next, tested);
    for (void *hash, *id; g_hash_table_iter_next(&next, &hash, &id);) {
        const char *twin = g_hash_table_lookup(trained, hash);
        if (twin)
            return sk_bad_input(error,
                                "the training set %s and the test set %s share an image: it is stimulus %s in the "
                                "first and %s in the second. Leave its object out of one, or use --readout cv",
                                training->path, test->path, twin, (char *)id);
    }
    return true;
}

bool sk_check_disjoint(const sk_set *training, const sk_set *test, sk_error *error)
{
    g_autoptr(sk_photograph_index) trained = sk_photograph_index_new();
    sk_photograph_index_add(trained, training);
    for (const sk_set_object *object = test->objects; object < test->objects + test->object_count; object++) {
        const char *twin = sk_photograph_index_find(trained, object);
        if (twin)
            return sk_bad_input(error,
                                "the training set %s and the test set %s share a photograph, %s: it is object %s in "
                                "the first and %s in the second. Leave it out of one, or use --readout cv",
                                training->path, test->path, *object->source ? object->source : object->id, twin,
                                object->id);
    }
    return check_no_shared_image(training, test, error);
}

bool sk_check_unseen(const char *photographs, const sk_set *test, sk_error *error)
{
    g_autoptr(sk_photograph_index) trained = sk_photograph_index_new();
    sk_photograph_index_add_keys(trained, photographs);
    for (const sk_set_object *object = test->objects; object < test->objects + test->object_count; object++)
        if (sk_photograph_index_find(trained, object))
            return sk_bad_input(error,
                                "its training set shares a photograph with %s: that of object %s. Build one set with "
                                "`avoid` naming the other, or use --readout none for logits without scores",
                                test->path, object->id);
    return true;
}

bool sk_overlap_is_unknown(const char *photographs, const sk_set *test)
{
    return sk_photograph_keys_have_gaps(photographs) || !sk_knows_photographs(test);
}

static size_t find_root(size_t *parents, size_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

size_t *sk_photographs_of_objects(const sk_set *set)
{
    g_autoptr(GHashTable) index = index_hashes(set);
    size_t *parents = g_new0(size_t, set->object_count);
    for (size_t i = 0; i < set->object_count; i++)
        parents[i] = i;
    for (size_t i = 0; i < set->object_count; i++) {
        const char *hashes[] = {set->objects[i].source_hash, set->objects[i].pixel_hash};
        for (size_t h = 0; h < G_N_ELEMENTS(hashes); h++) {
            const sk_set_object *twin = g_hash_table_lookup(index, hashes[h]);
            size_t root = find_root(parents, twin ? (size_t)(twin - set->objects) : i);
            parents[find_root(parents, i)] = root;
        }
    }
    for (size_t i = 0; i < set->object_count; i++)
        parents[i] = find_root(parents, i);
    return parents;
}

/* Those with most images come first, since they are the hardest to place. */
static int compare_photographs(const void *a, const void *b)
{
    const photograph *first = *(photograph *const *)a, *second = *(photograph *const *)b;
    if (first->controls->len != second->controls->len)
        return first->controls->len > second->controls->len ? -1 : 1;
    return strcmp(first->first_id, second->first_id);
}

/* Fills `of_object` with pointers into the result. */
static GPtrArray *find_photographs(const sk_set *set, photograph **of_object)
{
    g_autofree size_t *roots = sk_photographs_of_objects(set);
    GPtrArray *photographs = g_ptr_array_new_with_free_func(photograph_free);
    for (size_t i = 0; i < set->object_count; i++) {
        photograph **shared = &of_object[roots[i]];
        if (!*shared) {
            *shared = g_new(photograph, 1);
            **shared = (photograph){set->objects[i].id, g_array_new(FALSE, FALSE, sizeof(size_t)), 0};
            g_ptr_array_add(photographs, *shared);
        }
        if (strcmp(set->objects[i].id, (*shared)->first_id) < 0)
            (*shared)->first_id = set->objects[i].id;
        of_object[i] = *shared;
    }
    for (const sk_stimulus *stimulus = set->stimuli; stimulus < set->stimuli + set->stimulus_count; stimulus++)
        if (stimulus->condition == (size_t)set->control)
            g_array_append_val(of_object[stimulus->object]->controls, stimulus->category);
    g_ptr_array_sort(photographs, compare_photographs);
    return photographs;
}

size_t sk_count_without_control(const sk_set *set)
{
    g_autofree photograph **of_object = g_new0(photograph *, set->object_count);
    GPtrArray *photographs = find_photographs(set, of_object);
    size_t count = 0;
    for (size_t i = 0; i < set->object_count; i++)
        count += !of_object[i]->controls->len;
    g_ptr_array_unref(photographs);
    return count;
}

typedef struct {
    size_t photographs, images, held_out[SK_MAX_FOLDS];
    const photograph *last_seen;
} tally;

static tally *tally_categories(const sk_set *set, const GPtrArray *photographs)
{
    tally *tallies = g_new0(tally, set->category_count);
    for (guint i = 0; i < photographs->len; i++) {
        const photograph *photo = photographs->pdata[i];
        for (guint c = 0; c < photo->controls->len; c++) {
            tally *category = &tallies[control_category(photo, c)];
            category->images++;
            category->photographs += category->last_seen != photo;
            category->last_seen = photo;
        }
    }
    return tallies;
}

/* Takes the fold that holds least of this photograph's categories. Ties go to the first, so that the larger folds
   are the same ones for every category. */
static void place(photograph *photo, tally *tallies, size_t fold_count)
{
    double least = INFINITY;
    for (size_t fold = 0; fold < fold_count; fold++) {
        double crowding = 0;
        for (guint c = 0; c < photo->controls->len; c++) {
            const tally *category = &tallies[control_category(photo, c)];
            crowding += (double)category->held_out[fold] / pow((double)category->images, 2);
        }
        if (crowding < least * (1 - 1e-9)) {
            least = crowding;
            photo->fold = fold;
        }
    }
    for (guint c = 0; c < photo->controls->len; c++)
        tallies[control_category(photo, c)].held_out[photo->fold]++;
}

static bool check_design(const sk_set *set, sk_error *error)
{
    if (set->identity_problem)
        return sk_bad_input(error, "%s: the cv readout must know which stimuli show the same object: %s", set->path,
                            set->identity_problem);
    if (set->control < 0)
        return sk_bad_input(error,
                            "%s has no unmanipulated condition for the cv readout to train on. Add `control: []` to "
                            "its recipe, name the condition with `pack --control`, " OTHER_READOUTS,
                            set->path);
    return set->category_count > 1 ||
           sk_bad_input(error, "%s has one category, so the cv readout has nothing to learn. Add one, " OTHER_READOUTS,
                        set->path);
}

bool sk_assign_folds(const sk_set *set, size_t *object_folds, size_t *fold_count, sk_error *error)
{
    if (!check_design(set, error))
        return false;
    g_autofree photograph **of_object = g_new0(photograph *, set->object_count);
    g_autoptr(GPtrArray) photographs = find_photographs(set, of_object);
    g_autofree tally *tallies = tally_categories(set, photographs);
    *fold_count = SK_MAX_FOLDS;
    for (size_t c = 0; c < set->category_count; c++) {
        if (tallies[c].photographs < 2)
            return sk_bad_input(error,
                                "%s: the cv readout needs '%s' images from at least 2 photographs in each category, "
                                "and '%s' has %zu. Add objects, " OTHER_READOUTS,
                                set->path, set->conditions[set->control], set->categories[c], tallies[c].photographs);
        *fold_count = MIN(*fold_count, tallies[c].photographs);
    }
    for (guint i = 0; i < photographs->len; i++) {
        photograph *photo = photographs->pdata[i];
        if (photo->controls->len)
            place(photo, tallies, *fold_count);
        else
            photo->fold = i % *fold_count;
    }
    for (size_t c = 0; c < set->category_count; c++)
        for (size_t fold = 0; fold < *fold_count; fold++)
            if (tallies[c].held_out[fold] == tallies[c].images)
                return sk_bad_input(error,
                                    "%s: the few photographs of '%s' also show other categories, and the cv readout "
                                    "found no split that leaves each one to train on. Add objects, " OTHER_READOUTS,
                                    set->path, set->categories[c]);
    for (size_t i = 0; i < set->object_count; i++)
        object_folds[i] = of_object[i]->fold;
    return true;
}
