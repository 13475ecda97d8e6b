/* What opening an ONNX file leaves for running it. */
#ifndef SK_BACKENDS_ONNX_MODEL_H
#define SK_BACKENDS_ONNX_MODEL_H

#include "backends/onnx/onnx.h"
#include "backends/onnx/session.h"

enum { SK_ONNX_LOGITS, SK_ONNX_FEATURES, SK_ONNX_FIRST_RECORDING };

typedef struct {
    sk_foreign_model base;
    sk_onnx_file *file;
    sk_onnx_session *session;
    sk_onnx_shape input; /* with every side settled; the first is the batch */
    bool channels_last, blue_first;
    /* What each part above stands for, then the recordings: a place in `outputs`, which names no tensor twice. */
    GArray *places;
    GPtrArray *outputs;
    sk_onnx_shape *shapes; /* by output */
} sk_onnx_model;

#endif
