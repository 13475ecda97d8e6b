#include "analysis/names.h"

#include "base/text.h"

sk_names *sk_names_new(void)
{
    sk_names *names = g_new(sk_names, 1);
    *names = (sk_names){g_ptr_array_new_with_free_func(g_free), sk_index_names(NULL, 0)};
    return names;
}

void sk_names_free(sk_names *names)
{
    g_hash_table_unref(names->numbers);
    g_ptr_array_unref(names->texts);
    g_free(names);
}

guint sk_names_number(sk_names *names, const char *text)
{
    ptrdiff_t known = sk_look_up(names->numbers, text);
    if (known >= 0)
        return (guint)known;
    char *copy = g_strdup(text);
    sk_index_name(names->numbers, copy, names->texts->len);
    g_ptr_array_add(names->texts, copy);
    return names->texts->len - 1;
}

bool sk_names_contain(const sk_names *names, const char *text)
{
    return g_hash_table_contains(names->numbers, text);
}

char *sk_names_list(const sk_names *names, guint most)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->texts->len, most); i++)
        g_string_append_printf(list, "%s'%s'", i ? ", " : "", (const char *)names->texts->pdata[i]);
    if (names->texts->len > most)
        g_string_append_printf(list, " and %u more", names->texts->len - most);
    return g_string_free(list, FALSE);
}
