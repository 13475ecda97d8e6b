#include "sources/filters.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const char *sk_verdict_key(sk_verdict verdict)
{
    static const char *const keys[SK_VERDICT_COUNT] = {
        "",         "include",    "exclude",       "crowds", "licences", "min_area",
        "max_area", "min_margin", "max_fragments", "avoid",  "damaged"};
    return keys[verdict];
}

typedef struct {
    const sk_texts *names;
    GHashTable *index;
    const sk_candidate **answered; /* for each name, the first candidate that had it */
    const char *ambiguous;         /* a name that stands for several objects or several files */
} roll;

struct sk_filters {
    roll include, exclude, licences;
    GHashTable *licences_met;
};

static roll new_roll(const sk_texts *names)
{
    return (roll){names, sk_index_typed_names(names->items, names->count), g_new0(const sk_candidate *, names->count)};
}

sk_filters *sk_filters_new(const sk_filter_settings *settings)
{
    sk_filters *filters = g_new(sk_filters, 1);
    *filters = (sk_filters){new_roll(&settings->include), new_roll(&settings->exclude), new_roll(&settings->licences),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    return filters;
}

void sk_filters_free(sk_filters *filters)
{
    const roll rolls[] = {filters->include, filters->exclude, filters->licences};
    for (size_t i = 0; i < G_N_ELEMENTS(rolls); i++) {
        g_hash_table_unref(rolls[i].index);
        g_free(rolls[i].answered);
    }
    g_hash_table_unref(filters->licences_met);
    g_free(filters);
}

static bool answers(const roll *list, const sk_candidate *candidate, const char *const *aliases, size_t count)
{
    bool any = false;
    for (size_t i = 0; list->names->count && i < count; i++) {
        ptrdiff_t found = aliases[i] ? sk_look_up(list->index, aliases[i]) : -1;
        any |= found >= 0;
        if (found >= 0 && !list->answered[found])
            list->answered[found] = candidate;
    }
    return any;
}

static bool is_listed(roll *list, const sk_candidate *candidate, const char *id)
{
    const char *file = candidate->photograph->credit.source, *slash = strrchr(file, '/');
    if (!answers(list, candidate, (const char *[]){id, candidate->name, file, slash ? slash + 1 : NULL}, 4))
        return false;
    const ptrdiff_t by_name = sk_look_up(list->index, candidate->name);
    const ptrdiff_t by_base = slash ? sk_look_up(list->index, slash + 1) : -1;
    if (by_name >= 0 && list->answered[by_name] != candidate)
        list->ambiguous = candidate->name;
    if (by_base >= 0 && !g_str_equal(list->answered[by_base]->photograph->credit.source, file))
        list->ambiguous = slash + 1;
    return true;
}

sk_verdict sk_judge_candidate(sk_filters *filters, const sk_candidate *candidate, const char *id)
{
    const sk_credit *credit = &candidate->photograph->credit;
    bool included = is_listed(&filters->include, candidate, id) || !filters->include.names->count;
    bool excluded = is_listed(&filters->exclude, candidate, id);
    bool licensed = answers(&filters->licences, candidate, (const char *[]){credit->licence, credit->licence_url}, 2) ||
                    !filters->licences.names->count;
    if (credit->licence && !licensed)
        g_hash_table_add(filters->licences_met, (char *)credit->licence);
    return !included                                                            ? SK_NOT_INCLUDED
           : excluded                                                           ? SK_EXCLUDED
           : candidate->is_crowd && candidate->source->crowds == SK_CROWDS_DROP ? SK_CROWD
           : !licensed                                                          ? SK_WRONG_LICENCE
                                                                                : SK_FIT;
}

static const char *first_unanswered(const roll *list)
{
    for (size_t i = 0; i < list->names->count; i++)
        if (!list->answered[i])
            return list->names->items[i];
    return NULL;
}

bool sk_filters_check(const sk_filters *filters, sk_error *error)
{
    const roll *const lists[] = {&filters->include, &filters->exclude};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i]->ambiguous)
            return sk_bad_input(error,
                                "%s names '%s', which is in several sources, categories or folders. Give the object's "
                                "ID or the file's path",
                                lists[i]->names->place, lists[i]->ambiguous);
        else if (first_unanswered(lists[i]))
            return sk_bad_input(
                error, "%s names '%s', which is no object ID, source_id or image file in the wanted categories",
                lists[i]->names->place, first_unanswered(lists[i]));
    if (!first_unanswered(&filters->licences))
        return true;
    guint count = 0;
    g_autofree char **met = (char **)g_hash_table_get_keys_as_array(filters->licences_met, &count);
    qsort(met, count, sizeof *met, sk_compare_strings);
    g_autofree char *others = g_strjoinv("; ", met);
    return sk_bad_input(error, "%s names '%s', which no object has. The other licences here are: %s",
                        filters->licences.names->place, first_unanswered(&filters->licences), count ? others : "none");
}

sk_verdict sk_judge_region(const sk_filter_settings *settings, const sk_region *region)
{
    if (region->area < (uint64_t)MAX(settings->min_area_px, 1))
        return SK_TOO_SMALL;
    if (settings->max_area_px && region->area > (uint64_t)settings->max_area_px)
        return SK_TOO_LARGE;
    if (sk_region_margin(region) < settings->min_margin_px)
        return SK_AT_BORDER;
    return settings->max_fragments && sk_region_fragments(region) > settings->max_fragments ? SK_FRAGMENTED : SK_FIT;
}

bool sk_filters_regions(const sk_filter_settings *settings)
{
    return settings->min_area_px > 1 || settings->max_area_px || settings->min_margin_px || settings->max_fragments;
}
