#include "study/records.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "backends/onnx/model_file.h"
#include "base/files.h"
#include "base/manifest.h"
#include "base/marker.h"
#include "base/parallel.h"
#include "set/fingerprint.h"
#include "set/pack_list.h"

static bool add_file(sk_hasher *hasher, const char *path, sk_error *error)
{
    sk_hash hash;
    if (!sk_hash_file(path, &hash, error))
        return false;
    sk_hasher_add(hasher, &hash, sizeof hash);
    return true;
}

/* What the user saves in one of the study's folders, such as an experiment's results, is no change to it. */
static bool add_file_or_folder(sk_hasher *hasher, const sk_product *product, sk_error *error)
{
    const char *path = product->path;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_file(hasher, path, error);
    g_autoptr(GPtrArray) names = (product->name ? sk_marker_files : sk_folder_files)(path, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
        sk_hasher_add(hasher, names->pdata[i], strlen(names->pdata[i]) + 1);
        if (!add_file(hasher, file, error))
            return false;
    }
    return names;
}

static bool add_listed_images(sk_hasher *hasher, const sk_product *table, sk_error *error)
{
    g_auto(sk_pack_list) list = {0};
    bool ok = sk_pack_list_read(table->path, table->root, &list, error);
    for (guint i = 0; ok && !list.from_folder && i < list.items->len; i++)
        ok = add_file(hasher, g_array_index(list.items, sk_pack_item, i).path, error);
    return ok;
}

static void add_text(sk_hasher *hasher, const char *text)
{
    sk_hasher_add(hasher, text, strlen(text) + 1);
}

/* set.json holds the hashes of all other files. The data are what the trainer knows a set by. */
static bool hash_set(const sk_study *study, sk_product *product, sk_error *error)
{
    sk_set *set = sk_set_open(product->path, error);
    const bool whole = set && (product->trusted || product->state == SK_FINISHED || product->kind == SK_GIVEN_SET ||
                               sk_set_verify(set, study->options->threads, error));
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    for (size_t i = 0; whole && i <= set->category_count; i++)
        add_text(hasher, i ? set->categories[i - 1] : set->name);
    sk_set_close(set);
    g_autoptr(sk_manifest) files = sk_manifest_new();
    g_autoptr(sk_json) index = whole ? sk_index_read(product->path, "set", files, &product->content, error) : NULL;
    for (guint i = 0; i < files->records->len; i++)
        add_text(hasher, ((const sk_file_record *)files->records->pdata[i])->hash.text);
    product->data = sk_hasher_result(hasher);
    return index;
}

static bool hash_content(const sk_study *study, sk_product *product, sk_error *error)
{
    if (product->kind == SK_GIVEN_ONNX) {
        g_autoptr(sk_onnx_file) file = sk_onnx_file_read(product->path, error);
        return file && sk_onnx_file_hash(file, &product->content, error);
    }
    if (product->kind == SK_GIVEN_SET || product->kind == SK_MADE_SET)
        return hash_set(study, product, error);
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    const bool ok = add_file_or_folder(hasher, product, error) &&
                    (product->kind != SK_GIVEN_IMAGES || add_listed_images(hasher, product, error));
    product->content = sk_hasher_result(hasher);
    return ok;
}

static sk_hash hash_needs(const sk_product *product, bool made, const void *start, size_t start_bytes)
{
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    sk_hasher_add(hasher, start, start_bytes);
    for (guint i = 0; i < product->needs->len; i++) {
        const sk_product *need = sk_product_at(product->needs, i);
        const bool trained_on = product->kind == SK_MADE_WEIGHTS && !i;
        if (!need->name != made)
            sk_hasher_add(hasher, trained_on ? &need->data : &need->content, sizeof(sk_hash));
    }
    return sk_hasher_result(hasher);
}

static bool hash_sources(const sk_study *study, sk_product *product, sk_error *error)
{
    sk_hash inputs = {0};
    if (product->recipe) {
        g_autoptr(sk_studio) studio =
            sk_studio_open(product->recipe, false, sk_thread_count(study->options->threads), NULL, error);
        if (!studio || !sk_hash_inputs(studio, &inputs, error))
            return sk_fail_within(error, "%s", product->job->name);
    }
    product->sources = hash_needs(product, false, &inputs, sizeof inputs);
    return true;
}

/* All in one folder: writing there makes an NFS client forget which of the others' records it found missing. */
static char *record_path(const sk_study *study, const sk_product *product, const char *ending)
{
    g_autofree char *flat = g_strdelimit(g_strdup(product->name), "/", '.');
    return g_strdup_printf("%s/" SK_STUDY_STATE "/%s.%s", study->folder, flat, ending);
}

enum { KEY, SOURCES, CONTENT, RECORD_LINES };

/* NULL if there is none. Free with g_strfreev. */
static char **read_record(const sk_study *study, const sk_product *product)
{
    g_autofree char *path = record_path(study, product, "done"), *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", RECORD_LINES + 1);
    return g_strv_length(lines) > RECORD_LINES ? g_steal_pointer(&lines) : NULL;
}

static bool matches_record(const sk_study *study, sk_product *product)
{
    g_auto(GStrv) lines = read_record(study, product);
    if (!lines || !g_str_equal(lines[KEY], product->key.text))
        return false;
    if (product->trusted && product->kind != SK_MADE_SET) {
        g_strlcpy(product->content.text, lines[CONTENT], sizeof product->content.text);
        return g_file_test(product->path, G_FILE_TEST_EXISTS);
    }
    if ((!product->trusted && !g_str_equal(lines[SOURCES], product->sources.text)) ||
        !hash_content(study, product, &(sk_error){0}))
        return false;
    product->altered = !g_str_equal(lines[CONTENT], product->content.text);
    return !product->altered;
}

sk_product *sk_product_lacks(const sk_product *product)
{
    for (guint i = 0; i < product->needs->len; i++)
        if (sk_product_at(product->needs, i)->name && sk_product_at(product->needs, i)->state != SK_FINISHED)
            return sk_product_at(product->needs, i);
    return NULL;
}

bool sk_product_check(const sk_study *study, sk_product *product, sk_error *error)
{
    if (product->state != SK_UNCHECKED)
        return true;
    if (!product->name) {
        const bool ok = hash_content(study, product, error);
        product->state = ok ? SK_FINISHED : SK_UNCHECKED;
        return ok;
    }
    for (guint i = 0; i < product->needs->len; i++) {
        sk_product *need = sk_product_at(product->needs, i);
        if ((need->name || !product->trusted) && !sk_product_check(study, need, error))
            return false;
    }
    product->state = SK_UNFINISHED;
    product->altered = false;
    if (sk_product_lacks(product))
        return true;
    const sk_hash key = hash_needs(product, true, product->settings->str, product->settings->len);
    const bool has_sources = *product->sources.text && g_str_equal(key.text, product->key.text);
    product->key = key;
    if (!product->trusted && !has_sources && !hash_sources(study, product, error))
        return false;
    product->state = matches_record(study, product) ? SK_FINISHED : SK_UNFINISHED;
    /* The trainer would keep such a file, going by its metadata. */
    if (product->altered && product->kind == SK_MADE_WEIGHTS)
        return sk_bad_input(error, "%s has changed since it was trained. Delete it to train it again, or put it back",
                            product->path);
    return sk_keep_going(error);
}

bool sk_product_record(const sk_study *study, sk_product *product, sk_error *error)
{
    for (guint i = 0; i < product->needs->len; i++) {
        sk_product again = *sk_product_at(product->needs, i);
        if (!hash_content(study, &again, error))
            return false;
        if (!g_str_equal(again.content.text, sk_product_at(product->needs, i)->content.text))
            return sk_fail(error, "%s changed while %s was being made. Run the study again", again.path, product->path);
    }
    product->state = SK_FINISHED;
    if (!hash_content(study, product, error))
        return false;
    g_autofree char *path = record_path(study, product, "done");
    g_autofree char *text = g_strjoin("\n", product->key.text, product->sources.text, product->content.text, "", NULL);
    return sk_file_write(path, text, strlen(text), error);
}

typedef struct {
    const char *weights, *record;
} shelf_place;

static shelf_place place_for(const sk_study *study, const sk_product *weights, const char *key, const char *sources)
{
    const char *both = sk_study_text(study, "%s%s", key, sources), *name = strrchr(weights->name, '/') + 1;
    const char *tag = sk_study_text(study, "%.12s", sk_hash_bytes(both, strlen(both)).text);
    return (shelf_place){sk_study_text(study, "%s/earlier-weights/%s-%s", study->folder, tag, name),
                         sk_tree_keep(study->tree, record_path(study, weights, tag))};
}

/* By a second link where it can, since the trainer keeps a file that differs only in settings such as the device. */
static bool keep_weights(const sk_study *study, const sk_product *weights, const char *record, sk_error *error)
{
    g_auto(GStrv) lines = read_record(study, weights);
    if (!lines || !g_file_test(weights->path, G_FILE_TEST_EXISTS))
        return true;
    const shelf_place kept = place_for(study, weights, lines[KEY], lines[SOURCES]);
    g_autofree char *folder = g_path_get_dirname(kept.weights);
    if (!sk_make_folder(folder, error))
        return false;
    if ((link(weights->path, kept.weights) && rename(weights->path, kept.weights)) || rename(record, kept.record))
        return sk_fail_errno(error, "keep the earlier weights as", kept.weights);
    fprintf(study->options->log, "%s was trained with other settings or inputs, and is kept as %s.\n", weights->path,
            kept.weights);
    return true;
}

bool sk_weights_exchange(const sk_study *study, const sk_product *weights, sk_error *error)
{
    g_autofree char *record = record_path(study, weights, "done");
    const shelf_place kept = place_for(study, weights, weights->key.text, weights->sources.text);
    if (!keep_weights(study, weights, record, error))
        return false;
    if (!g_file_test(kept.weights, G_FILE_TEST_EXISTS))
        return true;
    /* Renaming one link of a file to another does nothing. */
    if (rename(kept.weights, weights->path) || (unlink(kept.weights) && errno != ENOENT) ||
        (rename(kept.record, record) && errno != ENOENT))
        return sk_fail_errno(error, "bring back", kept.weights);
    fprintf(study->options->log, "%s is brought back from %s.\n", weights->path, kept.weights);
    return true;
}

static char *begun_note(const sk_product *set, int part_count)
{
    return g_strdup_printf("%s\n%s\n%d\n", set->key.text, set->sources.text, part_count);
}

bool sk_product_note_begun(const sk_study *study, const sk_product *set, int part_count, sk_error *error)
{
    g_autofree char *path = record_path(study, set, "begun"), *text = begun_note(set, part_count);
    return sk_file_write(path, text, strlen(text), error);
}

bool sk_product_was_begun(const sk_study *study, const sk_product *set, int part_count)
{
    g_autofree char *path = record_path(study, set, "begun"), *text = begun_note(set, part_count), *stored = NULL;
    return g_file_get_contents(path, &stored, NULL, NULL) && g_str_equal(stored, text);
}

char *sk_list_some(const GPtrArray *names)
{
    enum { MOST_NAMED = 12 };
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_NAMED); i++)
        g_string_append_printf(text, "%s%.100s", i ? ", " : "", (char *)names->pdata[i]);
    if (names->len > MOST_NAMED)
        g_string_append_printf(text, " and %u more", names->len - MOST_NAMED);
    return g_string_free(text, FALSE);
}

char *sk_list_unfinished(const sk_study *study)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < study->products->len; i++) {
        const sk_product *product = sk_product_at(study->products, i);
        if (product->name && product->state == SK_UNFINISHED && !sk_product_lacks(product))
            g_ptr_array_add(names, (char *)product->name);
    }
    return sk_list_some(names);
}
