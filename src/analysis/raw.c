#include "analysis/raw.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

enum { MOST_KEYBOARDS = 32 };
/* The columns of a picture's timing: planned and shown frames from jsPsych, and two times from PsychoPy. */
enum { PLANNED, SHOWN, STARTED, STOPPED, CLOCKS };
enum {
    TARGET = 0,
    MASK = CLOCKS,
    TRIAL_KIND = 2 * CLOCKS,
    ANSWERS,
    REFRESH_HZ,
    SET_HASH,
    TARGET_MS,
    NUMBER,
    SESSION,
    DATE,
    LIST,
    EXTRAS
};

static const char *const extra_names[EXTRAS] = {
    "target_frames",    "target_shown_frames", "target.started", "target.stopped", "mask_frames", "mask_shown_frames",
    "backmask.started", "backmask.stopped",    "trial_kind",     "answers",        "refresh_hz",  "set_hash",
    "target_ms",        "trial_number",        "session",        "date",           "list_number"};

typedef struct sk_raw {
    sk_csv_reader *reader;
    int places[EXTRAS];
    struct {
        int key, rt, corr;
    } keyboards[MOST_KEYBOARDS];
    size_t keyboard_count;
    bool of_psychopy;
    const sk_cell *const *row;
    size_t strangers; /* trials whose stimulus the networks did not see */
    bool of_another_set;
    double asked_ms, given_ms; /* of a target that the monitor's frames cannot come near */
} raw;

typedef struct {
    const sk_input *input;
    unsigned line;
} origin;

static bool is_keys(const char *column)
{
    const char *dot = strrchr(column, '.');
    return dot && !g_ascii_strcasecmp(dot, ".keys");
}

static bool has_keyboard(const sk_csv_file *file)
{
    for (guint i = 0; i < file->header->len; i++)
        if (is_keys(file->header->pdata[i]))
            return true;
    return false;
}

bool sk_is_raw(const sk_csv_file *file)
{
    return sk_find_column(file, "stim_id") >= 0 && (sk_find_column(file, "trial_type") >= 0 || has_keyboard(file));
}

bool sk_lay_out_raw(sk_layout *layout, const bool *settled, sk_error *error)
{
    static const char *const names[SK_FIELDS] = {[SK_OBSERVER] = "participant", [SK_CONDITION] = "condition",
                                                 [SK_MASKING] = "masking",      [SK_DISTRACTOR] = "distractor",
                                                 [SK_STIMULUS] = "stim_id",     [SK_OBJECT] = "object_id",
                                                 [SK_CATEGORY] = "category",    [SK_RESPONSE] = "response",
                                                 [SK_CORRECT] = "correct",      [SK_RT_MS] = "rt",
                                                 [SK_DURATION] = "target_ms"};
    const bool of_psychopy = has_keyboard(layout->file);
    int *columns = layout->columns;
    for (int field = 0; field < SK_FIELDS; field++) {
        const bool from_keyboard = of_psychopy && field >= SK_RESPONSE;
        if (!settled[field] && names[field] && !from_keyboard)
            columns[field] = sk_find_column(layout->file, names[field]);
    }
    for (const sk_field *field = (const sk_field[]){SK_OBSERVER, SK_DURATION, SK_FIELDS}; *field < SK_FIELDS; field++)
        if (!settled[*field] && columns[*field] < 0 && !sk_find_field(layout, *field, error))
            return false;
    if (!of_psychopy && columns[SK_RESPONSE] < 0)
        return sk_bad_input(error, "%s has no column 'response'. Say which it is: --columns response=NAME",
                            layout->file->path);
    /* These are worked out from the stimulus's ID and the keys. */
    for (const sk_field *field = (const sk_field[]){SK_CONDITION, SK_CATEGORY, SK_RESPONSE, 0}; *field; field++)
        columns[*field] = columns[*field] < 0 ? sk_find_column(layout->file, "stim_id") : columns[*field];
    layout->form = of_psychopy ? "PsychoPy's results" : "jsPsych's results";
    layout->names_people = layout->is_raw = true;
    return true;
}

/* The column NAME.`suffix`, for the column NAME.keys. */
static int column_beside(const sk_csv_file *file, const char *keys, const char *suffix)
{
    g_autofree char *name = g_strdup_printf("%.*s%s", (int)(strlen(keys) - strlen("keys")), keys, suffix);
    return sk_find_column(file, name);
}

raw *sk_raw_new(const sk_reading *from, sk_csv_reader *reader, GArray *columns)
{
    const sk_csv_file *file = from->layout.file;
    const int chosen = from->layout.columns[SK_RESPONSE];
    const bool any = chosen == sk_find_column(file, "stim_id");
    raw *self = g_new(raw, 1);
    *self = (raw){reader, .of_psychopy = has_keyboard(file)};
    from->input->timing = (sk_timing){.refresh_hz = NAN};
    for (int i = 0; i < EXTRAS; i++)
        self->places[i] = sk_place_column(columns, sk_find_column(file, extra_names[i]));
    for (int i = 0; i < (int)file->header->len && self->keyboard_count < MOST_KEYBOARDS; i++) {
        const char *name = file->header->pdata[i];
        if (!is_keys(name) || !(any || i == chosen))
            continue;
        self->keyboards[self->keyboard_count].key = sk_place_column(columns, i);
        self->keyboards[self->keyboard_count].rt = sk_place_column(columns, column_beside(file, name, "rt"));
        self->keyboards[self->keyboard_count++].corr = sk_place_column(columns, column_beside(file, name, "corr"));
    }
    return self;
}

static const char *text_at(const raw *self, int place)
{
    return place < 0 ? "" : self->row[place]->text;
}

static double extra_number(const raw *self, int extra)
{
    double value = NAN;
    return sk_read_number(text_at(self, self->places[extra]), SK_FRACTIONAL, &value) ? NAN : value;
}

static void put(sk_reading *from, sk_field field, const char *text)
{
    from->cells[field] = sk_csv_cell(from->raw->reader, text);
}

/* PsychoPy writes None for no value, and a Python list if it kept them all. Free with g_free. */
static char *first_value(const char *text)
{
    const bool listed = *text == '[';
    text += listed ? strspn(text, "['\"") : 0;
    return g_strndup(text, g_ascii_strcasecmp(text, "None") ? strcspn(text, listed ? "'\",]" : "") : 0);
}

/* Other keyboards than the task's, as for going on after a rest, may share its row. */
static bool take_key(sk_reading *from, sk_error *error)
{
    const raw *self = from->raw;
    const char *mapping = text_at(self, self->places[ANSWERS]);
    g_autoptr(GHashTable) answers = *mapping ? g_uri_parse_params(mapping, -1, "&", G_URI_PARAMS_NONE, NULL) : NULL;
    if (*mapping && !answers)
        return sk_bad_input(error, "%s:%u: its column 'answers' must be like f=cat&j=dog, as in the list",
                            from->input->trials, from->line);
    put(from, SK_RESPONSE, "");
    for (sk_field field = SK_CORRECT; field <= SK_RT_S; field++) /* what the last row left there */
        if (from->places[field] < 0)
            put(from, field, "");
    for (size_t i = 0; i < self->keyboard_count; i++) {
        g_autofree char *key = first_value(text_at(self, self->keyboards[i].key));
        g_autofree char *rt = first_value(text_at(self, self->keyboards[i].rt));
        g_autofree char *name = g_ascii_strdown(key, g_str_has_suffix(key, ".0") ? (gssize)strlen(key) - 2 : -1);
        const char *answer = answers ? g_hash_table_lookup(answers, name) : key,
                   *earlier = from->cells[SK_RESPONSE]->text;
        if (*key && !answer && self->keyboard_count == 1)
            return sk_bad_input(error,
                                "%s:%u: the key '%s' is none of the trial's answers. Correct it, or delete the row",
                                from->input->trials, from->line, key);
        if (!answer || !*answer)
            continue;
        if (*earlier && !g_str_equal(earlier, answer))
            return sk_bad_input(error,
                                "%s:%u: two keyboards give different answers. Say which is the task's: --columns "
                                "response=NAME.keys",
                                from->input->trials, from->line);
        put(from, SK_RESPONSE, answer);
        if (!answers && *text_at(self, self->keyboards[i].corr))
            put(from, SK_CORRECT, text_at(self, self->keyboards[i].corr));
        if (*rt)
            put(from, SK_RT_S, rt);
    }
    return true;
}

static const sk_stimulus *find_in_set(sk_section *section, const char *id)
{
    if (section && section->run && !section->set_ids) {
        section->set = sk_run_open_set(section->run, &(sk_error){0});
        section->set_ids = sk_index_names(NULL, 0);
        for (size_t i = 0; section->set && i < section->set->stimulus_count; i++)
            sk_index_name(section->set_ids, section->set->stimuli[i].id, i);
    }
    const ptrdiff_t found = section && section->set && section->set_ids ? sk_look_up(section->set_ids, id) : -1;
    return found < 0 ? NULL : &section->set->stimuli[found];
}

/* The set knows what an ID shows. Without it, the columns that came from the list serve. */
static bool join_to_set(sk_reading *from, sk_error *error)
{
    const char *id = from->cells[SK_STIMULUS]->text, *hash = text_at(from->raw, from->raw->places[SET_HASH]);
    const sk_stimulus *stimulus = find_in_set(from->section, id);
    const sk_set *set = from->section ? from->section->set : NULL;
    from->raw->strangers += set && !stimulus;
    from->raw->of_another_set |= set && *hash && g_ascii_strcasecmp(hash, set->hash);
    for (const sk_field *field = (const sk_field[]){SK_CONDITION, SK_CATEGORY, 0}; *field; field++) {
        const bool stated = from->places[*field] != from->places[SK_STIMULUS];
        if (!stimulus && !stated)
            return sk_bad_input(error,
                                "%s:%u: the table does not say what %s shows, and no set here has that ID. Report it "
                                "with a run on its set, or save the list's columns with the results",
                                from->input->trials, from->line, id);
        if (!set || !stimulus)
            continue;
        const char *known =
            *field == SK_CATEGORY ? set->categories[stimulus->category] : set->conditions[stimulus->condition];
        g_autofree char *theirs = sk_fold_label(from->cells[*field]->text), *ours = sk_fold_label(known);
        if (stated && !g_str_equal(theirs, ours))
            return sk_bad_input(
                error, "%s:%u: %s is '%s' here, but '%s' in %s. Give the runs on the set that was shown",
                from->input->trials, from->line, id, from->cells[*field]->text, known, from->section->title);
        put(from, *field, known);
    }
    return true;
}

GHashTable *sk_raw_trials_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* A copy that a spreadsheet has saved, or an earlier part of a session, has other bytes but the same trials. A table is
   read once for each section, and a lab's own experiment may go through a list twice. */
static bool check_trial_is_new(const sk_reading *from, sk_error *error)
{
    const raw *self = from->raw;
    const char *session = text_at(self, self->places[self->of_psychopy ? DATE : SESSION]);
    if (!*session || isnan(extra_number(self, NUMBER)))
        return true;
    g_autofree char *person = sk_fold_label(from->cells[SK_OBSERVER]->text);
    const bool is_ours = self->places[SET_HASH] >= 0; /* whose sessions are unique, whatever the person is called */
    g_autofree char *key = g_strdup_printf("%g %s %s %s", extra_number(self, NUMBER), from->cells[SK_STIMULUS]->text,
                                           session, is_ours ? "" : person);
    const origin here = {from->input, from->line}, *first = g_hash_table_lookup(from->raw_trials, key);
    if (!first)
        g_hash_table_insert(from->raw_trials, g_steal_pointer(&key), g_memdup2(&here, sizeof here));
    return !first || (first->input == here.input && (first->line == here.line || !is_ours)) ||
           sk_bad_input(error, "%s:%u and %s:%u are the same trial of one session, given twice. Keep the fuller copy",
                        first->input->trials, first->line, here.input->trials, here.line);
}

/* By how many frames a picture missed its plan; NaN if that was not logged. */
static double frames_off(const raw *self, int picture)
{
    const double planned = extra_number(self, picture + PLANNED), shown = extra_number(self, picture + SHOWN);
    double stopped_s = extra_number(self, picture + STOPPED);
    if (picture == TARGET && extra_number(self, MASK + PLANNED) > 0 && isnan(stopped_s))
        stopped_s = extra_number(self, MASK + STARTED);
    const double timed = (stopped_s - extra_number(self, picture + STARTED)) * extra_number(self, REFRESH_HZ);
    return planned > 0 ? fabs(round(isnan(shown) ? timed : shown) - planned) : NAN;
}

/* Gives whether it missed. */
static bool count_timing(const sk_reading *from)
{
    sk_timing *timing = &from->input->timing;
    const double target = frames_off(from->raw, TARGET), mask = frames_off(from->raw, MASK);
    const bool missed = target > 0 || mask > 0;
    timing->refresh_hz = extra_number(from->raw, REFRESH_HZ);
    const double asked_ms = extra_number(from->raw, TARGET_MS);
    const double given_ms = 1000 * extra_number(from->raw, TARGET + PLANNED) / timing->refresh_hz;
    if (fabs(given_ms / asked_ms - 1) > 0.1) {
        from->raw->asked_ms = asked_ms;
        from->raw->given_ms = given_ms;
    }
    timing->list = extra_number(from->raw, LIST);
    timing->trials++;
    timing->timed += !isnan(target) || missed;
    timing->missed += missed;
    timing->missed_targets += target > 0;
    timing->missed_masks += mask > 0;
    return missed;
}

bool sk_take_raw_row(sk_reading *from, const sk_cell *const *row, bool *is_trial, sk_error *error)
{
    raw *self = from->raw;
    self->row = row;
    /* PsychoPy also saves the row of a trial that was stopped before it began. */
    bool begun = self->places[TARGET + STARTED] < 0 || *text_at(self, self->places[TARGET + STARTED]);
    for (size_t i = 0; i < self->keyboard_count; i++)
        begun |= *text_at(self, self->keyboards[i].key) != '\0';
    *is_trial = begun && !sk_is_missing(from->cells[SK_STIMULUS]->text) &&
                g_ascii_strcasecmp(text_at(self, self->places[TRIAL_KIND]), "practice");
    if (!*is_trial)
        return true;
    for (const sk_field *field = (const sk_field[]){SK_CONDITION, SK_CATEGORY, SK_DISTRACTOR, SK_OBJECT, 0};
         self->of_psychopy && *field; field++)
        if (*from->cells[*field]->text == '\'')
            put(from, *field, from->cells[*field]->text + 1);
    if (!self->of_psychopy && !g_ascii_strcasecmp(from->cells[SK_RESPONSE]->text, "null"))
        put(from, SK_RESPONSE, "");
    if ((self->keyboard_count && !take_key(from, error)) || !join_to_set(from, error) ||
        !check_trial_is_new(from, error))
        return false;
    *is_trial = !count_timing(from) || !from->results->options->drop_mistimed;
    return true;
}

void sk_note_raw_table(const sk_reading *from)
{
    if (!from->input->timing.trials)
        sk_results_note(from->results, "%s has no trials after the practice.", from->input->trials);
    if (from->raw->asked_ms)
        sk_results_note(from->results, "In %s, the monitor's rate made %.0f ms of targets that should last %g ms.",
                        from->input->trials, from->raw->given_ms, from->raw->asked_ms);
    if (from->raw->strangers)
        sk_results_note(from->results, "Some people saw stimuli whose IDs are not in %s.", from->section->title);
    if (from->raw->of_another_set)
        sk_results_note(from->results,
                        "People saw another build than %s. The stimuli are matched by ID, but their pixels may differ.",
                        from->section->title);
}

void sk_note_timing(sk_results *results)
{
    sk_timing all = {0};
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_timing *own = &((const sk_input *)results->inputs->pdata[i])->timing;
        all.trials += own->trials;
        all.timed += own->timed;
        all.missed += own->missed;
    }
    if (all.timed)
        sk_results_note(results, "The target or mask missed its number of frames in %zu of %zu timed trials%s",
                        all.missed, all.timed,
                        !all.missed ? "."
                        : results->options->drop_mistimed
                            ? ", which are left out. timing.csv has each file."
                            : ". They are kept, unless --drop-mistimed is given. timing.csv has each file.");
    if (all.trials > all.timed)
        sk_results_note(results,
                        "%zu trials have no record of their timing. If they are from PsychoPy, call the images target "
                        "and backmask, and save their onset and offset times.",
                        all.trials - all.timed);
}
