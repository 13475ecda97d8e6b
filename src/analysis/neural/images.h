/* The images that an analysis is about, and the folds that keep a tested image out of the training. */
#ifndef SK_ANALYSIS_NEURAL_IMAGES_H
#define SK_ANALYSIS_NEURAL_IMAGES_H

#include "analysis/names.h"
#include "stats/pca.h"
#include "stimkiln/set.h"

/* A decoder holds a number for each pair of images. */
enum { SK_MAX_DECODED_IMAGES = 16000 };
/* Of categories, and of given folds. */
enum { SK_MAX_IMAGE_LABELS = 1000 };
/* The training images of each category that it takes to choose its cost. */
enum { SK_LEAST_FOR_TUNING = 10 };

typedef struct {
    char *name;
    size_t category, fold;
    size_t tuning_fold; /* divides the training images again, for choosing a decoder's cost */
    size_t photograph;  /* images with the same number share a fold */
} sk_shown;

typedef struct {
    char *origin; /* the file or folder that lists them */
    sk_shown *all;
    size_t count, fold_count;
    bool can_tune; /* every fold leaves enough of every category for that */
    sk_names *categories;
    sk_names *given_folds; /* empty unless the input names them */
    GArray *storage;
    sk_names *category_forms, *fold_forms; /* those names, folded */
    bool from_set;                         /* so that any name is meant */
    GHashTable *index;                     /* by name, and by any other name that a set has for the image */
} sk_images;

sk_images *sk_images_new(const char *origin);
void sk_images_free(sk_images *images);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_images, sk_images_free)

/* Finds or adds an image, which must keep its category and fold. `fold` is NULL if the input has none. `position` comes
   in as a guess, since rows in a row mostly name one image. */
SK_MUST_USE bool sk_images_add(sk_images *images, const char *name, const char *category, const char *fold,
                               size_t *position, sk_error *error);
SK_MUST_USE sk_images *sk_images_of_set(const sk_set *set, sk_error *error);
/* -1 if there is none. */
ptrdiff_t sk_images_find(const sk_images *images, const char *name);
const char *sk_images_category(const sk_images *images, size_t image);

/* Gives each image's row in the set, and learns its photograph and its other names. An image may go by its stimulus's
   ID, or by its object's if that is in no other stimulus. Free with g_free. */
SK_MUST_USE size_t *sk_images_locate(sk_images *images, const sk_set *set, sk_error *error);

/* Fills the place among `images` of each of the `others`, or -1. Their categories may have other names, but must
   divide the images alike. Fails if the two have no image in common. */
SK_MUST_USE bool sk_images_match(const sk_images *images, const sk_images *others, ptrdiff_t *places, sk_error *error);
/* Fails if the `names` from `origin` count the images from 0 and they count from 1, or the other way round. */
SK_MUST_USE bool sk_images_check_numbering(const sk_images *images, GHashTable *names, const char *origin,
                                           sk_error *error);
/* Takes both origins and a name from the second. */
#define SK_NO_SHARED_IMAGES "%s names none of the images of %s, such as '%s'. Give them the same names"

/* So many NaNs. Free with g_free. */
double *sk_missing_values(size_t count);

typedef struct {
    size_t count;  /* fewer if a category has fewer photographs */
    bool by_image; /* lets a photograph's images fall in different folds */
    uint64_t seed;
} sk_fold_plan;

/* Keeps the input's folds, numbered in the order of their names, or else deals them. */
SK_MUST_USE bool sk_images_fold(sk_images *images, const sk_fold_plan *plan, GPtrArray *notes, sk_error *error);
/* Holds out the images whose fold leaves this remainder. */
sk_split sk_images_split(const sk_images *images, size_t divisor, size_t remainder);

#define sk_add_note(notes, ...) g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

#endif
