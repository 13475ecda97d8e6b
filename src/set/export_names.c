#include "set/export_names.h"

#include <string.h>

#include "base/text.h"

GHashTable *sk_taken_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool take(GHashTable *taken, const char *name)
{
    return g_hash_table_add(taken, sk_fold_name(name));
}

char *sk_take_name(GHashTable *taken, const char *wanted)
{
    char *name = g_strdup(wanted);
    for (size_t number = 2; !take(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%zu", wanted, number);
    }
    return name;
}

/* By the rules of Windows too, where experiments are often run. */
static bool can_name_a_folder(const char *text)
{
    enum { LONGEST_BYTES = 200 };
    size_t length = strlen(text);
    for (const char *c = text; *c; c++)
        if (g_ascii_iscntrl(*c) || strchr("/\\:*?\"<>|", *c))
            return false;
    return length && length <= LONGEST_BYTES && !strchr(". ", text[0]) && !strchr(". ", text[length - 1]);
}

char **sk_folder_names(const char *const *texts, size_t count)
{
    static const char *const reserved[] = {SK_EXPORT_INDEX,   SK_EXPORT_STIMULI,     SK_EXPORT_MASKS,
                                           SK_EXPORT_CLASSES, SK_EXPORT_ATTRIBUTION, SK_EXPORT_MASK_FOLDER,
                                           "__MACOSX"};
    g_autoptr(GHashTable) taken = sk_taken_names_new();
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        take(taken, reserved[i]);
    char **names = g_new0(char *, count + 1);
    /* Safe texts go first, so that a made name never takes the place of one. */
    for (size_t i = 0; i < count; i++)
        if (can_name_a_folder(texts[i]) && take(taken, texts[i]))
            names[i] = g_strdup(texts[i]);
    for (size_t i = 0; i < count; i++)
        if (!names[i]) {
            g_autofree char *id = sk_make_id(texts[i]);
            names[i] = sk_take_name(taken, id);
        }
    return names;
}
