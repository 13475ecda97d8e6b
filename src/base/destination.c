#include "base/destination.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/outfile.h"

/* These are mended by making them again, and a spreadsheet changes a table merely by saving it. An export, in contrast,
   may have been edited in order to be used. */
static bool is_made_again_if_edited(const char *kind)
{
    return g_strv_contains((const char *const[]){"set", "run", "report", NULL}, kind);
}

bool sk_destination_check(sk_destination *place, sk_error *error)
{
    if (!sk_marker_inspect(place->final, place->typed, place->kind, &place->earlier, error))
        return false;
    g_autofree const char **edited = (const char **)g_hash_table_get_keys_as_array(place->earlier.edited, NULL);
    return !*edited || is_made_again_if_edited(place->kind) ||
           sk_bad_input(error,
                        "%s holds %s, which has been changed since stimkiln wrote it and would be lost. Move it out or "
                        "delete it, or choose another -o",
                        place->typed, *edited);
}

bool sk_destination_save_edited(const sk_destination *place, sk_error *error)
{
    g_autofree const char **edited = (const char **)g_hash_table_get_keys_as_array(place->earlier.edited, NULL);
    g_autofree char *prefix = g_strconcat(place->final, "-edited", NULL);
    for (const char **name = edited; *name; name++) {
        g_autofree char *path = g_build_filename(place->final, *name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *copy = sk_file_keep_copy(path, prefix, error);
        if (!copy)
            return false;
        fprintf(stderr, "Note: %s had been changed in %s, and is kept as %s.\n", *name, place->typed, copy);
    }
    return true;
}

static bool is_mount_point(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat own, above;
    return !stat(path, &own) && S_ISDIR(own.st_mode) && !stat(parent, &above) && own.st_dev != above.st_dev;
}

bool sk_destination_find(const char *path, const char *kind, sk_destination *place, sk_error *error)
{
    *place = (sk_destination){.typed = g_strdup(path), .kind = g_strdup(kind)};
    if (!*place->typed)
        return sk_bad_input(error, "the output path is empty");
    g_autofree char *name = g_path_get_basename(place->typed);
    g_autofree char *parent = g_strndup(place->typed, g_strrstr(place->typed, name) - place->typed);
    if (*parent && !sk_make_folder(parent, error))
        return false;
    place->final = realpath(place->typed, NULL);
    if (!place->final) {
        g_autofree char *real_parent = realpath(*parent ? parent : ".", NULL);
        if (!real_parent)
            return sk_fail_errno(error, "find the folder of", place->typed);
        place->final = g_build_filename(real_parent, name, NULL);
    }
    if (g_file_test(place->final, G_FILE_TEST_IS_SYMLINK))
        return sk_bad_input(error, "-o %s is a link to something that is not there. Make that folder, or name it",
                            place->typed);
    g_autofree char *working = realpath(".", NULL);
    const bool is_working = g_strcmp0(working, place->final) == 0;
    return !(is_working || is_mount_point(place->final)) ||
           sk_bad_input(error, "-o %s is %s, which cannot be replaced. Name a folder inside it", place->typed,
                        is_working ? "the working folder" : "where a disk is mounted");
}

void sk_destination_clear(sk_destination *place)
{
    g_free(place->typed);
    g_free(place->final);
    g_free(place->kind);
    sk_inspection_clear(&place->earlier);
}
