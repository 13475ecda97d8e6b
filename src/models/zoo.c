#include "models/zoo.h"

static const struct {
    const char *name;
    int input_size;
    sk_model_builder *build;
} MODELS[] = {
    {"cornet_z", 224, sk_build_cornet_z},
    {"cornet_rt", 224, sk_build_cornet_rt},
    {"cornet_s", 224, sk_build_cornet_s},
    {"resnet18", 224, sk_build_resnet18},
};

sk_graph *sk_zoo_graph(const char *model, int classes, sk_error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(MODELS); i++) {
        if (g_str_equal(model, MODELS[i].name)) {
            sk_graph *graph = sk_graph_new(MODELS[i].name, MODELS[i].input_size);
            MODELS[i].build(graph, classes);
            return graph;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", MODELS[i].name);
    }
    sk_error_set(error, SK_BAD_INPUT, "there is no model '%s'. Choose one of: %s", model, known->str);
    return NULL;
}
