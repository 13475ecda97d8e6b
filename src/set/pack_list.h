/* The images to pack, from a folder or a table. */
#ifndef SK_SET_PACK_LIST_H
#define SK_SET_PACK_LIST_H

#include "base/error.h"
#include "stimkiln/values.h"

typedef struct {
    const char *path, *category, *condition;
    /* "" where not given: */
    const char *object, *source, *source_hash, *licence, *identity_problem, *id, *label, *split;
    const char *place; /* for messages */
    sk_values values;
} sk_pack_item;

typedef struct {
    GArray *items;
    GStringChunk *strings;
    bool from_folder;
    bool exact_objects; /* they are IDs from a set, where letter case counts */
} sk_pack_list;

/* `root` is as for sk_pack. The caller clears `list`, even after a failure. */
SK_MUST_USE bool sk_pack_list_read(const char *input, const char *root, sk_pack_list *list, sk_error *error);
void sk_pack_list_clear(sk_pack_list *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_pack_list, sk_pack_list_clear)

#endif
