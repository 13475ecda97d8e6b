/* Convolutions and linear layers, each by the method that is fastest on the card. */
#ifndef SK_CUDA_CONV_H
#define SK_CUDA_CONV_H

#include "backends/cuda/module/card.h"
#include "models/graph.h"

typedef struct sk_gpu_conv sk_gpu_conv;

typedef struct {
    const char *name;
    bool ours;        /* must beat the libraries by a margin, and does the finish itself */
    bool last_resort; /* not tried if another works */
    /* Sets the sizes below, and `suited` unless the method cannot compute this convolution. */
    bool (*plan)(sk_card *card, sk_gpu_conv *conv);
    void (*pack)(const sk_card *card, const sk_gpu_conv *conv);
    bool (*run)(sk_card *card, sk_gpu_conv *conv, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_map to, void *scratch);
} sk_gpu_method;

extern const sk_gpu_method sk_by_cublas, sk_by_cudnn, sk_by_plain_cudnn, sk_by_winograd;

struct sk_gpu_conv {
    const sk_gpu_method *method;
    sk_gpu_weights weights;
    sk_gpu_window window;
    sk_gpu_map from, to; /* only their shapes count. For a transposed convolution `to` is before interleaving */
    bool suited;
    size_t packed_bytes, scratch_bytes;
    void *packed;
    cudnnTensorDescriptor_t from_descriptor, to_descriptor;
    cudnnFilterDescriptor_t filter_descriptor;
    cudnnConvolutionDescriptor_t descriptor;
    sk_gpu_tiling tiling;
};

/* Times the methods on these maps, whose values it spoils, unless `verdicts` knows the winner. `method` is that of
   sk_cuda_settings. The card owns the packed weights. */
SK_MUST_USE sk_gpu_conv *sk_gpu_conv_new(sk_card *card, const sk_node *node, sk_gpu_map from, sk_gpu_map to,
                                         const char *method, GKeyFile *verdicts);
SK_MUST_USE bool sk_gpu_conv_run(sk_card *card, sk_gpu_conv *conv, sk_gpu_map from, sk_gpu_finish finish,
                                 sk_gpu_map to);
void sk_gpu_conv_free(sk_gpu_conv *conv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_gpu_conv, sk_gpu_conv_free)

/* `count` products that lie one after another: [rows, inputs] x the transpose of [filters, inputs]. */
SK_MUST_USE bool sk_gpu_multiply(sk_card *card, sk_gpu_conv *conv, int count, int rows, const void *from, void *to);

#endif
