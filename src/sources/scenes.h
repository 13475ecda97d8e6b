/* A folder of scene photographs, for clutter and backward masks. */
#ifndef SK_SOURCES_SCENES_H
#define SK_SOURCES_SCENES_H

#include "image/contrast.h"
#include "ops/op.h"
#include "sources/credits.h"
#include "sources/photograph_index.h"

typedef struct {
    sk_path from, credits;
    const char *licence;
    int count; /* 0 for all */
    double share;
} sk_scene_settings;

typedef struct {
    sk_credit credit; /* its source is its path below the folder */
    /* Once ranked: */
    sk_contrast contrast;
    double score;
    const char *level; /* "light", "heavy" or NULL */
} sk_scene;

typedef struct {
    const sk_scene_settings *settings;
    sk_canvas canvas;
    GPtrArray *names;
    sk_credits *credits;
    sk_scene *all;
    sk_shelf *stretched; /* to the canvas */
    size_t count;
    sk_scene **ranked; /* from light to heavy; NULL until ranked */
    size_t per_level;
} sk_scenes;

/* Lists the scenes, or as many as the settings ask for, drawn by `random`. Those in `avoided`, which may be NULL,
   are passed over. Borrows `settings`. */
SK_MUST_USE sk_scenes *sk_scenes_open(const sk_scene_settings *settings, const sk_canvas *canvas,
                                      const sk_photograph_index *avoided, sk_random random, sk_error *error);
void sk_scenes_free(sk_scenes *scenes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_scenes, sk_scenes_free)

/* Free with g_free. */
char *sk_scene_path(const sk_scenes *scenes, const sk_scene *scene);

/* Sets the scene's `contrast`. `meter` belongs to one thread: it starts as NULL, and the caller frees it. */
SK_MUST_USE bool sk_scene_measure(const sk_scenes *scenes, sk_scene *scene, sk_contrast_meter **meter, sk_error *error);
/* Scores the measured scenes, and gives the lowest and the highest a level. */
void sk_scenes_rank(sk_scenes *scenes);
/* For ranked scenes. */
sk_scene_supply sk_scenes_supply(const sk_scenes *scenes);

/* Fills a canvas with the scene, stretched to a square. If it `recurs`, it is kept while memory allows. */
SK_MUST_USE bool sk_scene_draw(const sk_scenes *scenes, const sk_scene *scene, bool recurs, const sk_image *canvas,
                               sk_error *error);
/* All scenes, in an order that depends on `random` and their names alone. Free with g_free. */
const sk_scene **sk_scenes_shuffled(const sk_scenes *scenes, sk_random random);

#endif
