/* A set while it is being written: what building and packing share. */
#ifndef SK_SET_DRAFT_H
#define SK_SET_DRAFT_H

#include "set/shards.h"
#include "stimkiln/set.h"

enum { SK_MAX_STIMULI = 50000000 };

typedef struct {
    sk_set set;                /* the caller fills in its name, shape, categories, conditions, control and mask count */
    GArray *objects, *stimuli; /* of sk_set_object and sk_stimulus */
    GStringChunk *strings;
    GHashTable *stimulus_ids;
    sk_outdir *outdir;
    sk_manifest *manifest;
    sk_shard_plan stimulus_shards, opacity_shards; /* the latter is empty in a packed set */
} sk_draft;

SK_MUST_USE sk_draft *sk_draft_begin(const char *folder, sk_error *error);
void sk_draft_free(sk_draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_draft, sk_draft_free)

/* A copy that lives as long as the draft. */
const char *sk_draft_keep(sk_draft *draft, const char *text);
/* `wanted`, with a number after it if it is among those `taken`, which is a table from sk_index_names. */
const char *sk_draft_unique_id(sk_draft *draft, GHashTable *taken, const char *wanted);
/* Names the stimulus after its object and condition. */
void sk_draft_add_stimulus(sk_draft *draft, size_t object, size_t condition);

/* What is measured of stimuli and masks alike. */
#define SK_MEASURE_COLUMNS "mean,sd,clipped,scene"
void sk_stimulus_measure(sk_stimulus *stimulus, const sk_image *image);
void sk_measure_cells(GString *csv, const sk_stimulus *stimulus);

/* Fills `pixels`, and whichever of the stimulus's `hidden`, `clipped` and `scene` it knows. */
typedef bool sk_stimulus_maker(void *context, size_t index, sk_stimulus *stimulus, int worker, uint8_t *pixels,
                               sk_error *error);
/* Makes, measures and writes every stimulus. `group` is as in sk_shard_plan. */
SK_MUST_USE bool sk_draft_write_stimuli(sk_draft *draft, size_t group, sk_stimulus_maker *make, void *context,
                                        int threads, sk_error *error);

/* Writes the tables and set.json, to which `describe` may add, and puts the folder in place. */
SK_MUST_USE bool sk_draft_commit(sk_draft *draft, void (*describe)(sk_json_writer *, const void *), const void *context,
                                 sk_error *error);

#endif
