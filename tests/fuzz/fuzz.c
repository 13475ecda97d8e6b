#include "fuzz.h"

#include <stdlib.h>

#include "base/files.h"

static char *folder;

static void remove_folder(void)
{
    sk_remove_tree(folder);
}

const char *fuzz_folder(void)
{
    if (!folder) {
        folder = g_dir_make_tmp("stimkiln-fuzz-XXXXXX", NULL);
        fuzz_require(folder);
        atexit(remove_folder);
    }
    return folder;
}

const char *fuzz_file(const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(fuzz_folder(), name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    fuzz_require(!g_mkdir_with_parents(parent, 0700));
    unlink(path); /* GLib 2.74 does not shorten a file that it writes in place */
    fuzz_require(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return g_intern_string(path);
}

bool fuzz_checked(const uint8_t *bytes, size_t size)
{
    sk_error error = {0};
    if (fuzz_one(bytes, size, &error))
        return true;
    if (error.status != SK_BAD_INPUT || !*error.message)
        g_error("refused with status %d and the message '%s'", error.status, error.message);
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_checked(bytes, size);
    return 0;
}
