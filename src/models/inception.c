/* Inception-v3 (Szegedy et al. 2016) with torchvision's keys, and Inception-v4 (Szegedy et al. 2017) with timm's. */
#include "models/zoo.h"

static const double NORM_EPSILON = 1e-3;

static const sk_window POINT = {1, 1, 0}, SAME_3 = {3, 1, 1}, SAME_5 = {5, 1, 2}, VALID_3 = {3, 1, 0},
                       HALVING = {3, 2, 0}, ROW_3 = {3, 1, 1, SK_ONE_ROW}, COLUMN_3 = {3, 1, 1, SK_ONE_COLUMN},
                       ROW_7 = {7, 1, 3, SK_ONE_ROW}, COLUMN_7 = {7, 1, 3, SK_ONE_COLUMN};

/* Branches that read one input, and whose outputs are stacked. */
typedef struct {
    sk_graph *graph;
    const char *name; /* NULL for the stem */
    sk_node *input, *branches[SK_MAX_INPUTS];
    int branch_count;
} block;

/* A convolution, a batch norm and a ReLU. */
typedef struct {
    const char *name;
    int out;
    sk_window window;
} unit;

static sk_node *apply_units(const block *b, sk_node *x, const unit *units)
{
    for (const unit *u = units; u->name; u++) {
        g_autofree char *scope = b->name ? g_strjoin(".", b->name, u->name, NULL) : g_strdup(u->name);
        sk_layer *conv = sk_windowed_conv_layer(b->graph, scope, "conv", x->shape.channels, u->out, u->window);
        sk_layer *norm = sk_batch_norm_layer(b->graph, scope, "bn", u->out);
        norm->epsilon = NORM_EPSILON;
        x = sk_norm(b->graph, norm, sk_padded_conv(b->graph, conv, x, u->window.stride, u->window.padding));
        x = sk_name(b->graph, scope, sk_relu(b->graph, x));
    }
    return x;
}

#define CHAIN(b, x, ...) apply_units(b, x, (const unit[]){__VA_ARGS__, {0}})
#define BRANCH(b, x, ...) add_branch(b, CHAIN(b, x, __VA_ARGS__))

static void add_branch(block *b, sk_node *output)
{
    b->branches[b->branch_count++] = output;
}

static sk_node *stack(const block *b)
{
    return sk_name(b->graph, b->name, sk_concat(b->graph, b->branches, b->branch_count));
}

static sk_node *stack_with_max_pool(block *b)
{
    add_branch(b, sk_max_pool(b->graph, b->input, HALVING));
    return stack(b);
}

static sk_node *v3_stack_with_average(block *b, int width)
{
    BRANCH(b, sk_average_pool(b->graph, b->input, SAME_3, SK_PADDING_COUNTS), {"branch_pool", width, POINT});
    return stack(b);
}

static sk_node *v3_block_35(block b, int pool_width)
{
    BRANCH(&b, b.input, {"branch1x1", 64, POINT});
    BRANCH(&b, b.input, {"branch5x5_1", 48, POINT}, {"branch5x5_2", 64, SAME_5});
    BRANCH(&b, b.input, {"branch3x3dbl_1", 64, POINT}, {"branch3x3dbl_2", 96, SAME_3}, {"branch3x3dbl_3", 96, SAME_3});
    return v3_stack_with_average(&b, pool_width);
}

static sk_node *v3_reduce_to_17(block b)
{
    BRANCH(&b, b.input, {"branch3x3", 384, HALVING});
    BRANCH(&b, b.input, {"branch3x3dbl_1", 64, POINT}, {"branch3x3dbl_2", 96, SAME_3}, {"branch3x3dbl_3", 96, HALVING});
    return stack_with_max_pool(&b);
}

static sk_node *v3_block_17(block b, int width)
{
    BRANCH(&b, b.input, {"branch1x1", 192, POINT});
    BRANCH(&b, b.input, {"branch7x7_1", width, POINT}, {"branch7x7_2", width, ROW_7}, {"branch7x7_3", 192, COLUMN_7});
    BRANCH(&b, b.input, {"branch7x7dbl_1", width, POINT}, {"branch7x7dbl_2", width, COLUMN_7},
           {"branch7x7dbl_3", width, ROW_7}, {"branch7x7dbl_4", width, COLUMN_7}, {"branch7x7dbl_5", 192, ROW_7});
    return v3_stack_with_average(&b, 192);
}

static sk_node *v3_reduce_to_8(block b)
{
    BRANCH(&b, b.input, {"branch3x3_1", 192, POINT}, {"branch3x3_2", 320, HALVING});
    BRANCH(&b, b.input, {"branch7x7x3_1", 192, POINT}, {"branch7x7x3_2", 192, ROW_7}, {"branch7x7x3_3", 192, COLUMN_7},
           {"branch7x7x3_4", 192, HALVING});
    return stack_with_max_pool(&b);
}

static sk_node *v3_block_8(block b)
{
    BRANCH(&b, b.input, {"branch1x1", 320, POINT});
    sk_node *fork = CHAIN(&b, b.input, {"branch3x3_1", 384, POINT});
    BRANCH(&b, fork, {"branch3x3_2a", 384, ROW_3});
    BRANCH(&b, fork, {"branch3x3_2b", 384, COLUMN_3});
    fork = CHAIN(&b, b.input, {"branch3x3dbl_1", 448, POINT}, {"branch3x3dbl_2", 384, SAME_3});
    BRANCH(&b, fork, {"branch3x3dbl_3a", 384, ROW_3});
    BRANCH(&b, fork, {"branch3x3dbl_3b", 384, COLUMN_3});
    return v3_stack_with_average(&b, 192);
}

/* It serves only in training, but checkpoints hold it. */
static void v3_declare_auxiliary_head(sk_graph *graph, int in, int classes)
{
    sk_conv_layer(graph, "AuxLogits.conv0", "conv", in, 128, 1, SK_WITHOUT_BIAS);
    sk_batch_norm_layer(graph, "AuxLogits.conv0", "bn", 128)->epsilon = NORM_EPSILON;
    sk_conv_layer(graph, "AuxLogits.conv1", "conv", 128, 768, 5, SK_WITHOUT_BIAS);
    sk_batch_norm_layer(graph, "AuxLogits.conv1", "bn", 768)->epsilon = NORM_EPSILON;
    sk_linear_layer(graph, "AuxLogits", "fc", 768, classes, SK_WITH_BIAS);
}

void sk_build_inception_v3(sk_graph *graph, int classes)
{
    const block stem = {graph};
    sk_node *x = CHAIN(&stem, sk_graph_image(graph), {"Conv2d_1a_3x3", 32, HALVING}, {"Conv2d_2a_3x3", 32, VALID_3},
                       {"Conv2d_2b_3x3", 64, SAME_3});
    x = CHAIN(&stem, sk_max_pool(graph, x, HALVING), {"Conv2d_3b_1x1", 80, POINT}, {"Conv2d_4a_3x3", 192, VALID_3});
    x = v3_block_35((block){graph, "Mixed_5b", sk_max_pool(graph, x, HALVING)}, 32);
    x = v3_block_35((block){graph, "Mixed_5c", x}, 64);
    x = v3_block_35((block){graph, "Mixed_5d", x}, 64);
    x = v3_reduce_to_17((block){graph, "Mixed_6a", x});
    x = v3_block_17((block){graph, "Mixed_6b", x}, 128);
    x = v3_block_17((block){graph, "Mixed_6c", x}, 160);
    x = v3_block_17((block){graph, "Mixed_6d", x}, 160);
    x = v3_block_17((block){graph, "Mixed_6e", x}, 192);
    v3_declare_auxiliary_head(graph, x->shape.channels, classes);
    x = v3_reduce_to_8((block){graph, "Mixed_7a", x});
    x = v3_block_8((block){graph, "Mixed_7b", x});
    x = v3_block_8((block){graph, "Mixed_7c", x});
    sk_layer *head = sk_linear_layer(graph, NULL, "fc", x->shape.channels, classes, SK_WITH_BIAS);
    head->dropout = 0.5;
    sk_pooled_head(graph, head, x);
}

static sk_node *v4_stack_with_average(block *b, int width)
{
    BRANCH(b, sk_average_pool(b->graph, b->input, SAME_3, SK_PADDING_IGNORED), {"branch3.1", width, POINT});
    return stack(b);
}

static sk_node *v4_reduce_to_73(block b)
{
    add_branch(&b, sk_max_pool(b.graph, b.input, HALVING));
    BRANCH(&b, b.input, {"conv", 96, HALVING});
    return stack(&b);
}

static sk_node *v4_reduce_to_71(block b)
{
    BRANCH(&b, b.input, {"branch0.0", 64, POINT}, {"branch0.1", 96, VALID_3});
    BRANCH(&b, b.input, {"branch1.0", 64, POINT}, {"branch1.1", 64, ROW_7}, {"branch1.2", 64, COLUMN_7},
           {"branch1.3", 96, VALID_3});
    return stack(&b);
}

static sk_node *v4_reduce_to_35(block b)
{
    BRANCH(&b, b.input, {"conv", 192, HALVING});
    return stack_with_max_pool(&b);
}

static sk_node *v4_block_35(block b)
{
    BRANCH(&b, b.input, {"branch0", 96, POINT});
    BRANCH(&b, b.input, {"branch1.0", 64, POINT}, {"branch1.1", 96, SAME_3});
    BRANCH(&b, b.input, {"branch2.0", 64, POINT}, {"branch2.1", 96, SAME_3}, {"branch2.2", 96, SAME_3});
    return v4_stack_with_average(&b, 96);
}

static sk_node *v4_reduce_to_17(block b)
{
    BRANCH(&b, b.input, {"branch0", 384, HALVING});
    BRANCH(&b, b.input, {"branch1.0", 192, POINT}, {"branch1.1", 224, SAME_3}, {"branch1.2", 256, HALVING});
    return stack_with_max_pool(&b);
}

static sk_node *v4_block_17(block b)
{
    BRANCH(&b, b.input, {"branch0", 384, POINT});
    BRANCH(&b, b.input, {"branch1.0", 192, POINT}, {"branch1.1", 224, ROW_7}, {"branch1.2", 256, COLUMN_7});
    BRANCH(&b, b.input, {"branch2.0", 192, POINT}, {"branch2.1", 192, COLUMN_7}, {"branch2.2", 224, ROW_7},
           {"branch2.3", 224, COLUMN_7}, {"branch2.4", 256, ROW_7});
    return v4_stack_with_average(&b, 128);
}

static sk_node *v4_reduce_to_8(block b)
{
    BRANCH(&b, b.input, {"branch0.0", 192, POINT}, {"branch0.1", 192, HALVING});
    BRANCH(&b, b.input, {"branch1.0", 256, POINT}, {"branch1.1", 256, ROW_7}, {"branch1.2", 320, COLUMN_7},
           {"branch1.3", 320, HALVING});
    return stack_with_max_pool(&b);
}

static sk_node *v4_block_8(block b)
{
    BRANCH(&b, b.input, {"branch0", 256, POINT});
    sk_node *fork = CHAIN(&b, b.input, {"branch1_0", 384, POINT});
    BRANCH(&b, fork, {"branch1_1a", 256, ROW_3});
    BRANCH(&b, fork, {"branch1_1b", 256, COLUMN_3});
    fork = CHAIN(&b, b.input, {"branch2_0", 384, POINT}, {"branch2_1", 448, COLUMN_3}, {"branch2_2", 512, ROW_3});
    BRANCH(&b, fork, {"branch2_3a", 256, ROW_3});
    BRANCH(&b, fork, {"branch2_3b", 256, COLUMN_3});
    return v4_stack_with_average(&b, 256);
}

void sk_build_inception_v4(sk_graph *graph, int classes)
{
    static const struct {
        sk_node *(*build)(block b);
        int count;
    } stages[] = {{v4_reduce_to_73, 1}, {v4_reduce_to_71, 1}, {v4_reduce_to_35, 1}, {v4_block_35, 4},
                  {v4_reduce_to_17, 1}, {v4_block_17, 7},     {v4_reduce_to_8, 1},  {v4_block_8, 3}};
    const block stem = {graph, "features"};
    sk_node *x = CHAIN(&stem, sk_graph_image(graph), {"0", 32, HALVING}, {"1", 32, VALID_3}, {"2", 64, SAME_3});
    int number = 3;
    for (size_t stage = 0; stage < G_N_ELEMENTS(stages); stage++)
        for (int i = 0; i < stages[stage].count; i++) {
            g_autofree char *name = g_strdup_printf("features.%d", number++);
            x = stages[stage].build((block){graph, name, x});
        }
    sk_layer *head = sk_linear_layer(graph, NULL, "last_linear", x->shape.channels, classes, SK_WITH_BIAS);
    sk_pooled_head(graph, head, x);
}
