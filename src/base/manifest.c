#include "base/manifest.h"

#include <inttypes.h>
#include <string.h>

#include "base/marker.h"
#include "stimkiln/version.h"

/* It is the SHA-256, which Python can compute too, of all that precedes its own digits. */
#define CHECKSUM "checksum"
#define ENDING "\"\n}\n"

enum { CHECKSUM_DIGITS = 64 };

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
    g_assert(format == SK_NEWEST_FORMAT); /* or this program could not read what it writes */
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
    g_autoptr(GString) text = g_string_append(g_string_new(sk_json_written(index)->str), ",\n  \"" CHECKSUM "\": \"");
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    g_string_append_printf(text, "%s" ENDING, checksum);
    g_autofree char *name = g_strconcat(kind, ".json", NULL);
    return sk_outdir_write(outdir, name, text, error) && sk_outdir_commit(outdir, error);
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

/* Such a name may be written again, into another folder and its marker. */
static bool stays_inside(const char *name)
{
    for (const char *c = name; *c; c++)
        if (g_ascii_iscntrl(*c))
            return false;
    return !strchr("./", *name) && !strstr(name, "/.") && !strstr(name, "//");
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
        sk_hash hash = {0};
        if (!stays_inside(name) || sk_manifest_find(manifest, name) || !text ||
            !sk_json_get_count(files->u.object.values[i], "bytes", &bytes))
            return sk_bad_input(error, "%s: the entry of file '%s' is damaged. Copy or make it again", path, name);
        if (!check_size(folder, name, bytes, error))
            return false;
        g_strlcpy(hash.text, text, sizeof hash.text);
        sk_manifest_add(manifest, name, bytes, hash);
    }
    return true;
}

static bool check_format(const sk_json *index, const char *path, sk_error *error)
{
    uint64_t format = 0;
    if (!sk_json_get_count(index, "format_version", &format) || !format)
        return sk_bad_input(error, "%s has no format_version, so stimkiln did not write it", path);
    return sk_check_format(format, path, error);
}

/* The first indexes had no checksum, and end with their files. Any text after those is taken for one, so that damage to
   its key does not hide it. */
static bool take_checksum(sk_json *index, const char *text, size_t size, const char *path, sk_error *error)
{
    const size_t last = index->u.object.len - 1;
    const char *stored = YAJL_GET_STRING(index->u.object.values[last]);
    if (!stored && !sk_json_get(index, CHECKSUM, yajl_t_any))
        return true;
    const size_t tail = CHECKSUM_DIGITS + strlen(ENDING);
    const char *digits = stored && size > tail && g_str_has_suffix(text, ENDING) ? text + size - tail : NULL;
    g_autofree char *computed = digits ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, digits - text) : NULL;
    if (!computed || !g_str_equal(computed, stored))
        return sk_bad_input(error, "%s has changed since it was written: its checksum differs. Copy or make it again",
                            path);
    index->u.object.len = last;
    g_free((char *)index->u.object.keys[last]);
    yajl_tree_free(index->u.object.values[last]);
    return true;
}

sk_json *sk_index_read(const char *folder, const char *kind, sk_manifest *manifest, sk_hash *hash, sk_error *error)
{
    g_autofree char *name = g_strconcat(kind, ".json", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        sk_error_set(error, SK_BAD_INPUT, "%s is not a %s: there is no %s", folder, kind,
                     g_file_test(folder, G_FILE_TEST_IS_DIR) ? name : "such folder");
        return NULL;
    }
    size_t size = 0;
    manifest->index = sk_file_stamp(path);
    g_autofree char *text = sk_file_read(path, SK_MAX_JSON_BYTES, &size, error);
    if (text && !g_utf8_validate_len(text, size, NULL)) {
        sk_error_set(error, SK_BAD_INPUT, "%s is damaged: it is not UTF-8 text. Copy or make it again", path);
        return NULL;
    }
    g_autoptr(sk_json) index = text ? sk_json_parse(text, path, error) : NULL;
    bool ok = index && check_format(index, path, error) && take_checksum(index, text, size, path, error) &&
              read_records(index, path, folder, manifest, error);
    if (ok && hash)
        *hash = sk_hash_bytes(text, size);
    return sk_index_check_current(manifest, folder, kind, error) && ok ? g_steal_pointer(&index) : NULL;
}

bool sk_index_check_current(const sk_manifest *manifest, const char *folder, const char *kind, sk_error *error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.json", folder, kind);
    return sk_same_stamp(manifest->index, sk_file_stamp(path)) ||
           sk_fail(error, "%s was replaced while it was being read. Give the command again", folder);
}

static const sk_file_record *find_listed(const sk_manifest *manifest, const char *name, const char *path,
                                         sk_error *error)
{
    const sk_file_record *record = sk_manifest_find(manifest, name);
    if (!record)
        sk_error_set(error, SK_BAD_INPUT, "%s is not among the files that its folder lists. Copy or make it again",
                     path);
    return record;
}

static bool check_hash(const sk_file_record *record, sk_hash hash, const char *path, sk_error *error)
{
    return g_str_equal(hash.text, record->hash.text) ||
           sk_bad_input(error, "%s has changed since it was written: its hash differs. Copy or make it again", path);
}

bool sk_manifest_verify(const sk_manifest *manifest, const char *folder, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const sk_file_record *record = find_listed(manifest, name, path, error);
    sk_hash hash;
    return record && sk_hash_file(path, &hash, error) && check_hash(record, hash, path, error);
}

char *sk_manifest_read(const sk_manifest *manifest, const char *folder, const char *name, size_t *size, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const sk_file_record *record = find_listed(manifest, name, path, error);
    g_autofree char *bytes = record ? sk_file_read(path, record->bytes, size, error) : NULL;
    return bytes && check_hash(record, sk_hash_bytes(bytes, *size), path, error) ? g_steal_pointer(&bytes) : NULL;
}
