/* The index of a stored folder (set.json, run.json): its format version, and each file's size and hash. */
#ifndef SK_BASE_MANIFEST_H
#define SK_BASE_MANIFEST_H

#include "base/hash.h"
#include "base/json.h"
#include "base/outdir.h"

typedef struct {
    char *name; /* relative to the folder, and inside it */
    uint64_t bytes;
    sk_hash hash;
} sk_file_record;

typedef struct {
    GPtrArray *records; /* of sk_file_record */
    GHashTable *by_name;
    sk_stamp index; /* of the index that it was read from */
} sk_manifest;

sk_manifest *sk_manifest_new(void);
void sk_manifest_free(sk_manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_manifest, sk_manifest_free)

void sk_manifest_add(sk_manifest *manifest, const char *name, uint64_t bytes, sk_hash hash);
/* Writes a file and adds it. */
SK_MUST_USE bool sk_manifest_write(sk_manifest *manifest, const sk_outdir *outdir, const char *name,
                                   const GString *content, sk_error *error);
/* NULL if it is not listed. */
const sk_file_record *sk_manifest_find(const sk_manifest *manifest, const char *name);

/* An index starts with the kind ("set", "run"), the format version and the tool's version, and ends with the files
   and a checksum of itself. Write the rest of it between these two calls. The second writes KIND.json and commits the
   folder. */
sk_json_writer *sk_index_begin(const char *kind, int format);
SK_MUST_USE bool sk_index_commit(sk_json_writer *index, const char *kind, const sk_manifest *manifest,
                                 sk_outdir *outdir, sk_error *error);

/* Reads FOLDER/KIND.json into an empty manifest, refusing a newer format, an index that has changed,
   and any file that is missing or has another size. `hash`, which may be NULL, gets the hash of the index itself. The
   result lacks the checksum. */
SK_MUST_USE sk_json *sk_index_read(const char *folder, const char *kind, sk_manifest *manifest, sk_hash *hash,
                                   sk_error *error);
/* Fails if the file is not listed or its hash has changed. */
SK_MUST_USE bool sk_manifest_verify(const sk_manifest *manifest, const char *folder, const char *name, sk_error *error);
/* A file that is listed and has not changed, with a NUL after it. Free with g_free. */
SK_MUST_USE char *sk_manifest_read(const sk_manifest *manifest, const char *folder, const char *name, size_t *size,
                                   sk_error *error);
/* Fails if the folder was replaced after its index was read. Call it after reading any of its files by name. */
SK_MUST_USE bool sk_index_check_current(const sk_manifest *manifest, const char *folder, const char *kind,
                                        sk_error *error);

#endif
