#include "base/text.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

int sk_compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int sk_find_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(names[i], name))
            return (int)i;
    return -1;
}

static GHashTable *fill_index(GHashTable *index, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sk_index_name(index, names[i], i);
    return index;
}

GHashTable *sk_index_names(const char *const *names, size_t count)
{
    return fill_index(g_hash_table_new(g_str_hash, g_str_equal), names, count);
}

/* NULL if there is nothing to compose. */
static char *compose(const char *name)
{
    return g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL) ? NULL
                                                                    : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
}

static guint composed_hash(const void *name)
{
    g_autofree char *composed = compose(name);
    return g_str_hash(composed ? composed : name);
}

static gboolean composed_equal(const void *a, const void *b)
{
    g_autofree char *first = compose(a), *second = compose(b);
    return g_str_equal(first ? first : a, second ? second : b);
}

GHashTable *sk_index_typed_names(const char *const *names, size_t count)
{
    return fill_index(g_hash_table_new(composed_hash, composed_equal), names, count);
}

void sk_index_name(GHashTable *index, const char *name, size_t position)
{
    g_hash_table_insert(index, (char *)name, GSIZE_TO_POINTER(position + 1));
}

ptrdiff_t sk_look_up(GHashTable *index, const char *name)
{
    return (ptrdiff_t)GPOINTER_TO_SIZE(g_hash_table_lookup(index, name)) - 1;
}

guint sk_caseless_hash(const void *id)
{
    guint hash = 0;
    for (const guint8 *c = id; *c; c++)
        hash = hash * 131 + (*c | 0x20U);
    return hash;
}

gboolean sk_caseless_equal(const void *a, const void *b)
{
    return !g_ascii_strcasecmp(a, b);
}

/* Of their beginnings, since the work is the product of the lengths. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { COMPARED = 64 };
    const size_t length = strnlen(b, COMPARED);
    size_t row[COMPARED + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a && row[0] < COMPARED; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, shifted);
        }
    }
    return row[length];
}

const char *sk_nearest_name(const char *const *names, size_t count, const char *typed)
{
    const char *nearest = NULL;
    size_t least = G_MAXSIZE;
    for (size_t i = 0; i < count; i++) {
        /* A name cut short, such as cutoff for cutoff_cpd, is nearer than its missing letters make it. */
        size_t distance = g_str_has_prefix(names[i], typed) ? 1 : edit_distance(typed, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

char *sk_make_id(const char *text)
{
    const size_t longest = 80; /* two IDs and an extension still make a file name */
    if (sk_is_id(text, longest))
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1), *ascii = g_str_to_ascii(valid, "C");
    g_strcanon(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return g_strdup_printf("%s%.*s_%.8s", g_ascii_isalpha(*ascii) ? "" : "n", (int)longest, ascii,
                           sk_hash_bytes(text, strlen(text)).text);
}

bool sk_is_id(const char *text, size_t longest)
{
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return g_ascii_isalpha(*text) && !text[length] && length <= longest;
}

char *sk_fold_name(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *lower = g_utf8_casefold(valid, -1);
    char *folded = g_strstrip(g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC));
    if (g_str_has_suffix(folded, "."))
        folded[strlen(folded) - 1] = '\0';
    return folded;
}

bool sk_parse_number(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value) && !strpbrk(text, "xX");
}
