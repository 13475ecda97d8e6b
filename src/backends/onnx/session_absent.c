#include "backends/onnx/session.h"

sk_onnx_session *sk_onnx_session_new(const sk_onnx_file *file, sk_onnx_shape *input G_GNUC_UNUSED, sk_error *error)
{
    sk_error_set(error, SK_BAD_INPUT,
                 "%s needs ONNX Runtime, and this program was built without it. Run `make onnxruntime`, then `make`: "
                 "see docs/onnx.md",
                 file->path);
    return NULL;
}

bool sk_onnx_session_run(const sk_onnx_session *self G_GNUC_UNUSED, const sk_onnx_shape *shape G_GNUC_UNUSED,
                         float *input G_GNUC_UNUSED, const GPtrArray *outputs G_GNUC_UNUSED,
                         sk_onnx_taker *take G_GNUC_UNUSED, void *context G_GNUC_UNUSED, sk_error *error G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

const char *sk_onnx_session_version(const sk_onnx_session *self G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

void sk_onnx_session_free(sk_onnx_session *self G_GNUC_UNUSED)
{
    g_assert_not_reached();
}
