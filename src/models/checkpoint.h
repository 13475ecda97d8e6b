/* A file of weights, whatever its container: safetensors, or PyTorch's zip or legacy form. */
#ifndef SK_MODELS_CHECKPOINT_H
#define SK_MODELS_CHECKPOINT_H

#include "base/safetensors.h"

enum { SK_LONGEST_SAVED_NAME = 1000 };

/* A run of elements in the file, of which tensors are views. */
typedef struct {
    const char *dtype; /* as safetensors spells it */
    uint64_t count;
    uint64_t offset;  /* from the start of the file; not used in a zip file */
    bool present;     /* a pickle may name a storage that its file lacks */
    GPtrArray *views; /* of sk_saved_tensor */
} sk_storage;

typedef struct {
    const char *name;
    sk_storage *storage;
    int rank;
    uint64_t shape[SK_MAX_RANK];
    uint64_t start, strides[SK_MAX_RANK]; /* in elements */
    float *values;                        /* set by the caller: where sk_checkpoint_load puts it, row-major */
} sk_saved_tensor;

/* What the metadata says of how the weights were trained. A text that it lacks is NULL. */
typedef struct {
    int64_t seed;            /* -1 if it has none */
    const char *regimen;     /* a word, for labels */
    const char *settings;    /* the same text in all files whose training differs only in the seed */
    const char *photographs; /* as sk_photograph_keys lists them */
} sk_training;

typedef struct {
    char *path;
    sk_fd fd;
    uint64_t bytes;
    bool zipped;
    GPtrArray *tensors;
    GHashTable *tensors_by_name, *storages_by_key;
    GPtrArray *classes;  /* what the metadata calls the head's outputs; NULL if it does not say */
    bool classes_unread; /* it has such an entry, but not as a list of names */
    const char *model;   /* what the metadata calls the network, or NULL */
    bool normalised;     /* the metadata gives the mean and SD that the weights expect */
    double mean[3], sd[3];
    sk_training training;
    GStringChunk *texts;
} sk_checkpoint;

/* Reads what the file says of its tensors, and checks that they lie within it. */
SK_MUST_USE sk_checkpoint *sk_checkpoint_open(const char *path, sk_error *error);
/* Fills every tensor that has `values`. Those must be F32, F16 or BF16. */
SK_MUST_USE bool sk_checkpoint_load(const sk_checkpoint *file, sk_error *error);
void sk_checkpoint_close(sk_checkpoint *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_checkpoint, sk_checkpoint_close)

/* For the readers of containers. Texts are copied. */

/* One without tensors or metadata. */
sk_checkpoint *sk_checkpoint_new(const char *path);
/* The storage of that key, added if it is new. NULL if it is known with another type or size. */
sk_storage *sk_checkpoint_storage(sk_checkpoint *file, const char *key, const char *dtype, uint64_t count);
SK_MUST_USE bool sk_checkpoint_add(sk_checkpoint *file, sk_saved_tensor tensor, sk_error *error);
SK_MUST_USE bool sk_checkpoint_add_class(sk_checkpoint *file, const char *name, sk_error *error);
/* `metadata` is that of a safetensors header, or NULL. */
SK_MUST_USE bool sk_checkpoint_read_metadata(sk_checkpoint *file, const sk_json *metadata, sk_error *error);
uint64_t sk_storage_bytes(const sk_storage *storage);
/* `read` must give all the bytes of the storage. It is not called if no view of it is wanted. */
typedef bool sk_storage_reader(const sk_checkpoint *file, void *source, void *to, size_t bytes, sk_error *error);
SK_MUST_USE bool sk_storage_load(const sk_checkpoint *file, sk_storage *storage, sk_storage_reader *read, void *source,
                                 sk_error *error);

#endif
