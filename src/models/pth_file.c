/* PyTorch's two containers. A zip file has FOLDER/data.pkl and a member FOLDER/data/KEY for each storage. A legacy
   file has five pickles in a row, then each storage's count and elements. */
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <string.h>

#include "models/pth.h"

/* Weights hardly shrink, so members that unpack to more than this many times the file are not weights. */
enum { MOST_COMPRESSION = 4, ZIP_BLOCK_BYTES = 1 << 20 };

typedef struct archive zip_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_reader, archive_read_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool zip_failed(zip_reader *zip, sk_error *error)
{
    const char *cause = archive_error_string(zip);
    return sk_bad_input(error, "its zip archive is damaged or cut short (%s)", cause ? cause : "a member ends early");
}

/* `name` is the member's, below the folder. */
typedef bool member_visitor(void *context, zip_reader *zip, const char *name, uint64_t bytes, sk_error *error);

static bool walk_archive(const sk_checkpoint *file, member_visitor *visit, void *context, sk_error *error)
{
    g_autoptr(zip_reader) zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    if (lseek(file->fd, 0, SEEK_SET) || archive_read_open_fd(zip, file->fd, ZIP_BLOCK_BYTES) != ARCHIVE_OK)
        return zip_failed(zip, error);
    uint64_t room = MOST_COMPRESSION * file->bytes;
    struct archive_entry *member = NULL;
    int status = 0;
    /* A warning is about a member's name. */
    while ((status = archive_read_next_header(zip, &member)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
        const char *path = archive_entry_pathname(member), *slash = path ? strchr(path, '/') : NULL;
        uint64_t bytes = (uint64_t)archive_entry_size(member);
        if (bytes > room)
            return sk_bad_input(error, "its zip archive claims far more than it can hold");
        room -= bytes;
        if (slash && !visit(context, zip, slash + 1, bytes, error))
            return false;
    }
    return status == ARCHIVE_EOF || zip_failed(zip, error);
}

/* The folder is named after the file, and libarchive withholds any name that the locale cannot spell. */
static bool visit_members(const sk_checkpoint *file, member_visitor *visit, void *context, sk_error *error)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    bool ok = walk_archive(file, visit, context, error);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return ok;
}

static bool read_member(const sk_checkpoint *file G_GNUC_UNUSED, void *zip, void *to, size_t bytes, sk_error *error)
{
    char beyond = 0; /* the checksum is tested at the end */
    return (archive_read_data(zip, to, bytes) == (la_ssize_t)bytes && archive_read_data(zip, &beyond, 1) == 0) ||
           zip_failed(zip, error);
}

static bool wrong_byte_order(sk_error *error)
{
    return sk_bad_input(error, "it comes from a big-endian machine");
}

static bool read_description(void *context, zip_reader *zip, const char *name, uint64_t bytes, sk_error *error)
{
    sk_checkpoint *file = context;
    if (g_str_equal(name, "byteorder"))
        return bytes == strlen("little") || wrong_byte_order(error);
    if (!g_str_equal(name, "data.pkl"))
        return true;
    if (file->tensors->len || !bytes || bytes > SK_MAX_PICKLE_BYTES)
        return sk_bad_input(error, "its data.pkl is empty, too large or there twice");
    g_autofree char *pickle = sk_alloc(bytes, 1, error);
    if (!pickle || !read_member(file, zip, pickle, bytes, error))
        return false;
    g_autoptr(FILE) stream = fmemopen(pickle, bytes, "rb");
    if (!stream)
        return sk_fail_errno(error, "read", name);
    g_autoptr(sk_unpickler) unpickler = sk_unpickler_new();
    const sk_pickled *root = sk_unpickle(unpickler, stream, error);
    return root && sk_pth_read_state(file, root, error);
}

static sk_storage *storage_of_member(const sk_checkpoint *file, const char *name)
{
    return g_str_has_prefix(name, "data/") ? g_hash_table_lookup(file->storages_by_key, name + strlen("data/")) : NULL;
}

static bool find_storage(void *file, zip_reader *zip G_GNUC_UNUSED, const char *name, uint64_t bytes, sk_error *error)
{
    sk_storage *storage = storage_of_member(file, name);
    if (!storage)
        return true;
    if (storage->present || bytes != sk_storage_bytes(storage))
        return sk_bad_input(error, "its member %s has the wrong size, or is there twice", name);
    storage->present = true;
    return true;
}

static bool open_zipped(sk_checkpoint *file, sk_error *error)
{
    return visit_members(file, read_description, file, error) &&
           (file->tensors->len || sk_bad_input(error, "it is a zip archive that torch.save did not write")) &&
           visit_members(file, find_storage, file, error);
}

static bool load_storage(void *file, zip_reader *zip, const char *name, uint64_t bytes G_GNUC_UNUSED, sk_error *error)
{
    sk_storage *storage = storage_of_member(file, name);
    return !storage || sk_storage_load(file, storage, read_member, zip, error);
}

bool sk_pth_is_legacy(const char start[SK_PTH_SIGNATURE_BYTES])
{
    static const char magic[] = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    return start[0] == '\x80' && memmem(start, SK_PTH_SIGNATURE_BYTES, magic, strlen(magic));
}

/* Passing over a storage takes the size of its elements, so those outside the state dict must be known too. */
static bool place_storages(sk_checkpoint *file, const GPtrArray *references, const sk_pickled *keys, uint64_t offset,
                           sk_error *error)
{
    for (guint i = 0; i < references->len; i++)
        sk_pth_storage(file, references->pdata[i]);
    for (size_t i = 0; i < sk_pickled_length(keys); i++) {
        const char *key = sk_pickled_text(sk_pickled_item(keys, i));
        sk_storage *storage = key ? g_hash_table_lookup(file->storages_by_key, key) : NULL;
        uint64_t count = 0;
        if (!storage || storage->present)
            return sk_bad_input(error, "its list of storages is damaged, or has one of an unknown type");
        storage->offset = offset + sizeof count;
        if (storage->offset > file->bytes || sk_storage_bytes(storage) > file->bytes - storage->offset)
            return sk_bad_input(error, "it is cut short");
        if (!sk_file_read_at(file->fd, file->path, offset, &count, sizeof count, error))
            return false;
        if (count != storage->count)
            return sk_bad_input(error, "its storage %s has the wrong size", key);
        storage->present = true;
        offset = storage->offset + sk_storage_bytes(storage);
    }
    return true;
}

static bool open_legacy(sk_checkpoint *file, sk_error *error)
{
    enum { MAGIC, VERSION, SYSTEM, ROOT, KEYS, PICKLES };
    g_autoptr(FILE) stream = fopen(file->path, "rbe");
    g_autoptr(sk_unpickler) unpickler = sk_unpickler_new();
    const sk_pickled *pickles[PICKLES];
    if (!stream)
        return sk_fail_errno(error, "read", file->path);
    for (int i = 0; i < PICKLES; i++) {
        pickles[i] = sk_unpickle(unpickler, stream, error);
        if (!pickles[i])
            return false;
    }
    uint64_t little_endian = 0;
    if (!sk_pickled_count(sk_pickled_get(pickles[SYSTEM], "little_endian"), &little_endian) || !little_endian)
        return wrong_byte_order(error);
    g_autoptr(GPtrArray) references = sk_unpickler_references(unpickler);
    return sk_pth_read_state(file, pickles[ROOT], error) &&
           place_storages(file, references, pickles[KEYS], (uint64_t)ftell(stream), error);
}

static bool check_all_present(const sk_checkpoint *file, sk_error *error)
{
    for (guint i = 0; i < file->tensors->len; i++) {
        const sk_saved_tensor *tensor = file->tensors->pdata[i];
        if (!tensor->storage->present)
            return sk_bad_input(error, "the data of tensor '%s' is missing", tensor->name);
    }
    return true;
}

static bool unreadable(const sk_checkpoint *file, sk_error *error)
{
    g_autofree char *cause = g_strdup(error->message);
    sk_error_set(error, error->status, "%s: %s. Copy it again, or write it with torch.save(model.state_dict(), FILE)",
                 file->path, cause);
    return false;
}

bool sk_pth_open(sk_checkpoint *file, sk_error *error)
{
    return ((file->zipped ? open_zipped : open_legacy)(file, error) && check_all_present(file, error)) ||
           unreadable(file, error);
}

bool sk_pth_load_zipped(const sk_checkpoint *file, sk_error *error)
{
    return visit_members(file, load_storage, (void *)file, error) || unreadable(file, error);
}
