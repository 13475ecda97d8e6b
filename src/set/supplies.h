/* What operations draw on beside their own object: folders of pictures, other objects, and whole photographs. */
#ifndef SK_SET_SUPPLIES_H
#define SK_SET_SUPPLIES_H

#include "recipe/recipe.h"

typedef struct {
    const sk_objects *objects;
    const sk_scenes *scenes;
    GPtrArray *shelves; /* of sk_shelf */
    uint64_t *tickets;  /* for each object; NULL unless objects occlude one another */
    GHashTable *powers; /* as in sk_supplies; empty until the studio is prepared */
} sk_stores;

/* Borrows its arguments. `scenes` is NULL if none are needed. The caller clears `stores`, even after a failure. */
SK_MUST_USE bool sk_stores_open(sk_stores *stores, const sk_recipe *recipe, const sk_objects *objects,
                                const sk_scenes *scenes, sk_error *error);
void sk_stores_clear(sk_stores *stores);
sk_supplies sk_stores_supply(const sk_stores *stores);

#endif
