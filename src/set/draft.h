/* A set while it is being written: what building and packing share. */
#ifndef SK_SET_DRAFT_H
#define SK_SET_DRAFT_H

#include "set/shards.h"
#include "stimkiln/set.h"

/* With rows of up to 200 bytes, their table can still be read. */
enum { SK_MAX_STIMULI = 10000000 };

typedef struct {
    sk_set set;              /* the caller fills in its name, shape, categories, conditions, control and mask count */
    GArray *objects;         /* of sk_set_object */
    GArray *stimuli, *masks; /* of sk_stimulus */
    size_t *making_order;    /* for the stimuli's shards; may be NULL */
    GArray *scenes;          /* of sk_credit */
    GArray *occluders;       /* of sk_set_object, with the names that stimuli give as their IDs */
    GHashTable *scene_index, *occluder_index, *stimulus_ids;
    GStringChunk *strings;
    sk_outdir *outdir;
    sk_manifest *manifest;
    sk_shard_plan stimulus_shards[2], mask_shards, opacity_shards; /* those not needed are empty */
} sk_draft;

/* Takes over `outdir`, which is NULL for a draft that will not be written. */
sk_draft *sk_draft_new(sk_outdir *outdir);
SK_MUST_USE sk_draft *sk_draft_begin(const char *folder, sk_error *error);
void sk_draft_free(sk_draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_draft, sk_draft_free)

/* A copy that lives as long as the draft. */
const char *sk_draft_keep(sk_draft *draft, const char *text);
/* `wanted`, with a number after it if it is among those `taken`, which is a table from sk_index_names. */
const char *sk_draft_unique_id(sk_draft *draft, GHashTable *taken, const char *wanted);
/* The ID of a stimulus, short of the number that a repeat gets. Free with g_free. */
char *sk_stimulus_id(const char *object_id, const char *condition, const sk_stimulus *stimulus);
/* Each fills in the stimulus's ID and category. */
void sk_draft_add(sk_draft *draft, sk_stimulus stimulus);
void sk_draft_add_stimulus(sk_draft *draft, size_t object, size_t condition);
/* Borrows the credit's text. A stimulus can name only a scene that was added. */
void sk_draft_add_scene(sk_draft *draft, sk_credit scene);
/* The same for an object or a file that may occlude. */
void sk_draft_add_occluder(sk_draft *draft, sk_set_object occluder);

/* Fills `pixels`, and whichever of the stimulus's `hidden`, `clipped`, `scene`, `occluder` and `values` it knows. */
typedef bool sk_stimulus_maker(void *context, size_t index, sk_stimulus *stimulus, int worker, uint8_t *pixels,
                               sk_error *error);
/* Plans shards for the first `training_count` stimuli, and others for the rest. The caller fills in `making_order`. */
void sk_draft_split_shards(sk_draft *draft, size_t training_count);
/* Makes, measures and writes every stimulus. `group` is as in sk_shard_plan. */
SK_MUST_USE bool sk_draft_write_stimuli(sk_draft *draft, size_t group, sk_stimulus_maker *make, void *context,
                                        int threads, sk_error *error);

SK_MUST_USE bool sk_draft_write_masks(sk_draft *draft, sk_stimulus_maker *make, void *context, int threads,
                                      sk_error *error);

/* What, beside the program itself, decides a set's pixels. */
void sk_describe_libraries(sk_json_writer *index);

/* Writes the tables and set.json, to which `describe` may add, and puts the folder in place. */
SK_MUST_USE bool sk_draft_commit(sk_draft *draft, void (*describe)(sk_json_writer *, const void *), const void *context,
                                 sk_error *error);

#endif
