#include "backends/onnx/model_file.h"

#include "base/files.h"

/* The numbers of fields in onnx.proto. */
enum { MODEL_GRAPH = 7, MODEL_METADATA = 14, GRAPH_NODE = 1, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OP = 4, TENSOR_EXTERNAL_DATA = 13, VALUE_NAME = 1, KEY = 1, TEXT = 2 };
enum { WIRE_VARINT = 0, WIRE_8_BYTES = 1, WIRE_COUNTED = 2, WIRE_4_BYTES = 5 };
enum { LONGEST_TAIL = 12 }; /* of nodes after the head */
enum { MOST_TENSORS = 1000000, MOST_DATA_FILES = 100000, MOST_NESTING = 100 /* protobuf's own limit */ };

/* Every field through which a model reaches a tensor. */
typedef enum { MODEL, FUNCTION, GRAPH, NODE, ATTRIBUTE, SPARSE_TENSOR, TENSOR } message_kind;
static const struct {
    message_kind holder;
    unsigned field;
    message_kind held;
} NESTING[] = {{MODEL, MODEL_GRAPH, GRAPH},
               {MODEL, 25, FUNCTION},
               {FUNCTION, 7, NODE},
               {FUNCTION, 11, ATTRIBUTE},
               {GRAPH, 5, TENSOR},
               {GRAPH, 15, SPARSE_TENSOR},
               {GRAPH, GRAPH_NODE, NODE},
               {NODE, 5, ATTRIBUTE},
               {ATTRIBUTE, 5, TENSOR},
               {ATTRIBUTE, 10, TENSOR},
               {ATTRIBUTE, 6, GRAPH},
               {ATTRIBUTE, 11, GRAPH},
               {ATTRIBUTE, 22, SPARSE_TENSOR},
               {ATTRIBUTE, 23, SPARSE_TENSOR},
               {SPARSE_TENSOR, 1, TENSOR},
               {SPARSE_TENSOR, 2, TENSOR}};

typedef struct {
    const uint8_t *at, *end;
} span;

typedef struct {
    const char *op, *inputs[2];
} node;

static bool read_varint(span *from, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && from->at < from->end; shift += 7) {
        *value |= (uint64_t)(*from->at & 0x7F) << shift;
        if (*from->at++ < 0x80)
            return true;
    }
    return false;
}

static bool read_field(span *from, uint64_t *tag, span *value)
{
    if (!read_varint(from, tag))
        return false;
    uint64_t wire = *tag & 7, length = wire == WIRE_8_BYTES ? 8 : 4;
    if (wire != WIRE_8_BYTES && wire != WIRE_4_BYTES && !read_varint(from, &length))
        return false;
    length = wire == WIRE_VARINT ? 0 : length;
    if (length > (uint64_t)(from->end - from->at))
        return false;
    *value = (span){from->at, from->at + length};
    from->at = value->end;
    return true;
}

static bool is_whole(span message)
{
    uint64_t tag = 0;
    for (span value; message.at < message.end;)
        if (!read_field(&message, &tag, &value))
            return false;
    return true;
}

/* The next string or message of that field. Damage ends the search, and is for ONNX Runtime to report. */
static bool next_field(span *from, unsigned field, span *value)
{
    for (uint64_t tag = 0; read_field(from, &tag, value);)
        if (tag == (field << 3 | WIRE_COUNTED))
            return true;
    return false;
}

static char *kept_text(sk_onnx_file *file, span text)
{
    return g_string_chunk_insert_len(file->texts, (const char *)text.at, text.end - text.at);
}

/* "" if there is none. */
static const char *next_text(sk_onnx_file *file, span *from, unsigned field)
{
    span text;
    return next_field(from, field, &text) ? kept_text(file, text) : "";
}

static const char *text_of(sk_onnx_file *file, span message, unsigned field)
{
    return next_text(file, &message, field);
}

static void read_node(sk_onnx_file *file, span message)
{
    node read = {text_of(file, message, NODE_OP)};
    span inputs = message;
    for (size_t i = 0; i < G_N_ELEMENTS(read.inputs); i++)
        read.inputs[i] = next_text(file, &inputs, NODE_INPUT);
    for (span output; file->tensors->len <= MOST_TENSORS && next_field(&message, NODE_OUTPUT, &output);) {
        if (output.at == output.end) /* an optional output that is left out */
            continue;
        char *name = kept_text(file, output);
        g_ptr_array_add(file->tensors, name);
        g_hash_table_insert(file->producers, name, g_memdup2(&read, sizeof read));
    }
}

static bool has_name(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static bool read_graphs(sk_onnx_file *file, span model, sk_error *error)
{
    for (span graph; next_field(&model, MODEL_GRAPH, &graph);) {
        for (span rest = graph, message; next_field(&rest, GRAPH_NODE, &message);)
            read_node(file, message);
        for (span message; file->outputs->len <= MOST_TENSORS && next_field(&graph, GRAPH_OUTPUT, &message);)
            g_ptr_array_add(file->outputs, (char *)text_of(file, message, VALUE_NAME));
    }
    return MAX(file->tensors->len, file->outputs->len) <= MOST_TENSORS ||
           sk_bad_input(error, "%s computes more than %d tensors, which is the limit", file->path, MOST_TENSORS);
}

/* Weights may also be constants of nodes, in branches, loops and functions. */
static bool find_data_files(sk_onnx_file *file, GHashTable *known, span message, message_kind kind, int depth,
                            sk_error *error)
{
    if (depth > MOST_NESTING)
        return sk_bad_input(error, "%s is nested more than %d deep, which is the limit", file->path, MOST_NESTING);
    for (span entry; kind == TENSOR && next_field(&message, TENSOR_EXTERNAL_DATA, &entry);) {
        char *value = (char *)text_of(file, entry, TEXT);
        if (g_str_equal(text_of(file, entry, KEY), "location") && g_hash_table_add(known, value))
            g_ptr_array_add(file->data_files, value);
        if (file->data_files->len > MOST_DATA_FILES)
            return sk_bad_input(error, "%s names more than %d data files, which is the limit. Save it with one",
                                file->path, MOST_DATA_FILES);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(NESTING); i++)
        for (span rest = message, held; NESTING[i].holder == kind && next_field(&rest, NESTING[i].field, &held);)
            if (!find_data_files(file, known, held, NESTING[i].held, depth + 1, error))
                return false;
    return true;
}

static bool read_metadata(sk_onnx_file *file, span model, sk_error *error)
{
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_json_open_object(json, NULL);
    for (span entry; next_field(&model, MODEL_METADATA, &entry);)
        sk_json_text(json, text_of(file, entry, KEY), text_of(file, entry, TEXT));
    sk_json_close_object(json);
    file->metadata = sk_json_parse(sk_json_written(json)->str, file->path, error);
    return file->metadata;
}

#define IS_ONE_OF(node, ...) ((node) && g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, (node)->op))
#define RESHAPING "Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Dropout", "Cast"

static const char *before_softmax(const sk_onnx_file *file, const char *output)
{
    const node *maker = g_hash_table_lookup(file->producers, output);
    for (int depth = 0; depth < LONGEST_TAIL && IS_ONE_OF(maker, RESHAPING); depth++)
        maker = g_hash_table_lookup(file->producers, maker->inputs[0]);
    return IS_ONE_OF(maker, "Softmax", "LogSoftmax") ? maker->inputs[0] : output;
}

/* Goes back through reshaping and the addition of a bias. A sum of two heads has no one input. */
static const char *head_input(const sk_onnx_file *file, const char *tensor, int depth)
{
    const node *maker = depth < LONGEST_TAIL ? g_hash_table_lookup(file->producers, tensor) : NULL;
    if (IS_ONE_OF(maker, "Gemm", "MatMul", "Conv"))
        return g_hash_table_contains(file->producers, maker->inputs[0]) ? maker->inputs[0] : NULL;
    if (!IS_ONE_OF(maker, "Add", RESHAPING))
        return NULL;
    const char *first = head_input(file, maker->inputs[0], depth + 1);
    const char *second = IS_ONE_OF(maker, "Add") ? head_input(file, maker->inputs[1], depth + 1) : NULL;
    return first && second ? NULL : first ? first : second;
}

static bool is_no_model(const sk_onnx_file *file, sk_error *error)
{
    return sk_bad_input(error, "%s is not an ONNX model, or is cut short", file->path);
}

static bool find_outputs(sk_onnx_file *file, sk_error *error)
{
    guint count = file->outputs->len;
    bool has_logits = has_name(file->outputs, "logits"), has_features = has_name(file->outputs, "features");
    if (!count)
        return is_no_model(file, error);
    if (!has_logits && count > 1U + has_features)
        return sk_bad_input(error, "%s has %u outputs, and none is called 'logits'. Export it with that name for one",
                            file->path, count);
    guint other = count > 1 && g_str_equal(file->outputs->pdata[0], "features");
    file->logits = before_softmax(file, has_logits ? "logits" : file->outputs->pdata[other]);
    file->features = has_features ? "features" : head_input(file, file->logits, 0);
    return true;
}

sk_onnx_file *sk_onnx_file_read(const char *path, sk_error *error)
{
    size_t size = 0;
    char *bytes = sk_file_read(path, G_MAXINT32, &size, error); /* protobuf's own limit */
    if (!bytes)
        return NULL;
    g_autoptr(sk_onnx_file) file = g_new(sk_onnx_file, 1);
    *file = (sk_onnx_file){.path = g_strdup(path),
                           .bytes = g_byte_array_new_take((guint8 *)bytes, size),
                           .outputs = g_ptr_array_new(),
                           .tensors = g_ptr_array_new(),
                           .data_files = g_ptr_array_new(),
                           .producers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           .texts = g_string_chunk_new(4096)};
    span model = {file->bytes->data, file->bytes->data + size};
    g_autoptr(GHashTable) data_files = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = (is_whole(model) || is_no_model(file, error)) && read_graphs(file, model, error) &&
              find_data_files(file, data_files, model, MODEL, 0, error) && find_outputs(file, error) &&
              read_metadata(file, model, error);
    return ok ? g_steal_pointer(&file) : NULL;
}

static void wrap_as_field(GString *content, unsigned field)
{
    size_t length = content->len;
    g_string_prepend_c(content, (char)(field << 3 | WIRE_COUNTED));
    for (gssize place = 1; place == 1 || length; length >>= 7)
        g_string_insert_c(content, place++, (char)((length & 0x7F) | (length > 0x7F ? 0x80 : 0)));
}

/* Protobuf merges a message that comes twice, so a second graph that has only this output adds it to the first. */
void sk_onnx_file_expose(sk_onnx_file *file, const char *tensor)
{
    if (has_name(file->outputs, tensor))
        return;
    g_autoptr(GString) addition = g_string_new(tensor);
    wrap_as_field(addition, VALUE_NAME);
    wrap_as_field(addition, GRAPH_OUTPUT);
    wrap_as_field(addition, MODEL_GRAPH);
    g_byte_array_append(file->bytes, (const guint8 *)addition->str, (guint)addition->len);
    g_ptr_array_add(file->outputs, g_string_chunk_insert(file->texts, tensor));
}

bool sk_onnx_file_hash(const sk_onnx_file *file, sk_hash *hash, sk_error *error)
{
    bool ok = sk_hash_file(file->path, hash, error);
    for (guint i = 0; ok && i < file->data_files->len; i++) {
        g_autofree char *path = sk_path_beside(file->path, file->data_files->pdata[i]);
        sk_hash chain[2] = {*hash};
        ok = sk_hash_file(path, &chain[1], error);
        *hash = sk_hash_bytes(chain, sizeof chain);
    }
    return ok;
}

void sk_onnx_file_drop_bytes(sk_onnx_file *file)
{
    g_clear_pointer(&file->bytes, g_byte_array_unref);
}

void sk_onnx_file_free(sk_onnx_file *file)
{
    sk_onnx_file_drop_bytes(file);
    g_ptr_array_unref(file->outputs);
    g_ptr_array_unref(file->tensors);
    g_ptr_array_unref(file->data_files);
    g_hash_table_unref(file->producers);
    g_string_chunk_free(file->texts);
    yajl_tree_free(file->metadata);
    g_free(file->path);
    g_free(file);
}
