#include "models/checkpoint.h"

#include <string.h>

#include "models/pth.h"
#include "models/weights_kernels.h"
#include "models/zoo.h"

/* A view may repeat elements, but a small file must not ask for endless memory. */
enum { MOST_REPEATED_ELEMENTS = 1 << 24, MOST_TENSORS = 100000 };

static void storage_free(void *item)
{
    g_ptr_array_unref(((sk_storage *)item)->views);
    g_free(item);
}

uint64_t sk_storage_bytes(const sk_storage *storage)
{
    return sk_tensor_bytes(&(sk_tensor){.dtype = storage->dtype, .rank = 1, .shape = {storage->count}});
}

sk_storage *sk_checkpoint_storage(sk_checkpoint *file, const char *key, const char *dtype, uint64_t count)
{
    if (strnlen(key, SK_LONGEST_SAVED_NAME) == SK_LONGEST_SAVED_NAME)
        return NULL;
    sk_storage *storage = g_hash_table_lookup(file->storages_by_key, key);
    if (storage)
        return g_str_equal(storage->dtype, dtype) && storage->count == count ? storage : NULL;
    storage = g_new(sk_storage, 1);
    *storage = (sk_storage){g_string_chunk_insert_const(file->texts, dtype), count, .views = g_ptr_array_new()};
    g_hash_table_insert(file->storages_by_key, g_string_chunk_insert(file->texts, key), storage);
    return storage;
}

static bool lies_within_storage(const sk_saved_tensor *tensor)
{
    uint64_t count = 1, last = tensor->start;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (!tensor->shape[axis])
            return true;
    for (int axis = 0; axis < tensor->rank; axis++) {
        uint64_t reach = 0;
        if (!g_uint64_checked_mul(&count, count, tensor->shape[axis]) ||
            !g_uint64_checked_mul(&reach, tensor->shape[axis] - 1, tensor->strides[axis]) ||
            !g_uint64_checked_add(&last, last, reach))
            return false;
    }
    return last < tensor->storage->count && count <= MAX(tensor->storage->count, MOST_REPEATED_ELEMENTS);
}

bool sk_checkpoint_add(sk_checkpoint *file, sk_saved_tensor tensor, sk_error *error)
{
    if (strnlen(tensor.name, SK_LONGEST_SAVED_NAME) == SK_LONGEST_SAVED_NAME || !tensor.storage ||
        !lies_within_storage(&tensor))
        return sk_bad_input(error, "tensor '%.200s' does not fit the data stored for it", tensor.name);
    if (file->tensors->len == MOST_TENSORS)
        return sk_bad_input(error, "it has more than %d tensors, which is the limit", MOST_TENSORS);
    tensor.name = g_string_chunk_insert(file->texts, tensor.name);
    sk_saved_tensor *kept = g_memdup2(&tensor, sizeof tensor);
    g_ptr_array_add(file->tensors, kept);
    g_ptr_array_add(kept->storage->views, kept);
    return g_hash_table_insert(file->tensors_by_name, (char *)kept->name, kept) ||
           sk_bad_input(error, "tensor '%s' is there twice", kept->name);
}

bool sk_checkpoint_add_class(sk_checkpoint *file, const char *name, sk_error *error)
{
    file->classes = file->classes ? file->classes : g_ptr_array_new();
    g_ptr_array_add(file->classes, g_string_chunk_insert_const(file->texts, name));
    return file->classes->len <= SK_MAX_CLASSES ||
           sk_bad_input(error, "it names more than %d classes, which is the limit", SK_MAX_CLASSES);
}

static bool open_safetensors(sk_checkpoint *file, sk_error *error)
{
    g_autoptr(sk_safetensors) source = sk_safetensors_open(file->path, error);
    if (!source)
        return false;
    for (const sk_tensor *stored = source->tensors; stored < source->tensors + source->count; stored++) {
        sk_saved_tensor tensor = {.name = stored->name, .rank = stored->rank};
        uint64_t count = 1;
        for (int axis = stored->rank - 1; axis >= 0; axis--) {
            tensor.strides[axis] = count;
            count *= tensor.shape[axis] = stored->shape[axis];
        }
        tensor.storage = sk_checkpoint_storage(file, stored->name, stored->dtype, count);
        if (!sk_checkpoint_add(file, tensor, error))
            return sk_fail_within(error, "%s", file->path);
        tensor.storage->offset = stored->offset;
    }
    return sk_checkpoint_read_metadata(file, sk_json_get(source->header, "__metadata__", yajl_t_object), error);
}

static bool open_container(sk_checkpoint *file, sk_error *error)
{
    char start[SK_PTH_SIGNATURE_BYTES] = {0};
    if (!sk_file_read_at(file->fd, file->path, 0, start, MIN(sizeof start, file->bytes), error))
        return false;
    file->zipped = memcmp(start, "PK\3\4", 4) == 0;
    if (file->zipped || sk_pth_is_legacy(start))
        return sk_pth_open(file, error);
    if (start[sizeof(uint64_t)] == '{')
        return open_safetensors(file, error);
    return sk_bad_input(error, "%s is neither a safetensors file nor one that torch.save wrote. %s", file->path,
                        memcmp(start, "version https:", 14) == 0 ? "It is a Git LFS pointer: run git lfs pull"
                        : start[0] == '<'                        ? "It looks like a web page: download the file itself"
                                          : "Save the model's state_dict() in one of these forms");
}

sk_checkpoint *sk_checkpoint_new(const char *path)
{
    sk_checkpoint *file = g_new(sk_checkpoint, 1);
    *file = (sk_checkpoint){.path = g_strdup(path),
                            .fd = -1,
                            .tensors = g_ptr_array_new_with_free_func(g_free),
                            .tensors_by_name = g_hash_table_new(g_str_hash, g_str_equal),
                            .storages_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, storage_free),
                            .training.seed = -1,
                            .texts = g_string_chunk_new(4096)};
    return file;
}

sk_checkpoint *sk_checkpoint_open(const char *path, sk_error *error)
{
    g_autoptr(sk_checkpoint) file = sk_checkpoint_new(path);
    file->fd = sk_file_open(path, &file->bytes, error);
    return file->fd >= 0 && open_container(file, error) ? g_steal_pointer(&file) : NULL;
}

void sk_checkpoint_close(sk_checkpoint *file)
{
    if (file->fd >= 0)
        close(file->fd);
    g_clear_pointer(&file->classes, g_ptr_array_unref);
    g_ptr_array_unref(file->tensors);
    g_hash_table_unref(file->tensors_by_name);
    g_hash_table_unref(file->storages_by_key);
    g_string_chunk_free(file->texts);
    g_free(file->path);
    g_free(file);
}

static bool is_whole_storage(const sk_saved_tensor *tensor)
{
    uint64_t count = 1;
    for (int axis = tensor->rank - 1; axis >= 0; count *= tensor->shape[axis--])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != count)
            return false;
    return count == tensor->storage->count;
}

/* Gives the end of what it wrote. */
static float *gather(const sk_saved_tensor *tensor, int axis, const float *from, float *to)
{
    if (axis == tensor->rank) {
        *to = *from;
        return to + 1;
    }
    for (uint64_t i = 0; i < tensor->shape[axis]; i++)
        to = gather(tensor, axis + 1, from + i * tensor->strides[axis], to);
    return to;
}

static bool read_floats(const sk_checkpoint *file, const sk_storage *storage, sk_storage_reader *read, void *source,
                        float *values, sk_error *error)
{
    if (g_str_equal(storage->dtype, "F32"))
        return read(file, source, values, sk_storage_bytes(storage), error);
    const sk_weights_kernels *loops = SK_ISA_PICK(sk_weights_loops);
    g_autofree uint16_t *halves = sk_alloc(storage->count, sizeof *halves, error);
    if (!halves || !read(file, source, halves, sk_storage_bytes(storage), error))
        return false;
    (g_str_equal(storage->dtype, "F16") ? loops->from_f16 : loops->from_bf16)(halves, values, storage->count);
    return true;
}

bool sk_storage_load(const sk_checkpoint *file, sk_storage *storage, sk_storage_reader *read, void *source,
                     sk_error *error)
{
    g_autofree float *elements = NULL;
    for (guint i = 0; i < storage->views->len; i++) {
        const sk_saved_tensor *view = storage->views->pdata[i];
        if (!view->values)
            continue;
        if (storage->views->len == 1 && is_whole_storage(view))
            return read_floats(file, storage, read, source, view->values, error);
        if (!elements) {
            elements = sk_alloc(storage->count, sizeof *elements, error);
            if (!elements || !read_floats(file, storage, read, source, elements, error))
                return false;
        }
        gather(view, 0, elements + view->start, view->values);
    }
    return true;
}

static bool read_in_place(const sk_checkpoint *file, void *storage, void *to, size_t bytes, sk_error *error)
{
    return sk_file_read_at(file->fd, file->path, ((const sk_storage *)storage)->offset, to, bytes, error);
}

bool sk_checkpoint_load(const sk_checkpoint *file, sk_error *error)
{
    if (file->zipped)
        return sk_pth_load_zipped(file, error);
    GHashTableIter storages;
    g_hash_table_iter_init(&storages, file->storages_by_key);
    for (void *storage; g_hash_table_iter_next(&storages, NULL, &storage);)
        if (!sk_storage_load(file, storage, read_in_place, storage, error))
            return false;
    return true;
}
