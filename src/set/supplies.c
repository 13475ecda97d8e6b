#include "set/supplies.h"

#include "image/codec.h"
#include "image/power.h"

static bool add_shelf(sk_stores *stores, sk_shelf_request request, sk_error *error)
{
    const sk_path *folder = request.folder ? request.folder : &stores->scenes->settings->from;
    g_autoptr(GPtrArray) files =
        request.folder ? sk_folder_images(folder->actual, error) : g_ptr_array_ref(stores->scenes->names);
    if (!files)
        return sk_fail_within(error, "%s", folder->place);
    g_ptr_array_add(stores->shelves, sk_shelf_new(request, folder->actual, files));
    return true;
}

static bool issue_tickets(sk_stores *stores, const sk_recipe *recipe, const char *place, sk_error *error)
{
    if (recipe->fine_tuning.images_per_category)
        return sk_bad_input(error,
                            "%s: occluders from the set's own objects would carry them from one split into the other. "
                            "Give a folder as from",
                            place);
    if (stores->objects->categories->len < 2)
        return sk_bad_input(error, "%s: occluders come from other categories, and there is one. Give a folder as from",
                            place);
    stores->tickets = g_new(uint64_t, stores->objects->all->len);
    for (guint i = 0; i < stores->objects->all->len; i++)
        stores->tickets[i] = sk_ticket(sk_objects_at(stores->objects, i)->id);
    return true;
}

bool sk_stores_open(sk_stores *stores, const sk_recipe *recipe, const sk_objects *objects, const sk_scenes *scenes,
                    sk_error *error)
{
    *stores = (sk_stores){objects, scenes, g_ptr_array_new_with_free_func((GDestroyNotify)sk_shelf_free),
                          .powers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sk_power_free)};
    for (const sk_condition *condition = recipe->conditions; condition < recipe->conditions + recipe->condition_count;
         condition++)
        for (const sk_step *step = condition->steps; step < condition->steps + condition->step_count; step++) {
            if (!step->op->shelf)
                continue;
            const sk_shelf_request request = step->op->shelf(step->settings);
            if (request.load ? !sk_shelf_find(stores->shelves, request) && !add_shelf(stores, request, error)
                             : !stores->tickets && !issue_tickets(stores, recipe, condition->place, error))
                return false;
        }
    return true;
}

void sk_stores_clear(sk_stores *stores)
{
    g_clear_pointer(&stores->shelves, g_ptr_array_unref);
    g_clear_pointer(&stores->powers, g_hash_table_unref);
    g_clear_pointer(&stores->tickets, g_free);
}

static bool other_object(const void *context, size_t own, sk_random random, int channels, sk_cutout *cutout,
                         const char **id, sk_error *error)
{
    const sk_stores *stores = context;
    const size_t category = sk_objects_at(stores->objects, own)->category;
    uint64_t lowest = UINT64_MAX;
    size_t winner = own;
    for (size_t i = 0; i < stores->objects->all->len; i++) {
        const uint64_t lot = sk_lot(stores->tickets[i], random);
        if (lot <= lowest && sk_objects_at(stores->objects, i)->category != category) {
            lowest = lot;
            winner = i;
        }
    }
    *id = sk_objects_at(stores->objects, winner)->id;
    return sk_object_load(stores->objects, winner, channels, NULL, cutout, error);
}

static sk_shared_picture *photograph(const void *stores, size_t object, int size_px, sk_region *region, sk_error *error)
{
    return sk_object_photograph(((const sk_stores *)stores)->objects, object, size_px, region, error);
}

sk_supplies sk_stores_supply(const sk_stores *stores)
{
    return (sk_supplies){
        sk_scenes_supply(stores->scenes), stores->shelves, stores->powers, stores, other_object, photograph};
}
