/* A study's keys as the options of the commands that it calls. Each command stays the one place that declares them. */
#include <string.h>

#include "base/text.h"
#include "study/process.h"
#include "study/reading.h"

enum { MOST_OPTIONS = 100, MOST_WORD_BYTES = 32000 };

const sk_yaml *sk_given(const sk_yaml *map, const char *key)
{
    const sk_yaml *node = sk_yaml_child(map, key);
    return node && !sk_yaml_is_null(node) ? node : NULL;
}

bool sk_claim_name(GHashTable *taken, const sk_yaml *node, const char *name, const char *what, sk_error *error)
{
    g_autofree char *id = sk_make_id(name), *folded_id = sk_fold_name(id), *folded = sk_fold_name(name);
    if (g_hash_table_contains(taken, folded_id) || g_hash_table_contains(taken, folded))
        return sk_bad_input(error, "%s: there is already a %s '%s', if case and form are ignored. Rename one",
                            node->place, what, name);
    g_hash_table_add(taken, g_steal_pointer(&folded_id));
    g_hash_table_add(taken, g_steal_pointer(&folded));
    return true;
}

sk_product *sk_find_given(sk_study *study, sk_product_kind kind, const sk_yaml *node, const char *path, sk_error *error)
{
    sk_yaml written = *node;
    written.text = path;
    const char *actual = sk_yaml_path(study->tree, &written);
    if (*path && g_file_test(actual, G_FILE_TEST_EXISTS))
        return sk_study_add_given(study, kind, actual);
    sk_error_set(error, SK_BAD_INPUT, "%s: there is no %s%s", node->place, *path ? "file or folder " : "path here",
                 *path ? actual : "");
    return NULL;
}

static const char *respelled(const sk_study *study, const char *name, const char *from, char to)
{
    return g_strdelimit(sk_tree_keep(study->tree, g_strdup(name)), from, to);
}

/* A key such as mask_step stands for the option --mask-step. The study owns the result. */
static const char *option_name(const sk_study *study, const sk_yaml *node)
{
    return respelled(study, node->key, "_", '-');
}

static bool check_values(const sk_yaml *node, sk_error *error)
{
    bool ok = sk_item_count(node);
    for (size_t i = 0; ok && i < sk_item_count(node); i++)
        ok = sk_item_at(node, i)->kind == SK_YAML_SCALAR;
    return ok || sk_bad_input(error, "%s: %s takes a value or a list of values, or null for the default", node->place,
                              node->key);
}

/* Gives `node` as --NAME=VALUE in `*word`: a list with commas, true as --NAME alone, and false or null as NULL. */
static bool option_word(const sk_study *study, const sk_yaml *node, const char **word, sk_error *error)
{
    *word = NULL;
    if (sk_yaml_is_null(node) || !g_ascii_strcasecmp(node->text, "false"))
        return true;
    if (!check_values(node, error))
        return false;
    GString *text = g_string_append(g_string_new("--"), option_name(study, node));
    for (size_t i = 0; g_ascii_strcasecmp(node->text, "true") && i < sk_item_count(node); i++)
        g_string_append_printf(text, "%c%s", i ? ',' : '=', sk_item_at(node, i)->text);
    *word = sk_tree_keep(study->tree, g_string_free(text, FALSE));
    return strlen(*word) <= MOST_WORD_BYTES || sk_bad_input(error, "%s: the values of %s may have %d bytes in all",
                                                            node->place, node->key, MOST_WORD_BYTES);
}

const sk_command_option *sk_find_option(const sk_study *study, const sk_yaml *node, const char *title,
                                        const sk_command_option *options, const char *const *reserved,
                                        const char *const *own, sk_error *error)
{
    const char *name = option_name(study, node);
    for (const sk_command_option *option = options; option->name; option++)
        if (g_str_equal(option->name, name) && !g_strv_contains(reserved, name))
            return option;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (; own && *own; own++)
        g_ptr_array_add(known, (char *)*own);
    for (const sk_command_option *option = options; option->name; option++)
        if (!g_strv_contains(reserved, option->name))
            g_ptr_array_add(known, (char *)respelled(study, option->name, "-", '_'));
    if (g_strv_contains(reserved, name))
        sk_error_set(error, SK_BAD_INPUT, "%s: %s cannot have %s, which the study sets itself", node->place, title,
                     node->key);
    else
        sk_unknown_name(node, node->key, "key", title, known, error);
    return NULL;
}

/* A table's name may stand for its participant or its experiment. */
static bool add_table(sk_study *study, sk_product *product, const char *prefix, const sk_yaml *node, sk_error *error)
{
    sk_product *table = sk_find_given(study, SK_GIVEN_FILE, node, node->text, error);
    if (!table)
        return false;
    g_autofree char *name = g_path_get_basename(table->path);
    sk_product_add_path(study, product, prefix, table);
    sk_product_add_setting(product, name);
    return true;
}

bool sk_add_option(sk_study *study, sk_product *product, const sk_yaml *node, const sk_command_option *option,
                   sk_error *error)
{
    const char *word = NULL, *prefix = sk_study_text(study, "--%s=", option_name(study, node));
    if (!option->takes_file && !option->repeatable) {
        if (!option_word(study, node, &word, error))
            return false;
        if (word)
            sk_product_add_word(product, word);
        return true;
    }
    if (sk_item_count(node) && !check_values(node, error))
        return false;
    if (sk_item_count(node) > 1 && !option->repeatable)
        return sk_bad_input(error, "%s: %s takes one file", node->place, node->key);
    for (size_t i = 0; i < sk_item_count(node); i++) {
        const sk_yaml *item = sk_item_at(node, i);
        if (!option->takes_file)
            sk_product_add_word(product, sk_study_text(study, "%s%s", prefix, item->text));
        else if (!add_table(study, product, prefix, item, error))
            return false;
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(const sk_yaml *const *)a)->key, (*(const sk_yaml *const *)b)->key);
}

const sk_yaml *sk_overlay(const sk_study *study, const sk_yaml *under, const sk_yaml *over, const char *title,
                          sk_error *error)
{
    const sk_yaml *top = over ? over : under, *const layers[] = {under, over};
    sk_yaml *map = sk_yaml_new(study->tree, SK_YAML_MAP, NULL, top ? top->place : study->options->path);
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        if (layers[i] && layers[i]->kind != SK_YAML_MAP) {
            sk_error_set(error, SK_BAD_INPUT, "%s: %s must be a map, such as {KEY: VALUE}", layers[i]->place, title);
            return NULL;
        }
        if (layers[i] && layers[i]->children->len > MOST_OPTIONS) {
            sk_error_set(error, SK_BAD_INPUT, "%s: %s has %u keys, and the limit is %d", layers[i]->place, title,
                         layers[i]->children->len, MOST_OPTIONS);
            return NULL;
        }
        for (guint j = 0; layers[i] && j < layers[i]->children->len; j++) {
            sk_yaml *child = sk_yaml_at(layers[i], j);
            if (!sk_yaml_is_null(child) && (i || !sk_yaml_child(over, child->key)))
                g_ptr_array_add(map->children, child);
        }
    }
    /* So that reordering the keys does not count as a change. */
    g_ptr_array_sort(map->children, compare_keys);
    return map;
}

static bool add_sbatch_options(const sk_study *study, const sk_yaml *section, bool has_kinds, sk_job *job,
                               sk_error *error)
{
    const sk_yaml *map = sk_overlay(study, section, NULL, "slurm", error);
    for (guint i = 0; map && i < map->children->len; i++) {
        const sk_yaml *node = sk_yaml_at(map, i);
        const char *word = NULL;
        g_autoptr(GPtrArray) kinds = g_ptr_array_new();
        for (sk_job_kind kind = 0; kind < SK_JOB_KINDS; kind++)
            g_ptr_array_add(kinds, (char *)sk_job_kind_name(kind));
        if (has_kinds && g_ptr_array_find_with_equal_func(kinds, node->key, g_str_equal, NULL))
            continue;
        if (has_kinds && node->kind == SK_YAML_MAP) {
            sk_unknown_name(node, node->key, "kind of job", "slurm", kinds, error);
            return false;
        }
        if (g_strv_contains(SK_CHOICES("array", "chdir", "dependency", "output", "wrap"), node->key))
            return sk_bad_input(error, "%s: slurm cannot have %s, which the study sets itself", node->place, node->key);
        if (g_str_equal(node->key, "parts")) {
            gint64 count = 0;
            if (has_kinds || job->kind != SK_JOB_SET ||
                !g_ascii_string_to_signed(node->text, 10, 1, 1000, &count, NULL))
                return sk_bad_input(error, "%s: parts belongs under slurm.set, with a number from 1 to 1000",
                                    node->place);
            job->part_count = (int)count;
        } else if (!option_word(study, node, &word, error)) {
            return false;
        }
        if (word)
            g_ptr_array_add(job->sbatch_options, (char *)word);
    }
    return map;
}

bool sk_read_slurm(const sk_study *study, const sk_yaml *root, const sk_yaml *own, sk_job *job, sk_error *error)
{
    const sk_yaml *section = sk_given(root, "slurm");
    return add_sbatch_options(study, section, true, job, error) &&
           add_sbatch_options(study, sk_given(section, sk_job_kind_name(job->kind)), false, job, error) &&
           add_sbatch_options(study, own, false, job, error);
}

bool sk_check_training(const sk_study *study, sk_error *error)
{
    g_autofree char *help = sk_process_output(SK_CHOICES("python3", "-m", "stimkiln.train", "--help"), error);
    if (!help)
        return sk_fail_within(error, "training needs a python3 on the PATH that has PyTorch and stimkiln's package");
    g_autoptr(GArray) options = g_array_new(TRUE, TRUE, sizeof(sk_command_option));
    g_autoptr(GRegex) pattern = g_regex_new("^  (?:-\\w(?: \\S+)?, )?--([a-z0-9-]+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, help, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_array_append_vals(options, &(sk_command_option){sk_tree_keep(study->tree, g_match_info_fetch(match, 1))}, 1);
    for (guint i = 0; i < study->training_nodes->len; i++)
        if (!sk_find_option(study, study->training_nodes->pdata[i], "training", (sk_command_option *)options->data,
                            SK_CHOICES("help", "model", "output", "program", "regimen", "seed", "threads", "weights"),
                            SK_CHOICES("set"), error))
            return false;
    return true;
}
