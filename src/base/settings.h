/* What users set in the environment. */
#ifndef SK_BASE_SETTINGS_H
#define SK_BASE_SETTINGS_H

/* NULL if the variable is unset or empty. */
const char *sk_setting(const char *name);

/* A file in STIMKILN_CACHE, or in the user's cache folder. Free with g_free. */
char *sk_cache_path(const char *file);

#endif
