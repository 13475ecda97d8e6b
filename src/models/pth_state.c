/* Finding the state dict and its tensors in what a pickle describes. */
#include <string.h>

#include "models/pth.h"

enum { MOST_ENTRIES_SEARCHED = 1000 };

static const char *dtype_of(const sk_pickled *storage_class)
{
    static const char *const types[][2] = {
        {"FloatStorage", "F32"}, {"HalfStorage", "F16"},  {"BFloat16Storage", "BF16"}, {"DoubleStorage", "F64"},
        {"LongStorage", "I64"},  {"IntStorage", "I32"},   {"ShortStorage", "I16"},     {"CharStorage", "I8"},
        {"ByteStorage", "U8"},   {"BoolStorage", "BOOL"}, {"UntypedStorage", "U8"}};
    if (!sk_pickled_is(storage_class, SK_PICKLED_NAME) || !g_str_has_prefix(storage_class->text, "torch."))
        return NULL;
    const char *name = strrchr(storage_class->text, '.') + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(name, types[i][0]))
            return types[i][1];
    return NULL;
}

sk_storage *sk_pth_storage(sk_checkpoint *file, const sk_pickled *reference)
{
    enum { CLASS = 1, KEY, DEVICE, COUNT, VIEW };
    const sk_pickled *id = sk_pickled_is(reference, SK_PICKLED_PERSISTENT) ? reference->arguments : NULL;
    const sk_pickled *view = sk_pickled_item(id, VIEW);
    const char *dtype = dtype_of(sk_pickled_item(id, CLASS)), *key = sk_pickled_text(sk_pickled_item(id, KEY));
    uint64_t count = 0;
    if (!dtype || !key || !sk_pickled_count(sk_pickled_item(id, COUNT), &count) ||
        (view && view->kind != SK_PICKLED_NONE))
        return NULL;
    return sk_checkpoint_storage(file, key, dtype, count);
}

/* The arguments that would rebuild a tensor or a parameter, or NULL if the value is neither. */
static const sk_pickled *tensor_arguments(const sk_pickled *value)
{
    if (sk_pickled_made_by(value, "torch._utils._rebuild_parameter") ||
        sk_pickled_made_by(value, "torch._utils._rebuild_parameter_with_state"))
        value = sk_pickled_item(value->arguments, 0);
    sk_pickled inner;
    if (sk_pickled_made_by(value, "torch._tensor._rebuild_from_type_v2")) { /* a subclass, as fastai has them */
        inner = (sk_pickled){SK_PICKLED_OBJECT, .maker = sk_pickled_item(value->arguments, 0),
                             .arguments = sk_pickled_item(value->arguments, 2)};
        value = &inner;
    }
    bool is_tensor = sk_pickled_made_by(value, "torch._utils._rebuild_tensor_v2") ||
                     sk_pickled_made_by(value, "torch._utils._rebuild_tensor");
    return is_tensor ? value->arguments : NULL;
}

static bool add_tensor(sk_checkpoint *file, const char *name, const sk_pickled *arguments, sk_error *error)
{
    enum { STORAGE, START, SHAPE, STRIDES, NEEDS_GRADIENT, HOOKS, FLAGS };
    const sk_pickled *shape = sk_pickled_item(arguments, SHAPE), *strides = sk_pickled_item(arguments, STRIDES);
    sk_saved_tensor tensor = {name, sk_pth_storage(file, sk_pickled_item(arguments, STORAGE))};
    /* One of the flags negates the values. */
    bool ok = tensor.storage && sk_pickled_count(sk_pickled_item(arguments, START), &tensor.start) &&
              sk_pickled_length(shape) <= SK_MAX_RANK && !sk_pickled_length(sk_pickled_item(arguments, FLAGS));
    for (; ok && (size_t)tensor.rank < sk_pickled_length(shape); tensor.rank++)
        ok = sk_pickled_count(sk_pickled_item(shape, tensor.rank), &tensor.shape[tensor.rank]) &&
             sk_pickled_count(sk_pickled_item(strides, tensor.rank), &tensor.strides[tensor.rank]);
    return ok ? sk_checkpoint_add(file, tensor, error)
              : sk_bad_input(error, "'%.200s' is not a plain tensor of real numbers", name);
}

typedef struct {
    const char *key;
    const sk_pickled *value;
} entry;

/* Python 2 makes an OrderedDict from a list of pairs; Python 3 fills an empty one. */
static const sk_pickled *pairs_of(const sk_pickled *dict)
{
    return sk_pickled_made_by(dict, "collections.OrderedDict") ? sk_pickled_item(dict->arguments, 0) : NULL;
}

static size_t entry_count(const sk_pickled *dict)
{
    if (pairs_of(dict))
        return sk_pickled_length(pairs_of(dict));
    bool is_dict = sk_pickled_is(dict, SK_PICKLED_DICT) || sk_pickled_made_by(dict, "collections.OrderedDict");
    return is_dict ? sk_pickled_length(dict) / 2 : 0;
}

static entry entry_at(const sk_pickled *dict, size_t index)
{
    const sk_pickled *pair = sk_pickled_item(pairs_of(dict), index), *holder = pair ? pair : dict;
    size_t first = pair ? 0 : 2 * index;
    return (entry){sk_pickled_text(sk_pickled_item(holder, first)), sk_pickled_item(holder, first + 1)};
}

/* Other dicts hold tensors too, such as those of losses. */
static bool is_state_dict(const sk_pickled *dict)
{
    for (size_t i = 0; i < MIN(entry_count(dict), MOST_ENTRIES_SEARCHED); i++) {
        entry item = entry_at(dict, i);
        if (item.key && strnlen(item.key, SK_LONGEST_SAVED_NAME) < SK_LONGEST_SAVED_NAME &&
            (g_str_has_suffix(item.key, ".weight") || g_str_has_suffix(item.key, ".bias")) &&
            tensor_arguments(item.value))
            return true;
    }
    return false;
}

/* Training scripts put the state dict under a key of their own choice, beside such things as the optimiser. */
static const sk_pickled *find_state_dict(const sk_pickled *root, sk_error *error)
{
    entry found = {0};
    for (size_t i = 0; i < MIN(entry_count(root), MOST_ENTRIES_SEARCHED); i++) {
        entry candidate = entry_at(root, i);
        if (!candidate.key || !is_state_dict(candidate.value))
            continue;
        if (found.key) {
            sk_error_set(error, SK_BAD_INPUT,
                         "both '%.100s' and '%.100s' hold weights, and either could be the one meant", found.key,
                         candidate.key);
            return NULL;
        }
        found = candidate;
    }
    if (found.key || is_state_dict(root))
        return found.key ? found.value : root;
    sk_error_set(error, SK_BAD_INPUT,
                 "it holds no state dict. A whole pickled model is not read, since that runs code");
    return NULL;
}

static bool is_list_of_names(const sk_pickled *list)
{
    for (size_t i = 0; i < sk_pickled_length(list); i++) {
        const char *name = sk_pickled_text(sk_pickled_item(list, i));
        if (!name || strnlen(name, SK_LONGEST_SAVED_NAME) == SK_LONGEST_SAVED_NAME)
            return false;
    }
    return sk_pickled_is(list, SK_PICKLED_SEQUENCE);
}

static bool read_metadata(sk_checkpoint *file, const sk_pickled *root, sk_error *error)
{
    const char *model = sk_pickled_text(sk_pickled_get(root, "model"));
    const sk_pickled *classes = sk_pickled_get(root, "classes");
    file->model = model ? g_string_chunk_insert(file->texts, model) : NULL;
    file->classes_unread = classes && !is_list_of_names(classes);
    for (size_t i = 0; !file->classes_unread && i < sk_pickled_length(classes); i++)
        if (!sk_checkpoint_add_class(file, sk_pickled_text(sk_pickled_item(classes, i)), error))
            return false;
    return true;
}

bool sk_pth_read_state(sk_checkpoint *file, const sk_pickled *root, sk_error *error)
{
    const sk_pickled *state = find_state_dict(root, error);
    if (!state)
        return false;
    for (size_t i = 0; i < entry_count(state); i++) {
        entry item = entry_at(state, i);
        if (item.key && tensor_arguments(item.value) &&
            !add_tensor(file, item.key, tensor_arguments(item.value), error))
            return false;
    }
    return read_metadata(file, root, error);
}
