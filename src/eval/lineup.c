#include "eval/lineup.h"

#include <inttypes.h>
#include <string.h>

#include "backends/onnx/onnx.h"
#include "eval/run.h"

enum { MOST_SEEDS = 1000, MOST_RUNS = 10000 };

static void entrant_free(void *item)
{
    sk_entrant *entrant = item;
    g_free(entrant->weights);
    g_free(entrant->folder);
    g_free(entrant);
}

/* Takes `weights`. */
static bool enter(GPtrArray *lineup, const char *model, char *weights, sk_error *error)
{
    g_ptr_array_add(lineup, g_memdup2(&(sk_entrant){model, weights}, sizeof(sk_entrant)));
    for (guint i = 0; i + 1 < lineup->len; i++) {
        const sk_entrant *earlier = lineup->pdata[i];
        if (g_str_equal(earlier->model, model) && g_str_equal(earlier->weights, weights))
            return sk_bad_input(error, "%s with the weights %s is asked for twice. Leave one out", model, weights);
    }
    return lineup->len <= MOST_RUNS ||
           sk_bad_input(error, "one call makes at most %d runs. Divide the models or the weights among several",
                        MOST_RUNS);
}

static bool enter_weights(GPtrArray *lineup, const char *model, const char *weights, sk_error *error)
{
    if (!g_regex_match_simple("\\A" SK_RANDOM_PREFIX "\\d{1,18}-\\d{1,18}\\z", weights, G_REGEX_RAW, 0)) {
        g_autoptr(GString) filled = g_string_new(weights);
        g_string_replace(filled, "{model}", model, 0);
        return enter(lineup, model, g_strdup(filled->str), error);
    }
    char *dash = NULL;
    uint64_t first = g_ascii_strtoull(weights + strlen(SK_RANDOM_PREFIX), &dash, 10);
    uint64_t last = g_ascii_strtoull(dash + 1, NULL, 10);
    bool ok = last - first < MOST_SEEDS ||
              sk_bad_input(error, "the seeds in '%s' must rise, and be at most %d", weights, MOST_SEEDS);
    for (uint64_t seed = first; ok && seed <= last; seed++)
        ok = enter(lineup, model, g_strdup_printf(SK_RANDOM_PREFIX "%" PRIu64, seed), error);
    return ok;
}

/* MODEL-WEIGHTS, with a number if files in two folders have one name. A mask is part of the name, since masked runs are
   meant to be reported with unmasked ones. */
static char *folder_name(const sk_entrant *entrant, int mask_step, GHashTable *taken)
{
    g_autofree char *stem = g_path_get_basename(entrant->weights);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-", '_');
    g_autofree char *mask = mask_step ? g_strdup_printf("-mask_%d", mask_step) : g_strdup("");
    g_autofree char *both = sk_is_onnx(entrant->model) ? g_strdup(stem) : g_strconcat(entrant->model, "-", stem, NULL);
    char *name = g_strconcat(both, mask, NULL);
    for (int number = 2; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%d%s", both, number, mask);
    }
    g_hash_table_add(taken, name);
    return name;
}

static bool assign_folders(GPtrArray *lineup, const sk_eval_options *options, sk_error *error)
{
    const char *output = options->output;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < lineup->len; i++) {
        sk_entrant *entrant = lineup->pdata[i];
        entrant->folder =
            g_build_filename(output, lineup->len > 1 ? folder_name(entrant, options->mask_step, taken) : NULL, NULL);
    }
    return lineup->len == 1 || (*output && !sk_outdir_is_ours(output)) ||
           sk_bad_input(error, "-o '%s' must be a folder for several runs, not one that is itself a run, set or report",
                        output);
}

static bool enter_model(GPtrArray *lineup, const char *model, const char *const *all_weights, sk_error *error)
{
    if (sk_is_onnx(model))
        return enter(lineup, model, g_strdup(model), error);
    bool ok = (all_weights && *all_weights) ||
              sk_bad_input(error, "--weights is missing: %s needs a file, pretrained or random:SEED", model);
    for (const char *const *weights = all_weights; ok && *weights; weights++)
        ok = enter_weights(lineup, model, *weights, error);
    return ok;
}

GPtrArray *sk_lineup(const sk_eval_options *options, sk_error *error)
{
    g_autoptr(GPtrArray) lineup = g_ptr_array_new_with_free_func(entrant_free);
    for (const char *const *model = options->models; model && *model; model++)
        if (!enter_model(lineup, *model, options->weights, error))
            return NULL;
    bool ok = lineup->len ? assign_folders(lineup, options, error)
                          : sk_bad_input(error, "a model and its weights are needed");
    return ok ? g_steal_pointer(&lineup) : NULL;
}
