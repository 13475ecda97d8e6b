#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/files.h"

enum { MAX_DEPTH = 64, MAX_VALUES = 2000000 };

/* yajl takes 100 bytes for each value, and frees a tree by recursion, so a deep one would overflow the stack. */
static bool check_size(const char *text, const char *origin, sk_error *error)
{
    int depth = 0, values = 0;
    for (bool quoted = false; *text && depth <= MAX_DEPTH && values <= MAX_VALUES; text++) {
        if (quoted && *text == '\\' && text[1]) {
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (!quoted && *text == '/') { /* yajl would take it for a comment, which could hide a quote */
            return sk_bad_input(error, "%s is not valid JSON (a / outside quotes). Copy or make it again", origin);
        } else if (!quoted) {
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
            values += *text == ',' || *text == '[' || *text == '{';
        }
    }
    return (depth <= MAX_DEPTH && values <= MAX_VALUES) ||
           sk_bad_input(error, "%s is nested too deeply or is too long: JSON may nest %d deep and hold %d values",
                        origin, MAX_DEPTH, MAX_VALUES);
}

sk_json *sk_json_parse(const char *text, const char *origin, sk_error *error)
{
    char reason[200] = "";
    if (!check_size(text, origin, error))
        return NULL;
    sk_json *root = yajl_tree_parse(text, reason, sizeof reason);
    if (!root)
        sk_error_set(error, SK_BAD_INPUT, "%s is not valid JSON (%.*s). Copy or make it again", origin,
                     (int)strcspn(reason, "\n"), reason);
    return root;
}

sk_json *sk_json_read(const char *path, sk_error *error)
{
    g_autofree char *text = sk_file_read_text(path, SK_MAX_JSON_BYTES, error);
    return text ? sk_json_parse(text, path, error) : NULL;
}

sk_json *sk_json_get(const sk_json *object, const char *key, yajl_type type)
{
    return object ? yajl_tree_get((sk_json *)object, (const char *[]){key, NULL}, type) : NULL;
}

const char *sk_json_get_text(const sk_json *object, const char *key)
{
    const sk_json *value = sk_json_get(object, key, yajl_t_string);
    return value ? value->u.string : NULL;
}

bool sk_json_get_number(const sk_json *object, const char *key, double *value)
{
    const sk_json *number = sk_json_get(object, key, yajl_t_number);
    if (!YAJL_IS_DOUBLE(number))
        return false;
    *value = YAJL_GET_DOUBLE(number);
    return true;
}

bool sk_json_get_count(const sk_json *object, const char *key, uint64_t *value)
{
    return sk_json_as_count(sk_json_get(object, key, yajl_t_number), value);
}

bool sk_json_as_count(const sk_json *value, uint64_t *count)
{
    if (!YAJL_IS_INTEGER(value) || YAJL_GET_INTEGER(value) < 0)
        return false;
    *count = (uint64_t)YAJL_GET_INTEGER(value);
    return true;
}

struct sk_json_writer {
    yajl_gen generator;
    GString *text;
};

static void append(void *text, const char *piece, size_t size)
{
    g_string_append_len(text, piece, (gssize)size);
}

sk_json_writer *sk_json_writer_new(bool indented)
{
    sk_json_writer *writer = g_new(sk_json_writer, 1);
    *writer = (sk_json_writer){yajl_gen_alloc(NULL), g_string_new(NULL)};
    yajl_gen_config(writer->generator, yajl_gen_beautify, (int)indented);
    yajl_gen_config(writer->generator, yajl_gen_indent_string, "  ");
    yajl_gen_config(writer->generator, yajl_gen_print_callback, append, writer->text);
    return writer;
}

void sk_json_writer_free(sk_json_writer *writer)
{
    yajl_gen_free(writer->generator);
    g_string_free(writer->text, TRUE);
    g_free(writer);
}

const GString *sk_json_written(const sk_json_writer *writer)
{
    return writer->text;
}

static void put_string(yajl_gen generator, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1); /* a path may be any bytes */
    yajl_gen_string(generator, (const unsigned char *)valid, strlen(valid));
}

static yajl_gen after_key(sk_json_writer *writer, const char *key)
{
    if (key)
        put_string(writer->generator, key);
    return writer->generator;
}

void sk_json_open_object(sk_json_writer *writer, const char *key)
{
    yajl_gen_map_open(after_key(writer, key));
}

void sk_json_close_object(sk_json_writer *writer)
{
    yajl_gen_map_close(writer->generator);
}

void sk_json_open_array(sk_json_writer *writer, const char *key)
{
    yajl_gen_array_open(after_key(writer, key));
}

void sk_json_close_array(sk_json_writer *writer)
{
    yajl_gen_array_close(writer->generator);
}

void sk_json_text(sk_json_writer *writer, const char *key, const char *text)
{
    if (text)
        put_string(after_key(writer, key), text);
    else
        yajl_gen_null(after_key(writer, key));
}

void sk_json_texts(sk_json_writer *writer, const char *key, const char *const *texts, size_t count)
{
    sk_json_open_array(writer, key);
    for (size_t i = 0; i < count; i++)
        sk_json_text(writer, NULL, texts[i]);
    sk_json_close_array(writer);
}

void sk_json_integer(sk_json_writer *writer, const char *key, int64_t value)
{
    yajl_gen_integer(after_key(writer, key), value);
}

void sk_json_number(sk_json_writer *writer, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    /* 15 digits give back what a person typed; 17 are needed for the rest. */
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    if (isfinite(value))
        yajl_gen_number(after_key(writer, key), text, strlen(text));
    else
        yajl_gen_null(after_key(writer, key));
}

void sk_json_bool(sk_json_writer *writer, const char *key, bool value)
{
    yajl_gen_bool(after_key(writer, key), value);
}

void sk_json_copy(sk_json_writer *writer, const char *key, const sk_json *value)
{
    if (YAJL_IS_OBJECT(value)) {
        sk_json_open_object(writer, key);
        for (size_t i = 0; i < value->u.object.len; i++)
            sk_json_copy(writer, value->u.object.keys[i], value->u.object.values[i]);
        sk_json_close_object(writer);
    } else if (YAJL_IS_ARRAY(value)) {
        sk_json_open_array(writer, key);
        for (size_t i = 0; i < value->u.array.len; i++)
            sk_json_copy(writer, NULL, value->u.array.values[i]);
        sk_json_close_array(writer);
    } else if (YAJL_IS_NUMBER(value)) {
        yajl_gen_number(after_key(writer, key), value->u.number.r, strlen(value->u.number.r));
    } else if (YAJL_IS_TRUE(value) || YAJL_IS_FALSE(value)) {
        sk_json_bool(writer, key, YAJL_IS_TRUE(value));
    } else {
        sk_json_text(writer, key, YAJL_GET_STRING(value));
    }
}
