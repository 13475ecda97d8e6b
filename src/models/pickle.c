#include "models/pickle.h"

#include <string.h>

/* A checkpoint of a thousand tensors with its optimiser takes about 100,000 opcodes. */
enum { MOST_OPCODES = 4000000, LONGEST_NAME = 500 };

/* As Python's pickletools names them. */
enum {
    MARK = '(',
    EMPTY_TUPLE = ')',
    STOP = '.',
    POP = '0',
    POP_MARK = '1',
    BINBYTES = 'B',
    SHORT_BINBYTES = 'C',
    BINFLOAT = 'G',
    BININT = 'J',
    BININT1 = 'K',
    BININT2 = 'M',
    NONE = 'N',
    BINPERSID = 'Q',
    REDUCE = 'R',
    BINSTRING = 'T',
    SHORT_BINSTRING = 'U',
    BINUNICODE = 'X',
    EMPTY_LIST = ']',
    APPEND = 'a',
    BUILD = 'b',
    GLOBAL = 'c',
    APPENDS = 'e',
    BINGET = 'h',
    LONG_BINGET = 'j',
    BINPUT = 'q',
    LONG_BINPUT = 'r',
    SETITEM = 's',
    TUPLE = 't',
    SETITEMS = 'u',
    EMPTY_DICT = '}',
    PROTO = 0x80,
    NEWOBJ = 0x81,
    TUPLE1 = 0x85,
    TUPLE2 = 0x86,
    TUPLE3 = 0x87,
    NEWTRUE = 0x88,
    NEWFALSE = 0x89,
    LONG1 = 0x8A,
    LONG4 = 0x8B,
    SHORT_BINUNICODE = 0x8C,
    EMPTY_SET = 0x8F,
    ADDITEMS = 0x90,
    FROZENSET = 0x91,
    STACK_GLOBAL = 0x93,
    MEMOIZE = 0x94,
    FRAME = 0x95,
    BYTEARRAY8 = 0x96
};

/* The size of the little-endian number that follows an opcode. */
static const uint8_t argument_bytes[256] = {
    [PROTO] = 1,           [FRAME] = 8,          [BININT] = 4,           [BININT1] = 1,   [BININT2] = 2,
    [LONG1] = 1,           [LONG4] = 4,          [BINFLOAT] = 8,         [BINGET] = 1,    [LONG_BINGET] = 4,
    [BINPUT] = 1,          [LONG_BINPUT] = 4,    [BINUNICODE] = 4,       [BINSTRING] = 4, [BINBYTES] = 4,
    [SHORT_BINSTRING] = 1, [SHORT_BINBYTES] = 1, [SHORT_BINUNICODE] = 1, [BYTEARRAY8] = 8};

struct sk_unpickler {
    GPtrArray *values, *texts; /* own what has been read */
    GPtrArray *stack;          /* NULL stands for a mark */
    GPtrArray *memo;
    FILE *stream;
    size_t opcodes, text_bytes;
};

static void value_free(void *item)
{
    sk_pickled *value = item;
    g_clear_pointer(&value->items, g_ptr_array_unref);
    g_free(value);
}

sk_unpickler *sk_unpickler_new(void)
{
    sk_unpickler *from = g_new(sk_unpickler, 1);
    *from = (sk_unpickler){g_ptr_array_new_with_free_func(value_free), g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new(), g_ptr_array_new()};
    return from;
}

void sk_unpickler_free(sk_unpickler *unpickler)
{
    g_ptr_array_unref(unpickler->values);
    g_ptr_array_unref(unpickler->texts);
    g_ptr_array_unref(unpickler->stack);
    g_ptr_array_unref(unpickler->memo);
    g_free(unpickler);
}

static bool push(sk_unpickler *from, sk_pickled value)
{
    sk_pickled *kept = g_memdup2(&value, sizeof value);
    g_ptr_array_add(from->values, kept);
    g_ptr_array_add(from->stack, kept);
    return true;
}

static bool push_integer(sk_unpickler *from, int64_t integer)
{
    return push(from, (sk_pickled){SK_PICKLED_INTEGER, .integer = integer});
}

static sk_pickled *top(const sk_unpickler *from)
{
    return from->stack->len ? from->stack->pdata[from->stack->len - 1] : NULL;
}

static sk_pickled *pop(sk_unpickler *from)
{
    return top(from) ? g_ptr_array_steal_index(from->stack, from->stack->len - 1) : NULL;
}

static const char *read_bytes(sk_unpickler *from, uint64_t length)
{
    if (length > SK_MAX_PICKLE_BYTES - from->text_bytes)
        return NULL;
    from->text_bytes += length;
    char *bytes = g_malloc0(length + 1);
    g_ptr_array_add(from->texts, bytes);
    return fread(bytes, 1, length, from->stream) == length ? bytes : NULL;
}

/* Python 2 has one type for text and bytes. */
static bool push_text(sk_unpickler *from, uint64_t length)
{
    const char *text = read_bytes(from, length);
    return text && push(from, g_utf8_validate_len(text, length, NULL) ? (sk_pickled){SK_PICKLED_TEXT, .text = text}
                                                                      : (sk_pickled){SK_PICKLED_OTHER});
}

static bool push_long(sk_unpickler *from, uint64_t length)
{
    const char *bytes = read_bytes(from, length);
    if (!bytes || length > sizeof(int64_t))
        return bytes && push(from, (sk_pickled){SK_PICKLED_OTHER});
    int64_t integer = length && bytes[length - 1] & 0x80 ? -1 : 0;
    memcpy(&integer, bytes, length);
    return push_integer(from, integer);
}

static bool push_name(sk_unpickler *from, const char *module, const char *name)
{
    if (!module || !name || strnlen(module, LONGEST_NAME) + strnlen(name, LONGEST_NAME) >= LONGEST_NAME)
        return false;
    char *text = g_strconcat(module, ".", name, NULL);
    g_ptr_array_add(from->texts, text);
    from->opcodes += strlen(text) / sizeof(sk_pickled);
    return push(from, (sk_pickled){SK_PICKLED_NAME, .text = text});
}

static const char *read_line(sk_unpickler *from, char line[LONGEST_NAME])
{
    char *end = fgets(line, LONGEST_NAME, from->stream) ? strchr(line, '\n') : NULL;
    if (end)
        *end = '\0';
    return end ? line : NULL;
}

enum { TO_MARK = -1 };

/* Takes `count` values off the stack, or all down to a mark, and adds them to the new sequence or the value below. */
static bool gather(sk_unpickler *from, int count, bool into_new, bool in_pairs)
{
    guint end = from->stack->len, start = end;
    while (start && from->stack->pdata[start - 1] && (count == TO_MARK || end - start < (guint)count))
        start--;
    if ((count == TO_MARK ? !start : end - start != (guint)count) || (in_pairs && (end - start) % 2))
        return false;
    g_autoptr(GPtrArray) items = g_ptr_array_sized_new(end - start);
    for (guint i = start; i < end; i++)
        g_ptr_array_add(items, from->stack->pdata[i]);
    g_ptr_array_set_size(from->stack, (gint)start - (count == TO_MARK));
    if (into_new)
        push(from, (sk_pickled){SK_PICKLED_SEQUENCE});
    sk_pickled *target = top(from);
    if (!target ||
        (target->kind != SK_PICKLED_OBJECT && target->kind != (in_pairs ? SK_PICKLED_DICT : SK_PICKLED_SEQUENCE)))
        return false;
    if (target->items)
        g_ptr_array_extend(target->items, items, NULL, NULL);
    else
        target->items = g_steal_pointer(&items);
    return true;
}

static bool remember(sk_unpickler *from, uint64_t slot)
{
    if (!top(from) || slot > from->opcodes)
        return false;
    g_ptr_array_set_size(from->memo, (gint)MAX(from->memo->len, slot + 1));
    from->memo->pdata[slot] = top(from);
    return true;
}

static bool recall(sk_unpickler *from, uint64_t slot)
{
    if (slot >= from->memo->len || !from->memo->pdata[slot])
        return false;
    g_ptr_array_add(from->stack, from->memo->pdata[slot]);
    return true;
}

static bool apply(sk_unpickler *from, int opcode, uint64_t number)
{
    char module[LONGEST_NAME], name[LONGEST_NAME];
    const sk_pickled *last = NULL, *before = NULL;
    switch (opcode) {
    case PROTO:
    case FRAME:
        return true;
    case MARK:
        g_ptr_array_add(from->stack, NULL);
        return true;
    case NONE:
        return push(from, (sk_pickled){SK_PICKLED_NONE});
    case NEWTRUE:
    case NEWFALSE:
        return push_integer(from, opcode == NEWTRUE);
    case BININT:
    case BININT1:
    case BININT2:
        return push_integer(from, (int32_t)number);
    case LONG1:
    case LONG4:
        return push_long(from, number);
    case BINFLOAT:
        return push(from, (sk_pickled){SK_PICKLED_OTHER});
    case BINBYTES:
    case SHORT_BINBYTES:
    case BYTEARRAY8:
        return read_bytes(from, number) && push(from, (sk_pickled){SK_PICKLED_OTHER});
    case BINUNICODE:
    case SHORT_BINUNICODE:
    case BINSTRING:
    case SHORT_BINSTRING:
        return push_text(from, number);
    case EMPTY_DICT:
        return push(from, (sk_pickled){SK_PICKLED_DICT});
    case EMPTY_TUPLE:
    case EMPTY_LIST:
        return push(from, (sk_pickled){SK_PICKLED_SEQUENCE});
    case EMPTY_SET: /* a set has no order, so it must not pass for a sequence */
        return push(from, (sk_pickled){SK_PICKLED_OBJECT});
    case FROZENSET:
        return gather(from, TO_MARK, true, false) && pop(from) && push(from, (sk_pickled){SK_PICKLED_OBJECT});
    case TUPLE1:
    case TUPLE2:
    case TUPLE3:
        return gather(from, opcode - TUPLE1 + 1, true, false);
    case TUPLE:
        return gather(from, TO_MARK, true, false);
    case APPEND:
        return gather(from, 1, false, false);
    case APPENDS:
    case ADDITEMS:
        return gather(from, TO_MARK, false, false);
    case SETITEM:
    case SETITEMS:
        return gather(from, opcode == SETITEM ? 2 : TO_MARK, false, true);
    case POP_MARK:
        return gather(from, TO_MARK, true, false) && pop(from);
    case POP:
    case BUILD: /* an object's attributes */
        return pop(from);
    case BINPUT:
    case LONG_BINPUT:
    case MEMOIZE:
        return remember(from, opcode == MEMOIZE ? from->memo->len : number);
    case BINGET:
    case LONG_BINGET:
        return recall(from, number);
    case GLOBAL:
        return read_line(from, module) && push_name(from, module, read_line(from, name));
    case STACK_GLOBAL:
        last = pop(from);
        return push_name(from, sk_pickled_text(pop(from)), sk_pickled_text(last));
    case REDUCE:
    case NEWOBJ:
        last = pop(from);
        before = pop(from);
        return before && push(from, (sk_pickled){SK_PICKLED_OBJECT, .maker = before, .arguments = last});
    case BINPERSID:
        last = pop(from);
        return last && push(from, (sk_pickled){SK_PICKLED_PERSISTENT, .arguments = last});
    default:
        return false;
    }
}

const sk_pickled *sk_unpickle(sk_unpickler *unpickler, FILE *stream, sk_error *error)
{
    unpickler->stream = stream;
    g_ptr_array_set_size(unpickler->stack, 0);
    g_ptr_array_set_size(unpickler->memo, 0);
    int opcode = 0;
    while (++unpickler->opcodes < MOST_OPCODES && (opcode = getc(stream)) != EOF && opcode != STOP) {
        uint64_t number = 0;
        if (fread(&number, 1, argument_bytes[opcode], stream) != argument_bytes[opcode] ||
            !apply(unpickler, opcode, number))
            break;
    }
    if (opcode == STOP && top(unpickler))
        return top(unpickler);
    if (feof(stream))
        sk_error_set(error, SK_BAD_INPUT, "its pickle ends early");
    else if (unpickler->opcodes >= MOST_OPCODES)
        sk_error_set(error, SK_BAD_INPUT, "its pickle holds far more than a checkpoint needs");
    else
        sk_error_set(error, SK_BAD_INPUT, "its pickle cannot be read at byte %ld (opcode 0x%02x)", ftell(stream),
                     (unsigned)opcode);
    return NULL;
}

GPtrArray *sk_unpickler_references(const sk_unpickler *unpickler)
{
    GPtrArray *references = g_ptr_array_new();
    for (guint i = 0; i < unpickler->values->len; i++)
        if (sk_pickled_is(unpickler->values->pdata[i], SK_PICKLED_PERSISTENT))
            g_ptr_array_add(references, unpickler->values->pdata[i]);
    return references;
}

bool sk_pickled_is(const sk_pickled *value, sk_pickled_kind kind)
{
    return value && value->kind == kind;
}

size_t sk_pickled_length(const sk_pickled *value)
{
    return value && value->items ? value->items->len : 0;
}

const sk_pickled *sk_pickled_item(const sk_pickled *value, size_t index)
{
    return index < sk_pickled_length(value) ? value->items->pdata[index] : NULL;
}

const char *sk_pickled_text(const sk_pickled *value)
{
    return sk_pickled_is(value, SK_PICKLED_TEXT) ? value->text : NULL;
}

bool sk_pickled_count(const sk_pickled *value, uint64_t *count)
{
    if (!sk_pickled_is(value, SK_PICKLED_INTEGER) || value->integer < 0)
        return false;
    *count = (uint64_t)value->integer;
    return true;
}

bool sk_pickled_made_by(const sk_pickled *value, const char *name)
{
    return sk_pickled_is(value, SK_PICKLED_OBJECT) && sk_pickled_is(value->maker, SK_PICKLED_NAME) &&
           g_str_equal(value->maker->text, name);
}

const sk_pickled *sk_pickled_get(const sk_pickled *dict, const char *key)
{
    const sk_pickled *found = NULL;
    for (size_t i = 0; i < sk_pickled_length(dict); i += 2)
        if (g_strcmp0(sk_pickled_text(sk_pickled_item(dict, i)), key) == 0)
            found = sk_pickled_item(dict, i + 1);
    return found;
}
