#include "study/study.h"

#include <string.h>

#include "stimkiln/version.h"

static void free_product(void *item)
{
    sk_product *product = item;
    g_clear_pointer(&product->recipe, sk_recipe_free);
    g_ptr_array_unref(product->command);
    g_ptr_array_unref(product->needs);
    g_string_free(product->settings, TRUE);
    g_free(product);
}

static void free_job(void *job)
{
    g_ptr_array_unref(((sk_job *)job)->sbatch_options);
    g_free(job);
}

static const char *without_dash(const sk_study *study, const char *path)
{
    return *path == '-' ? sk_study_text(study, "./%s", path) : path;
}

sk_study *sk_study_new(const sk_study_options *options)
{
    sk_study *study = g_new(sk_study, 1);
    *study = (sk_study){options,
                        .tree = sk_tree_new(),
                        .products = g_ptr_array_new_with_free_func(free_product),
                        .jobs = g_ptr_array_new_with_free_func(free_job),
                        .sets = g_hash_table_new(g_str_hash, g_str_equal),
                        .files = g_hash_table_new(g_str_hash, g_str_equal),
                        .training_nodes = g_ptr_array_new()};
    char *folder = sk_tree_keep(study->tree, g_strdup(options->folder));
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
    study->folder = without_dash(study, folder);
    return study;
}

void sk_study_free(sk_study *study)
{
    g_ptr_array_unref(study->products);
    g_ptr_array_unref(study->jobs);
    g_hash_table_unref(study->sets);
    g_hash_table_unref(study->files);
    g_ptr_array_unref(study->training_nodes);
    sk_tree_free(study->tree);
    g_free(study);
}

const char *sk_study_text(const sk_study *study, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sk_tree_keep(study->tree, text);
}

const char *sk_job_kind_name(sk_job_kind kind)
{
    return (const char *const[]){"set", "experiment", "pretraining", "model", "report"}[kind];
}

sk_job *sk_study_add_job(sk_study *study, sk_job_kind kind, const char *subject, int part_count)
{
    sk_job *job = g_new(sk_job, 1);
    *job = (sk_job){kind,
                    subject ? sk_study_text(study, "%s:%s", sk_job_kind_name(kind), subject) : sk_job_kind_name(kind),
                    part_count, g_ptr_array_new()};
    g_ptr_array_add(study->jobs, job);
    return job;
}

static sk_product *add_product(sk_study *study, sk_product_kind kind, const char *path)
{
    sk_product *product = g_new(sk_product, 1);
    *product = (sk_product){kind, path, .command = g_ptr_array_new(), .settings = g_string_new(NULL),
                            .needs = g_ptr_array_new()};
    g_ptr_array_add(study->products, product);
    return product;
}

sk_product *sk_study_add_given(sk_study *study, sk_product_kind kind, const char *path)
{
    sk_product *product = kind == SK_GIVEN_FILE ? g_hash_table_lookup(study->files, path) : NULL;
    if (!product)
        product = add_product(study, kind, without_dash(study, path));
    if (kind == SK_GIVEN_FILE)
        g_hash_table_insert(study->files, (char *)path, product);
    return product;
}

sk_product *sk_study_add_made(sk_study *study, sk_product_kind kind, const char *name, sk_job *job, int part)
{
    sk_product *product = add_product(study, kind, sk_study_text(study, "%s/%s", study->folder, name));
    product->name = name;
    product->job = job;
    product->part = part;
    const char *program = study->options->program;
    const char *const *start = kind == SK_MADE_WEIGHTS
                                   ? SK_CHOICES("python3", "-m", "stimkiln.train", "--program", program)
                                   : SK_CHOICES(program, kind == SK_MADE_SET          ? "pack"
                                                         : kind == SK_MADE_EXPERIMENT ? "export"
                                                         : kind == SK_MADE_RUN        ? "eval"
                                                                                      : "report");
    for (const char *const *word = start; *word; word++)
        g_ptr_array_add(product->command, (char *)*word);
    g_ptr_array_add(product->command, "-o");
    g_ptr_array_add(product->command, (char *)product->path);
    /* Two builds of one version may compute differently, but days of training are not given up for that. */
    g_string_append(product->settings, kind == SK_MADE_WEIGHTS ? SK_VERSION : study->program_hash.text);
    return product;
}

void sk_product_add_setting(sk_product *product, const char *text)
{
    g_string_append_len(product->settings, text, (gssize)strlen(text) + 1);
}

void sk_product_add_word(sk_product *product, const char *word)
{
    g_ptr_array_add(product->command, (char *)word);
    sk_product_add_setting(product, word);
}

void sk_product_add_path(const sk_study *study, sk_product *product, const char *prefix, sk_product *need)
{
    g_ptr_array_add(product->command, (char *)sk_study_text(study, "%s%s", prefix, need->path));
    g_ptr_array_add(product->needs, need);
    sk_product_add_setting(product, prefix);
}

bool sk_product_has_trials(const sk_product *product)
{
    return product->kind == SK_MADE_RUN &&
           !g_ptr_array_find_with_equal_func(product->command, "--readout=none", g_str_equal, NULL);
}

sk_hash sk_study_fingerprint(const sk_study *study)
{
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    for (guint i = 0; i < study->products->len; i++) {
        const sk_product *product = sk_product_at(study->products, i);
        sk_hasher_add(hasher, product->settings->str, product->settings->len + 1);
        for (guint j = 0; j <= product->needs->len; j++) {
            const sk_product *named = j ? sk_product_at(product->needs, j - 1) : product;
            g_autofree char *name = named->name ? g_strdup(named->name) : g_path_get_basename(named->path);
            sk_hasher_add(hasher, name, strlen(name) + 1);
        }
    }
    return sk_hasher_result(hasher);
}
