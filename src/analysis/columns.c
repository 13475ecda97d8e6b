#include "analysis/columns.h"

#include <string.h>

#include "analysis/raw.h"
#include "base/text.h"

enum { MOST_NAMES = 8 };

/* A field's own name, then the others that it is known by. */
static const char *const known_names[SK_FIELDS][MOST_NAMES] = {
    [SK_OBSERVER] = {"observer", "participant", "subject", "subj", "model", "participant_id", "subject_id"},
    [SK_SEED] = {"seed"},
    [SK_CONDITION] = {"condition", "task"},
    [SK_MASKING] = {"masking", "masked", "mask"},
    [SK_STEP] = {"step"},
    [SK_DURATION] = {"duration_ms", "target_ms"},
    [SK_DISTRACTOR] = {"distractor"},
    [SK_STIMULUS] = {"stimulus", "stim_id", "image", "imagename"},
    [SK_OBJECT] = {"object"},
    [SK_CATEGORY] = {"category", "truth", "target"},
    [SK_RESPONSE] = {"response", "prediction", "object_response"},
    [SK_CORRECT] = {"correct", "acc"},
    [SK_RT_MS] = {"rt_ms", "rt", "reaction_time", "response_time"},
    [SK_RT_S] = {"rt_s"},
    [SK_RT_STEP] = {"rt_step"},
    [SK_HIDDEN] = {"hidden"},
    [SK_N_TRIALS] = {"n_trials", "n", "trials"},
    [SK_N_CORRECT] = {"n_correct"},
    [SK_ACCURACY] = {"accuracy"},
    [SK_COUNT] = {"count"},
};

/* A table that has all of a dialect's columns takes them, whatever else it has. */
static const struct {
    const char *form;
    const char *names[SK_FIELDS];
    bool numbered_images;
} dialects[] = {
    {"trials in model-vs-human's form",
     {[SK_OBSERVER] = "subj", [SK_STIMULUS] = "imagename", [SK_RESPONSE] = "object_response", [SK_RT_S] = "rt"},
     .numbered_images = true},
    {"trials in the form of Maniquet et al.",
     {[SK_OBSERVER] = "subj",
      [SK_CONDITION] = "task",
      [SK_MASKING] = "mask",
      [SK_CATEGORY] = "category",
      [SK_RESPONSE] = "prediction",
      [SK_CORRECT] = "acc",
      [SK_RT_MS] = "rt"}},
    {"trials in the form of Maniquet et al.",
     {[SK_OBSERVER] = "model",
      [SK_CONDITION] = "task",
      [SK_CATEGORY] = "target",
      [SK_RESPONSE] = "prediction",
      [SK_CORRECT] = "acc"}},
};

static bool parse_entry(sk_column_map *map, const char *entry, sk_error *error)
{
    const char *fields[SK_FIELDS + 1] = {NULL};
    for (int field = 0; field < SK_FIELDS; field++)
        fields[field] = known_names[field][0];
    g_auto(GStrv) parts = g_strsplit(entry, "=", 2);
    int field = parts[0] && parts[1] ? sk_find_name(fields, SK_FIELDS, g_strstrip(parts[0])) : -1;
    g_autofree char *list = g_strjoinv(", ", (char **)fields);
    if (field < 0)
        return sk_bad_input(error, "--columns has '%s'. Write FIELD=COLUMN, where FIELD is one of: %s", entry, list);
    if (map->names[field])
        return sk_bad_input(error, "--columns names '%s' twice", fields[field]);
    map->names[field] = g_strdup(g_strstrip(parts[1]));
    return true;
}

bool sk_column_map_parse(sk_column_map *map, const char *const *options, size_t count, sk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) entries = g_regex_split_simple(",(?=[^,]*=)", options[i], G_REGEX_RAW, 0);
        for (char **entry = entries; entry && *entry; entry++)
            if (!parse_entry(map, *entry, error))
                return false;
    }
    return true;
}

bool sk_column_map_check_used(const sk_column_map *map, sk_error *error)
{
    for (int field = 0; field < SK_FIELDS; field++)
        if (map->names[field] && *map->names[field] && !map->used[field])
            return sk_bad_input(error, "--columns has %s=%s, but no table has a column '%s'", known_names[field][0],
                                map->names[field], map->names[field]);
    return true;
}

void sk_column_map_clear(sk_column_map *map)
{
    for (int field = 0; field < SK_FIELDS; field++)
        g_free(map->names[field]);
}

const char *sk_column_name(const sk_layout *layout, sk_field field)
{
    return layout->columns[field] < 0 ? known_names[field][0] : layout->file->header->pdata[layout->columns[field]];
}

static bool is_same_name(const char *a, const char *b)
{
    static const char gaps[] = " _-.()[]";
    for (;; a++, b++) {
        a += strspn(a, gaps);
        b += strspn(b, gaps);
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return !*a && !*b;
    }
}

int sk_find_column(const sk_csv_file *file, const char *name)
{
    int column = sk_csv_column(file, name);
    for (guint i = 0; column < 0 && i < file->header->len; i++)
        column = is_same_name(file->header->pdata[i], name) ? (int)i : -1;
    return column;
}

/* -1 if there is no such column, or if another field has it. */
static int free_column(const sk_layout *layout, const char *name)
{
    int column = sk_find_column(layout->file, name);
    for (int field = 0; field < SK_FIELDS; field++)
        column = layout->columns[field] == column ? -1 : column;
    return column;
}

static void apply_dialect(sk_layout *layout, bool *settled)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialects) && !layout->form; i++) {
        bool fits = true;
        for (int field = 0; field < SK_FIELDS; field++)
            fits &= !dialects[i].names[field] || sk_csv_column(layout->file, dialects[i].names[field]) >= 0;
        for (int field = 0; fits && field < SK_FIELDS; field++)
            if (dialects[i].names[field] && !settled[field]) {
                layout->columns[field] = free_column(layout, dialects[i].names[field]);
                settled[field] = true;
            }
        layout->form = fits ? dialects[i].form : NULL;
        layout->numbered_images = fits && dialects[i].numbered_images;
    }
}

bool sk_find_field(sk_layout *layout, sk_field field, sk_error *error)
{
    const char *const *names = known_names[field];
    if ((layout->columns[field] = free_column(layout, names[0])) >= 0)
        return true;
    for (const char *const *name = names + 1; *name; name++) {
        int column = free_column(layout, *name);
        /* Lists for people name both a stimulus and its file, and both whether it is masked and the mask's file. */
        const bool may_be_second = field == SK_STIMULUS || field == SK_MASKING || g_str_has_suffix(*name, "_id");
        if (column < 0 || (layout->columns[field] >= 0 && may_be_second))
            continue;
        if (layout->columns[field] >= 0)
            return sk_bad_input(error, "%s: either '%s' or '%s' could be the %s. Say which, as in --columns %s=%s",
                                layout->file->path, sk_column_name(layout, field), *name, names[0], names[0], *name);
        layout->columns[field] = column;
    }
    return true;
}

static void move_column(sk_layout *layout, sk_field from, sk_field to)
{
    layout->columns[to] = layout->columns[to] < 0 ? layout->columns[from] : layout->columns[to];
    layout->columns[from] = -1;
}

static bool lacks(const sk_layout *layout, sk_field field, sk_error *error)
{
    const char *name = known_names[field][0];
    return sk_bad_input(error,
                        "%s has no column '%s'. If it goes by another name, say which: --columns %s=NAME. A table "
                        "of trials needs: condition, category, response",
                        layout->file->path, name, name);
}

bool sk_check_rows_are_trials(const sk_layout *layout, sk_error *error)
{
    const bool has_n = !g_ascii_strcasecmp(sk_column_name(layout, SK_N_TRIALS), "n");
    const sk_field field = has_n ? SK_N_TRIALS : SK_COUNT;
    return layout->columns[field] < 0 ||
           sk_bad_input(
               error,
               "%s is a table of trials, but '%s' may say that a row stands for several. If so, give each trial "
               "a row; if not, ignore the column with --columns %s=",
               layout->file->path, sk_column_name(layout, field), known_names[field][0]);
}

static bool find_kind(sk_layout *layout, sk_error *error)
{
    const int *columns = layout->columns;
    bool answers = columns[SK_CATEGORY] >= 0 && columns[SK_RESPONSE] >= 0;
    bool single = columns[SK_RESPONSE] >= 0 || columns[SK_STIMULUS] >= 0;
    if (answers && columns[SK_STIMULUS] < 0 && columns[SK_CORRECT] < 0 &&
        !g_ascii_strcasecmp(sk_column_name(layout, SK_N_TRIALS), "n"))
        move_column(layout, SK_N_TRIALS, SK_COUNT); /* as R's count() calls it */
    if (answers && columns[SK_COUNT] >= 0 && columns[SK_STIMULUS] < 0 && !layout->form) {
        layout->kind = SK_CONFUSION_TABLE;
        layout->form = "counts of confusions";
        return true;
    }
    if (!single && (columns[SK_N_TRIALS] >= 0 || (columns[SK_ACCURACY] >= 0 && columns[SK_CORRECT] < 0))) {
        layout->kind = SK_CONDITION_TABLE;
        layout->form = "a summary by condition";
        move_column(layout, SK_CORRECT,
                    g_ascii_strcasecmp(sk_column_name(layout, SK_CORRECT), "acc") ? SK_N_CORRECT : SK_ACCURACY);
        return (columns[SK_CONDITION] >= 0 || lacks(layout, SK_CONDITION, error)) &&
               (columns[SK_ACCURACY] >= 0 || columns[SK_N_CORRECT] >= 0 || lacks(layout, SK_N_CORRECT, error));
    }
    const bool is_dialect = layout->form;
    layout->form = is_dialect ? layout->form : "trials";
    move_column(layout, SK_ACCURACY, SK_CORRECT);
    if (!answers && (columns[SK_CORRECT] < 0 || columns[SK_RESPONSE] >= 0))
        return lacks(layout, columns[SK_CATEGORY] < 0 ? SK_CATEGORY : SK_RESPONSE, error);
    return (columns[SK_CONDITION] >= 0 || lacks(layout, SK_CONDITION, error)) &&
           (is_dialect || sk_check_rows_are_trials(layout, error));
}

static sk_csv_file *open_file(const char *path, const sk_column_map *map, sk_error *error)
{
    const char *names[SK_FIELDS * MOST_NAMES + 1], **next = names;
    for (int field = 0; field < SK_FIELDS; field++) {
        if (map->names[field] && *map->names[field])
            *next++ = map->names[field];
        for (const char *const *name = known_names[field]; *name; name++)
            *next++ = *name;
    }
    *next = NULL;
    return sk_csv_open(path, names, error);
}

bool sk_layout_find_fields(sk_layout *layout, const char *path, sk_column_map *map, sk_error *error)
{
    bool settled[SK_FIELDS] = {false};
    if (!(layout->file = open_file(path, map, error)))
        return false;
    memset(layout->columns, -1, sizeof layout->columns);
    for (int field = 0; field < SK_FIELDS; field++) {
        const char *name = map->names[field];
        layout->columns[field] = name && *name ? sk_csv_column(layout->file, name) : -1;
        map->used[field] |= layout->columns[field] >= 0;
        settled[field] = name && (!*name || layout->columns[field] >= 0);
    }
    if (sk_is_raw(layout->file))
        return sk_lay_out_raw(layout, settled, error);
    apply_dialect(layout, settled);
    for (int field = 0; field < SK_FIELDS; field++)
        if (!settled[field] && !sk_find_field(layout, (sk_field)field, error))
            return false;
    const char *observer = sk_column_name(layout, SK_OBSERVER);
    layout->rt_unit_unknown = !settled[SK_RT_MS] && !is_same_name(sk_column_name(layout, SK_RT_MS), "rt_ms");
    layout->names_people = g_ascii_strcasecmp(observer, "observer") && g_ascii_strcasecmp(observer, "model") &&
                           !map->used[SK_OBSERVER] && !layout->numbered_images;
    return true;
}

bool sk_layout_open(sk_layout *layout, const char *path, sk_column_map *map, sk_error *error)
{
    return sk_layout_find_fields(layout, path, map, error) && (layout->is_raw || find_kind(layout, error));
}

char *sk_unread_columns(const sk_layout *layout)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < layout->file->header->len; i++) {
        const char *name = layout->file->header->pdata[i];
        bool read = false;
        for (int field = 0; field < SK_FIELDS; field++)
            read |= layout->columns[field] == (int)i;
        if (*name && !read)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
    }
    return g_string_free(list, FALSE);
}

int sk_place_column(GArray *columns, int column)
{
    guint place = 0;
    while (place < columns->len && g_array_index(columns, int, place) != column)
        place++;
    g_array_append_vals(columns, &column, column >= 0 && place == columns->len);
    return column < 0 ? -1 : (int)place;
}

void sk_layout_clear(sk_layout *layout)
{
    g_clear_pointer(&layout->file, sk_csv_close);
}
