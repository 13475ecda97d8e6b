#include "analysis/inputs.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/names.h"
#include "base/files.h"

static void input_free(void *item)
{
    sk_input *input = item;
    g_clear_pointer(&input->run, sk_run_close);
    g_free(input->unread_columns);
    g_free(input->experiment);
    g_free(input->trials);
    g_free(input->path);
    g_free(input);
}

static sk_input *add_input(GPtrArray *inputs, const char *path)
{
    sk_input *input = g_new0(sk_input, 1);
    input->path = g_strdup(path);
    g_ptr_array_add(inputs, input);
    return input;
}

static bool add_run(GPtrArray *inputs, const char *path, sk_error *error)
{
    sk_input *input = add_input(inputs, path);
    input->trials = g_build_filename(path, SK_RUN_TRIALS, NULL);
    input->run = sk_run_open(path, error);
    if (input->run)
        input->hash = sk_manifest_find(input->run->manifest, SK_RUN_TRIALS)->hash;
    return input->run;
}

static bool has_name(const char *path, const char *name)
{
    g_autofree char *base = g_path_get_basename(path);
    return g_str_equal(base, name);
}

static bool add_file(GPtrArray *inputs, const char *path, sk_error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *index = sk_path_beside(path, SK_RUN_INDEX);
    if ((has_name(path, SK_RUN_TRIALS) || has_name(path, SK_RUN_INDEX)) && g_file_test(index, G_FILE_TEST_EXISTS))
        return add_run(inputs, folder, error);
    uint64_t size = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    g_autofree char *name = g_path_get_basename(path);
    sk_input *input = add_input(inputs, path);
    input->trials = g_strdup(path);
    if (g_regex_match_simple("^[^_]+_[^_]+_session[-_][0-9]+\\.csv$", name, G_REGEX_RAW, 0))
        input->experiment = g_utf8_make_valid(name, (gssize)strcspn(name, "_"));
    return fd >= 0;
}

static bool is_table(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && !strchr(name, '/') &&
           (!g_ascii_strcasecmp(extension, ".csv") || !g_ascii_strcasecmp(extension, ".tsv"));
}

/* Outputs mark a run too, so that one which has lost its index is reported instead of left out. */
static bool add_folder(GPtrArray *inputs, const char *path, sk_error *error)
{
    g_autoptr(GPtrArray) files = sk_folder_files(path, error);
    g_autoptr(sk_names) runs = sk_names_new();
    guint before = inputs->len;
    if (!files)
        return false;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *file = g_build_filename(path, files->pdata[i], NULL);
        g_autofree char *folder = g_path_get_dirname(file);
        if (has_name(file, SK_RUN_INDEX) || has_name(file, SK_RUN_OUTPUTS))
            sk_names_number(runs, folder);
    }
    for (guint i = 0; i < runs->texts->len; i++)
        if (!add_run(inputs, runs->texts->pdata[i], error))
            return false;
    for (guint i = 0; !runs->texts->len && !sk_outdir_is_ours(path) && i < files->len; i++) {
        g_autofree char *file = g_build_filename(path, files->pdata[i], NULL);
        if (is_table(files->pdata[i]) && !add_file(inputs, file, error))
            return false;
    }
    return inputs->len > before ||
           sk_bad_input(error, "%s holds no run. Name a folder that `stimkiln eval` wrote, or tables of trials", path);
}

static bool add_paths(GPtrArray *inputs, const char *const *paths, size_t count, sk_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!(g_file_test(paths[i], G_FILE_TEST_IS_DIR) ? add_folder : add_file)(inputs, paths[i], error))
            return false;
    return true;
}

/* Only files of one size need be hashed to find the copies. Two runs may well give the same responses; what they say
   of themselves tells whether they are one. A table that is also marked as people's is theirs alone. */
static bool weed_copies(GPtrArray *inputs, sk_error *error)
{
    g_autofree struct stat *files = g_new0(struct stat, inputs->len);
    g_autofree bool *unwanted = g_new0(bool, inputs->len);
    for (guint i = 0; i < inputs->len; i++) {
        sk_input *second = inputs->pdata[i];
        if (stat(second->trials, &files[i]))
            return sk_fail_errno(error, "read", second->trials);
        for (guint j = 0; j < i; j++) {
            sk_input *first = inputs->pdata[j];
            if (files[i].st_size != files[j].st_size || (first->run && second->run))
                continue;
            if ((!*first->hash.text && !sk_hash_file(first->trials, &first->hash, error)) ||
                (!*second->hash.text && !sk_hash_file(second->trials, &second->hash, error)))
                return false;
            if (!g_str_equal(first->hash.text, second->hash.text))
                continue;
            unwanted[j] = second->human && !first->human && files[i].st_ino == files[j].st_ino;
            if (first->human == second->human)
                return sk_bad_input(error, "%s and %s hold the same trials, given twice. Leave one out", first->path,
                                    second->path);
        }
    }
    for (guint i = inputs->len; i--;)
        if (unwanted[i])
            g_ptr_array_remove_index(inputs, i);
    return true;
}

static int by_kind(const void *first, const void *second)
{
    const sk_input *a = *(sk_input *const *)first, *b = *(sk_input *const *)second;
    return (a->human ? 2 : !a->run) - (b->human ? 2 : !b->run);
}

GPtrArray *sk_find_inputs(const sk_report_options *options, sk_error *error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(input_free);
    if (!add_paths(inputs, options->inputs, options->input_count, error))
        return NULL;
    guint others = inputs->len;
    if (!add_paths(inputs, options->humans, options->human_count, error))
        return NULL;
    for (guint i = 0; i < inputs->len; i++) {
        sk_input *input = inputs->pdata[i];
        g_autofree char *name = g_path_get_basename(input->path);
        input->human = options->human_count ? i >= others : input->experiment && strstr(name, "_subject-");
        if (input->human && input->run) {
            sk_error_set(error, SK_BAD_INPUT, "%s is a network's run. --human takes tables", input->path);
            return NULL;
        }
    }
    if (!inputs->len)
        sk_error_set(error, SK_BAD_INPUT, "there is nothing to report on. Name runs or tables of trials");
    if (!inputs->len || !weed_copies(inputs, error))
        return NULL;
    g_ptr_array_sort(inputs, by_kind);
    return g_steal_pointer(&inputs);
}
