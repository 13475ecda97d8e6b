/* An output folder that appears whole or not at all, and never takes the place of someone else's files.

   Files are written in a hidden folder beside the final one, and a marker (see marker.h) makes the result ours. */
#ifndef SK_BASE_OUTDIR_H
#define SK_BASE_OUTDIR_H

#include <stdint.h>

#include "base/files.h"
#include "base/parts.h"

typedef struct sk_outdir sk_outdir;

/* `kind` is such as "set" or "report". Call it before the work: it refuses a folder that may not be replaced. */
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
/* Call it instead of starting, if that folder is to stay. Clears away what a command left that was killed after it had
   put the folder in place. */
void sk_outdir_accept(sk_outdir *outdir, const char *fingerprint);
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
/* Writes and syncs. */
SK_MUST_USE bool sk_outdir_write(const sk_outdir *outdir, const char *name, const GString *content, sk_error *error);
/* For many small files, whose writer syncs the whole file system at the end. Two names that the file system takes for
   one are an error. Safe to call from several threads. */
SK_MUST_USE bool sk_outdir_add(const sk_outdir *outdir, const char *name, const GString *content, sk_error *error);
/* The same for a file that the caller fills and closes. Gives -1 on failure. */
SK_MUST_USE sk_fd sk_outdir_create(const sk_outdir *outdir, const char *name, sk_error *error);
SK_MUST_USE bool sk_outdir_commit(sk_outdir *outdir, sk_error *error);
/* After a failure: spares the files that have notes, and lends the folder that holds them, or NULL if there are none.
 */
const char *sk_outdir_keep(sk_outdir *outdir);
/* Removes what was written, unless it was committed or kept. */
void sk_outdir_free(sk_outdir *outdir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_outdir, sk_outdir_free)

#endif
