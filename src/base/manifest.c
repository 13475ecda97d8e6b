#include "base/manifest.h"

#include <inttypes.h>
#include <string.h>

#include "base/files.h"
#include "stimkiln/version.h"

static void free_record(void *record)
{
    g_free(((sk_file_record *)record)->name);
    g_free(record);
}

sk_manifest *sk_manifest_new(void)
{
    sk_manifest *manifest = g_new(sk_manifest, 1);
    *manifest = (sk_manifest){g_ptr_array_new_with_free_func(free_record), g_hash_table_new(g_str_hash, g_str_equal)};
    return manifest;
}

void sk_manifest_free(sk_manifest *manifest)
{
    g_hash_table_unref(manifest->by_name);
    g_ptr_array_unref(manifest->records);
    g_free(manifest);
}

void sk_manifest_add(sk_manifest *manifest, const char *name, uint64_t bytes, sk_hash hash)
{
    sk_file_record *record = g_new(sk_file_record, 1);
    *record = (sk_file_record){g_strdup(name), bytes, hash};
    g_ptr_array_add(manifest->records, record);
    g_hash_table_insert(manifest->by_name, record->name, record);
}

bool sk_manifest_write(sk_manifest *manifest, const sk_outdir *outdir, const char *name, const GString *content,
                       sk_error *error)
{
    sk_manifest_add(manifest, name, content->len, sk_hash_bytes(content->str, content->len));
    return sk_outdir_write(outdir, name, content, error);
}

const sk_file_record *sk_manifest_find(const sk_manifest *manifest, const char *name)
{
    return g_hash_table_lookup(manifest->by_name, name);
}

sk_json_writer *sk_index_begin(const char *kind, int format)
{
    sk_json_writer *index = sk_json_writer_new(true);
    sk_json_open_object(index, NULL);
    sk_json_text(index, "kind", kind);
    sk_json_integer(index, "format_version", format);
    sk_json_text(index, "stimkiln_version", SK_VERSION);
    return index;
}

bool sk_index_commit(sk_json_writer *index, const char *kind, const sk_manifest *manifest, sk_outdir *outdir,
                     sk_error *error)
{
    sk_json_open_object(index, "files");
    for (guint i = 0; i < manifest->records->len; i++) {
        const sk_file_record *record = manifest->records->pdata[i];
        sk_json_open_object(index, record->name);
        sk_json_integer(index, "bytes", (int64_t)record->bytes);
        sk_json_text(index, "xxh128", record->hash.text);
        sk_json_close_object(index);
    }
    sk_json_close_object(index);
    sk_json_close_object(index);
    g_autofree char *name = g_strconcat(kind, ".json", NULL);
    return sk_outdir_write(outdir, name, sk_json_written(index), error) && sk_outdir_commit(outdir, error);
}

static bool check_size(const char *folder, const char *name, uint64_t expected, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    uint64_t size = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    if (fd < 0)
        return sk_fail_within(error, "%s is incomplete", folder);
    return size == expected ||
           sk_bad_input(error, "%s has %" PRIu64 " bytes and was written with %" PRIu64 ". Copy or make it again", path,
                        size, expected);
}

static bool read_records(const sk_json *index, const char *path, const char *folder, sk_manifest *manifest,
                         sk_error *error)
{
    const sk_json *files = sk_json_get(index, "files", yajl_t_object);
    if (!files)
        return sk_bad_input(error, "%s lists no files. Copy or make it again", path);
    for (size_t i = 0; i < files->u.object.len; i++) {
        const char *name = files->u.object.keys[i];
        const char *text = sk_json_get_text(files->u.object.values[i], "xxh128");
        uint64_t bytes = 0;
        sk_hash hash;
        if (g_path_is_absolute(name) || strstr(name, "..") || !text ||
            !sk_json_get_count(files->u.object.values[i], "bytes", &bytes))
            return sk_bad_input(error, "%s: the entry of file '%s' is damaged. Copy or make it again", path, name);
        if (!check_size(folder, name, bytes, error))
            return false;
        g_strlcpy(hash.text, text, sizeof hash.text);
        sk_manifest_add(manifest, name, bytes, hash);
    }
    return true;
}

static bool check_format(const sk_json *index, const char *path, int newest_format, sk_error *error)
{
    uint64_t format = 0;
    if (!sk_json_get_count(index, "format_version", &format) || !format)
        return sk_bad_input(error, "%s has no format_version, so stimkiln did not write it", path);
    return format <= (uint64_t)newest_format ||
           sk_bad_input(error, "%s has format version %" PRIu64 "; this stimkiln reads up to %d. Install a newer one",
                        path, format, newest_format);
}

sk_json *sk_index_read(const char *folder, const char *kind, int newest_format, sk_manifest *manifest, sk_hash *hash,
                       sk_error *error)
{
    g_autofree char *name = g_strconcat(kind, ".json", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        sk_error_set(error, SK_BAD_INPUT, "%s is not a %s: there is no %s", folder, kind,
                     g_file_test(folder, G_FILE_TEST_IS_DIR) ? name : "such folder");
        return NULL;
    }
    g_autoptr(sk_json) index = sk_json_read(path, error);
    bool ok = index && check_format(index, path, newest_format, error) &&
              read_records(index, path, folder, manifest, error) && (!hash || sk_hash_file(path, hash, error));
    return ok ? g_steal_pointer(&index) : NULL;
}

bool sk_manifest_verify(const sk_manifest *manifest, const char *folder, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const sk_file_record *record = sk_manifest_find(manifest, name);
    sk_hash hash;
    if (!record)
        return sk_bad_input(error, "%s is not among the files that its folder lists. Copy or make it again", path);
    return sk_hash_file(path, &hash, error) &&
           (g_str_equal(hash.text, record->hash.text) ||
            sk_bad_input(error, "%s has changed since it was written: its hash differs. Copy or make it again", path));
}
