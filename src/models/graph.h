/* A network as a list of operations, unrolled over time.

   As in PyTorch, layers are declared first and own the weights; nodes apply them. A layer that several nodes apply
   has tied weights. The graph owns every layer and node. */
#ifndef SK_MODELS_GRAPH_H
#define SK_MODELS_GRAPH_H

#include "models/options.h"

typedef enum {
    SK_OP_IMAGE,
    SK_OP_MASK,
    SK_OP_ZEROS,
    SK_OP_CONV,
    SK_OP_TRANSPOSED_CONV,
    SK_OP_LINEAR,
    SK_OP_BATCH_NORM,
    SK_OP_GROUP_NORM,
    SK_OP_LAYER_NORM, /* over a whole map, with a gain and an offset for each value */
    SK_OP_RELU,
    SK_OP_ADD,
    SK_OP_MAX_POOL,
    SK_OP_AVERAGE_POOL,
    SK_OP_MEAN, /* over rows and columns */
    SK_OP_CHANNEL_MEAN,
    SK_OP_ENLARGE, /* by repeating pixels */
    SK_OP_CONCAT,  /* of channels */
    SK_OP_FLATTEN, /* channel first */
    SK_OP_COPY,    /* only after fusion: it carries a tail that no other node could take */
} sk_node_op;

typedef struct {
    int height, width, channels;
} sk_shape;

typedef enum { SK_SQUARE, SK_ONE_ROW, SK_ONE_COLUMN } sk_extent;

typedef struct {
    int kernel, stride, padding;
    sk_extent extent;
} sk_window;

typedef enum { SK_PADDING_IGNORED, SK_PADDING_COUNTS } sk_padding_rule;

typedef enum { SK_WEIGHT, SK_BIAS, SK_RUNNING_MEAN, SK_RUNNING_VAR, SK_ROLE_COUNT } sk_weight_role;

typedef struct {
    char *key; /* in PyTorch's state_dict */
    sk_weight_role role;
    int rank, shape[4];
    size_t count;
    float *values; /* NULL until weights are loaded */
} sk_parameter;

typedef struct {
    char *name;
    sk_node_op op;
    int in_channels, out_channels, kernel, groups;
    sk_extent extent;
    int height, width; /* of a layer norm's map */
    double epsilon;
    double dropout;                          /* the share of a linear layer's inputs that training drops */
    sk_parameter *parameters[SK_ROLE_COUNT]; /* NULL for a role that the layer lacks */
} sk_layer;

/* What fusion has appended to a node, in the order that it applies. The addend is the node's second input. */
typedef struct {
    const sk_layer *batch_norm;
    bool relu_before_add, relu;
} sk_tail;

enum { SK_MAX_INPUTS = 6 };

typedef struct sk_node {
    sk_node_op op;
    guint index; /* in the graph's list, where inputs come before their readers */
    struct sk_node *inputs[SK_MAX_INPUTS];
    const sk_layer *layer;
    int first_channel; /* of the layer's inputs, if it applies only some. The part that starts at 0 adds the bias */
    sk_window window;
    sk_padding_rule padding_rule; /* of an average */
    sk_shape shape;
    unsigned sources; /* SK_FROM_... */
    bool constant;    /* the same for every image */
    sk_tail tail;
} sk_node;

typedef enum { SK_OUTPUT_FEATURES, SK_OUTPUT_LOGITS, SK_OUTPUT_COUNT } sk_output;

/* A value that can be read from outside. The passes keep those that are read, as they are, and forget the others. */
typedef struct {
    enum { SK_PROBE_UNREAD, SK_PROBE_FEATURES, SK_PROBE_LOGITS, SK_PROBE_LAYER } kind;
    const char *name; /* of a layer or a block; NULL for an output */
    int step;
    size_t slot; /* which of the steps that are output, or which of the recorded layers */
    sk_node *node;
} sk_probe;

typedef struct sk_graph {
    const char *model;
    int input_size, steps;
    sk_schedule schedule;
    bool every_step;
    int mask_step;
    int step; /* that the builder is at */
    double mean[3], sd[3];
    GPtrArray *layers, *parameters; /* both in the order of the state_dict */
    GPtrArray *nodes;
    sk_node *outputs[SK_OUTPUT_COUNT]; /* at the last step */
    GArray *probes;
    GArray *output_sources; /* by step */
} sk_graph;

/* clang-format off */
#define SK_IMAGENET_MEAN {0.485, 0.456, 0.406}
#define SK_IMAGENET_SD {0.229, 0.224, 0.225}
/* clang-format on */

/* The graph starts with its image node, ImageNet's normalisation and one step. `model` must outlive it. */
sk_graph *sk_graph_new(const char *model, int input_size);
void sk_graph_free(sk_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_graph, sk_graph_free)

static inline sk_node *sk_graph_node(const sk_graph *graph, guint index)
{
    return g_ptr_array_index(graph->nodes, index);
}

static inline sk_node *sk_graph_image(const sk_graph *graph)
{
    return sk_graph_node(graph, 0);
}

/* Call it before any other node is added. */
void sk_graph_add_mask(sk_graph *graph, int first_step);

/* What the network is shown at the builder's step. */
static inline sk_node *sk_graph_input(const sk_graph *graph)
{
    return sk_graph_node(graph, graph->mask_step && graph->step >= graph->mask_step);
}

static inline bool sk_node_is_input(const sk_node *node)
{
    return node->op == SK_OP_IMAGE || node->op == SK_OP_MASK;
}

static inline bool sk_node_is_product(const sk_node *node)
{
    return node->op == SK_OP_CONV || node->op == SK_OP_TRANSPOSED_CONV || node->op == SK_OP_LINEAR;
}

static inline sk_probe *sk_graph_probe(const sk_graph *graph, guint index)
{
    return &g_array_index(graph->probes, sk_probe, index);
}

static inline unsigned sk_graph_output_sources(const sk_graph *graph, int step)
{
    return g_array_index(graph->output_sources, unsigned, step);
}

/* The first probe of each name: blocks, then layers. */
GPtrArray *sk_graph_named_probes(const sk_graph *graph);
/* Marks the layers or blocks with these names as read, at every step. Call it before the passes. */
SK_MUST_USE bool sk_graph_record(sk_graph *graph, const char *const *names, size_t count, sk_error *error);

static inline size_t sk_shape_pixels(sk_shape shape)
{
    return (size_t)shape.height * (size_t)shape.width;
}

static inline size_t sk_shape_size(sk_shape shape)
{
    return sk_shape_pixels(shape) * (size_t)shape.channels;
}

/* The window along one axis. */
static inline sk_window sk_window_down(sk_window window)
{
    return window.extent == SK_ONE_ROW ? (sk_window){1, window.stride, 0} : window;
}

static inline sk_window sk_window_across(sk_window window)
{
    return window.extent == SK_ONE_COLUMN ? (sk_window){1, window.stride, 0} : window;
}

static inline size_t sk_window_taps(sk_window window)
{
    return (size_t)sk_window_down(window).kernel * (size_t)sk_window_across(window).kernel;
}

sk_shape sk_window_output(sk_window window, sk_shape input, int channels);

size_t sk_graph_trainable_values(const sk_graph *graph);
/* For each image, so constant nodes are free. Taps in the padding count. */
size_t sk_graph_multiply_adds(const sk_graph *graph);

typedef enum { SK_WITHOUT_BIAS, SK_WITH_BIAS } sk_bias;

/* A layer's name is `scope`.`name`, or `name` alone if the scope is NULL. */
sk_layer *sk_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, int kernel,
                        sk_bias bias);
/* These two have no bias. */
sk_layer *sk_windowed_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out,
                                 sk_window window);
sk_layer *sk_transposed_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, int kernel);
sk_layer *sk_linear_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, sk_bias bias);
sk_layer *sk_batch_norm_layer(sk_graph *graph, const char *scope, const char *name, int channels);
sk_layer *sk_group_norm_layer(sk_graph *graph, const char *scope, const char *name, int channels, int groups);
sk_layer *sk_layer_norm_layer(sk_graph *graph, const char *name, sk_shape map);

sk_node *sk_zeros(sk_graph *graph, sk_shape shape);
/* Pads with kernel / 2 zeros. */
sk_node *sk_conv(sk_graph *graph, const sk_layer *layer, sk_node *input, int stride);
sk_node *sk_padded_conv(sk_graph *graph, const sk_layer *layer, sk_node *input, int stride, int padding);
/* Of maps stacked by channel, as a sum with a term for each, so that the passes can save the constant ones. */
sk_node *sk_conv_of_stack(sk_graph *graph, const sk_layer *layer, sk_node *const *maps, int count);
/* Doubles the side: stride 2, padding kernel / 2, and PyTorch's output padding of 1. */
sk_node *sk_transposed_conv(sk_graph *graph, const sk_layer *layer, sk_node *input);
sk_node *sk_linear(sk_graph *graph, const sk_layer *layer, sk_node *input);
sk_node *sk_norm(sk_graph *graph, const sk_layer *layer, sk_node *input);
sk_node *sk_relu(sk_graph *graph, sk_node *input);
sk_node *sk_add(sk_graph *graph, sk_node *a, sk_node *b);
sk_node *sk_max_pool(sk_graph *graph, sk_node *input, sk_window window);
sk_node *sk_average_pool(sk_graph *graph, sk_node *input, sk_window window, sk_padding_rule rule);
sk_node *sk_mean(sk_graph *graph, sk_node *input);
sk_node *sk_channel_mean(sk_graph *graph, sk_node *input);
sk_node *sk_enlarge(sk_graph *graph, sk_node *input, int factor);
sk_node *sk_concat(sk_graph *graph, sk_node *const *maps, int count);
sk_node *sk_flatten(sk_graph *graph, sk_node *input);
/* Marks the node, which nothing else may read yet, as a top-down signal. Returns it. */
sk_node *sk_top_down(sk_node *node);
/* Lets a block's output be recorded, as every layer's can be. Returns the node. */
sk_node *sk_name(sk_graph *graph, const char *name, sk_node *node);
/* Ends each step of the whole network. If the step's outputs are wanted, it applies the last layer. */
void sk_head(sk_graph *graph, const sk_layer *linear, sk_node *features);
/* The same on a map's mean, which can be recorded as "avgpool". */
void sk_pooled_head(sk_graph *graph, const sk_layer *linear, sk_node *map);

/* A convolution, a norm and a ReLU. */
sk_node *sk_conv_unit(sk_graph *graph, const sk_layer *conv, const sk_layer *norm, sk_node *input, int stride);

#endif
