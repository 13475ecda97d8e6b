/* An output folder that appears whole or not at all, and never takes the place of someone else's files.

   Files are written in a hidden folder beside the final one. A list of them, in the file .stimkiln, marks the result
   as ours: a later command replaces the folder only if it is of the same kind and holds nothing else. */
#ifndef SK_BASE_OUTDIR_H
#define SK_BASE_OUTDIR_H

#include <stdint.h>

#include "base/error.h"

typedef struct sk_outdir sk_outdir;

/* `kind` is "set", "run" or "report". Call it before the work: it refuses a folder that may not be replaced. */
SK_MUST_USE sk_outdir *sk_outdir_begin(const char *path, const char *kind, sk_error *error);
/* Whether a command wrote the folder at `path`, whatever its kind. */
bool sk_outdir_is_ours(const char *path);
/* Where the folder will be once committed: an absolute path with no links. */
const char *sk_outdir_final(const sk_outdir *outdir);
/* sk_outdir_begin in two steps, for work that can be resumed. If a command with the same `fingerprint` was stopped
   before it finished, the files that it left notes on are still there after the second. */
SK_MUST_USE sk_outdir *sk_outdir_claim(const char *path, const char *kind, sk_error *error);
SK_MUST_USE bool sk_outdir_start(sk_outdir *outdir, const char *fingerprint, sk_error *error);
/* Whether the folder that is there now was written with that fingerprint. */
bool sk_outdir_matches(const sk_outdir *outdir, const char *fingerprint);
/* Where to keep a note on the finished file `name`, or NULL if the work cannot be resumed. Free with g_free. */
char *sk_outdir_note_path(const sk_outdir *outdir, const char *name);
/* The size of the files that were resumed. */
uint64_t sk_outdir_resumed_bytes(const sk_outdir *outdir);

/* Where to write the file `name`; its folders are made. The writer must sync it. Free with g_free. */
SK_MUST_USE char *sk_outdir_path(const sk_outdir *outdir, const char *name, sk_error *error);
SK_MUST_USE bool sk_outdir_write(const sk_outdir *outdir, const char *name, const GString *content, sk_error *error);
SK_MUST_USE bool sk_outdir_commit(sk_outdir *outdir, sk_error *error);
/* After a failure: spares the files that have notes, and lends the folder that holds them, or NULL if there are none.
 */
const char *sk_outdir_keep(sk_outdir *outdir);
/* Removes what was written, unless it was committed or kept. */
void sk_outdir_free(sk_outdir *outdir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_outdir, sk_outdir_free)

#endif
