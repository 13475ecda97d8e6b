#include "set/target.h"

#include "base/manifest.h"
#include "stimkiln/set.h"

void sk_target_write(sk_json_writer *index, const sk_luma_pool *target)
{
    sk_json_open_object(index, "equalisation_target");
    sk_json_integer(index, "objects", (int64_t)target->objects);
    sk_json_integer(index, "sum_of_means", (int64_t)target->sum_of_means);
    sk_json_integer(index, "sum_of_sds", (int64_t)target->sum_of_sds);
    sk_json_open_array(index, "histogram");
    for (size_t level = 0; level < G_N_ELEMENTS(target->histogram); level++)
        sk_json_integer(index, NULL, (int64_t)target->histogram[level]);
    sk_json_close_array(index);
    sk_json_close_object(index);
}

bool sk_target_read(const char *set_folder, sk_luma_pool *target, sk_error *error)
{
    g_autoptr(sk_manifest) manifest = sk_manifest_new();
    g_autoptr(sk_json) index = sk_index_read(set_folder, "set", manifest, NULL, error);
    if (!index)
        return false;
    const sk_json *stored = sk_json_get(index, "equalisation_target", yajl_t_object);
    const sk_json *histogram = sk_json_get(stored, "histogram", yajl_t_array);
    bool ok = histogram && histogram->u.array.len == G_N_ELEMENTS(target->histogram) &&
              sk_json_get_count(stored, "objects", &target->objects) && target->objects &&
              sk_json_get_count(stored, "sum_of_means", &target->sum_of_means) &&
              sk_json_get_count(stored, "sum_of_sds", &target->sum_of_sds);
    for (size_t level = 0; ok && level < G_N_ELEMENTS(target->histogram); level++)
        ok = sk_json_as_count(histogram->u.array.values[level], &target->histogram[level]);
    return ok || sk_bad_input(
                     error, "%s has no equalisation target. Name a set that was built from a recipe, with equalisation",
                     set_folder);
}
