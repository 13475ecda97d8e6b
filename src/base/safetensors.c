#include "base/safetensors.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "tensors are read and written as they lie in memory");

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 100000000 };

static uint64_t element_bytes(const char *dtype)
{
    static const struct {
        const char *name;
        uint64_t bytes;
    } types[] = {{"BOOL", 1}, {"U8", 1},  {"I8", 1},  {"F8_E4M3", 1}, {"F8_E5M2", 1},
                 {"U16", 2},  {"I16", 2}, {"F16", 2}, {"BF16", 2},    {"U32", 4},
                 {"I32", 4},  {"F32", 4}, {"U64", 8}, {"I64", 8},     {"F64", 8}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_strcmp0(dtype, types[i].name) == 0)
            return types[i].bytes;
    return 0;
}

/* Saturates, so that no shape can wrap round to a plausible size. */
uint64_t sk_tensor_bytes(const sk_tensor *tensor)
{
    uint64_t bytes = element_bytes(tensor->dtype);
    for (int axis = 0; axis < tensor->rank; axis++)
        if (!g_uint64_checked_mul(&bytes, bytes, tensor->shape[axis]))
            return UINT64_MAX;
    return bytes;
}

static bool parse_tensor(const sk_json *entry, uint64_t data_start, sk_tensor *tensor)
{
    const sk_json *shape = sk_json_get(entry, "shape", yajl_t_array);
    const sk_json *span = sk_json_get(entry, "data_offsets", yajl_t_array);
    uint64_t begin = 0, end = 0;
    tensor->dtype = sk_json_get_text(entry, "dtype");
    if (!element_bytes(tensor->dtype) || !shape || shape->u.array.len > SK_MAX_RANK || !span ||
        span->u.array.len != 2 || !sk_json_as_count(span->u.array.values[0], &begin) ||
        !sk_json_as_count(span->u.array.values[1], &end))
        return false;
    tensor->rank = (int)shape->u.array.len;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (!sk_json_as_count(shape->u.array.values[axis], &tensor->shape[axis]))
            return false;
    tensor->offset = data_start + begin;
    return begin <= end && end - begin == sk_tensor_bytes(tensor);
}

static int compare_places(const void *a, const void *b)
{
    const sk_tensor *first = a, *second = b;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    return (sk_tensor_bytes(first) > 0) - (sk_tensor_bytes(second) > 0);
}

static bool parse_tensors(sk_safetensors *file, uint64_t data_start, uint64_t file_size, sk_error *error)
{
    if (!YAJL_IS_OBJECT(file->header))
        return sk_bad_input(error, "%s is not a safetensors file: its header lists no tensors", file->path);
    file->tensors = g_new0(sk_tensor, file->header->u.object.len + 1);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < file->header->u.object.len; i++) {
        const char *name = file->header->u.object.keys[i];
        if (!g_hash_table_add(names, (char *)name))
            return sk_bad_input(error, "%s has two tensors called '%s'. Copy or make it again", file->path, name);
        if (g_str_equal(name, "__metadata__"))
            continue;
        sk_tensor *tensor = &file->tensors[file->count++];
        tensor->name = name;
        if (!parse_tensor(file->header->u.object.values[i], data_start, tensor))
            return sk_bad_input(error,
                                "%s: the type, shape and size of tensor '%s' do not agree. Copy or make it again",
                                file->path, name);
    }
    qsort(file->tensors, file->count, sizeof *file->tensors, compare_places);
    uint64_t end = data_start;
    for (size_t i = 0; i < file->count; i++) {
        if (file->tensors[i].offset != end)
            return sk_bad_input(error, "%s: tensor '%s' overlaps another or leaves a gap. Copy or make it again",
                                file->path, file->tensors[i].name);
        end += sk_tensor_bytes(&file->tensors[i]);
    }
    return end == file_size ||
           sk_bad_input(error, "%s has %" PRIu64 " bytes where its header promises %" PRIu64 ". Copy or make it again",
                        file->path, file_size, end);
}

sk_safetensors *sk_safetensors_open(const char *path, sk_error *error)
{
    g_autoptr(sk_safetensors) file = g_new0(sk_safetensors, 1);
    uint64_t size = 0, length = 0;
    file->path = g_strdup(path);
    file->fd = sk_file_open(path, &size, error);
    if (file->fd < 0 || !sk_file_read_at(file->fd, path, 0, &length, LENGTH_BYTES, error))
        return NULL;
    if (length > MAX_HEADER_BYTES || length > size - LENGTH_BYTES) {
        sk_error_set(error, SK_BAD_INPUT, "%s is not a safetensors file, or is cut short", path);
        return NULL;
    }
    g_autofree char *text = sk_alloc(length + 1, 1, error);
    if (!text || !sk_file_read_at(file->fd, path, LENGTH_BYTES, text, length, error))
        return NULL;
    text[length] = '\0';
    g_autofree char *origin = g_strconcat("the safetensors header of ", path, NULL);
    file->header = sk_json_parse(text, origin, error);
    if (!file->header || !parse_tensors(file, LENGTH_BYTES + length, size, error))
        return NULL;
    return g_steal_pointer(&file);
}

const sk_tensor *sk_safetensors_find(const sk_safetensors *file, const char *name)
{
    for (size_t i = 0; i < file->count; i++)
        if (g_str_equal(file->tensors[i].name, name))
            return &file->tensors[i];
    return NULL;
}

void sk_safetensors_close(sk_safetensors *file)
{
    if (file->fd >= 0)
        close(file->fd);
    yajl_tree_free(file->header);
    g_free(file->tensors);
    g_free(file->path);
    g_free(file);
}

static GString *header_of(const sk_tensor *tensors, size_t count, const sk_metadata *metadata)
{
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    uint64_t offset = 0;
    sk_json_open_object(json, NULL);
    if (metadata) {
        sk_json_open_object(json, "__metadata__");
        for (; metadata->key; metadata++)
            if (metadata->text)
                sk_json_text(json, metadata->key, metadata->text);
        sk_json_close_object(json);
    }
    for (const sk_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        sk_json_open_object(json, tensor->name);
        sk_json_text(json, "dtype", tensor->dtype);
        sk_json_open_array(json, "shape");
        for (int axis = 0; axis < tensor->rank; axis++)
            sk_json_integer(json, NULL, (int64_t)tensor->shape[axis]);
        sk_json_close_array(json);
        sk_json_open_array(json, "data_offsets");
        sk_json_integer(json, NULL, (int64_t)offset);
        offset += sk_tensor_bytes(tensor);
        sk_json_integer(json, NULL, (int64_t)offset);
        sk_json_close_array(json);
        sk_json_close_object(json);
    }
    sk_json_close_object(json);

    const GString *text = sk_json_written(json);
    uint64_t length = (LENGTH_BYTES + text->len + 63) / 64 * 64 - LENGTH_BYTES;
    GString *header = g_string_new_len((const char *)&length, LENGTH_BYTES);
    g_string_append_printf(header, "%-*s", (int)length, text->str);
    return header;
}

GString *sk_safetensors_header(const sk_tensor *tensors, size_t count)
{
    return header_of(tensors, count, NULL);
}

bool sk_safetensors_write(const char *path, const sk_tensor *tensors, size_t count, sk_error *error)
{
    return sk_safetensors_write_described(path, tensors, count, NULL, error);
}

bool sk_safetensors_write_described(const char *path, const sk_tensor *tensors, size_t count,
                                    const sk_metadata *metadata, sk_error *error)
{
    g_autoptr(GString) header = header_of(tensors, count, metadata);
    g_auto(sk_fd) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return sk_fail_errno(error, "write", path);
    bool ok = sk_file_append(fd, path, header->str, header->len, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = sk_file_append(fd, path, tensors[i].data, sk_tensor_bytes(&tensors[i]), error);
    return ok && (!fsync(fd) || sk_fail_errno(error, "write", path));
}
