/* A convolution with its weights laid out for the matrix kernel. A linear layer is one on a map of one pixel. */
#ifndef SK_BACKENDS_CPU_CONV_H
#define SK_BACKENDS_CPU_CONV_H

#include "backends/cpu/kernels.h"

/* A grey image as one channel g, of which colour channel c is gain[c] * g + offset[c]. */
typedef struct {
    double gain[3], offset[3];
} sk_grey;

typedef struct {
    const float *weights; /* [out, layer_inputs, rows, columns], from the first input that it applies */
    sk_shape input, output;
    sk_window window;
    size_t input_pitch;
    const sk_grey *grey; /* NULL unless the three input channels come as one */
    size_t images;       /* how many it will see in all: a hint that changes no result */
    size_t spare_bytes;  /* for weights that only save time if they are stored: likewise */
    int layer_inputs;
    bool transposed; /* as sk_transposed_conv, with a kernel of 5; the weights are then [in, out, rows, columns] */
} sk_conv_spec;

/* The maps of `count` adjacent images. */
typedef struct {
    size_t count;
    const float *input, *addend; /* the addend may be NULL */
    size_t addend_step;          /* from one image's addend to the next; 0 if all share one */
    float *output;
} sk_operands;

typedef struct sk_cpu_conv sk_cpu_conv;

/* The head of each method's own struct. */
struct sk_cpu_conv {
    sk_conv_spec spec;
    size_t scratch_bytes, weight_bytes; /* the second is what it holds besides the spec's weights */
    size_t images_wanted;               /* together, to spread the cost of fetching the weights */
    /* `scratch` is aligned as sk_alloc's memory is. Threads may share the convolution. */
    void (*run)(const sk_cpu_conv *conv, const sk_operands *operands, const sk_finish *finish, void *scratch);
    void (*free)(sk_cpu_conv *conv);
};

/* The method depends on the shape alone. The result belongs to the current instruction set. */
SK_MUST_USE sk_cpu_conv *sk_cpu_conv_new(const sk_conv_spec *spec, int threads, sk_error *error);
void sk_cpu_conv_free(sk_cpu_conv *conv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_cpu_conv, sk_cpu_conv_free)

sk_cpu_conv *sk_linear_conv_new(const sk_conv_spec *spec);
SK_MUST_USE sk_cpu_conv *sk_direct_conv_new(const sk_conv_spec *spec, int threads, sk_error *error);
SK_MUST_USE sk_cpu_conv *sk_winograd_conv_new(const sk_conv_spec *spec, const sk_tile_kernels *transforms, int threads,
                                              sk_error *error);

/* Copies `count` weights, from `first` on, of each output in a panel of `weights` [outputs, depth] to `to`
   [count, panel_width]. Outputs past the last are zero. */
void sk_gather_panel(const float *weights, size_t outputs, size_t depth, size_t panel, size_t first, size_t count,
                     float *to);

#endif
