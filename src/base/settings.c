#include "base/settings.h"

#include <glib.h>

const char *sk_setting(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

char *sk_cache_path(const char *file)
{
    const char *cache = sk_setting("STIMKILN_CACHE");
    return cache ? g_build_filename(cache, file, NULL)
                 : g_build_filename(g_get_user_cache_dir(), "stimkiln", file, NULL);
}
