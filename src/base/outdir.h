/* An output folder that appears whole or not at all, and never takes the place of someone else's files.

   Files are written in a hidden folder beside the final one. A list of them, in the file .stimkiln, marks the result
   as ours: a later command replaces the folder only if it is of the same kind and holds nothing else. */
#ifndef SK_BASE_OUTDIR_H
#define SK_BASE_OUTDIR_H

#include <stdint.h>

#include "base/parts.h"

typedef struct sk_outdir sk_outdir;

/* `kind` is "set", "run" or "report". Call it before the work: it refuses a folder that may not be replaced. */
SK_MUST_USE sk_outdir *sk_outdir_begin(const char *path, const char *kind, sk_error *error);
/* Whether a command wrote the folder at `path`, whatever its kind. */
bool sk_outdir_is_ours(const char *path);
/* The names of the files that it wrote there, sorted. */
SK_MUST_USE GPtrArray *sk_outdir_files(const char *path, sk_error *error);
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

/* As sk_outdir_claim, for a folder that several processes write. Each starts, writes the files that are dealt to it,
   with notes, and finishes. One of them is then no longer a part: it resumes from the files of all, and commits.
   `others` is as for sk_parts_finish. */
SK_MUST_USE sk_outdir *sk_outdir_claim_part(const char *path, const char *kind, sk_part part, sk_error *error);
bool sk_outdir_is_part(const sk_outdir *outdir);
/* Whether the next file falls to this process. All parts must ask about the same files in the same order. */
bool sk_outdir_deal(sk_outdir *outdir);
SK_MUST_USE bool sk_outdir_finish_part(sk_outdir *outdir, const char *fingerprint, GString *others, sk_error *error);
/* For each of `count` parts, whether it has yet to be run. Unless they are to be `resumed`, their work is removed. */
SK_MUST_USE bool sk_outdir_missing_parts(const char *path, const char *kind, bool resumed, bool *missing, int count,
                                         sk_error *error);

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
