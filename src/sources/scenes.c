#include "sources/scenes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "image/codec.h"
#include "image/moments.h"
#include "image/resize.h"

enum { RANKING_PX = 700 }; /* CE and SC have fields fixed in pixels, so a scene scores the same for any canvas */

/* Every scene draws a lot by its name, and the lowest wins: another scene joining in changes few draws. */
static int compare_name_lots(const void *a, const void *b, void *random)
{
    uint64_t first = sk_random_child(*(sk_random *)random, *(const char *const *)a).state;
    uint64_t second = sk_random_child(*(sk_random *)random, *(const char *const *)b).state;
    return (first > second) - (first < second);
}

static int compare_lots(const void *a, const void *b, void *random)
{
    return compare_name_lots(&(*(const sk_scene *const *)a)->credit.source,
                             &(*(const sk_scene *const *)b)->credit.source, random);
}

static bool choose_names(const sk_scene_settings *settings, const sk_photograph_index *avoided, sk_random random,
                         GPtrArray *chosen, sk_error *error)
{
    g_autoptr(GPtrArray) names = sk_folder_images(settings->from.actual, error);
    if (!names)
        return false;
    g_ptr_array_sort_with_data(names, compare_name_lots, &random);
    for (guint i = 0; i < names->len && (!settings->count || chosen->len < (guint)settings->count); i++) {
        g_autofree char *path = g_build_filename(settings->from.actual, names->pdata[i], NULL);
        sk_hash hash;
        if (avoided && !sk_hash_file(path, &hash, error))
            return false;
        if (!avoided ||
            !sk_photograph_index_find(avoided, &(sk_set_object){.source = names->pdata[i], .file_hash = hash.text}))
            g_ptr_array_add(chosen, g_strdup(names->pdata[i]));
    }
    g_ptr_array_sort(chosen, sk_compare_strings);
    return chosen->len >= (guint)MAX(settings->count, 1) ||
           sk_bad_input(error, "%s has %u scenes that may be used, and %d are needed. Add some, or lower scenes.count",
                        settings->from.actual, chosen->len, MAX(settings->count, 1));
}

static bool load(const char *path, int fit, const sk_image *canvas, sk_cutout *picture, sk_error *error)
{
    return sk_load_scene(path, fit, canvas, picture, error) &&
           (sk_image_moments(&picture->colour).sd > 0 ||
            sk_bad_input(error, "%s is one even grey, so it can make no clutter or mask. Remove it", path));
}

static bool list_scenes(sk_scenes *scenes, const sk_photograph_index *avoided, sk_random random, sk_error *error)
{
    const sk_scene_settings *settings = scenes->settings;
    GPtrArray *names = scenes->names = g_ptr_array_new_with_free_func(g_free);
    if (!choose_names(settings, avoided, random, names, error))
        return sk_fail_within(error, "%s", settings->from.place);
    scenes->all = g_new0(sk_scene, names->len);
    scenes->count = names->len;
    scenes->stretched = sk_shelf_new((sk_shelf_request){load, NULL, SK_STRETCH}, settings->from.actual, names);
    scenes->credits = sk_credits_read(&settings->credits, settings->licence, error);
    for (size_t i = 0; scenes->credits && i < scenes->count; i++) {
        scenes->all[i].credit.source = names->pdata[i];
        if (!sk_credits_apply(scenes->credits, &scenes->all[i].credit, &(const char *){NULL}, error))
            return false;
    }
    return scenes->credits != NULL;
}

sk_scenes *sk_scenes_open(const sk_scene_settings *settings, const sk_canvas *canvas,
                          const sk_photograph_index *avoided, sk_random random, sk_error *error)
{
    g_autoptr(sk_scenes) scenes = g_new(sk_scenes, 1);
    *scenes = (sk_scenes){settings, *canvas};
    return list_scenes(scenes, avoided, random, error) ? g_steal_pointer(&scenes) : NULL;
}

char *sk_scene_path(const sk_scenes *scenes, const sk_scene *scene)
{
    return g_build_filename(scenes->settings->from.actual, scene->credit.source, NULL);
}

void sk_scenes_free(sk_scenes *scenes)
{
    g_clear_pointer(&scenes->stretched, sk_shelf_free);
    g_clear_pointer(&scenes->names, g_ptr_array_unref);
    g_clear_pointer(&scenes->credits, sk_credits_free);
    g_free(scenes->all);
    g_free(scenes->ranked);
    g_free(scenes);
}

bool sk_scene_measure(const sk_scenes *scenes, sk_scene *scene, sk_contrast_meter **meter, sk_error *error)
{
    g_autofree char *path = sk_scene_path(scenes, scene);
    g_auto(sk_cutout) square = {0};
    *meter = *meter ? *meter : sk_contrast_meter_new(RANKING_PX, RANKING_PX, error);
    if (!*meter || !load(path, SK_STRETCH, &(sk_image){RANKING_PX, RANKING_PX, 1}, &square, error))
        return false;
    scene->contrast = sk_contrast_measure(*meter, square.colour.pixels);
    if (scenes->canvas.size_px == RANKING_PX && scenes->canvas.colour == SK_GREY)
        sk_shelf_offer(scenes->stretched, (size_t)(scene - scenes->all), &square);
    return true;
}

static int compare_scores(const void *a, const void *b)
{
    const sk_scene *first = *(sk_scene *const *)a, *second = *(sk_scene *const *)b;
    return first->score == second->score  ? strcmp(first->credit.source, second->credit.source)
           : first->score < second->score ? -1
                                          : 1;
}

void sk_scenes_rank(sk_scenes *scenes)
{
    sk_contrast most = {1e-30, 1e-30};
    for (const sk_scene *scene = scenes->all; scene < scenes->all + scenes->count; scene++)
        most =
            (sk_contrast){fmax(most.energy, scene->contrast.energy), fmax(most.coherence, scene->contrast.coherence)};
    scenes->ranked = g_new(sk_scene *, scenes->count);
    for (size_t i = 0; i < scenes->count; i++) {
        sk_scene *scene = scenes->ranked[i] = &scenes->all[i];
        scene->score = scene->contrast.energy / most.energy + scene->contrast.coherence / most.coherence;
    }
    qsort(scenes->ranked, scenes->count, sizeof *scenes->ranked, compare_scores);
    scenes->per_level = (size_t)lround(scenes->settings->share * (double)scenes->count);
    scenes->per_level = MAX(MIN(scenes->per_level, scenes->count / 2), 1);
    for (size_t i = 0; i < scenes->per_level; i++) {
        scenes->ranked[i]->level = "light";
        scenes->ranked[scenes->count - 1 - i]->level = "heavy";
    }
}

bool sk_scene_draw(const sk_scenes *scenes, const sk_scene *scene, bool recurs, const sk_image *canvas, sk_error *error)
{
    const size_t index = (size_t)(scene - scenes->all);
    sk_shelf *shelf = scenes->stretched;
    g_auto(sk_cutout) room = {0};
    const sk_cutout *picture = recurs || sk_shelf_kept(shelf, index, canvas->channels)
                                   ? sk_shelf_take(shelf, index, canvas, &room, error)
                               : load(shelf->paths->pdata[index], SK_STRETCH, canvas, &room, error) ? &room
                                                                                                    : NULL;
    if (picture)
        sk_image_paste(&picture->colour, canvas, 0, 0);
    return picture;
}

static bool draw_of_level(const void *context, sk_scene_level level, sk_random random, const sk_image *canvas,
                          const char **name, sk_error *error)
{
    const sk_scenes *scenes = context;
    sk_scene *const *pool = scenes->ranked + (level == SK_SCENES_LIGHT ? 0 : scenes->count - scenes->per_level);
    const sk_scene *winner = pool[0];
    for (size_t i = 1; i < scenes->per_level; i++)
        if (compare_lots(&pool[i], &winner, &random) < 0)
            winner = pool[i];
    *name = winner->credit.source;
    return sk_scene_draw(scenes, winner, true, canvas, error);
}

sk_scene_supply sk_scenes_supply(const sk_scenes *scenes)
{
    return (sk_scene_supply){draw_of_level, scenes};
}

const sk_scene **sk_scenes_shuffled(const sk_scenes *scenes, sk_random random)
{
    const sk_scene **order = g_new(const sk_scene *, scenes->count);
    for (size_t i = 0; i < scenes->count; i++)
        order[i] = &scenes->all[i];
    qsort_r(order, scenes->count, sizeof *order, compare_lots, &random);
    return order;
}
