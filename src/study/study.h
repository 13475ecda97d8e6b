/* A checked study: the files and folders that it makes, what each follows from, and the jobs that they fall into. */
#ifndef SK_STUDY_STUDY_H
#define SK_STUDY_STUDY_H

#include "base/hash.h"
#include "recipe/recipe.h"
#include "study/run.h"

#define SK_STUDY_STATE ".study"

typedef enum {
    SK_JOB_SET,
    SK_JOB_EXPERIMENT,
    SK_JOB_PRETRAINING,
    SK_JOB_MODEL,
    SK_JOB_REPORT,
    SK_JOB_KINDS
} sk_job_kind;

/* What --only names, and what Slurm gets as one array. */
typedef struct {
    sk_job_kind kind;
    const char *name; /* such as model:resnet18 */
    int part_count;   /* a model has a part for each seed */
    GPtrArray *sbatch_options;
} sk_job;

typedef enum {
    /* What the user supplies: */
    SK_GIVEN_FILE,
    SK_GIVEN_ONNX, /* which may keep its weights in other files */
    SK_GIVEN_SET,
    SK_GIVEN_IMAGES, /* to pack */
    /* What the study makes: */
    SK_MADE_SET,
    SK_MADE_EXPERIMENT,
    SK_MADE_WEIGHTS,
    SK_MADE_RUN,
    SK_MADE_REPORT,
} sk_product_kind;

typedef enum { SK_UNCHECKED, SK_UNFINISHED, SK_FINISHED } sk_product_state;

typedef struct {
    sk_product_kind kind;
    const char *path;
    const char *name; /* its path within the study's folder; NULL if it is given */
    const char *root; /* of images, as for sk_pack */
    sk_job *job;
    int part;
    sk_recipe *recipe;      /* of a set that is built. All else that is made has a command */
    GPtrArray *command;     /* without --threads */
    GString *settings;      /* the recipe or the command, less the paths: only their content counts */
    GPtrArray *needs;       /* products; made ones come earlier. The first of a run or weights is its set */
    const char *pretrained; /* the model whose public checkpoint the command needs, or NULL */

    /* See records.h. */
    bool trusted;
    bool altered; /* by someone else, since it was made */
    sk_product_state state;
    sk_hash key, sources, content;
    sk_hash data; /* of a set: its content, less the record of the recipe, libraries and processor that made it */
} sk_product;

typedef struct {
    const sk_study_options *options;
    const char *folder; /* it never starts with a dash */
    sk_hash program_hash;
    sk_tree *tree;
    GPtrArray *products, *jobs;
    GHashTable *sets;          /* by name */
    GHashTable *files;         /* the given ones, by path */
    GPtrArray *training_nodes; /* options that only the trainer can check */
} sk_study;

/* Borrows `options`. */
SK_MUST_USE sk_study *sk_study_read(const sk_study_options *options, sk_error *error);
sk_study *sk_study_new(const sk_study_options *options);
void sk_study_free(sk_study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_study, sk_study_free)

/* The study owns what these give. */
const char *sk_study_text(const sk_study *study, const char *format, ...) G_GNUC_PRINTF(2, 3);
sk_job *sk_study_add_job(sk_study *study, sk_job_kind kind, const char *subject, int part_count);
sk_product *sk_study_add_given(sk_study *study, sk_product_kind kind, const char *path);
/* Starts its command with the program and the output. `name` is its place in the folder. */
sk_product *sk_study_add_made(sk_study *study, sk_product_kind kind, const char *name, sk_job *job, int part);

/* Something that the product depends on, and that its command does not show. */
void sk_product_add_setting(sk_product *product, const char *text);
/* Each adds a word to the command. The second word is `prefix` and the path of something that the product needs. */
void sk_product_add_word(sk_product *product, const char *word);
void sk_product_add_path(const sk_study *study, sk_product *product, const char *prefix, sk_product *need);

/* Whether it is a run that is scored. */
bool sk_product_has_trials(const sk_product *product);

const char *sk_job_kind_name(sk_job_kind kind);
/* Of all that the study would do, wherever it does it. */
sk_hash sk_study_fingerprint(const sk_study *study);

static inline sk_product *sk_product_at(const GPtrArray *products, size_t index)
{
    return products->pdata[index];
}

#endif
