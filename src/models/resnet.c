/* Residual networks (He et al. 2016), with the keys of torchvision and timm. */
#include "models/zoo.h"

enum { STAGE_COUNT = 4, FIRST_WIDTH = 64 };

static sk_node *normed_conv(sk_graph *graph, const char *scope, const char *conv_name, const char *norm_name,
                            sk_node *input, int width, int kernel, int stride)
{
    sk_layer *conv = sk_conv_layer(graph, scope, conv_name, input->shape.channels, width, kernel, SK_WITHOUT_BIAS);
    return sk_norm(graph, sk_batch_norm_layer(graph, scope, norm_name, width), sk_conv(graph, conv, input, stride));
}

static sk_node *add_shortcut(sk_graph *graph, const char *scope, sk_node *branch, sk_node *input, int stride)
{
    int width = branch->shape.channels;
    if (stride != 1 || width != input->shape.channels)
        input = normed_conv(graph, scope, "downsample.0", "downsample.1", input, width, 1, stride);
    return sk_name(graph, scope, sk_relu(graph, sk_add(graph, branch, input)));
}

typedef sk_node *branch_builder(sk_graph *graph, const char *scope, sk_node *input, int width, int stride);

static sk_node *basic_branch(sk_graph *graph, const char *scope, sk_node *input, int width, int stride)
{
    sk_node *x = sk_relu(graph, normed_conv(graph, scope, "conv1", "bn1", input, width, 3, stride));
    return normed_conv(graph, scope, "conv2", "bn2", x, width, 3, 1);
}

static sk_node *bottleneck_branch(sk_graph *graph, const char *scope, sk_node *input, int width, int stride)
{
    sk_node *x = sk_relu(graph, normed_conv(graph, scope, "conv1", "bn1", input, width, 1, 1));
    x = sk_relu(graph, normed_conv(graph, scope, "conv2", "bn2", x, width, 3, stride));
    return normed_conv(graph, scope, "conv3", "bn3", x, 4 * width, 1, 1);
}

static void build(sk_graph *graph, int classes, branch_builder *branch, const int blocks[STAGE_COUNT])
{
    sk_node *x = sk_relu(graph, normed_conv(graph, NULL, "conv1", "bn1", sk_graph_image(graph), FIRST_WIDTH, 7, 2));
    x = sk_name(graph, "maxpool", sk_max_pool(graph, x, (sk_window){.kernel = 3, .stride = 2, .padding = 1}));
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        g_autofree char *name = g_strdup_printf("layer%d", stage + 1);
        for (int block = 0; block < blocks[stage]; block++) {
            g_autofree char *scope = g_strdup_printf("%s.%d", name, block);
            int stride = stage > 0 && block == 0 ? 2 : 1;
            x = add_shortcut(graph, scope, branch(graph, scope, x, FIRST_WIDTH << stage, stride), x, stride);
        }
        sk_name(graph, name, x);
    }
    sk_pooled_head(graph, sk_linear_layer(graph, NULL, "fc", x->shape.channels, classes, SK_WITH_BIAS), x);
}

void sk_build_resnet18(sk_graph *graph, int classes)
{
    build(graph, classes, basic_branch, (const int[]){2, 2, 2, 2});
}

void sk_build_resnet50(sk_graph *graph, int classes)
{
    build(graph, classes, bottleneck_branch, (const int[]){3, 4, 6, 3});
}

void sk_build_resnet101(sk_graph *graph, int classes)
{
    build(graph, classes, bottleneck_branch, (const int[]){3, 4, 23, 3});
}
