/* AlexNet (Krizhevsky 2014) and VGG (Simonyan and Zisserman 2015), whose modules torchvision numbers in order. */
#include "models/zoo.h"

enum { HIDDEN_UNITS = 4096, VGG_STAGES = 5 };

typedef struct {
    sk_graph *graph;
    const char *scope;
    int modules;
    sk_node *x;
} sequence;

static const char *next_name(sequence *s)
{
    g_autofree char *name = g_strdup_printf("%s.%d", s->scope, s->modules++);
    return g_intern_string(name);
}

static void add_relu(sequence *s)
{
    s->x = sk_name(s->graph, next_name(s), sk_relu(s->graph, s->x));
}

static void add_conv(sequence *s, int out, sk_window window, bool normed)
{
    sk_layer *conv =
        sk_conv_layer(s->graph, NULL, next_name(s), s->x->shape.channels, out, window.kernel, SK_WITH_BIAS);
    s->x = sk_padded_conv(s->graph, conv, s->x, window.stride, window.padding);
    if (normed)
        s->x = sk_norm(s->graph, sk_batch_norm_layer(s->graph, NULL, next_name(s), out), s->x);
    add_relu(s);
}

static void add_pool(sequence *s, int kernel)
{
    s->x = sk_name(s->graph, next_name(s), sk_max_pool(s->graph, s->x, (sk_window){.kernel = kernel, .stride = 2}));
}

/* Dropout has a number too. */
static sk_layer *next_linear(sequence *s, int out, bool after_dropout)
{
    s->modules += after_dropout;
    sk_layer *linear = sk_linear_layer(s->graph, NULL, next_name(s), s->x->shape.channels, out, SK_WITH_BIAS);
    linear->dropout = after_dropout ? 0.5 : 0;
    return linear;
}

/* Dropout comes before each hidden layer in AlexNet, and after it in VGG. */
static void classify(sk_graph *graph, sk_node *maps, int classes, bool dropout_first)
{
    sequence s = {graph, "classifier", 0, sk_flatten(graph, maps)};
    for (int hidden = 0; hidden < 2; hidden++) {
        s.x = sk_linear(graph, next_linear(&s, HIDDEN_UNITS, dropout_first || hidden), s.x);
        add_relu(&s);
    }
    sk_head(graph, next_linear(&s, classes, !dropout_first), s.x);
}

static const sk_window THREE_BY_THREE = {3, 1, 1};

void sk_build_alexnet(sk_graph *graph, int classes)
{
    sequence s = {graph, "features", 0, sk_graph_image(graph)};
    add_conv(&s, 64, (sk_window){11, 4, 2}, false);
    add_pool(&s, 3);
    add_conv(&s, 192, (sk_window){5, 1, 2}, false);
    add_pool(&s, 3);
    add_conv(&s, 384, THREE_BY_THREE, false);
    add_conv(&s, 256, THREE_BY_THREE, false);
    add_conv(&s, 256, THREE_BY_THREE, false);
    add_pool(&s, 3);
    classify(graph, s.x, classes, true);
}

static sk_node *vgg_body(sk_graph *graph, const int units[VGG_STAGES], bool normed)
{
    static const int widths[VGG_STAGES] = {64, 128, 256, 512, 512};
    sequence s = {graph, "features", 0, sk_graph_image(graph)};
    for (int stage = 0; stage < VGG_STAGES; stage++) {
        for (int unit = 0; unit < units[stage]; unit++)
            add_conv(&s, widths[stage], THREE_BY_THREE, normed);
        add_pool(&s, 2);
    }
    return s.x;
}

static const int VGG11_UNITS[VGG_STAGES] = {1, 1, 2, 2, 2}, VGG16_UNITS[VGG_STAGES] = {2, 2, 3, 3, 3};

void sk_build_vgg16(sk_graph *graph, int classes)
{
    classify(graph, vgg_body(graph, VGG16_UNITS, false), classes, false);
}

void sk_build_vgg16_bn(sk_graph *graph, int classes)
{
    classify(graph, vgg_body(graph, VGG16_UNITS, true), classes, false);
}

void sk_build_vgg11_bn_small(sk_graph *graph, int classes)
{
    sk_node *x = sk_flatten(graph, vgg_body(graph, VGG11_UNITS, true));
    sk_head(graph, sk_linear_layer(graph, NULL, "classifier", x->shape.channels, classes, SK_WITH_BIAS), x);
}
