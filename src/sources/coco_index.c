#include "sources/coco_index.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <yajl/yajl_parse.h>

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"

enum { LIST_DEPTH = 2, RECORD_DEPTH = 3, MAX_DEPTH = 64, WINDOW_BYTES = 8 << 20 };

typedef enum { IMAGES, CATEGORIES, LICENCES, ANNOTATIONS, OTHER_LIST } list_name;
typedef enum {
    ID,
    IMAGE,
    CATEGORY,
    CROWD,
    SEGMENTATION,
    FILE_NAME,
    NAME,
    WIDTH,
    HEIGHT,
    LICENCE,
    URL,
    FLICKR_URL,
    OTHER_FIELD
} field_name;

static const char *const list_keys[] = {"images", "categories", "licenses", "annotations"};
static const char *const field_keys[] = {"id",   "image_id", "category_id", "iscrowd", "segmentation", "file_name",
                                         "name", "width",    "height",      "license", "url",          "flickr_url"};

typedef struct {
    sk_coco_index *index;
    GHashTable *id_keys;
    GString *text;
    int depth;
    list_name list;
    field_name field;
    sk_coco_record record;
    sk_coco_annotation annotation;
} reader;

static int find_key(const char *const *keys, int count, const unsigned char *key, size_t length)
{
    int found = 0;
    while (found < count && (!length || *key != (unsigned char)*keys[found] || strlen(keys[found]) != length ||
                             memcmp(keys[found], key, length) != 0))
        found++;
    return found;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    reader *self = context;
    if (self->depth == 1)
        self->list = (list_name)find_key(list_keys, OTHER_LIST, key, length);
    self->field =
        self->depth == RECORD_DEPTH ? (field_name)find_key(field_keys, OTHER_FIELD, key, length) : OTHER_FIELD;
    return 1;
}

static int on_open(void *context)
{
    reader *self = context;
    self->field = OTHER_FIELD;
    if (++self->depth == RECORD_DEPTH) {
        self->record = (sk_coco_record){SK_COCO_NO_ID, SK_COCO_NO_ID};
        self->annotation = (sk_coco_annotation){SK_COCO_NO_ID, SK_COCO_NO_ID, SK_COCO_NO_ID};
    }
    return self->depth <= MAX_DEPTH;
}

static int on_close(void *context)
{
    reader *self = context;
    GArray *const records[] = {self->index->images, self->index->categories, self->index->licences};
    self->field = OTHER_FIELD;
    if (self->depth-- != RECORD_DEPTH || self->list == OTHER_LIST)
        return 1;
    if (self->list == ANNOTATIONS)
        g_array_append_val(self->index->annotations, self->annotation);
    else
        g_array_append_val(records[self->list], self->record);
    return 1;
}

static sk_coco_id parse_id(reader *self, const char *text)
{
    char *end = NULL;
    sk_coco_id number = strtoll(text, &end, 10);
    if (g_ascii_isdigit(*text) && end - text < 19 && (!*end || g_str_equal(end, ".0")))
        return number;
    GPtrArray *texts = self->index->id_texts;
    if (sk_look_up(self->id_keys, text) < 0) {
        g_ptr_array_add(texts, g_string_chunk_insert(self->index->strings, text));
        sk_index_name(self->id_keys, texts->pdata[texts->len - 1], texts->len - 1);
    }
    return SK_COCO_NO_ID - 1 - sk_look_up(self->id_keys, text);
}

static int parse_side(const char *text)
{
    double value = 0;
    return sk_parse_number(text, &value) && value > 0 && value < 1e9 && value == floor(value) ? (int)value : 0;
}

/* Numbers, text and truth values are all taken as text, since tools disagree on which a field holds. */
static int on_value(void *context, const char *value, size_t length)
{
    reader *self = context;
    if (self->field == OTHER_FIELD || self->list == OTHER_LIST || length > SK_COCO_LONGEST_TEXT)
        return 1;
    const char *text = g_string_append_len(g_string_truncate(self->text, 0), value, (gssize)length)->str;
    sk_coco_record *record = &self->record;
    if (self->field == ID)
        record->id = self->annotation.id = parse_id(self, text);
    else if (self->field == IMAGE)
        self->annotation.image = parse_id(self, text);
    else if (self->field == CATEGORY)
        self->annotation.category = parse_id(self, text);
    else if (self->field == LICENCE)
        record->licence = parse_id(self, text);
    else if (self->field == CROWD)
        self->annotation.is_crowd = *text == '1' || g_ascii_tolower(*text) == 't';
    else if (self->field == WIDTH || self->field == HEIGHT)
        *(self->field == WIDTH ? &record->width : &record->height) = parse_side(text);
    else if (self->field == (self->list == IMAGES ? FILE_NAME : NAME) && self->list != ANNOTATIONS && length)
        record->name = self->list == IMAGES ? g_string_chunk_insert(self->index->strings, text)
                                            : g_strstrip(g_string_chunk_insert(self->index->strings, text));
    else if ((self->field == URL || self->field == FLICKR_URL) && self->list != ANNOTATIONS && length)
        record->url = g_string_chunk_insert(self->index->strings, text);
    return 1;
}

static int on_string(void *context, const unsigned char *value, size_t length)
{
    const bool is_wanted = ((reader *)context)->field != OTHER_FIELD;
    return !is_wanted || !g_utf8_validate_len((const char *)value, length, NULL) ||
           on_value(context, (const char *)value, length);
}

static int on_boolean(void *context, int value)
{
    return on_value(context, value ? "1" : "0", 1);
}

static const yajl_callbacks callbacks = {.yajl_boolean = on_boolean,
                                         .yajl_number = on_value,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_open,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_close,
                                         .yajl_start_array = on_open,
                                         .yajl_end_array = on_close};

/* Past the list or object that opens at `next`, or NULL if its brackets do not pair up. */
static const char *skip_nested(const char *next, const char *end)
{
    static const bool matters[256] = {['['] = true, [']'] = true, ['{'] = true, ['}'] = true, ['"'] = true};
    char closers[MAX_DEPTH];
    for (int depth = 0; next < end; next++) {
        if (!matters[(unsigned char)*next])
            continue;
        if (*next == '"') {
            for (next++; next < end - 1 && *next != '"'; next++)
                next += *next == '\\';
        } else if (*next == '[' || *next == '{') {
            if (depth == MAX_DEPTH)
                return NULL;
            closers[depth++] = *next == '[' ? ']' : '}';
        } else if (!depth || closers[--depth] != *next) {
            return NULL;
        } else if (!depth) {
            return next + 1;
        }
    }
    return NULL;
}

static bool not_json(const reader *self, yajl_handle parser, const char *path, size_t offset, sk_error *error)
{
    if (self->depth > MAX_DEPTH)
        return sk_bad_input(error, "%s is nested too deeply near byte %zu: the limit is %d", path, offset, MAX_DEPTH);
    unsigned char *reason = yajl_get_error(parser, 0, NULL, 0);
    sk_error_set(error, SK_BAD_INPUT, "%s is not valid JSON near byte %zu (%s). Download or export it again", path,
                 offset, g_strchomp((char *)reason));
    yajl_free_error(parser, reason);
    return false;
}

/* Segmentations are three quarters of the file, and few are ever used. The parser is given the file up to each one's
   key, and then a null in its place. Whatever looks odd is left to the parser, which knows how to describe it. */
static bool feed(reader *self, yajl_handle parser, const char *path, const char *start, size_t size, sk_error *error)
{
    static const char key[] = "\"segmentation\"";
    const char *next = start + (size >= 3 && !memcmp(start, "\xEF\xBB\xBF", 3) ? 3 : 0), *const end = start + size;
    g_autoptr(sk_progress) progress = sk_progress_start("Reading annotations, MB", size >> 20);
    for (size_t released = 0; next < end;) {
        size_t span = MIN((size_t)(end - next), WINDOW_BYTES);
        const char *found = memmem(next, MIN((size_t)(end - next), span + sizeof key), key, sizeof key - 1);
        span = found ? (size_t)(found - next) + sizeof key - 1 : span;
        if (yajl_parse(parser, (const unsigned char *)next, span) != yajl_status_ok)
            return not_json(self, parser, path, (size_t)(next - start) + yajl_get_bytes_consumed(parser), error);
        const char *value = next += span, *after = NULL;
        while (value < end && (g_ascii_isspace(*value) || *value == ':'))
            value++;
        if (found && self->field == SEGMENTATION && value < end && (*value == '[' || *value == '{'))
            after = skip_nested(value, end);
        if (after && after - value <= UINT32_MAX &&
            yajl_parse(parser, (const unsigned char *)":null", 5) == yajl_status_ok) {
            self->annotation.offset = (uint64_t)(value - start);
            self->annotation.length = (uint32_t)(after - value);
            next = after;
        }
        for (; (size_t)(next - start) - released >= WINDOW_BYTES; released += WINDOW_BYTES) {
            madvise((void *)(start + released), WINDOW_BYTES,
                    MADV_DONTNEED); /* or the whole file counts as our memory */
            sk_progress_add(progress, WINDOW_BYTES >> 20);
        }
        if (!sk_keep_going(error))
            return false;
    }
    return yajl_complete_parse(parser) == yajl_status_ok || not_json(self, parser, path, size, error);
}

static int compare_ids(const void *a, const void *b)
{
    sk_coco_id first = ((const sk_coco_record *)a)->id, second = ((const sk_coco_record *)b)->id;
    return (first > second) - (first < second);
}

/* Merged files often list one record twice, which does no harm. Those with other names stay, as credits go by name. */
static void sort_records(GArray *records)
{
    g_array_sort(records, compare_ids);
    sk_coco_record *all = (sk_coco_record *)records->data;
    guint kept = 0;
    for (guint i = 0; i < records->len; i++) {
        const bool shares_id = kept && all[i].id == all[kept - 1].id;
        if (shares_id && !g_strcmp0(all[i].name, all[kept - 1].name))
            continue;
        if (shares_id)
            all[i].ambiguous = all[kept - 1].ambiguous = true;
        all[kept++] = all[i];
    }
    g_array_set_size(records, kept);
}

static bool read_file(sk_coco_index *index, const char *path, sk_error *error)
{
    uint64_t size = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    if (fd < 0)
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    if (!file)
        return sk_fail_errno(error, "read", path);
    g_autoptr(GHashTable) id_keys = sk_index_names(NULL, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    reader self = {index, id_keys, text, .list = OTHER_LIST, .field = OTHER_FIELD};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &self);
    bool ok = feed(&self, parser, path, size ? g_mapped_file_get_contents(file) : "", size, error);
    yajl_free(parser);
    sort_records(index->images);
    sort_records(index->categories);
    sort_records(index->licences);
    return ok &&
           (index->images->len || sk_bad_input(error, "%s lists no images, so it is not a COCO annotation file", path));
}

sk_coco_index *sk_coco_index_read(const char *path, sk_error *error)
{
    g_autoptr(sk_coco_index) index = g_new(sk_coco_index, 1);
    *index = (sk_coco_index){g_array_new(FALSE, FALSE, sizeof(sk_coco_record)),
                             g_array_new(FALSE, FALSE, sizeof(sk_coco_record)),
                             g_array_new(FALSE, FALSE, sizeof(sk_coco_record)),
                             g_array_new(FALSE, FALSE, sizeof(sk_coco_annotation)),
                             g_string_chunk_new(1 << 16),
                             g_ptr_array_new()};
    return read_file(index, path, error) ? g_steal_pointer(&index) : NULL;
}

void sk_coco_index_free(sk_coco_index *index)
{
    g_array_unref(index->images);
    g_array_unref(index->categories);
    g_array_unref(index->licences);
    g_array_unref(index->annotations);
    g_string_chunk_free(index->strings);
    g_ptr_array_unref(index->id_texts);
    g_free(index);
}

ptrdiff_t sk_coco_find(const GArray *records, sk_coco_id id)
{
    const sk_coco_record *all = (const sk_coco_record *)records->data;
    const sk_coco_record *found = id == SK_COCO_NO_ID || !records->len
                                      ? NULL
                                      : bsearch(&(sk_coco_record){id}, all, records->len, sizeof *all, compare_ids);
    return found ? found - all : -1;
}

char *sk_coco_id_text(const sk_coco_index *index, sk_coco_id id)
{
    return id >= 0 ? g_strdup_printf("%" PRId64, id)
                   : g_strdup(id == SK_COCO_NO_ID ? "(none)" : index->id_texts->pdata[SK_COCO_NO_ID - 1 - id]);
}

sk_credit sk_coco_credit(const sk_coco_index *index, const sk_coco_record *image)
{
    const ptrdiff_t found = sk_coco_find(index->licences, image->licence);
    const sk_coco_record *licence = found < 0 ? NULL : &g_array_index(index->licences, sk_coco_record, found);
    licence = licence && licence->ambiguous ? NULL : licence;
    return (sk_credit){image->name, licence ? licence->name : NULL, licence ? licence->url : NULL, image->url};
}
