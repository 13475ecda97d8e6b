#include "sources/catalogue.h"

#include "base/text.h"
#include "sources/credits.h"

sk_catalogue *sk_catalogue_new(const sk_texts *wanted, bool skips_damage, int threads)
{
    sk_catalogue *catalogue = g_new(sk_catalogue, 1);
    *catalogue = (sk_catalogue){.candidates = g_array_new(FALSE, FALSE, sizeof(sk_candidate)),
                                .photographs = g_ptr_array_new_with_free_func(g_free),
                                .strings = g_string_chunk_new(1 << 16),
                                .found = sk_index_typed_names(NULL, 0),
                                .wanted = sk_index_typed_names(wanted->items, wanted->count),
                                .skips_damage = skips_damage,
                                .skipped = g_ptr_array_new_with_free_func(g_free),
                                .threads = threads,
                                .labels = g_hash_table_new(g_str_hash, g_str_equal)};
    return catalogue;
}

void sk_catalogue_free(sk_catalogue *catalogue)
{
    g_array_unref(catalogue->candidates);
    g_ptr_array_unref(catalogue->photographs);
    g_ptr_array_unref(catalogue->skipped);
    g_hash_table_unref(catalogue->found);
    g_hash_table_unref(catalogue->labels);
    g_hash_table_unref(catalogue->wanted);
    g_string_chunk_free(catalogue->strings);
    g_free(catalogue);
}

const char *sk_catalogue_text(sk_catalogue *catalogue, const char *text)
{
    return text ? g_string_chunk_insert(catalogue->strings, text) : NULL;
}

static const char *shared_text(sk_catalogue *catalogue, const char *text)
{
    return text ? g_string_chunk_insert_const(catalogue->strings, text) : NULL;
}

static bool allows(GHashTable *names, const char *name)
{
    return !g_hash_table_size(names) || g_hash_table_contains(names, name);
}

const char *sk_catalogue_category(sk_catalogue *catalogue, const sk_source *source, const char *label,
                                  const char *full_name)
{
    ptrdiff_t renamed = full_name ? sk_look_up(catalogue->renamed, full_name) : -1;
    renamed = renamed >= 0 ? renamed : sk_look_up(catalogue->renamed, label);
    char *category = (char *)shared_text(catalogue, renamed >= 0 ? source->rename.values[renamed] : label);
    g_hash_table_insert(catalogue->labels, (char *)shared_text(catalogue, label), category);
    if (full_name)
        g_hash_table_insert(catalogue->labels, (char *)shared_text(catalogue, full_name), category);
    if (!allows(catalogue->allowed, category))
        return NULL;
    g_hash_table_add(catalogue->found, category);
    return allows(catalogue->wanted, category) ? category : NULL;
}

static sk_credit keep_credit(sk_catalogue *catalogue, sk_credit credit)
{
    return (sk_credit){sk_catalogue_text(catalogue, credit.source), shared_text(catalogue, credit.licence),
                       shared_text(catalogue, credit.licence_url), sk_catalogue_text(catalogue, credit.url)};
}

const sk_photograph *sk_catalogue_photograph(sk_catalogue *catalogue, sk_photograph photograph)
{
    photograph.folder = shared_text(catalogue, photograph.folder);
    photograph.credit = keep_credit(catalogue, photograph.credit);
    photograph.mask = sk_catalogue_text(catalogue, photograph.mask);
    photograph.instances = sk_catalogue_text(catalogue, photograph.instances);
    sk_photograph *kept = g_memdup2(&photograph, sizeof photograph);
    g_ptr_array_add(catalogue->photographs, kept);
    return kept;
}

void sk_catalogue_add(sk_catalogue *catalogue, sk_candidate candidate)
{
    candidate.name = sk_catalogue_text(catalogue, candidate.name);
    g_array_append_val(catalogue->candidates, candidate);
}

bool sk_catalogue_tolerate(sk_catalogue *catalogue, const char *damage, sk_error *error)
{
    g_ptr_array_add(catalogue->skipped, g_strdup(damage));
    return catalogue->skips_damage ||
           sk_bad_input(error, "%s. To leave out whatever is damaged, set objects.damaged: skip", damage);
}

/* A slip in a label would otherwise go unnoticed, and change what the set holds. */
static bool check_known(const sk_texts *names, GList *(*get_known)(GHashTable *), GHashTable *labels, sk_error *error)
{
    g_autoptr(GList) list = g_list_sort(get_known(labels), (GCompareFunc)g_strcmp0);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const GList *item = list; item; item = item->next)
        g_ptr_array_add(known, item->data);
    const char *const *texts = (const char *const *)known->pdata;
    g_autoptr(GHashTable) index = sk_index_typed_names(texts, known->len);
    for (size_t i = 0; i < names->count; i++)
        if (sk_look_up(index, names->items[i]) < 0)
            return sk_bad_input(error, "%s names '%s', which this source does not have. The nearest is '%s'",
                                names->place, names->items[i],
                                known->len ? sk_nearest_name(texts, known->len, names->items[i]) : "");
    return true;
}

static bool add_credits(sk_catalogue *catalogue, const sk_source *source, guint first, sk_error *error)
{
    if (!source->credits.actual && !source->licence)
        return true;
    g_autoptr(sk_credits) credits = sk_credits_read(&source->credits, source->licence, error);
    for (guint i = first; credits && i < catalogue->photographs->len; i++) {
        sk_photograph *photograph = catalogue->photographs->pdata[i];
        const char *original = NULL;
        if (!*photograph->credit.source) /* its fault is told if it is needed */
            continue;
        if (!sk_credits_apply(credits, &photograph->credit, &original, error))
            return false;
        photograph->credit = keep_credit(catalogue, photograph->credit);
        photograph->original = shared_text(catalogue, original);
    }
    return credits != NULL;
}

bool sk_catalogue_list(sk_catalogue *catalogue, const sk_source *source, sk_error *error)
{
    const guint first = catalogue->photographs->len;
    g_hash_table_remove_all(catalogue->labels);
    g_autoptr(GHashTable) allowed = sk_index_typed_names(source->categories.items, source->categories.count);
    g_autoptr(GHashTable) renamed = sk_index_typed_names(source->rename.items, source->rename.count);
    catalogue->allowed = allowed;
    catalogue->renamed = renamed;
    if (!source->kind->list(source, catalogue, error))
        return sk_fail_within(error, "%s", source->path.place);
    return check_known(&source->rename, g_hash_table_get_keys, catalogue->labels, error) &&
           check_known(&source->categories, g_hash_table_get_values, catalogue->labels, error) &&
           add_credits(catalogue, source, first, error);
}
