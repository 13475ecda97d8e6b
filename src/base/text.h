/* Names: ordering them, making IDs of them, and suggesting one for a slip. */
#ifndef SK_BASE_TEXT_H
#define SK_BASE_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* Byte order, for sorting arrays of strings. */
int sk_compare_strings(const void *a, const void *b);

/* The index of `name` among `count` names, or -1. */
int sk_find_name(const char *const *names, size_t count, const char *name);

/* The same for many names. The table borrows them. */
GHashTable *sk_index_names(const char *const *names, size_t count);
/* For names that may come from a disk and from a keyboard: é is one name, as a letter or as e and an accent. */
GHashTable *sk_index_typed_names(const char *const *names, size_t count);
void sk_index_name(GHashTable *index, const char *name, size_t position);
ptrdiff_t sk_look_up(GHashTable *index, const char *name);

/* For a table of IDs that a disk which ignores letter case must tell apart. */
guint sk_caseless_hash(const void *id);
gboolean sk_caseless_equal(const void *a, const void *b);

/* The name among `count` that takes the fewest edits to reach from `typed`; NULL if there are none. */
const char *sk_nearest_name(const char *const *names, size_t count, const char *typed);

/* ASCII letters, digits and _, starting with a letter. Text that had to change gets a short hash of itself, so that
   different texts keep different IDs. Free with g_free. */
char *sk_make_id(const char *text);

/* Whether `text` has the form of an ID, and at most `longest` characters. */
bool sk_is_id(const char *text, size_t longest);

/* The same for all texts that a reader would take for one name: letter case, Unicode form, spaces around it and a full
   stop after it make no difference. Free with g_free. */
char *sk_fold_name(const char *text);

/* A whole string as a finite decimal number. */
bool sk_parse_number(const char *text, double *value);

#endif
