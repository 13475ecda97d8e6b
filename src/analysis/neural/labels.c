#include "analysis/neural/labels.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "models/weights_kernels.h"

enum { CHUNK_BYTES = 1 << 16 };

#define WIDENING(name, type)                                                                                           \
    static void name(const void *from, float *to, size_t count)                                                        \
    {                                                                                                                  \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) to[i] = (float)((const type *)from)[i];                 \
    }
WIDENING(from_u8, uint8_t)
WIDENING(from_i8, int8_t)
WIDENING(from_u16, uint16_t)
WIDENING(from_i16, int16_t)
WIDENING(from_u32, uint32_t)
WIDENING(from_i32, int32_t)
WIDENING(from_i64, int64_t)
WIDENING(from_f64, double)

static void from_f16(const void *from, float *to, size_t count)
{
    SK_ISA_PICK(sk_weights_loops)->from_f16(from, to, count);
}

static const struct {
    const char *dtype;
    size_t bytes;
    void (*convert)(const void *from, float *to, size_t count);
} types[] = {{"BOOL", 1, from_u8}, {"U8", 1, from_u8},   {"I8", 1, from_i8},   {"U16", 2, from_u16},
             {"I16", 2, from_i16}, {"F16", 2, from_f16}, {"U32", 4, from_u32}, {"I32", 4, from_i32},
             {"I64", 8, from_i64}, {"F64", 8, from_f64}};

bool sk_read_floats(const sk_safetensors *file, const sk_tensor *tensor, uint64_t first, size_t count, float *values,
                    sk_error *error)
{
    if (g_str_equal(tensor->dtype, "F32"))
        return sk_file_read_at(file->fd, file->path, tensor->offset + first * sizeof *values, values,
                               count * sizeof *values, error);
    size_t type = 0;
    while (type < G_N_ELEMENTS(types) && !g_str_equal(types[type].dtype, tensor->dtype))
        type++;
    if (type == G_N_ELEMENTS(types))
        return sk_bad_input(error, "%s: tensor '%s' is %s. Save it as F32", file->path, tensor->name, tensor->dtype);
    const size_t bytes = types[type].bytes;
    g_autofree void *chunk = g_malloc(CHUNK_BYTES);
    for (size_t done = 0, next; done < count; done += next) {
        next = MIN(count - done, CHUNK_BYTES / bytes);
        if (!sk_file_read_at(file->fd, file->path, tensor->offset + (first + done) * bytes, chunk, next * bytes, error))
            return false;
        types[type].convert(chunk, values + done, next);
    }
    return true;
}

/* Numbers may be names with more digits than a float keeps, and MATLAB saves even whole ones as doubles. */
static bool append_number(const sk_safetensors *file, const sk_tensor *tensor, size_t index, GPtrArray *labels,
                          sk_error *error)
{
    const char kind = *tensor->dtype;
    const size_t bytes = sk_tensor_bytes(tensor) / tensor->shape[0];
    const bool as_float = bytes < 4 || g_str_equal(tensor->dtype, "F32");
    union {
        int64_t wide;
        int32_t narrow;
        uint64_t natural;
        double real;
        float single;
    } value = {0};
    if (as_float ? !sk_read_floats(file, tensor, index, 1, &value.single, error)
                 : !sk_file_read_at(file->fd, file->path, tensor->offset + index * bytes, &value, bytes, error))
        return false;
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "NaN";
    const double real = as_float ? value.single : value.real;
    if (!as_float && kind == 'U')
        g_snprintf(text, sizeof text, "%" PRIu64, value.natural);
    else if (!as_float && kind == 'I')
        g_snprintf(text, sizeof text, "%" PRId64, bytes == 8 ? value.wide : value.narrow);
    else if (!isnan(real))
        g_ascii_formatd(text, sizeof text, as_float ? "%.8g" : "%.15g", real);
    g_ptr_array_add(labels, g_strdup(text));
    return true;
}

static bool append_listed(const sk_safetensors *file, const char *name, const char *text, GPtrArray *labels,
                          sk_error *error)
{
    sk_error ignored;
    g_autoptr(sk_json) list = sk_json_parse(text, name, &ignored);
    bool ok = YAJL_IS_ARRAY(list);
    for (size_t i = 0; ok && i < list->u.array.len; i++) {
        const sk_json *item = list->u.array.values[i];
        ok = YAJL_IS_STRING(item) || YAJL_IS_NUMBER(item);
        if (ok)
            g_ptr_array_add(labels, g_strdup(YAJL_IS_STRING(item) ? item->u.string : item->u.number.r));
    }
    return ok || sk_bad_input(error,
                              "%s: the metadata '%s' is not a JSON list of texts or numbers. Write it with "
                              "json.dumps",
                              file->path, name);
}

bool sk_read_labels(const sk_safetensors *file, const char *name, size_t count, GPtrArray **labels, sk_error *error)
{
    const char *listed = sk_json_get_text(sk_json_get(file->header, "__metadata__", yajl_t_object), name);
    const sk_tensor *tensor = sk_safetensors_find(file, name);
    *labels = listed || tensor ? g_ptr_array_new_with_free_func(g_free) : NULL;
    if (listed && !append_listed(file, name, listed, *labels, error))
        return false;
    const bool from_tensor = !listed && tensor && tensor->rank == 1 && tensor->shape[0] == count;
    for (size_t i = 0; from_tensor && i < count; i++)
        if (!append_number(file, tensor, i, *labels, error))
            return false;
    return !*labels || (*labels)->len == count ||
           sk_bad_input(error,
                        "%s: '%s' must list %zu values, one for each place along its axis. Check the order of "
                        "the axes",
                        file->path, name, count);
}
