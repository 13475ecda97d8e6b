/* How the parts of one job agree, through a folder that all of them see. It rests on making links, which is atomic on
   cluster file systems where locks hold only within one machine. */
#ifndef SK_BASE_PARTS_H
#define SK_BASE_PARTS_H

#include "base/error.h"
#include "stimkiln/part.h"

/* Leaves `text` at `path` unless some text is there already, and gives the one that stands. Free with g_free. */
SK_MUST_USE char *sk_pin(const char *path, const char *text, sk_error *error);

/* Refuses a part whose fingerprint or count is not that of the first to join. */
SK_MUST_USE bool sk_parts_join(const char *folder, sk_part part, const char *fingerprint, sk_error *error);
/* Marks the part as done. One part, among the last, is to complete the job, and for it `others` stays empty. For any
   other it says which parts the job waits for. */
SK_MUST_USE bool sk_parts_finish(const char *folder, sk_part part, GString *others, sk_error *error);
/* For each of `count` parts, whether it has yet to be run. While the folder is there, that is so for at least one. */
void sk_parts_missing(const char *folder, bool *missing, int count);

/* Such as "0-2,5", as Slurm writes arrays, for the numbers below `count` that are `chosen`. Free with g_free. */
char *sk_number_ranges(const bool *chosen, int count);

#endif
