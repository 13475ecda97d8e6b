/* A single output file that appears whole or not at all.

   It is written under a hidden name beside its place. That name is the same at each attempt on one machine, so the next
   attempt clears away what a killed one left. */
#ifndef SK_BASE_OUTFILE_H
#define SK_BASE_OUTFILE_H

#include "base/files.h"

typedef struct {
    char *typed, *final; /* the path as it was given, and with a link followed */
    char *partial;       /* empty at first. Write to it through `fd`, or by its name */
    sk_fd fd;
} sk_outfile;

/* Makes the file's folder, and waits while another process of this machine writes the same file. */
SK_MUST_USE sk_outfile *sk_outfile_begin(const char *path, sk_error *error);
/* Syncs the file and puts it in place. */
SK_MUST_USE bool sk_outfile_commit(sk_outfile *file, sk_error *error);
/* Removes what was written, unless it was committed. */
void sk_outfile_free(sk_outfile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_outfile, sk_outfile_free)

/* Whether a file that starts with these bytes is one that the command wrote. A NUL follows them. */
typedef bool sk_recogniser(const char *start, size_t size);
/* For a path that the user chose. Refuses one inside a set, and one that holds anything
   but an empty file or an earlier `kind`, such as "preview". Call it before the work. */
SK_MUST_USE bool sk_outfile_check(const char *path, const char *kind, sk_recogniser *is_ours, sk_error *error);
/* Copies a file to PREFIX-HASH-NAME, so that no copy takes the place of another. Free that path with g_free. */
SK_MUST_USE char *sk_file_keep_copy(const char *path, const char *prefix, sk_error *error);
/* For a text file that cannot show whether someone has edited it: an earlier one that differs is kept beside it, with a
   note on standard error. */
SK_MUST_USE bool sk_file_supersede(const char *path, const GString *text, sk_error *error);

#endif
