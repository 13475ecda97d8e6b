#include "sources/source.h"

#include <string.h>

#include "base/text.h"

const sk_source_kind *const sk_source_kinds[] = {&sk_source_cutouts, NULL};

void sk_catalogue_add(sk_catalogue *catalogue, sk_candidate candidate)
{
    candidate.category = g_string_chunk_insert_const(catalogue->strings, candidate.category);
    candidate.name = g_string_chunk_insert(catalogue->strings, candidate.name);
    candidate.photograph = g_string_chunk_insert(catalogue->strings, candidate.photograph);
    g_array_append_val(catalogue->candidates, candidate);
}

char *sk_object_id(const char *category, const char *name)
{
    g_autofree char *joined = g_strconcat(category, "_", name, NULL);
    bool repeats_category = g_str_has_prefix(name, category) && g_ascii_isdigit(name[strlen(category)]);
    return sk_make_id(repeats_category ? name : joined);
}

char *sk_path_stem(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? g_strndup(path, (gsize)(dot - path)) : g_strdup(path);
}
