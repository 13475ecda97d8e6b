/* The hidden file .stimkiln, which marks a folder as ours and tells whether it can be replaced without loss.

   Its first line is "stimkiln KIND". Each other line names a file. A tab and a hash follow the names of those that a
   person might edit, which are all but tensors and tar files. */
#ifndef SK_BASE_MARKER_H
#define SK_BASE_MARKER_H

#include "base/hash.h"

#define SK_MARKER ".stimkiln"

/* Sets, runs, exports and studies share one version. */
enum { SK_NEWEST_FORMAT = 1 };
SK_MUST_USE bool sk_check_format(uint64_t format, const char *path, sk_error *error);

/* Paths of all that deleting the folder would delete, less its subfolders. Unlike sk_folder_files, this lists hidden
   files and follows no link. */
SK_MUST_USE GPtrArray *sk_folder_entries(const char *folder, sk_error *error);

/* The marker of the folder as it is. `hashes` gives, by name, those that need not be computed. */
SK_MUST_USE GString *sk_marker_text(const char *folder, const char *kind, GHashTable *hashes, sk_error *error);
/* The names that the folder's marker lists, in its order. */
SK_MUST_USE GPtrArray *sk_marker_files(const char *folder, sk_error *error);

/* What was learned of a folder that is to be replaced. It starts as zeros. */
typedef struct {
    int64_t newest_ns;  /* the latest change among the files, so that a second look need hash only later ones */
    GHashTable *edited; /* the names of our files that someone has changed */
} sk_inspection;

/* Refuses a folder that is not empty, unless it is of this kind, is not of a newer format, and holds only files that
   its marker lists. `shown` names it in messages. */
SK_MUST_USE bool sk_marker_inspect(const char *folder, const char *shown, const char *kind, sk_inspection *found,
                                   sk_error *error);
void sk_inspection_clear(sk_inspection *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_inspection, sk_inspection_clear)

#endif
