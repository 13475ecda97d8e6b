#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/neural/images.h"
#include "base/random.h"
#include "stats/svm.h"

/* The images of one photograph. */
typedef struct {
    GArray *images; /* of size_t */
    uint64_t lot;   /* the least that their names draw, so that the order of the input plays no part */
} bundle;

static void bundle_free(void *item)
{
    g_array_unref(((bundle *)item)->images);
    g_free(item);
}

static sk_shown *image_of(const sk_images *images, const bundle *from, guint index)
{
    return &images->all[g_array_index(from->images, size_t, index)];
}

static int compare_bundles(const void *a, const void *b)
{
    const bundle *first = *(bundle *const *)a, *second = *(bundle *const *)b;
    if (first->images->len != second->images->len)
        return first->images->len > second->images->len ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

static GPtrArray *bundle_images(const sk_images *images, const sk_fold_plan *plan)
{
    GPtrArray *bundles = g_ptr_array_new_with_free_func(bundle_free);
    g_autoptr(GHashTable) by_photograph = g_hash_table_new(g_int64_hash, g_int64_equal);
    const sk_random lots = sk_random_child((sk_random){plan->seed}, "folds");
    for (size_t i = 0; i < images->count; i++) {
        bundle *own = plan->by_image ? NULL : g_hash_table_lookup(by_photograph, &images->all[i].photograph);
        if (!own) {
            own = g_memdup2(&(bundle){g_array_new(FALSE, FALSE, sizeof(size_t)), UINT64_MAX}, sizeof *own);
            g_hash_table_insert(by_photograph, &images->all[i].photograph, own);
            g_ptr_array_add(bundles, own);
        }
        sk_random stream = sk_random_child(lots, images->all[i].name);
        const uint64_t lot = sk_random_next(&stream);
        own->lot = MIN(own->lot, lot);
        g_array_append_val(own->images, i);
    }
    g_ptr_array_sort(bundles, compare_bundles);
    return bundles;
}

static bool choose_fold_count(sk_images *images, const GPtrArray *bundles, size_t wanted, sk_error *error)
{
    const GPtrArray *categories = images->categories->texts;
    g_autofree size_t *photographs = g_new0(size_t, categories->len), *last_seen = g_new0(size_t, categories->len);
    for (guint b = 0; b < bundles->len; b++)
        for (guint i = 0; i < ((bundle *)bundles->pdata[b])->images->len; i++) {
            const size_t category = image_of(images, bundles->pdata[b], i)->category;
            photographs[category] += last_seen[category] != b + 1;
            last_seen[category] = b + 1;
        }
    images->fold_count = wanted;
    for (guint c = 0; c < categories->len; c++) {
        if (photographs[c] < 2)
            return sk_bad_input(error,
                                "%s: category '%s' has a single %s, so none is left to train on when it is "
                                "tested. %s",
                                images->origin, (char *)categories->pdata[c],
                                bundles->len < images->count ? "photograph" : "image",
                                bundles->len < images->count
                                    ? "Add objects, or let views of one object train each other with --fold-by-image"
                                    : "Add images, or leave it out");
        images->fold_count = MIN(images->fold_count, photographs[c]);
    }
    return true;
}

/* Each photograph goes to the first of the folds that hold least of its categories. `field` is where an image keeps it.
 */
static void deal(sk_images *images, const GPtrArray *bundles, size_t folds, size_t field)
{
    g_autofree size_t *held = g_new0(size_t, images->categories->texts->len * folds);
    for (guint b = 0; b < bundles->len; b++) {
        const bundle *next = bundles->pdata[b];
        size_t emptiest = 0;
        for (size_t fold = 0, least = SIZE_MAX; fold < folds; fold++) {
            size_t crowding = 0;
            for (guint i = 0; i < next->images->len; i++)
                crowding += held[image_of(images, next, i)->category * folds + fold];
            emptiest = crowding < least ? fold : emptiest;
            least = MIN(least, crowding);
        }
        for (guint i = 0; i < next->images->len; i++) {
            G_STRUCT_MEMBER(size_t, image_of(images, next, i), field) = emptiest;
            held[image_of(images, next, i)->category * folds + emptiest]++;
        }
    }
}

static int compare_folds(const void *a, const void *b, void *images)
{
    const size_t first = image_of(images, *(bundle *const *)a, 0)->fold;
    const size_t second = image_of(images, *(bundle *const *)b, 0)->fold;
    return (first > second) - (first < second);
}

/* Dealing one fold after another spreads each over the tuning folds. */
static void deal_tuning_folds(sk_images *images, GPtrArray *bundles)
{
    const size_t categories = images->categories->texts->len;
    g_ptr_array_sort_with_data(bundles, compare_folds, images);
    deal(images, bundles, SK_TUNING_FOLDS, offsetof(sk_shown, tuning_fold));
    images->can_tune = true;
    for (size_t fold = 0; fold < images->fold_count; fold++) {
        g_autofree size_t *training = g_new0(size_t, categories), *spread = g_new0(size_t, categories);
        for (const sk_shown *image = images->all; image < images->all + images->count; image++)
            if (image->fold != fold) {
                training[image->category]++;
                spread[image->category] |= (size_t)1 << image->tuning_fold;
            }
        for (size_t c = 0; c < categories; c++)
            images->can_tune &= training[c] >= SK_LEAST_FOR_TUNING && __builtin_popcountl(spread[c]) > 1;
    }
}

/* Shorter names first, which puts whole numbers in their order. */
static bool comes_before(const char *a, const char *b)
{
    const bool numbers = !a[strspn(a, G_CSET_DIGITS)] && !b[strspn(b, G_CSET_DIGITS)];
    return numbers && strlen(a) != strlen(b) ? strlen(a) < strlen(b) : strcmp(a, b) < 0;
}

static void renumber_given_folds(sk_images *images)
{
    char *const *names = (char *const *)images->given_folds->texts->pdata;
    images->fold_count = images->given_folds->texts->len;
    for (sk_shown *image = images->all; image < images->all + images->count; image++) {
        const char *own = names[image->fold];
        image->fold = 0;
        for (size_t other = 0; other < images->fold_count; other++)
            image->fold += comes_before(names[other], own);
    }
}

static void note_divided_photographs(const sk_images *images, const GPtrArray *bundles, GPtrArray *notes)
{
    for (guint b = 0; b < bundles->len; b++) {
        const bundle *one = bundles->pdata[b];
        for (guint i = 1; i < one->images->len; i++)
            if (image_of(images, one, i)->fold != image_of(images, one, 0)->fold) {
                sk_add_note(notes,
                            "Images of one photograph, such as %s and %s, are in different folds of %s. Decoders "
                            "are then tested on objects that they were trained on.",
                            image_of(images, one, 0)->name, image_of(images, one, i)->name, images->origin);
                return;
            }
    }
}

static bool check_training(const sk_images *images, sk_error *error)
{
    const GPtrArray *categories = images->categories->texts;
    for (guint c = 0; c < categories->len; c++) {
        size_t lowest = SIZE_MAX, highest = 0;
        for (const sk_shown *image = images->all; image < images->all + images->count; image++)
            if (image->category == c) {
                lowest = MIN(lowest, image->fold);
                highest = MAX(highest, image->fold);
            }
        if (lowest == highest)
            return sk_bad_input(error,
                                "%s: all images of '%s' are in one fold, so none is left to train on when they "
                                "are tested. Spread them over the folds",
                                images->origin, (char *)categories->pdata[c]);
    }
    return true;
}

bool sk_images_fold(sk_images *images, const sk_fold_plan *plan, GPtrArray *notes, sk_error *error)
{
    if (images->categories->texts->len < 2)
        return sk_bad_input(error, "%s has one category, so there is nothing to decode. Add another", images->origin);
    g_autoptr(GPtrArray) bundles = bundle_images(images, plan);
    if (images->given_folds->texts->len) {
        renumber_given_folds(images);
        note_divided_photographs(images, bundles, notes);
    } else if (choose_fold_count(images, bundles, plan->count, error))
        deal(images, bundles, images->fold_count, offsetof(sk_shown, fold));
    else
        return false;
    deal_tuning_folds(images, bundles);
    return check_training(images, error);
}

sk_split sk_images_split(const sk_images *images, size_t divisor, size_t remainder)
{
    sk_split split = {g_new(size_t, images->count), g_new(size_t, images->count)};
    for (size_t i = 0; i < images->count; i++)
        if (images->all[i].fold % divisor == remainder)
            split.test[split.test_count++] = i;
        else
            split.train[split.train_count++] = i;
    return split;
}
