#include <stdio.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/installation.h"
#include "base/outdir.h"
#include "cli/commands.h"

enum { LARGEST_FILE_BYTES = 1 << 24 };

static const char *const starters[] = {"recipe.yaml", "study.yaml"};
/* Few enough that the study takes seconds. */
static const char *const samples[] = {"objects/bird", "objects/bus", "objects/cat", "objects/tree", "scenes"};

static bool is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static char *read_starter(const char *name, sk_error *error)
{
    g_autofree char *folder = sk_data_path("recipes/starter"), *path = g_build_filename(folder, name, NULL);
    return sk_file_read_text(path, LARGEST_FILE_BYTES, error);
}

static bool check_starter(const char *folder, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *wanted = read_starter(name, error);
    if (!wanted || !is_taken(path))
        return wanted;
    g_autofree char *found = sk_file_read_text(path, LARGEST_FILE_BYTES, error);
    return g_strcmp0(found, wanted) == 0 ||
           sk_bad_input(error, "%s is already there, so nothing was written. Move it, or choose another folder", path);
}

static bool write_starter(const char *folder, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = read_starter(name, error);
    return text && (is_taken(path) || sk_file_write(path, text, strlen(text), error));
}

static bool copy_samples(const char *subfolder, const sk_outdir *outdir, sk_error *error)
{
    g_autofree char *assets = sk_data_path("assets"), *origin = g_build_filename(assets, subfolder, NULL);
    g_autoptr(GPtrArray) files = sk_folder_files(origin, error);
    bool ok = files;
    for (guint i = 0; ok && i < files->len; i++) {
        g_autofree char *from = g_build_filename(origin, files->pdata[i], NULL);
        g_autofree char *to = g_build_filename(subfolder, files->pdata[i], NULL);
        GString content = {0};
        g_autofree char *bytes = content.str = sk_file_read(from, LARGEST_FILE_BYTES, &content.len, error);
        ok = bytes && sk_keep_going(error) && sk_outdir_write(outdir, to, &content, error);
    }
    return ok;
}

static bool write_samples(const char *folder, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, "samples", NULL);
    if (sk_outdir_is_ours(path)) { /* its images may have been edited since */
        g_autoptr(sk_outdir) earlier = sk_outdir_claim(path, "samples", &(sk_error){0});
        if (earlier)
            sk_outdir_accept(earlier, NULL);
        return true;
    }
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(path, "samples", error);
    bool ok = outdir;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(samples); i++)
        ok = copy_samples(samples[i], outdir, error);
    return ok && sk_outdir_commit(outdir, error);
}

/* Each part appears whole, after those that it names. A second call adds what a stopped one left out. */
static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *folder = arguments->operands[0];
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++)
        if (!check_starter(folder, starters[i], error))
            return false;
    if (!write_samples(folder, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++)
        if (!write_starter(folder, starters[i], error))
            return false;
    g_autofree char *quoted = g_shell_quote(folder);
    fprintf(stderr,
            "Wrote recipe.yaml, study.yaml and samples/. Their comments say where your own images go. To try them:\n\n"
            "    cd %s\n    stimkiln run study.yaml -o out\n",
            quoted);
    return true;
}

static const cli_option options[] = {{0}};

const cli_command cli_init = {
    "init", "DIR", "Start a project: a recipe and a study to edit, with sample images.", 1, 1, options, run};
