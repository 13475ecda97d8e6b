/* safetensors files: a little-endian 64-bit length, a JSON header of that length, then the tensors' bytes. */
#ifndef SK_BASE_SAFETENSORS_H
#define SK_BASE_SAFETENSORS_H

#include "base/files.h"
#include "base/json.h"

enum { SK_MAX_RANK = 8 };

typedef struct {
    const char *name;
    const char *dtype; /* as the format spells it: "U8", "I64", "F32", ... */
    int rank;
    uint64_t shape[SK_MAX_RANK];
    uint64_t offset;  /* when read: from the start of the file */
    const void *data; /* when written by sk_safetensors_write */
} sk_tensor;

uint64_t sk_tensor_bytes(const sk_tensor *tensor);

typedef struct {
    char *path;
    sk_fd fd;
    sk_json *header; /* owns the tensors' names; free-form text is under "__metadata__" */
    sk_tensor *tensors;
    size_t count;
} sk_safetensors;

/* Checks that the tensors fill the file exactly. Read them with sk_file_read_at. */
SK_MUST_USE sk_safetensors *sk_safetensors_open(const char *path, sk_error *error);
const sk_tensor *sk_safetensors_find(const sk_safetensors *file, const char *name);
void sk_safetensors_close(sk_safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_safetensors, sk_safetensors_close)

/* All that precedes the bytes of these tensors, which follow in the order given. Its length is a multiple of 64. */
GString *sk_safetensors_header(const sk_tensor *tensors, size_t count);
/* Writes and syncs. */
SK_MUST_USE bool sk_safetensors_write(const char *path, const sk_tensor *tensors, size_t count, sk_error *error);

typedef struct {
    const char *key, *text; /* an entry without a text is left out */
} sk_metadata;

/* The same with metadata, which end with an empty entry. */
SK_MUST_USE bool sk_safetensors_write_described(const char *path, const sk_tensor *tensors, size_t count,
                                                const sk_metadata *metadata, sk_error *error);

#endif
