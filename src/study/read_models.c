/* A study's models: for each seed, any training and then the runs. */
#include <string.h>

#include "backends/onnx/onnx.h"
#include "base/text.h"
#include "models/pretrained.h"
#include "models/zoo.h"
#include "study/reading.h"

enum { MOST_SEEDS = 1000, MOST_PRODUCTS = 10000 };

#define RANDOM "random"

const sk_param sk_model_keys[] = {
    {"model", SK_CUSTOM, .preset = "none"},       {"weights", SK_CUSTOM, .preset = "none"},
    {"seeds", SK_CUSTOM, .preset = "none"},       {"pretraining", SK_CUSTOM, .preset = "none"},
    {"fine_tuning", SK_CUSTOM, .preset = "none"}, {"eval", SK_CUSTOM, .preset = "none"},
    {"slurm", SK_CUSTOM, .preset = "none"},       {0},
};

/* Weights as a command takes them: a word, a product, or for an ONNX file neither. */
typedef struct {
    const char *word;
    sk_product *product;
    const char *seed; /* of a file that has it in its name, and perhaps nowhere else */
} weights;

typedef struct {
    sk_study *study;
    const sk_yaml *root, *node; /* the second is the model's map, or its name in a list */
    const sk_yaml *test_sets;   /* for an eval that names none */
    const char *name, *id, *network;
    sk_product *onnx;
    const sk_yaml *weights, *pretraining, *fine_tuning; /* each may be NULL */
    const char *start; /* RANDOM, SK_PRETRAINED, the pattern of a file, or NULL for ONNX */
    GPtrArray *evals;
    GArray *seeds; /* of guint64 */
} model;

/* The model's own value, or else the study's. */
static const sk_yaml *inherited(const model *self, const char *key)
{
    return sk_given(sk_yaml_child(self->node, key) ? self->node : self->root, key);
}

static bool read_training(const model *self, const char *key, const sk_yaml **training, sk_error *error)
{
    if (!inherited(self, key))
        return true;
    if (self->onnx)
        return sk_bad_input(error, "%s: an ONNX file cannot be trained. Give this model %s: null", self->node->place,
                            key);
    *training = sk_overlay(self->study, sk_given(self->root, key), sk_given(self->node, key), key, error);
    return *training &&
           (sk_given(*training, "set") ||
            sk_bad_input(error, "%s: %s.set is missing. Name the set to train on", (*training)->place, key));
}

static bool read_seeds(model *self, sk_error *error)
{
    const sk_yaml *node = inherited(self, "seeds");
    guint64 count = 1, seed = 0;
    const bool listed = node && node->kind == SK_YAML_LIST;
    bool ok = listed ? (count = node->children->len) && count <= MOST_SEEDS
                     : !node || g_ascii_string_to_unsigned(node->text, 10, 1, MOST_SEEDS, &count, NULL);
    for (guint i = 0; ok && i < count; i++) {
        seed = i + 1;
        ok = !listed || g_ascii_string_to_unsigned(sk_yaml_at(node, i)->text, 10, 0, G_MAXINT32, &seed, NULL);
        for (guint j = 0; ok && j < i; j++)
            ok = seed != g_array_index(self->seeds, guint64, j);
        g_array_append_val(self->seeds, seed);
    }
    return ok ||
           sk_bad_input(error, "%s: seeds must be their number, from 1 to %d, or a list of different whole numbers",
                        node->place, MOST_SEEDS);
}

/* A model's map is laid over each of the study's, and its list takes their place. */
static bool read_evals(model *self, sk_error *error)
{
    const sk_yaml *own = sk_given(self->node, "eval");
    const sk_yaml *over = own && own->kind != SK_YAML_LIST ? own : NULL;
    const sk_yaml *all = over ? sk_given(self->root, "eval") : inherited(self, "eval");
    for (size_t i = 0; i < MAX(sk_item_count(all), 1); i++) {
        const sk_yaml *map =
            sk_overlay(self->study, sk_item_count(all) ? sk_item_at(all, i) : NULL, over, "eval", error);
        if (!map)
            return false;
        g_ptr_array_add(self->evals, (sk_yaml *)map);
    }
    return true;
}

static bool read_network(model *self, sk_error *error)
{
    const sk_yaml *named = sk_given(self->node, "model"), *at = named ? named : self->node;
    self->network = named ? named->text : self->name;
    if (sk_is_onnx(self->network))
        return (self->onnx = sk_find_given(self->study, SK_GIVEN_ONNX, at, self->network, error)) &&
               (!sk_given(self->node, "weights") ||
                sk_bad_input(error, "%s: an ONNX file holds its own weights", at->place));
    if (!sk_zoo_find(self->network, error))
        return sk_fail_within(error, "%s", at->place);
    const sk_yaml *node = self->weights = inherited(self, "weights");
    self->start = !node || !g_ascii_strcasecmp(node->text, RANDOM) ? RANDOM
                  : g_ascii_strcasecmp(node->text, SK_PRETRAINED)  ? node->text
                                                                   : SK_PRETRAINED;
    if (!node)
        return inherited(self, "pretraining") ||
               sk_bad_input(error, "%s: %s has no weights. Give weights: a file, pretrained or random", at->place,
                            self->name);
    if (!*node->text || g_str_has_prefix(node->text, RANDOM ":"))
        return sk_bad_input(error, "%s: weights must be a file, pretrained or random. Seeds go under seeds",
                            node->place);
    return !g_str_equal(self->start, SK_PRETRAINED) || sk_pretrained_of(self->network) ||
           sk_bad_input(error, "%s: %s has no public checkpoint. Give it a file, random weights or pretraining",
                        node->place, self->network);
}

static bool find_weights(const model *self, const char *seed, weights *found, sk_error *error)
{
    *found = (weights){self->start};
    if (!found->word || g_str_equal(found->word, RANDOM) || g_str_equal(found->word, SK_PRETRAINED))
        return true;
    GString *path = g_string_new(found->word);
    g_string_replace(path, "{model}", self->name, 0);
    const bool seeded = g_string_replace(path, "{seed}", seed, 0);
    const char *filled = sk_tree_keep(self->study->tree, g_string_free(path, FALSE));
    *found = (weights){.product = sk_find_given(self->study, SK_GIVEN_FILE, self->weights, filled, error),
                       .seed = seeded ? seed : NULL};
    return found->product;
}

static void add_network(const model *self, sk_product *product, weights start)
{
    if (self->onnx)
        sk_product_add_path(self->study, product, "--model=", self->onnx);
    else
        sk_product_add_word(product, sk_study_text(self->study, "--model=%s", self->network));
    if (start.product)
        sk_product_add_path(self->study, product, "--weights=", start.product);
    else if (start.word)
        sk_product_add_word(product, sk_study_text(self->study, "--weights=%s", start.word));
    product->pretrained = g_strcmp0(start.word, SK_PRETRAINED) ? NULL : self->network;
}

/* Replaces `*current` by the weights that come of training them. */
static bool add_training(const model *self, const sk_yaml *map, sk_job *job, int part, const char *seed,
                         weights *current, sk_error *error)
{
    sk_study *study = self->study;
    const bool pretraining = job->kind == SK_JOB_PRETRAINING;
    const sk_yaml *set_node = sk_given(map, "set");
    sk_product *set = sk_find_set(study, set_node, set_node->text, error);
    if (!set)
        return false;
    const char *name = sk_study_text(study, "weights/%s-%s.safetensors", self->id, pretraining ? "pretrained" : seed);
    sk_product *product = sk_study_add_made(study, SK_MADE_WEIGHTS, name, job, part);
    sk_product_add_path(study, product, "", set);
    add_network(self, product, *current);
    sk_product_add_word(product, pretraining ? "--regimen=pretraining" : "--regimen=fine-tuning");
    sk_product_add_word(product, sk_study_text(study, "--seed=%s", seed));
    for (guint i = 0; i < map->children->len; i++) {
        sk_yaml *node = sk_yaml_at(map, i);
        if (node == set_node || (pretraining && g_str_equal(node->key, "seed")))
            continue;
        if (!part)
            g_ptr_array_add(study->training_nodes, node);
        if (!sk_add_option(study, product, node, &(sk_command_option){0}, error))
            return false;
    }
    *current = (weights){.product = product};
    return true;
}

static bool add_readout(sk_study *study, sk_product *run, const sk_yaml *node, sk_error *error)
{
    const bool fits = g_str_has_prefix(node->text, "fit:");
    const char *subject = strchr(node->text, ':') + 1;
    sk_product *need =
        fits ? sk_find_set(study, node, subject, error) : sk_find_given(study, SK_GIVEN_FILE, node, subject, error);
    if (need)
        sk_product_add_path(study, run, fits ? "--readout=fit:" : "--readout=map:", need);
    return need;
}

static bool add_eval_options(sk_study *study, sk_product *run, const sk_yaml *map, sk_error *error)
{
    for (guint i = 0; i < map->children->len; i++) {
        const sk_yaml *node = sk_yaml_at(map, i);
        if (g_str_equal(node->key, "set"))
            continue;
        const sk_command_option *option = sk_find_option(
            study, node, "eval", study->options->eval_options,
            SK_CHOICES("model", "name", "output", "seed", "threads", "weights"), SK_CHOICES("set"), error);
        if (g_str_equal(node->key, "readout") && node->kind == SK_YAML_LIST)
            return sk_bad_input(error, "%s: readout takes one value. For several, make eval a list of maps",
                                node->place);
        const bool has_path = g_str_equal(node->key, "readout") &&
                              (g_str_has_prefix(node->text, "fit:") || g_str_has_prefix(node->text, "map:"));
        if (!option ||
            !(has_path ? add_readout(study, run, node, error) : sk_add_option(study, run, node, option, error)))
            return false;
    }
    return true;
}

/* Adds the sets that a model, or the study on behalf of all, trains on or fits a readout to. */
static void note_learned_from(const sk_yaml *node, GHashTable *names)
{
    for (const char *const *key = SK_CHOICES("pretraining", "fine_tuning"); *key; key++) {
        const sk_yaml *set = sk_given(sk_given(node, *key), "set");
        if (set)
            g_hash_table_add(names, (char *)set->text);
    }
    const sk_yaml *evals = sk_given(node, "eval");
    for (size_t i = 0; i < sk_item_count(evals); i++) {
        const sk_yaml *readout = sk_given(sk_item_at(evals, i), "readout");
        if (readout && g_str_has_prefix(readout->text, "fit:"))
            g_hash_table_add(names, (char *)readout->text + strlen("fit:"));
    }
}

/* Those that nothing in the study learns from. */
static const sk_yaml *list_test_sets(const sk_study *study, const sk_yaml *root)
{
    const sk_yaml *sets = sk_given(root, "sets"), *models = sk_given(root, "models");
    g_autoptr(GHashTable) learned_from = g_hash_table_new(g_str_hash, g_str_equal);
    note_learned_from(root, learned_from);
    for (guint i = 0; i < models->children->len; i++)
        note_learned_from(sk_yaml_at(models, i), learned_from);
    sk_yaml *list = sk_yaml_new(study->tree, SK_YAML_LIST, NULL, sets->place);
    for (guint i = 0; i < sets->children->len; i++) {
        const sk_yaml *set = sk_yaml_at(sets, i);
        sk_yaml *item = sk_yaml_new(study->tree, SK_YAML_SCALAR, NULL, set->place);
        item->text = set->key;
        if (!sk_yaml_is_null(set) && !g_hash_table_contains(learned_from, set->key))
            g_ptr_array_add(list->children, item);
    }
    return list;
}

static bool check_size(const model *self, sk_error *error)
{
    return self->study->products->len <= MOST_PRODUCTS ||
           sk_bad_input(error, "%s: a study may have %d runs and checkpoints. Divide this one", self->node->place,
                        MOST_PRODUCTS);
}

/* `label` is the model's ID and any seed. */
static bool add_runs(const model *self, sk_job *job, int part, const char *label, weights final, sk_error *error)
{
    sk_study *study = self->study;
    g_autoptr(GHashTable) uses = sk_index_names(NULL, 0);
    for (guint e = 0; e < self->evals->len; e++) {
        const sk_yaml *map = self->evals->pdata[e],
                      *sets = sk_given(map, "set") ? sk_given(map, "set") : self->test_sets;
        if (!sk_item_count(sets))
            return sk_bad_input(error, "%s: no set is left to test %s on. Add one that nothing is trained on",
                                sets->place, self->name);
        for (size_t i = 0; i < sk_item_count(sets); i++) {
            const sk_yaml *item = sk_item_at(sets, i);
            sk_product *set = sk_find_set(study, item, item->text, error);
            if (!set)
                return false;
            const ptrdiff_t use = MAX(sk_look_up(uses, item->text), 0) + 1;
            sk_index_name(uses, item->text, (size_t)use);
            g_autofree char *id = sk_make_id(item->text), *number = g_strdup_printf("-%td", use);
            sk_product *run = sk_study_add_made(
                study, SK_MADE_RUN, sk_study_text(study, "runs/%s%s/%s", id, use > 1 ? number : "", label), job, part);
            sk_product_add_path(study, run, "", set);
            add_network(self, run, final);
            if (final.seed)
                sk_product_add_word(run, sk_study_text(study, "--seed=%s", final.seed));
            if (!g_str_equal(self->name, self->network))
                sk_product_add_word(run, sk_study_text(study, "--name=%s", self->name));
            if (!add_eval_options(study, run, map, error) || !check_size(self, error))
                return false;
        }
    }
    return true;
}

static sk_job *add_job(const model *self, sk_job_kind kind, int part_count, sk_error *error)
{
    sk_job *job = sk_study_add_job(self->study, kind, self->name, part_count);
    return sk_read_slurm(self->study, self->root, sk_given(self->node, "slurm"), job, error) ? job : NULL;
}

static bool add_pretraining(const model *self, weights *pretrained, sk_error *error)
{
    const sk_yaml *node = sk_given(self->pretraining, "seed");
    const char *seed = node ? node->text : "1";
    sk_job *job = add_job(self, SK_JOB_PRETRAINING, 1, error);
    return job && find_weights(self, seed, pretrained, error) &&
           add_training(self, self->pretraining, job, 0, seed, pretrained, error);
}

static bool add_seeds(const model *self, sk_error *error)
{
    weights pretrained = {0};
    if (self->pretraining && !add_pretraining(self, &pretrained, error))
        return false;
    const char *start = self->start && !self->pretraining ? self->start : "";
    const bool seeded = self->fine_tuning || g_str_equal(start, RANDOM) || strstr(start, "{seed}");
    sk_job *job = add_job(self, SK_JOB_MODEL, seeded ? (int)self->seeds->len : 1, error);
    for (int part = 0; job && part < job->part_count; part++) {
        const char *seed = sk_study_text(self->study, "%" G_GUINT64_FORMAT, g_array_index(self->seeds, guint64, part));
        weights current = pretrained;
        if ((!self->pretraining && !find_weights(self, seed, &current, error)) ||
            (self->fine_tuning && !add_training(self, self->fine_tuning, job, part, seed, &current, error)))
            return false;
        if (g_strcmp0(current.word, RANDOM) == 0)
            current.word = sk_study_text(self->study, RANDOM ":%s", seed);
        const char *label = seeded ? sk_study_text(self->study, "%s-%s", self->id, seed) : self->id;
        if (!add_runs(self, job, part, label, current, error))
            return false;
    }
    return job;
}

/* `self` has what all models share. */
static bool read_model(model self, const sk_yaml *node, GHashTable *taken, sk_error *error)
{
    sk_study *study = self.study;
    g_autoptr(GPtrArray) evals = g_ptr_array_new();
    g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(guint64));
    const char *name = self.name = node->key ? node->key : node->text, *title = sk_study_text(study, "models.%s", name);
    self.node = node;
    self.evals = evals;
    self.seeds = seeds;
    self.id = sk_tree_keep(study->tree, sk_make_id(name));
    if (!*name)
        return sk_bad_input(error, "%s: a list of models holds only names. To give settings, write a map", node->place);
    if (node->kind == SK_YAML_NULL)
        return sk_bad_input(error, "%s: %s is null, but there is no such model to remove", node->place, title);
    return sk_claim_name(taken, node, name, "model", error) &&
           (!node->key || sk_read_values(study->tree, node, node, title, sk_model_keys, &self, error)) &&
           read_network(&self, error) && read_training(&self, "pretraining", &self.pretraining, error) &&
           read_training(&self, "fine_tuning", &self.fine_tuning, error) && read_seeds(&self, error) &&
           read_evals(&self, error) && add_seeds(&self, error);
}

bool sk_read_models(sk_study *study, const sk_yaml *root, sk_error *error)
{
    const sk_yaml *models = sk_given(root, "models");
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const model shared = {study, root, .test_sets = list_test_sets(study, root)};
    sk_yaml alone = *models;
    alone.key = NULL;
    if (models->kind == SK_YAML_SCALAR)
        return read_model(shared, &alone, taken, error);
    for (guint i = 0; i < models->children->len; i++)
        if (sk_yaml_at(models, i)->kind != SK_YAML_REMOVED && !read_model(shared, sk_yaml_at(models, i), taken, error))
            return false;
    return g_hash_table_size(taken) || sk_bad_input(error, "%s: models must have at least one", models->place);
}
