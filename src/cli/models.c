#include <stdio.h>

#include "cli/commands.h"
#include "models/passes.h"
#include "models/zoo.h"

/* With a comma between thousands, whatever the locale. Free with g_free. */
static char *grouped(size_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu", number);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

static bool print_model(const sk_model *model, sk_error *error)
{
    g_autoptr(sk_graph) graph = sk_zoo_graph(model->name, SK_DEFAULT_CLASSES, NULL, error);
    if (!graph)
        return false;
    sk_graph_prune(graph);
    g_autofree char *parameters = grouped(sk_graph_trainable_values(graph));
    g_autofree char *work = grouped((sk_graph_multiply_adds(graph) + 500000) / 1000000);
    printf("%-15s %-8s %-10s %-18s %5d %5d %7d %11s %6s%s\n", model->name, model->paper_name ? model->paper_name : "-",
           model->family, model->recurrence, model->steps, model->input_size, model->classes, parameters, work,
           model->reconstructed ? "  reconstruction" : "");
    return true;
}

static bool print_models(sk_error *error)
{
    printf("%-15s %-8s %-10s %-18s %5s %5s %7s %11s %6s\n", "model", "paper", "family", "recurrence", "steps", "input",
           "classes", "parameters", "MMAC");
    for (const sk_model *model = sk_models; model->name; model++)
        if (!print_model(model, error))
            return false;
    puts(
        "\npaper: the name in Maniquet et al. 2025. MMAC: million multiply-adds per image that reach the last logits.\n"
        "A reconstruction follows that paper's text, without its authors' code: docs/models.md gives what is assumed.");
    return true;
}

static bool print_layers(const char *model, sk_error *error)
{
    g_autoptr(sk_graph) graph = sk_zoo_graph(model, SK_DEFAULT_CLASSES, NULL, error);
    if (!graph)
        return false;
    g_autoptr(GPtrArray) probes = sk_graph_named_probes(graph);
    printf("%-32s %8s %5s %7s\n", "layer", "channels", "rows", "columns");
    for (guint i = 0; i < probes->len; i++) {
        const sk_probe *probe = probes->pdata[i];
        sk_shape shape = probe->node->shape;
        printf("%-32s %8d %5d %7d\n", probe->name, shape.channels, shape.height, shape.width);
    }
    return true;
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    return arguments->operand_count ? print_layers(arguments->operands[0], error) : print_models(error);
}

static const cli_option OPTIONS[] = {{0}};

const cli_command cli_models = {
    "models", "[MODEL]", "List the networks, or the layers of one that can be recorded.", 0, 1, OPTIONS, run};
