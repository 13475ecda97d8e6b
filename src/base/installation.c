#include "base/installation.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>

static char *own_folder(void)
{
    static const char anchor = 0;
    Dl_info unused;
    struct link_map *loaded = NULL;
    /* The loader has a name for a shared library, and none for the program. */
    const bool in_library = dladdr1(&anchor, &unused, (void **)&loaded, RTLD_DL_LINKMAP) && *loaded->l_name;
    g_autofree char *file = realpath(in_library ? loaded->l_name : "/proc/self/exe", NULL);
    return g_path_get_dirname(file ? file : ".");
}

static char *find(const char *in_build_folder, const char *in_prefix, const char *path)
{
    g_autofree char *folder = own_folder(), *prefix = g_path_get_dirname(folder);
    g_autofree char *built = g_build_filename(folder, in_build_folder, path, NULL);
    g_autofree char *data = g_build_filename(prefix, "share/stimkiln", NULL);
    const bool installed = !g_file_test(built, G_FILE_TEST_EXISTS) && g_file_test(data, G_FILE_TEST_IS_DIR);
    return installed ? g_build_filename(prefix, in_prefix, path, NULL) : g_steal_pointer(&built);
}

char *sk_module_path(const char *file)
{
    return find("", "lib/stimkiln", file);
}

char *sk_data_path(const char *path)
{
    return find("stimkiln-data", "share/stimkiln", path);
}
