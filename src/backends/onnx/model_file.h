/* What ONNX Runtime does not tell of an ONNX file: which tensors are the logits and the input of the head. */
#ifndef SK_BACKENDS_ONNX_MODEL_FILE_H
#define SK_BACKENDS_ONNX_MODEL_FILE_H

#include "base/hash.h"
#include "base/json.h"

/* Read-only. It owns its texts. */
typedef struct {
    char *path;
    GByteArray *bytes;
    const char *logits;    /* before any softmax */
    const char *features;  /* NULL if no head was found */
    GPtrArray *outputs;    /* names */
    GPtrArray *tensors;    /* the names of all that nodes compute */
    GPtrArray *data_files; /* of weights that are stored beside it */
    sk_json *metadata;     /* an object of texts */
    GHashTable *producers;
    GStringChunk *texts;
} sk_onnx_file;

SK_MUST_USE sk_onnx_file *sk_onnx_file_read(const char *path, sk_error *error);
/* Makes a tensor an output of the model in `bytes`, if it is not one. */
void sk_onnx_file_expose(sk_onnx_file *file, const char *tensor);
/* Of the file as it is on disk, and of its data files if it has any. */
SK_MUST_USE bool sk_onnx_file_hash(const sk_onnx_file *file, sk_hash *hash, sk_error *error);
/* Frees `bytes`, which are as large as the weights. */
void sk_onnx_file_drop_bytes(sk_onnx_file *file);
void sk_onnx_file_free(sk_onnx_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_onnx_file, sk_onnx_file_free)

#endif
