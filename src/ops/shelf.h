/* A folder of pictures that an operation draws from. Each is prepared when first wanted, and kept while memory allows.
 */
#ifndef SK_OPS_SHELF_H
#define SK_OPS_SHELF_H

#include <stdatomic.h>

#include "base/random.h"
#include "image/cutout.h"
#include "ops/param.h"

/* Prepares a file for a canvas of that shape. It may leave the colour or the opacity empty. */
typedef bool sk_picture_loader(const char *path, int variant, const sk_image *canvas, sk_cutout *picture,
                               sk_error *error);

/* The loader whose variant is an sk_fit. It fills the colour alone. */
SK_MUST_USE sk_picture_loader sk_load_scene;

/* Operations that make equal requests share a shelf. */
typedef struct {
    sk_picture_loader *load; /* NULL if no shelf is needed */
    const sk_path *folder;   /* NULL for the recipe's scenes */
    int variant;
} sk_shelf_request;

typedef struct {
    sk_shelf_request request;
    size_t count;
    GPtrArray *paths;
    GPtrArray *names; /* for tables: a scene's path below its folder; any other's, as the recipe would write it */
    uint64_t *tickets;
    sk_cutout **kept; /* for each picture, in grey and in colour */
    atomic_size_t kept_bytes;
} sk_shelf;

/* `files` are paths below the folder. */
sk_shelf *sk_shelf_new(sk_shelf_request request, const char *folder, const GPtrArray *files);
void sk_shelf_free(sk_shelf *shelf);
/* NULL if none of them answers the request. */
sk_shelf *sk_shelf_find(const GPtrArray *shelves, sk_shelf_request request);

/* Lends a picture from the shelf, or from `room`, which the caller clears. Safe to call from several threads. */
SK_MUST_USE const sk_cutout *sk_shelf_take(sk_shelf *shelf, size_t index, const sk_image *canvas, sk_cutout *room,
                                           sk_error *error);

/* Lends it only if it is kept already. */
const sk_cutout *sk_shelf_kept(const sk_shelf *shelf, size_t index, int channels);
/* May take over a prepared picture that is perhaps wanted later. Such pictures get only half of the shelf. */
void sk_shelf_offer(sk_shelf *shelf, size_t index, sk_cutout *picture);

/* Every item draws a lot by its name, and the lowest wins: another joining in changes few draws. */
static inline uint64_t sk_ticket(const char *name)
{
    return sk_random_child((sk_random){0}, name).state;
}

static inline uint64_t sk_lot(uint64_t ticket, sk_random random)
{
    return sk_random_next(&(sk_random){ticket ^ random.state});
}

/* The picture whose lot comes next after that of `previous`; for -1, the first. -1 if there is none. */
ptrdiff_t sk_shelf_next(const sk_shelf *shelf, sk_random random, ptrdiff_t previous);

#endif
