#include "analysis/inputs.h"

#include "analysis/names.h"
#include "base/files.h"

static void input_free(void *item)
{
    sk_input *input = item;
    g_clear_pointer(&input->run, sk_run_close);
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
    sk_input *input = add_input(inputs, path);
    input->trials = g_strdup(path);
    return sk_hash_file(path, &input->hash, error);
}

/* Outputs mark a run too, so that one which has lost its index is reported instead of left out. */
static bool add_folder(GPtrArray *inputs, const char *path, sk_error *error)
{
    g_autoptr(GPtrArray) files = sk_folder_files(path, error);
    g_autoptr(sk_names) runs = sk_names_new();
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
    return runs->texts->len ||
           sk_bad_input(error, "%s holds no run. Name a folder that `stimkiln eval` wrote, or a table of trials", path);
}

/* Two runs may well give the same responses; what they say of themselves tells whether they are one. */
static bool check_no_copies(const GPtrArray *inputs, sk_error *error)
{
    for (guint i = 0; i < inputs->len; i++)
        for (guint j = 0; j < i; j++) {
            const sk_input *first = inputs->pdata[j], *second = inputs->pdata[i];
            if (!(first->run && second->run) && g_str_equal(first->hash.text, second->hash.text))
                return sk_bad_input(error, "%s and %s hold the same trials, given twice. Leave one out", first->path,
                                    second->path);
        }
    return true;
}

GPtrArray *sk_find_inputs(const char *const *paths, size_t count, sk_error *error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(input_free);
    for (size_t i = 0; i < count; i++)
        if (!(g_file_test(paths[i], G_FILE_TEST_IS_DIR) ? add_folder : add_file)(inputs, paths[i], error))
            return NULL;
    return check_no_copies(inputs, error) ? g_steal_pointer(&inputs) : NULL;
}
