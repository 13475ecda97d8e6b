/* A recipe with its objects and scenes at hand, from which any of its images can be drawn, in any order. */
#ifndef SK_SET_STUDIO_H
#define SK_SET_STUDIO_H

#include <stdio.h>

#include "base/outdir.h"
#include "set/supplies.h"
#include "stimkiln/set.h"

typedef struct {
    const sk_recipe *recipe;
    sk_photograph_index *avoided;
    sk_objects *objects;
    sk_scenes *scenes;            /* NULL if none are needed */
    const sk_scene **mask_scenes; /* mask i is made from the one at i modulo their count */
    sk_image shape;               /* of what is drawn */
    struct sk_easel *easels;      /* one for each thread */
    int threads;
    sk_stores stores;
    struct sk_matcher *matcher; /* NULL until prepared, and if nothing is matched */
} sk_studio;

/* Chooses the objects and says so on `log`, which may be NULL. Borrows `recipe`. Unless it is `for_drawing`, the studio
   can only be counted. 0 threads means all that memory allows. */
SK_MUST_USE sk_studio *sk_studio_open(const sk_recipe *recipe, bool for_drawing, int threads, FILE *log,
                                      sk_error *error);
/* Ranks the scenes, and finds the targets to which `stimuli` are matched. Call it once before drawing. Borrows
   `stimuli`, which are all those of the set. `outdir` and `part` are as for sk_rank_scenes. */
SK_MUST_USE bool sk_studio_prepare(sk_studio *studio, const GArray *stimuli, const sk_outdir *outdir, sk_part part,
                                   sk_error *error);
void sk_studio_free(sk_studio *studio);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_studio, sk_studio_free)

/* Adds the recipe, the selection and the equalisation target to a set's index. `studio` is an sk_studio. */
void sk_studio_describe(sk_json_writer *index, const void *studio);

sk_random sk_recipe_stream(const sk_recipe *recipe, const char *purpose);
/* Sets the stimulus's `background` and `colour`. */
void sk_stimulus_render_as(sk_stimulus *stimulus, sk_rendering rendering);

/* Each fills `pixels` in the studio's shape; opacity has one channel. No two threads may share a `worker`. */

/* An sk_stimulus_maker. Reads the stimulus's ID, object, condition, draw and rendering. `index` is its place among
   those prepared, or SIZE_MAX. */
SK_MUST_USE bool sk_studio_stimulus(void *studio, size_t index, sk_stimulus *stimulus, int worker, uint8_t *pixels,
                                    sk_error *error);
SK_MUST_USE bool sk_studio_opacity(const sk_studio *studio, int worker, size_t object, uint8_t *pixels,
                                   sk_error *error);
/* Sets the mask's `clipped` and `scene`. */
SK_MUST_USE bool sk_studio_mask(const sk_studio *studio, int worker, size_t index, sk_stimulus *mask, uint8_t *pixels,
                                sk_error *error);

/* Lends the worker's frame, with the object's first draw under `condition` at the canvas's size. */
SK_MUST_USE sk_frame *sk_studio_sketch(const sk_studio *studio, int worker, size_t object,
                                       const sk_condition *condition, sk_error *error);

/* Scrambles a stimulus into its own mask, whose `clipped` it sets. */
SK_MUST_USE bool sk_studio_own_mask(sk_studio *studio, size_t index, sk_stimulus stimulus, int worker,
                                    sk_stimulus *mask, uint8_t *pixels, sk_error *error);

#endif
