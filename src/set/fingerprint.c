#include "set/fingerprint.h"

#include <string.h>
#include <sys/auxv.h>

#include "base/parallel.h"
#include "set/draft.h"

typedef struct {
    GPtrArray *paths;
    sk_hash *hashes;
} hashing;

static bool hash_one(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const hashing *job = context;
    return sk_hash_file(job->paths->pdata[index], &job->hashes[index], error);
}

static void add_text(sk_hasher *hasher, const char *text)
{
    text = text ? text : "";
    sk_hasher_add(hasher, text, strlen(text) + 1);
}

static void add_credit(sk_hasher *hasher, const sk_credit *credit)
{
    const char *const texts[] = {credit->source, credit->licence, credit->licence_url, credit->url};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(hasher, texts[i]);
}

bool sk_hash_inputs(const sk_studio *studio, sk_hash *inputs, sk_error *error)
{
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    /* The program itself, since two builds of one version may draw differently. */
    g_ptr_array_add(paths, g_strdup(GSIZE_TO_POINTER(getauxval(AT_EXECFN))));
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_json_open_object(json, NULL);
    sk_studio_describe(json, studio);
    add_text(hasher, sk_json_written(json)->str);
    for (guint i = 0; i < studio->objects->all->len; i++) {
        const sk_object *object = sk_objects_at(studio->objects, i);
        const char *const texts[] = {object->id,
                                     object->candidate->name,
                                     object->candidate->category,
                                     object->source_hash.text,
                                     object->file_hash.text,
                                     object->region_hash.text};
        for (size_t j = 0; j < G_N_ELEMENTS(texts); j++)
            add_text(hasher, texts[j]);
        add_credit(hasher, &object->candidate->photograph->credit);
    }
    for (size_t i = 0; studio->scenes && i < studio->scenes->count; i++) {
        add_credit(hasher, &studio->scenes->all[i].credit);
        g_ptr_array_add(paths, sk_scene_path(studio->scenes, &studio->scenes->all[i]));
    }
    for (guint i = 0; i < studio->stores.shelves->len; i++) {
        const sk_shelf *shelf = studio->stores.shelves->pdata[i];
        for (size_t j = 0; shelf->request.folder && j < shelf->count; j++) {
            add_text(hasher, shelf->names->pdata[j]);
            g_ptr_array_add(paths, g_strdup(shelf->paths->pdata[j]));
        }
    }
    g_autofree sk_hash *hashes = g_new(sk_hash, paths->len);
    if (!sk_parallel_for("Hashing scenes", paths->len, studio->threads, hash_one, &(hashing){paths, hashes}, error))
        return false;
    sk_hasher_add(hasher, hashes, paths->len * sizeof *hashes);
    *inputs = sk_hasher_result(hasher);
    return true;
}

bool sk_fingerprint(const sk_studio *studio, sk_hash *fingerprint, sk_error *error)
{
    sk_hash inputs;
    if (!sk_hash_inputs(studio, &inputs, error))
        return false;
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_json_open_object(json, NULL);
    sk_describe_libraries(json);
    sk_json_text(json, "inputs", inputs.text);
    *fingerprint = sk_hash_bytes(sk_json_written(json)->str, sk_json_written(json)->len);
    return true;
}
