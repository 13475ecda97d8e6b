/* Our reader of ONNX files, without ONNX Runtime. */
#include "backends/onnx/model_file.h"
#include "fuzz.h"
#include "models/checkpoint.h"

static void require_same_names(const GPtrArray *first, const GPtrArray *second)
{
    fuzz_require(first->len == second->len);
    for (guint i = 0; i < first->len; i++)
        fuzz_require(g_str_equal(first->pdata[i], second->pdata[i]));
}

/* What is added to the bytes must read back as one more output, and change nothing else. */
static void expose(sk_onnx_file *file, const char *tensor)
{
    sk_error error = {0};
    sk_onnx_file_expose(file, "logits");
    sk_onnx_file_expose(file, tensor);
    g_autoptr(sk_onnx_file) again =
        sk_onnx_file_read(fuzz_file("exposed.onnx", file->bytes->data, file->bytes->len), &error);
    fuzz_require(again);
    require_same_names(file->outputs, again->outputs);
    require_same_names(file->tensors, again->tensors);
    require_same_names(file->data_files, again->data_files);
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_autoptr(sk_onnx_file) file = sk_onnx_file_read(fuzz_file("model.onnx", bytes, size), error);
    if (!file)
        return false;
    fuzz_require(!file->features || g_str_equal(file->features, "features") ||
                 g_hash_table_contains(file->producers, file->features));
    expose(file, file->features ? file->features : file->logits);
    g_autoptr(sk_checkpoint) described = sk_checkpoint_new(file->path);
    return sk_checkpoint_read_metadata(described, file->metadata, error);
}
