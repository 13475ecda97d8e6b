/* Writing a set in the forms that other tools read. The files are described in docs/export.md. */
#ifndef STIMKILN_EXPORT_H
#define STIMKILN_EXPORT_H

#include "stimkiln/set.h"

SK_BEGIN_API

typedef struct {
    size_t renamed_folders; /* categories and conditions whose names cannot be those of folders */
    size_t
        renumbered_folders; /* category folders to which torchvision's ImageFolder gives another label than the set */
} sk_export_notes;

/* `format` is "png" or "webdataset". Verifies the set first. The folder appears whole or not at all, and replaces
   only an earlier export. 0 threads means all. */
SK_MUST_USE bool sk_export(const sk_set *set, const char *format, const char *folder, int threads,
                           sk_export_notes *notes, sk_error *error);

SK_END_API

#endif
