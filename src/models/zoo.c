#include "models/zoo.h"

const sk_model sk_models[] = {
    {"cornet_z", "C", "CORnet", "none", sk_build_cornet_z, 224, 1000, 1},
    {"cornet_rt", "CL", "CORnet", "lateral", sk_build_cornet_rt, 224, 1000, 5, .delayed = true},
    {"cornet_s", "CS", "CORnet", "within areas", sk_build_cornet_s, 224, 1000, 1},
    {"cornet_v1v1", "C V1-V1", "CORnet", "lateral in V1", sk_build_cornet_v1v1, 224, 8, 5, .reconstructed = true},
    {"cornet_itit", "C IT-IT", "CORnet", "lateral in IT", sk_build_cornet_itit, 224, 8, 5, .reconstructed = true},
    {"cornet_t", "CT", "CORnet", "top-down", sk_build_cornet_t, 224, 8, 5, .delayed = true, .reconstructed = true},
    {"cornet_lt", "CLT", "CORnet", "lateral, top-down", sk_build_cornet_lt, 224, 8, 5, .delayed = true,
     .reconstructed = true},
    {"cornet_d", "CD", "CORnet", "none", sk_build_cornet_d, 224, 8, 1, .reconstructed = true},
    {"b", "B", "B", "none", sk_build_b, 128, 100, 5},
    {"bl", "BL", "B", "lateral", sk_build_bl, 128, 100, 5},
    {"bt", "BT", "B", "top-down", sk_build_bt, 128, 100, 5},
    {"blt", "BLT", "B", "lateral, top-down", sk_build_blt, 128, 100, 5},
    {"bd", "BD", "B", "none", sk_build_bd, 128, 8, 1, .reconstructed = true},
    {"vgg11_bn_small", "VGG11", "VGG", "none", sk_build_vgg11_bn_small, 224, 8, 1, .reconstructed = true},
    {"vgg16_bn", "VGG16", "VGG", "none", sk_build_vgg16_bn, 224, 1000, 1},
    {"cornet_r", NULL, "CORnet", "lateral", sk_build_cornet_r, 224, 1000, 5, .delayed = true},
    {"alexnet", NULL, "AlexNet", "none", sk_build_alexnet, 224, 1000, 1},
    {"vgg16", NULL, "VGG", "none", sk_build_vgg16, 224, 1000, 1},
    {"resnet18", NULL, "ResNet", "none", sk_build_resnet18, 224, 1000, 1},
    {"resnet50", NULL, "ResNet", "none", sk_build_resnet50, 224, 1000, 1},
    {"resnet101", NULL, "ResNet", "none", sk_build_resnet101, 224, 1000, 1},
    {"inception_v3", NULL, "Inception", "none", sk_build_inception_v3, 299, 1000, 1},
    {"inception_v4", NULL, "Inception", "none", sk_build_inception_v4, 299, 1000, 1},
    {0},
};

const sk_model *sk_zoo_find(const char *name, sk_error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const sk_model *model = sk_models; model->name; model++) {
        if (g_str_equal(name, model->name))
            return model;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", model->name);
    }
    sk_error_set(error, SK_BAD_INPUT, "there is no model '%s'. Choose one of: %s", name, known->str);
    return NULL;
}

static sk_graph *build(const sk_model *model, int classes, const sk_network_options *options, int steps)
{
    sk_graph *graph = sk_graph_new(model->name, model->input_size);
    graph->steps = steps;
    graph->schedule = options->schedule;
    graph->every_step = options->every_step;
    if (options->mask_step)
        sk_graph_add_mask(graph, options->mask_step);
    model->build(graph, classes == SK_DEFAULT_CLASSES ? model->classes : classes);
    return graph;
}

int sk_zoo_steps_needed(const sk_model *model, const sk_network_options *options, unsigned source)
{
    enum { LONGEST_DELAY = 8 };
    int steps = model->steps == 1 ? 1 : options->mask_step + LONGEST_DELAY;
    g_autoptr(sk_graph) graph = build(model, SK_DEFAULT_CLASSES, options, steps);
    for (int step = 0; step < steps; step++)
        if (sk_graph_output_sources(graph, step) & source)
            return step + 1;
    return 0;
}

static bool check_options(const sk_model *model, const sk_network_options *options, sk_error *error)
{
    if (options->steps < 0 || options->steps > SK_MAX_STEPS)
        return sk_bad_input(error, "the number of steps must be from 1 to %d", SK_MAX_STEPS);
    if (options->mask_step < 0 || options->mask_step >= SK_MAX_STEPS)
        return sk_bad_input(error, "the mask's first step must be from 1 to %d", SK_MAX_STEPS - 1);
    const char *timed = options->mask_step    ? "a mask"
                        : options->steps      ? "a number of steps"
                        : options->every_step ? "outputs at every step"
                        : options->schedule   ? "a schedule"
                                              : NULL;
    if (timed && model->steps == 1)
        return sk_bad_input(error,
                            "%s has no time steps of the whole network, so it has no use for %s. Leave that out, or "
                            "choose a model with steps from `stimkiln models`",
                            model->name, timed);
    return !options->schedule || model->delayed ||
           sk_bad_input(error, "each area of %s already reads the one below at the same step. Leave out --schedule",
                        model->name);
}

static bool check_reach(const sk_model *model, const sk_network_options *options, const sk_graph *graph,
                        sk_error *error)
{
    unsigned last = sk_graph_output_sources(graph, graph->steps - 1), any = 0;
    for (int step = 0; step < graph->steps; step++)
        any |= sk_graph_output_sources(graph, step);
    if (options->mask_step && !(last & SK_FROM_MASK))
        return sk_bad_input(error, "a mask from step %d cannot reach the output of %s in %d steps: it needs %d steps",
                            options->mask_step, model->name, graph->steps,
                            sk_zoo_steps_needed(model, options, SK_FROM_MASK));
    if (!(any & SK_FROM_STIMULUS))
        return sk_bad_input(error, "the stimulus cannot reach the output of %s in %d steps: it needs %d steps",
                            model->name, graph->steps, sk_zoo_steps_needed(model, options, SK_FROM_STIMULUS));
    return options->every_step || last & SK_FROM_STIMULUS ||
           sk_bad_input(error,
                        "with a mask from step %d, the last output of %s depends on the mask alone. Ask for the "
                        "outputs at every step",
                        options->mask_step, model->name);
}

sk_graph *sk_zoo_graph(const char *name, int classes, const sk_network_options *options, sk_error *error)
{
    static const sk_network_options defaults = {0};
    options = options ? options : &defaults;
    const sk_model *model = sk_zoo_find(name, error);
    if (!model || !check_options(model, options, error))
        return NULL;
    g_autoptr(sk_graph) graph = build(model, classes, options, options->steps ? options->steps : model->steps);
    return check_reach(model, options, graph, error) &&
                   sk_graph_record(graph, options->layers, options->layer_count, error)
               ? g_steal_pointer(&graph)
               : NULL;
}
