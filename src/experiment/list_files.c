/* A list's trials as rows, which hold all that is needed to run them and to score them. */
#include <string.h>

#include "base/csv.h"
#include "base/text.h"
#include "experiment/kit.h"

/* One of the two is NULL. */
typedef struct {
    GString *csv;
    sk_json_writer *json;
    bool header;
} row_writer;

static void put_text(const row_writer *out, const char *name, const char *text)
{
    if (out->json)
        sk_json_text(out->json, name, text);
    else
        sk_csv_text(out->csv, out->header ? name : text);
}

static void put_number(const row_writer *out, const char *name, double value)
{
    if (out->json)
        sk_json_number(out->json, name, value);
    else if (out->header)
        sk_csv_text(out->csv, name);
    else
        sk_csv_number(out->csv, value, 10);
}

/* PsychoPy runs a cell in brackets as Python, and turns others into numbers, truth values or None. An apostrophe keeps
   such a name as text, and `report` takes it off again. */
static void put_name(const sk_kit *kit, const row_writer *out, const char *column, const char *name)
{
    static const char *const words[] = {"na", "n/a", "nan", "null", "none", "inf", "infinity", "true", "false", NULL};
    g_autofree char *lower = g_strstrip(g_ascii_strdown(name, -1));
    const bool guarded = kit->in_frames && *name && !sk_csv_looks_like_formula(name) &&
                         (!g_unichar_isalpha(g_utf8_get_char(name)) || g_strv_contains(words, lower));
    g_autofree char *text = g_strconcat(guarded ? "'" : "", name, NULL);
    put_text(out, column, text);
}

/* `categories` has one for each key. `answers` has the form of an address's query and is not JSON, since PsychoPy
   saves a cell with commas and double quotes wrongly. `allowed_keys` is as its Builder takes them. */
static void put_keys(const sk_design *design, const row_writer *out, const char *const *categories, size_t count,
                     size_t correct)
{
    g_autoptr(GString) answers = g_string_new(NULL), allowed = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(allowed, "%s'%s'", i ? "," : "", design->keys[i]);
        g_string_append_printf(answers, "%s%s=", i ? "&" : "", design->keys[i]);
        g_string_append_uri_escaped(answers, categories[i], NULL, TRUE);
    }
    put_text(out, "correct_key", design->keys[correct]);
    if (out->csv)
        put_text(out, "allowed_keys", allowed->str);
    put_text(out, "answers", answers->str);
}

static void put_choices(const sk_kit *kit, const row_writer *out, const sk_showing *showing)
{
    const sk_design *design = kit->design;
    const char *const *names = design->set->categories;
    const size_t category = design->set->stimuli[showing->stimulus].category;
    if (design->settings->response == SK_BY_KEYS) {
        put_keys(design, out, names, design->set->category_count, category);
        return;
    }
    const size_t left = showing->answer_is_right ? showing->distractor : category;
    const size_t right = showing->answer_is_right ? category : showing->distractor;
    put_name(kit, out, "distractor", names[showing->distractor]);
    put_name(kit, out, "left_name", names[left]);
    put_name(kit, out, "right_name", names[right]);
    if (design->settings->response == SK_TWO_PICTURES) {
        put_text(out, "left_image", kit->job->paths[design->pictures[left]]);
        put_text(out, "right_image", kit->job->paths[design->pictures[right]]);
    }
    put_keys(design, out, (const char *const[]){names[left], names[right]}, 2, showing->answer_is_right);
}

static void put_times(const sk_kit *kit, const row_writer *out, const sk_showing *showing, const sk_viewing *viewing)
{
    const sk_experiment *settings = kit->design->settings;
    const sk_timeline *times = &settings->timeline;
    const double unmasked_ms = isnan(times->unmasked_ms) ? times->mask_ms : times->unmasked_ms;
    const struct {
        const char *in_ms, *in_frames;
        double ms;
    } stages[] = {
        {"between_ms", "between_frames", times->between_ms},
        {"fixation_ms", "fixation_frames", times->fixation_ms},
        {"gap_ms", "gap_frames", showing->gap_ms},
        {"target_ms", "target_frames", viewing->target_ms},
        {"mask_ms", "mask_frames", viewing->masked ? times->mask_ms : 0},
        {"blank_ms", "blank_frames", times->blank_ms + (viewing->masked ? 0 : unmasked_ms)},
        {"limit_ms", "limit_frames", times->limit_ms},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        put_number(out, stages[i].in_ms, stages[i].ms);
    for (size_t i = 0; kit->in_frames && i < G_N_ELEMENTS(stages); i++)
        put_number(out, stages[i].in_frames, sk_frames(stages[i].ms, settings->refresh_hz));
    if (kit->in_frames)
        put_number(out, "refresh_hz", settings->refresh_hz);
}

/* No column has the name of one of Python's own, such as `list` or `object`, since PsychoPy makes variables of them. */
static void put_trial(const sk_kit *kit, const row_writer *out, const sk_list *list, size_t index)
{
    const sk_set *set = kit->design->set;
    const sk_showing *showing = &g_array_index(list->showings, sk_showing, index);
    const sk_stimulus *stimulus = &set->stimuli[showing->stimulus];
    const sk_viewing *viewing = sk_viewing_at(list->group, showing->viewing);
    /* `report` pools no trials that differ in masking. */
    g_autoptr(GString) masking = g_string_new(viewing->masked ? "masked" : "unmasked");
    if (kit->design->settings->timeline.target_count > 1)
        g_string_append_printf(masking, " %g ms", viewing->target_ms);
    put_text(out, "stim_id", stimulus->id);
    put_text(out, "image", kit->job->paths[showing->stimulus]);
    put_text(out, "mask", showing->mask < 0 ? "" : kit->job->paths[set->stimulus_count + (size_t)showing->mask]);
    put_name(kit, out, "object_id", set->objects[stimulus->object].id);
    put_name(kit, out, "category", set->categories[stimulus->category]);
    put_name(kit, out, "condition", set->conditions[stimulus->condition]);
    put_text(out, "masking", masking->str);
    put_text(out, "trial_kind", list->number ? "main" : "practice");
    put_name(kit, out, "group_name", list->group->name);
    put_number(out, "list_number", (double)list->number);
    put_number(out, "block_number", showing->block);
    put_number(out, "trial_number", (double)index + 1);
    put_choices(kit, out, showing);
    put_times(kit, out, showing, viewing);
}

void sk_list_json(const sk_kit *kit, const sk_list *list, sk_json_writer *json, const char *key)
{
    sk_json_open_array(json, key);
    for (guint i = 0; i < list->showings->len; i++) {
        sk_json_open_object(json, NULL);
        put_trial(kit, &(row_writer){.json = json}, list, i);
        sk_json_close_object(json);
    }
    sk_json_close_array(json);
}

/* Such as lists/list_007, without an extension. Free with g_free. */
static char *list_name(const sk_design *design, const sk_list *list)
{
    if (list->number)
        return g_strdup_printf("lists/list_%0*zu", design->list_count > 999 ? 5 : 3, list->number);
    return design->group_count > 1 ? g_strdup_printf("practice_%td", list->group - design->groups + 1)
                                   : g_strdup("practice");
}

static char *csv_name(const sk_design *design, const sk_list *list)
{
    g_autofree char *name = list_name(design, list);
    return list->showings->len ? g_strconcat(name, ".csv", NULL) : NULL;
}

static bool write_list(const sk_kit *kit, const sk_list *list, const char *name, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    for (guint row = 0; row <= list->showings->len; row++) {
        put_trial(kit, &(row_writer){csv, .header = !row}, list, row ? row - 1 : 0);
        sk_csv_end_row(csv);
    }
    return sk_export_write(kit->job, name, csv, error);
}

bool sk_write_lists(const sk_kit *kit, sk_error *error)
{
    const sk_design *design = kit->design;
    const sk_list *lists = (const sk_list *)design->lists->data;
    g_autoptr(GString) csv = g_string_new("list,group,trials,file,practice_file\n");
    for (const sk_list *list = lists; list < lists + design->lists->len; list++) {
        g_autofree char *name = csv_name(design, list);
        g_autofree char *practice = csv_name(design, &lists[list->group - design->groups]);
        if (!sk_keep_going(error) || (name && !write_list(kit, list, name, error)))
            return false;
        if (!list->number)
            continue;
        sk_csv_integer(csv, (int64_t)list->number);
        sk_csv_text(csv, list->group->name);
        sk_csv_integer(csv, list->showings->len);
        sk_csv_text(csv, name);
        sk_csv_text(csv, practice);
        sk_csv_end_row(csv);
    }
    return sk_export_write(kit->job, "participants.csv", csv, error);
}
