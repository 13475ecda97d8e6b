#include "set/deal.h"

#include <math.h>

enum { TRAIN, VALIDATION, SPLITS };

typedef struct {
    size_t scarcity; /* the number of objects in the smallest of its categories */
    uint64_t lot;
    GArray *objects; /* of size_t */
    bool for_validation;
} photograph;

typedef struct {
    size_t objects;
    size_t held_out, least_held_out, wanted_held_out, most_held_out;
    GArray *hands[SPLITS]; /* of size_t: its objects in each split */
} category;

typedef struct {
    const sk_recipe *recipe;
    const sk_objects *objects;
    size_t per_rendering[SPLITS]; /* images in each category */
    category *categories;
} dealer;

static void free_photograph(void *item)
{
    g_array_unref(((photograph *)item)->objects);
    g_free(item);
}

static int compare_photographs(const void *a, const void *b)
{
    const photograph *first = *(photograph *const *)a, *second = *(photograph *const *)b;
    if (first->scarcity != second->scarcity)
        return first->scarcity < second->scarcity ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

static GPtrArray *group_by_photograph(const sk_objects *objects, sk_random random)
{
    GPtrArray *photographs = g_ptr_array_new_with_free_func(free_photograph);
    g_autoptr(GHashTable) by_hash = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < objects->all->len; i++) {
        const char *hash = sk_objects_at(objects, i)->source_hash.text;
        photograph *own = g_hash_table_lookup(by_hash, hash);
        if (!own) {
            own = g_new(photograph, 1);
            *own = (photograph){SIZE_MAX, sk_random_child(random, hash).state,
                                g_array_new(FALSE, FALSE, sizeof(size_t)), false};
            g_hash_table_insert(by_hash, (char *)hash, own);
            g_ptr_array_add(photographs, own);
        }
        g_array_append_val(own->objects, i);
    }
    return photographs;
}

static category *category_of(const dealer *self, const photograph *one, guint index)
{
    return &self->categories[sk_objects_at(self->objects, g_array_index(one->objects, size_t, index))->category];
}

static size_t objects_needed(const dealer *self, int split)
{
    size_t repeats = (size_t)self->recipe->fine_tuning.repeats;
    return (self->per_rendering[split] + repeats - 1) / repeats;
}

static bool set_quotas(const dealer *self, sk_error *error)
{
    const size_t needed = objects_needed(self, TRAIN) + objects_needed(self, VALIDATION);
    const double share = (double)self->per_rendering[VALIDATION] /
                         (double)(self->per_rendering[TRAIN] + self->per_rendering[VALIDATION]);
    for (size_t i = 0; i < self->objects->all->len; i++)
        self->categories[sk_objects_at(self->objects, i)->category].objects++;
    for (guint i = 0; i < self->objects->categories->len; i++) {
        category *own = &self->categories[i];
        if (own->objects < needed)
            return sk_bad_input(
                error,
                "category '%s' has %zu objects, and fine_tuning needs %zu. Add sources, loosen the filters, lower "
                "images_per_category, or raise repeats",
                (char *)self->objects->categories->pdata[i], own->objects, needed);
        own->least_held_out = objects_needed(self, VALIDATION);
        own->most_held_out = own->objects - objects_needed(self, TRAIN);
        own->wanted_held_out = (size_t)lround(share * (double)own->objects);
        own->wanted_held_out = CLAMP(own->wanted_held_out, own->least_held_out, own->most_held_out);
    }
    return true;
}

/* At first a photograph is held out only if no category gets more than it wants. Then, for a category that still has
   too few, others may get more, as long as enough are left to train on. */
static void offer(const dealer *self, photograph *one, bool lenient)
{
    bool fits = true, helps = !lenient;
    for (guint i = 0; i < one->objects->len; i++) {
        category *own = category_of(self, one, i);
        helps |= own->held_out < own->least_held_out;
        fits &= ++own->held_out <= (lenient ? own->most_held_out : own->wanted_held_out);
    }
    one->for_validation = fits && helps;
    for (guint i = 0; !one->for_validation && i < one->objects->len; i++)
        category_of(self, one, i)->held_out--;
}

/* Scarce categories choose first, since the others have more photographs with which to make up their numbers. */
static void order_photographs(const dealer *self, GPtrArray *photographs)
{
    for (guint i = 0; i < photographs->len; i++) {
        photograph *one = photographs->pdata[i];
        for (guint j = 0; j < one->objects->len; j++)
            one->scarcity = MIN(one->scarcity, category_of(self, one, j)->objects);
    }
    g_ptr_array_sort(photographs, compare_photographs);
}

static bool split_photographs(const dealer *self, GPtrArray *photographs, sk_error *error)
{
    order_photographs(self, photographs);
    for (int lenient = 0; lenient <= 1; lenient++)
        for (guint i = 0; i < photographs->len; i++)
            if (!((photograph *)photographs->pdata[i])->for_validation)
                offer(self, photographs->pdata[i], lenient);
    for (guint i = 0; i < self->objects->categories->len; i++)
        if (self->categories[i].held_out < self->categories[i].least_held_out)
            return sk_bad_input(
                error,
                "the %zu objects of category '%s' are in too few photographs to be split for validation. Add "
                "objects, lower fine_tuning.images_per_category, or raise fine_tuning.repeats",
                self->categories[i].objects, (char *)self->objects->categories->pdata[i]);
    for (guint i = 0; i < photographs->len; i++) {
        const photograph *one = photographs->pdata[i];
        for (guint j = 0; j < one->objects->len; j++)
            g_array_append_vals(category_of(self, one, j)->hands[one->for_validation],
                                &g_array_index(one->objects, size_t, j), 1);
    }
    return true;
}

static int compare_objects(const void *a, const void *b, void *objects)
{
    uint64_t first = sk_objects_at(objects, *(const size_t *)a)->lot,
             second = sk_objects_at(objects, *(const size_t *)b)->lot;
    return (first > second) - (first < second);
}

static size_t condition_at(const sk_recipe *recipe, sk_rendering rendering, double position)
{
    const double *shares = recipe->fine_tuning.condition_shares[rendering.on_original];
    size_t found = 0;
    for (size_t i = 0; i < recipe->condition_count && position >= 0; position -= shares[i++])
        found = shares[i] > 1e-9 ? i : found;
    return found;
}

/* Objects go round the renderings in the order of their lots, and conditions take consecutive stretches of each. So one
   object more or less moves only those at the ends of a stretch. Each rendering rounds the stretches differently. */
static void deal_hand(const dealer *self, GArray *hand, int split, GArray *dealt)
{
    const sk_fine_tuning *settings = &self->recipe->fine_tuning;
    const size_t count = self->per_rendering[split];
    g_array_sort_with_data(hand, compare_objects, (void *)self->objects);
    for (size_t r = 0; r < settings->rendering_count; r++)
        for (size_t i = 0; i < count; i++) {
            double position = ((double)i + ((double)r + 0.5) / (double)settings->rendering_count) / (double)count;
            sk_dealt next = {g_array_index(hand, size_t, (r * count + i) % hand->len),
                             condition_at(self->recipe, settings->renderings[r], position), settings->renderings[r],
                             split == VALIDATION};
            g_array_append_val(dealt, next);
        }
}

static bool check_conditions_dealt(const sk_recipe *recipe, const GArray *dealt, sk_error *error)
{
    g_autofree bool *used = g_new0(bool, recipe->condition_count);
    for (guint i = 0; i < dealt->len; i++)
        used[g_array_index(dealt, sk_dealt, i).condition] = true;
    for (size_t i = 0; i < recipe->condition_count; i++)
        if (!used[i])
            return sk_bad_input(error,
                                "%s: condition %s gets no image. Raise its share or fine_tuning.images_per_category",
                                recipe->conditions[i].place, recipe->conditions[i].name);
    return true;
}

GArray *sk_deal(const sk_recipe *recipe, const sk_objects *objects, sk_random random, sk_error *error)
{
    const sk_fine_tuning *settings = &recipe->fine_tuning;
    const size_t per_rendering = (size_t)settings->images_per_category / settings->rendering_count;
    const size_t held_out = (size_t)lround(settings->validation * (double)per_rendering);
    if (held_out == per_rendering || (settings->validation > 0 && !held_out)) {
        sk_error_set(error, SK_BAD_INPUT,
                     "%zu images in each rendering cannot be split with a validation share of %g. Raise "
                     "fine_tuning.images_per_category, or change the share",
                     per_rendering, settings->validation);
        return NULL;
    }
    g_autoptr(GPtrArray) photographs = group_by_photograph(objects, random);
    g_autoptr(GPtrArray) hands = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree category *categories = g_new0(category, objects->categories->len);
    for (guint i = 0; i < objects->categories->len * SPLITS; i++)
        g_ptr_array_add(hands, categories[i / SPLITS].hands[i % SPLITS] = g_array_new(FALSE, FALSE, sizeof(size_t)));
    const dealer self = {recipe, objects, {per_rendering - held_out, held_out}, categories};
    if (!set_quotas(&self, error) || !split_photographs(&self, photographs, error))
        return NULL;
    g_autoptr(GArray) dealt = g_array_new(FALSE, FALSE, sizeof(sk_dealt));
    for (guint i = 0; i < hands->len; i++)
        deal_hand(&self, hands->pdata[i], (int)(i % SPLITS), dealt);
    return check_conditions_dealt(recipe, dealt, error) ? g_steal_pointer(&dealt) : NULL;
}
