#include "sources/photograph_index.h"

#include <string.h>

#include "base/text.h"

enum { HASHES = 3, NAMES = 2, KEY_DIGITS = 16, MOST_LISTED_OBJECTS = 250000 };
#define NAME_MARK "@"
#define GAP_MARK "?"

/* Two files of one name may be different photographs, so names are never compared with each other. But a packed set
   knows a photograph only as the hash of its name, and that is compared with the names of files. */
struct sk_photograph_index {
    GHashTable *by_hash, *by_name;
};

sk_photograph_index *sk_photograph_index_new(void)
{
    sk_photograph_index *index = g_new(sk_photograph_index, 1);
    index->by_hash = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    index->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return index;
}

void sk_photograph_index_free(sk_photograph_index *index)
{
    g_hash_table_unref(index->by_hash);
    g_hash_table_unref(index->by_name);
    g_free(index);
}

sk_hash sk_hash_of_name(const char *name)
{
    g_autofree char *folded = sk_fold_name(name);
    return sk_hash_bytes(folded, strlen(folded));
}

/* The hashes, then those of the source's path and file name. What is unknown is empty. */
static void list_keys(const sk_set_object *object, sk_hash keys[HASHES + NAMES])
{
    const char *const hashes[HASHES] = {object->source_hash, object->file_hash, object->pixel_hash};
    const char *slash = strrchr(object->source, '/');
    for (int i = 0; i < HASHES; i++)
        g_strlcpy(keys[i].text, hashes[i] ? hashes[i] : "", sizeof keys[i].text);
    keys[HASHES] = *object->source ? sk_hash_of_name(object->source) : (sk_hash){""};
    keys[HASHES + 1] = slash ? sk_hash_of_name(slash + 1) : (sk_hash){""};
    for (int i = 0; i < HASHES + NAMES; i++)
        keys[i].text[KEY_DIGITS] = '\0'; /* enough to tell them apart, and checkpoints carry them */
}

void sk_photograph_index_add(sk_photograph_index *index, const sk_set *set)
{
    for (const sk_set_object *object = set->objects; object < set->objects + set->object_count; object++) {
        sk_hash keys[HASHES + NAMES];
        list_keys(object, keys);
        for (int i = 0; i < HASHES + NAMES; i++)
            if (*keys[i].text)
                g_hash_table_insert(i < HASHES ? index->by_hash : index->by_name, g_strdup(keys[i].text),
                                    g_strdup(object->id));
    }
}

char *sk_photograph_keys(const sk_set *set)
{
    if (set->object_count > MOST_LISTED_OBJECTS)
        return g_strdup(GAP_MARK);
    g_autoptr(sk_photograph_index) index = sk_photograph_index_new();
    sk_photograph_index_add(index, set);
    GString *list = g_string_new(sk_knows_photographs(set) ? "" : GAP_MARK);
    for (int names = 0; names < 2; names++) {
        GHashTableIter keys;
        g_hash_table_iter_init(&keys, names ? index->by_name : index->by_hash);
        for (void *key; g_hash_table_iter_next(&keys, &key, NULL);)
            g_string_append_printf(list, " %s%s", names ? NAME_MARK : "", (const char *)key);
    }
    return g_string_free(list, FALSE);
}

bool sk_photograph_keys_have_gaps(const char *keys)
{
    return strstr(keys, GAP_MARK);
}

void sk_photograph_index_add_keys(sk_photograph_index *index, const char *keys)
{
    for (size_t length; *(keys += strspn(keys, " ")); keys += length) {
        bool name = *keys == *NAME_MARK;
        length = (size_t)(strchrnul(keys, ' ') - keys);
        g_hash_table_insert(name ? index->by_name : index->by_hash, g_strndup(keys + name, length - name),
                            g_strdup(""));
    }
}

const char *sk_photograph_index_find(const sk_photograph_index *index, const sk_set_object *object)
{
    sk_hash keys[HASHES + NAMES];
    const char *found = NULL;
    list_keys(object, keys);
    for (int i = 0; !found && i < HASHES + NAMES; i++) {
        found = g_hash_table_lookup(index->by_hash, keys[i].text);
        found = found || i >= HASHES ? found : g_hash_table_lookup(index->by_name, keys[i].text);
    }
    return found;
}

bool sk_knows_photographs(const sk_set *set)
{
    for (const sk_set_object *object = set->objects; object < set->objects + set->object_count; object++)
        if (!*object->source && g_str_equal(object->source_hash, object->pixel_hash))
            return false;
    return true;
}
