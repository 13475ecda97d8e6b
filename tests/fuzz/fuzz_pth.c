/* A file of weights in any container. Damage would seldom get past a zip file's checksums, so an input that is a bare
   pickle is first put in a sound one, with the storages that it names. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "fuzz.h"
#include "models/pth.h"

enum { MOST_ELEMENTS = 4096, MOST_STORAGES = 50 };

static void add_member(struct archive *zip, const char *prefix, const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_strconcat(prefix, name, NULL);
    struct archive_entry *member = archive_entry_new();
    archive_entry_set_pathname(member, path);
    archive_entry_set_filetype(member, AE_IFREG);
    archive_entry_set_size(member, (la_int64_t)size);
    if (archive_write_header(zip, member) >= ARCHIVE_WARN)
        archive_write_data(zip, bytes, size);
    archive_entry_free(member);
}

/* Read as F32, each element is its own position. */
static void add_storages(struct archive *zip, const uint8_t *pickle, size_t size)
{
    static float positions[MOST_ELEMENTS];
    for (int i = 0; !positions[MOST_ELEMENTS - 1]; i++)
        positions[i] = (float)i;
    g_autoptr(sk_unpickler) unpickler = sk_unpickler_new();
    g_autoptr(sk_checkpoint) named = sk_checkpoint_new("");
    FILE *stream = fmemopen((void *)pickle, size, "rb");
    bool whole = sk_unpickle(unpickler, stream, &(sk_error){0});
    fclose(stream);
    g_autoptr(GPtrArray) references = sk_unpickler_references(unpickler);
    for (guint i = 0; whole && i < MIN(references->len, MOST_STORAGES); i++)
        sk_pth_storage(named, references->pdata[i]);
    GHashTableIter storages;
    g_hash_table_iter_init(&storages, named->storages_by_key);
    for (void *key, *storage; g_hash_table_iter_next(&storages, &key, &storage);)
        add_member(zip, "w/data/", key, positions, MIN(sk_storage_bytes(storage), sizeof positions));
}

static const char *zipped(const uint8_t *pickle, size_t size)
{
    const char *path = fuzz_file("weights", "", 0);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    fuzz_require(archive_write_open_filename(zip, path) == ARCHIVE_OK);
    add_member(zip, "w/", "data.pkl", pickle, size);
    add_storages(zip, pickle, size);
    fuzz_require(archive_write_free(zip) == ARCHIVE_OK);
    return path;
}

/* 0 for one that no network would ask for. */
static size_t wanted_elements(const sk_saved_tensor *tensor)
{
    uint64_t count = g_strv_contains((const char *const[]){"F32", "F16", "BF16", NULL}, tensor->storage->dtype);
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count <= MOST_ELEMENTS ? count : 0;
}

static void require_positions(const sk_saved_tensor *tensor)
{
    for (size_t i = 0, count = wanted_elements(tensor); i < count; i++) {
        uint64_t position = tensor->start, rest = i;
        for (int axis = tensor->rank - 1; axis >= 0; rest /= tensor->shape[axis--])
            position += rest % tensor->shape[axis] * tensor->strides[axis];
        fuzz_require(tensor->values[i] == (float)position);
    }
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    char start[SK_PTH_SIGNATURE_BYTES] = {0};
    memcpy(start, bytes, MIN(size, sizeof start));
    bool bare = start[0] == '\x80' && !sk_pth_is_legacy(start);
    const char *path = bare ? zipped(bytes, size) : fuzz_file("weights", bytes, size);
    g_autoptr(sk_checkpoint) file = sk_checkpoint_open(path, error);
    if (!file)
        return false;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < file->tensors->len; i++) {
        sk_saved_tensor *tensor = file->tensors->pdata[i];
        fuzz_require(g_hash_table_lookup(file->tensors_by_name, tensor->name) == tensor);
        g_ptr_array_add(memory, tensor->values = g_new(float, wanted_elements(tensor)));
    }
    for (int c = 0; file->normalised && c < 3; c++)
        fuzz_require((float)file->sd[c] > 0 && file->mean[c] >= 0 && file->mean[c] <= 1);
    if (!sk_checkpoint_load(file, error))
        return false;
    for (guint i = 0; bare && i < file->tensors->len; i++) {
        const sk_saved_tensor *tensor = file->tensors->pdata[i];
        if (g_str_equal(tensor->storage->dtype, "F32"))
            require_positions(tensor);
    }
    return true;
}
