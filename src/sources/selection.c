/* Choosing objects. Each candidate draws a lot by its ID, and each category takes the lowest that pass the filters. So
   only those need be looked at, and leaving one out changes no other. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "sources/objects.h"

enum { WAVE = 16384, LARGEST_GROUP = 16, CENSUS_LIMIT = 20000, COST_OF_DECODING = 50, MAX_CATEGORY_BYTES = 500 };

typedef struct {
    const sk_candidate *candidate;
    const char *id;
    size_t category;
    uint64_t lot;
} entry;

/* Reports take such names for one, and some disks too. */
static bool check_category_names(const GPtrArray *categories, sk_error *error)
{
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < categories->len; i++) {
        char *name = categories->pdata[i];
        if (!*name || strlen(name) > MAX_CATEGORY_BYTES || !g_utf8_validate(name, -1, NULL))
            return sk_bad_input(error, "a category's name must be UTF-8 text of 1 to %d bytes, unlike '%.60s'",
                                MAX_CATEGORY_BYTES, name);
        g_autofree char *key = sk_fold_name(name);
        const char *twin = g_hash_table_lookup(folded, key);
        if (twin)
            return sk_bad_input(error,
                                "the categories '%s' and '%s' differ only in case or form. Merge them or tell them "
                                "apart with the source's rename",
                                twin, name);
        g_hash_table_insert(folded, g_steal_pointer(&key), name);
    }
    return true;
}

static bool choose_categories(sk_objects *objects, sk_error *error)
{
    const sk_texts *wanted = &objects->request.settings->categories;
    const GArray *candidates = objects->catalogue->candidates;
    guint count = 0;
    g_autofree const char **found = (const char **)g_hash_table_get_keys_as_array(objects->catalogue->found, &count);
    qsort(found, count, sizeof *found, sk_compare_strings);
    for (size_t i = 0; i < wanted->count; i++) {
        if (!g_hash_table_contains(objects->catalogue->found, wanted->items[i]))
            return sk_bad_input(error, "%s names '%s', which no source has. The nearest is '%s'", wanted->place,
                                wanted->items[i], count ? sk_nearest_name(found, count, wanted->items[i]) : "");
        g_ptr_array_add(objects->categories, (char *)wanted->items[i]);
    }
    g_autoptr(GHashTable) offered = sk_index_typed_names(NULL, 0);
    for (guint i = 0; !wanted->count && i < candidates->len; i++)
        g_hash_table_add(offered, (char *)g_array_index(candidates, sk_candidate, i).category);
    for (guint i = 0; i < count; i++)
        if (g_hash_table_contains(offered, found[i]))
            g_ptr_array_add(objects->categories, (char *)found[i]);
    return objects->categories->len ? check_category_names(objects->categories, error)
                                    : sk_bad_input(error, "the sources hold no objects");
}

/* Two sources may use one name, and two names may differ only in case. The later then gets a number. */
static const char *assign_id(sk_objects *objects, const sk_candidate *candidate, GHashTable *owners, sk_error *error)
{
    g_autofree char *plain = sk_object_id(candidate->category, candidate->name), *id = g_strdup(plain);
    int number = 1;
    for (const sk_candidate *owner; (owner = g_hash_table_lookup(owners, id));) {
        if (owner->source == candidate->source && owner->category == candidate->category &&
            g_str_equal(owner->name, candidate->name)) {
            sk_error_set(error, SK_BAD_INPUT,
                         "%s: '%s' is there twice, for %s and %s, and both would be object %s. Rename one",
                         candidate->source->path.actual, candidate->name, owner->photograph->credit.source,
                         candidate->photograph->credit.source, id);
            return NULL;
        }
        g_free(id);
        id = g_strdup_printf("%s_n%d", plain, ++number);
    }
    const char *kept = sk_catalogue_text(objects->catalogue, id);
    g_hash_table_insert(owners, (char *)kept, (void *)candidate);
    return kept;
}

static int compare_lots(const void *a, const void *b)
{
    const entry *first = a, *second = b;
    if (first->category != second->category)
        return first->category < second->category ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

/* Queues the candidates that the catalogue alone does not rule out, by category and lot. */
static bool queue_candidates(sk_objects *objects, GArray *queue, sk_error *error)
{
    const GArray *candidates = objects->catalogue->candidates;
    g_autoptr(GHashTable) categories =
        sk_index_typed_names((const char *const *)objects->categories->pdata, objects->categories->len);
    g_autoptr(GHashTable) owners = g_hash_table_new(sk_caseless_hash, sk_caseless_equal);
    g_autoptr(sk_filters) filters = sk_filters_new(&objects->request.settings->filters);
    for (guint i = 0; i < candidates->len; i++) {
        const sk_candidate *candidate = &g_array_index(candidates, sk_candidate, i);
        const char *id = assign_id(objects, candidate, owners, error);
        if (!id)
            return false;
        sk_verdict verdict = sk_judge_candidate(filters, candidate, id);
        entry next = {candidate, id, (size_t)sk_look_up(categories, candidate->category),
                      sk_random_child(objects->request.random, id).state};
        if (verdict == SK_FIT)
            g_array_append_val(queue, next);
        else
            objects->verdicts[verdict]++;
    }
    g_array_sort(queue, compare_lots);
    return sk_filters_check(filters, error);
}

typedef struct {
    sk_object object;
    sk_verdict verdict;
    char *damage;
} trial;

typedef struct {
    sk_objects *objects;
    GPtrArray *groups; /* each of some trials with one photograph, which a thread then decodes once */
} wave;

static void clear_trial(void *item)
{
    sk_cutout_clear(&((trial *)item)->object.kept);
    g_free(((trial *)item)->damage);
}

static bool try_candidate(sk_objects *objects, trial *one, sk_error *error)
{
    if (sk_object_examine(objects, &one->object, &one->verdict, error))
        return true;
    one->verdict = SK_DAMAGED;
    one->damage = g_strdup_printf("object %s: %s", one->object.id, error->message);
    return error->status == SK_BAD_INPUT;
}

static bool try_group(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const wave *job = context;
    const GPtrArray *group = job->groups->pdata[index];
    bool ok = true;
    for (guint i = 0; ok && i < group->len; i++) {
        trial *one = group->pdata[i];
        one->object.shares_photograph = group->len > 2; /* decoding one object's part takes about half as long */
        ok = try_candidate(job->objects, one, error);
        one->object.shares_photograph = false;
    }
    return ok;
}

static GPtrArray *group_trials(const GArray *trials)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < trials->len; i++) {
        trial *one = &g_array_index(trials, trial, i);
        GPtrArray *group = g_hash_table_lookup(latest, one->object.candidate->photograph);
        if (!group || group->len == LARGEST_GROUP) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(latest, (void *)one->object.candidate->photograph, group);
        }
        g_ptr_array_add(group, one);
    }
    return groups;
}

typedef struct {
    size_t next, end; /* in the queue */
    size_t taken;
} progress;

static bool run_wave(sk_objects *objects, GArray *trials, progress *categories, sk_error *error)
{
    g_autoptr(GPtrArray) groups = group_trials(trials);
    if (!sk_parallel_for("Reading photographs", groups->len, objects->request.threads, try_group,
                         &(wave){objects, groups}, error))
        return false;
    for (guint i = 0; i < trials->len; i++) {
        trial *one = &g_array_index(trials, trial, i);
        objects->verdicts[one->verdict]++;
        if (one->damage && !sk_catalogue_tolerate(objects->catalogue, one->damage, error))
            return false;
        if (one->verdict != SK_FIT)
            continue;
        categories[one->object.category].taken++;
        g_array_append_val(objects->all, one->object);
        one->object.kept = (sk_cutout){0};
    }
    return true;
}

/* A wave holds no more than would fill each category, so all that pass are taken. */
static bool take_objects(sk_objects *objects, const GArray *queue, progress *categories, sk_error *error)
{
    const int limit = objects->request.settings->per_category ? objects->request.settings->per_category
                                                              : objects->request.most_per_category;
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(trial));
    g_array_set_clear_func(trials, clear_trial);
    do {
        g_array_set_size(trials, 0);
        for (progress *own = categories; own < categories + objects->categories->len; own++)
            for (size_t hoped = own->taken;
                 own->next < own->end && (!limit || hoped < (size_t)limit) && trials->len < WAVE; hoped++) {
                const entry *next = &g_array_index(queue, entry, own->next++);
                g_array_append_vals(trials, &(trial){{next->candidate, next->id, next->category, next->lot}}, 1);
            }
        if (!run_wave(objects, trials, categories, error))
            return false;
    } while (trials->len);
    return true;
}

typedef struct {
    const sk_filter_settings *filters;
    GPtrArray *candidates;
    atomic_size_t verdicts[SK_VERDICT_COUNT];
} census;

static bool count_candidate(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    census *job = context;
    const sk_candidate *candidate = job->candidates->pdata[index];
    g_auto(sk_specimen) specimen = {0};
    bool sound = candidate->source->kind->locate(candidate, &specimen, error);
    atomic_fetch_add(&job->verdicts[sound ? sk_judge_region(job->filters, &specimen.region) : SK_DAMAGED], 1);
    return sound || error->status == SK_BAD_INPUT;
}

/* Where it is cheap, the candidates that were not needed are judged too, so that the filters' counts are of all. */
static bool count_the_rest(sk_objects *objects, const GArray *queue, const progress *categories, sk_error *error)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    census job = {&objects->request.settings->filters, rest, {0}};
    size_t cost = 0;
    for (const progress *own = categories; own < categories + objects->categories->len; own++)
        for (size_t i = own->next; i < own->end; i++) {
            const sk_candidate *candidate = g_array_index(queue, entry, i).candidate;
            cost += candidate->source->kind->locates_quickly ? 1 : COST_OF_DECODING;
            if (!sk_filters_regions(job.filters) || objects->request.settings->avoid.count || cost > CENSUS_LIMIT)
                return true;
            g_ptr_array_add(rest, (void *)candidate);
        }
    if (!sk_parallel_for("Counting", rest->len, objects->request.threads, count_candidate, &job, error))
        return false;
    for (sk_verdict verdict = 0; verdict < SK_DAMAGED; verdict++) /* damage to what is not needed removes nothing */
        objects->verdicts[verdict] += job.verdicts[verdict];
    return true;
}

char *sk_objects_account(const sk_objects *objects)
{
    GString *text = g_string_new(NULL);
    size_t judged = objects->verdicts[SK_FIT];
    g_string_printf(text, "Took %u of %u objects", objects->all->len, objects->catalogue->candidates->len);
    for (sk_verdict verdict = SK_FIT + 1; verdict < SK_VERDICT_COUNT; verdict++) {
        if (objects->verdicts[verdict] || (verdict == SK_AVOIDED && objects->request.settings->avoid.count))
            g_string_append_printf(text, "%s %zu by %s", !strchr(text->str, ';') ? "; removed" : ",",
                                   objects->verdicts[verdict], sk_verdict_key(verdict));
        judged += objects->verdicts[verdict];
    }
    if (judged < objects->catalogue->candidates->len)
        g_string_append_printf(text, "; %zu were not needed and not looked at",
                               objects->catalogue->candidates->len - judged);
    return g_string_free(text, FALSE);
}

/* When the recipe names no categories and no count, one that the filters empty is dropped. */
static bool check_counts(sk_objects *objects, const progress *categories, sk_error *error)
{
    const sk_object_settings *settings = objects->request.settings;
    const size_t needed = (size_t)MAX(settings->per_category, settings->categories.count || !objects->all->len);
    g_autoptr(GString) shortfalls = g_string_new(NULL);
    g_autofree size_t *renumbered = g_new(size_t, objects->categories->len);
    guint kept = 0;
    for (guint i = 0; i < objects->categories->len; i++) {
        if (categories[i].taken < needed && shortfalls->len < 800)
            g_string_append_printf(shortfalls, "%s'%s' has %zu", shortfalls->len ? ", " : "",
                                   (char *)objects->categories->pdata[i], categories[i].taken);
        objects->categories->pdata[renumbered[i] = kept] = objects->categories->pdata[i];
        kept += categories[i].taken > 0;
    }
    g_ptr_array_set_size(objects->categories, (int)kept);
    for (guint i = 0; i < objects->all->len; i++) {
        sk_object *object = &g_array_index(objects->all, sk_object, i);
        object->category = renumbered[object->category];
    }
    g_autofree char *account = sk_objects_account(objects);
    return !shortfalls->len ||
           sk_bad_input(error,
                        "each category needs %zu object%s, but %s. Add sources, loosen the filters, or lower "
                        "objects.per_category.\n%s",
                        needed, needed == 1 ? "" : "s", shortfalls->str, account);
}

/* One file is one photograph, even if only some of its sources give that a name. */
static void unify_photographs(GArray *all)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < all->len; i++) {
            sk_object *object = &g_array_index(all, sk_object, i);
            const sk_object *first = g_hash_table_lookup(named, object->file_hash.text);
            if (first)
                object->source_hash = first->source_hash;
            else if (object->goes_by_name)
                g_hash_table_insert(named, object->file_hash.text, object);
        }
}

static bool check_sources_differ(const GArray *all, sk_error *error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < all->len; i++) {
        const sk_object *object = &g_array_index(all, sk_object, i);
        g_autofree char *key = g_strconcat(object->file_hash.text, object->region_hash.text, NULL);
        const sk_object *twin = g_hash_table_lookup(seen, key);
        if (twin && twin->candidate->source != object->candidate->source)
            return sk_bad_input(
                error,
                "%s: objects %s and %s are the same mask of %s, from two sources. Give the sources different "
                "categories, or exclude one",
                object->candidate->source->path.place, twin->id, object->id,
                object->candidate->photograph->credit.source);
        g_hash_table_insert(seen, g_steal_pointer(&key), (void *)object);
    }
    return true;
}

static int compare_places(const void *a, const void *b)
{
    const sk_object *first = a, *second = b;
    if (first->category != second->category)
        return first->category < second->category ? -1 : 1;
    return strverscmp(first->id, second->id);
}

static bool select_objects(sk_objects *objects, sk_error *error)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(entry));
    if (!choose_categories(objects, error) || !queue_candidates(objects, queue, error))
        return false;
    g_autofree progress *categories = g_new0(progress, objects->categories->len);
    for (guint i = queue->len; i-- > 0;) {
        progress *own = &categories[g_array_index(queue, entry, i).category];
        *own = (progress){i, MAX(own->end, i + 1), 0};
    }
    bool ok = take_objects(objects, queue, categories, error) && count_the_rest(objects, queue, categories, error) &&
              check_counts(objects, categories, error);
    g_array_sort(objects->all, compare_places);
    unify_photographs(objects->all);
    return ok && check_sources_differ(objects->all, error);
}

sk_objects *sk_objects_open(sk_object_request request, sk_error *error)
{
    const sk_object_settings *settings = request.settings;
    g_autoptr(sk_objects) objects = g_new0(sk_objects, 1);
    objects->request = request;
    objects->catalogue = sk_catalogue_new(&settings->categories, settings->damaged == SK_DAMAGE_SKIP, request.threads);
    objects->pictures = sk_pictures_new(request.threads);
    objects->categories = g_ptr_array_new();
    objects->all = g_array_new(FALSE, FALSE, sizeof(sk_object));
    for (size_t i = 0; i < settings->source_count; i++)
        if (!sk_catalogue_list(objects->catalogue, &settings->sources[i], error))
            return NULL;
    return select_objects(objects, error) ? g_steal_pointer(&objects) : NULL;
}

void sk_objects_free(sk_objects *objects)
{
    for (guint i = 0; i < objects->all->len; i++)
        sk_cutout_clear(&g_array_index(objects->all, sk_object, i).kept);
    g_array_unref(objects->all);
    g_ptr_array_unref(objects->categories);
    sk_pictures_free(objects->pictures);
    sk_catalogue_free(objects->catalogue);
    g_free(objects);
}
