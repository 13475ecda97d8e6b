#include "analysis/neural/choices.h"

#include <math.h>

#include "analysis/raw.h"

typedef struct {
    sk_choices *choices;
    sk_reading *from;
    sk_column_map *columns;
    GPtrArray *conditions;             /* by image: the cell of its first trial */
    const char *in_several_conditions; /* an image that is */
    size_t image, without_distractor, unanswered, mistimed;
    sk_names *unread_columns;
    GHashTable *raw_trials;
} reading;

static const char *cell(const reading *self, sk_field field)
{
    return self->from->cells[field]->text;
}

static bool find_masking(reading *self, guint *number, sk_error *error)
{
    double duration_ms = NAN;
    const char *masking = sk_read_people_masking(self->from, &duration_ms, error);
    if (!masking)
        return false;
    const bool unmasked = !*masking || g_str_equal(masking, SK_UNMASKED_NAME);
    g_autofree char *timed = g_strdup_printf("%.15g ms, %s", duration_ms, unmasked ? SK_UNMASKED_NAME : masking);
    *number = sk_names_number(self->choices->maskings, !isnan(duration_ms) ? timed : unmasked ? "" : masking);
    if (*number >= SK_MAX_MASKINGS)
        return sk_bad_input(
            error,
            "%s:%u: there are over %d maskings and target durations, which is the limit. If the column names "
            "a mask's file or a measured time, ignore it with --columns masking= or duration_ms=",
            self->from->input->trials, self->from->line, SK_MAX_MASKINGS);
    self->choices->masked[*number] = !unmasked;
    return true;
}

static void check_condition(reading *self)
{
    const sk_cell *condition = self->from->cells[SK_CONDITION];
    if (self->image == self->conditions->len)
        g_ptr_array_add(self->conditions, (void *)condition);
    if (self->conditions->pdata[self->image] != condition && !self->in_several_conditions)
        self->in_several_conditions = self->choices->images->all[self->image].name;
}

static bool score(reading *self, const char *category, const char *distractor, bool *correct, sk_error *error)
{
    const char *answer = cell(self, SK_RESPONSE), *mark = cell(self, SK_CORRECT);
    g_autofree char *response = sk_fold_label(answer);
    const bool chose_category = g_str_equal(response, category);
    const bool names_a_choice = chose_category || g_str_equal(response, distractor);
    const int given = sk_read_truth(mark);
    self->unanswered += sk_is_missing(answer) && (sk_is_missing(mark) || (self->from->raw && !given));
    if (sk_is_missing(mark)) {
        *correct = chose_category;
        return names_a_choice || sk_is_missing(answer) ||
               sk_bad_input(error,
                            "the response '%s' is neither the category nor the distractor. Write one of them, "
                            "or fill in 'correct'",
                            answer);
    }
    if (given < 0)
        return sk_bad_input(error, "'correct' is '%s'. Write 1 or 0", mark);
    *correct = given == 1;
    return !names_a_choice || *correct == chose_category ||
           sk_bad_input(error, "'correct' is %s, but the category is '%s' and the response '%s'. Repair one of them",
                        mark, cell(self, SK_CATEGORY), answer);
}

static bool add_trial(reading *self, guint masking, sk_error *error)
{
    sk_choices *choices = self->choices;
    g_autofree char *category = sk_fold_label(cell(self, SK_CATEGORY));
    g_autofree char *distractor = sk_fold_label(cell(self, SK_DISTRACTOR));
    if (g_str_equal(category, distractor))
        return sk_bad_input(error, "the distractor '%s' is the image's own category. Name the other choice",
                            cell(self, SK_DISTRACTOR));
    sk_choice trial = {masking, .distractor = sk_names_number(choices->distractors, distractor)};
    if (!sk_images_add(choices->images, cell(self, SK_STIMULUS), cell(self, SK_CATEGORY), NULL, &self->image, error) ||
        !score(self, category, distractor, &trial.correct, error))
        return false;
    trial.image = (guint)self->image;
    check_condition(self);
    if (*cell(self, SK_OBSERVER))
        sk_names_number(choices->observers, cell(self, SK_OBSERVER));
    g_array_append_val(choices->trials, trial);
    return true;
}

static bool add_batch(void *context, const sk_csv_batch *batch, sk_error *error)
{
    reading *self = context;
    for (size_t row = 0; row < batch->rows; row++) {
        bool is_trial;
        if (!sk_take_trial(self->from, batch, row, &is_trial, error))
            return false;
        const bool has_distractor = !sk_is_missing(cell(self, SK_DISTRACTOR));
        self->without_distractor += is_trial && !has_distractor;
        guint masking = 0;
        if (!is_trial || !has_distractor)
            continue;
        if (!find_masking(self, &masking, error))
            return false;
        if (!add_trial(self, masking, error))
            return sk_fail_within(error, "%s:%u", self->from->input->trials, self->from->line);
    }
    return true;
}

static bool check_layout(const sk_layout *layout, sk_error *error)
{
    static const sk_field needed[] = {SK_STIMULUS, SK_CATEGORY, SK_DISTRACTOR, SK_RESPONSE};
    for (const sk_field *field = needed; field < needed + G_N_ELEMENTS(needed); field++)
        if (layout->columns[*field] < 0 && (*field != SK_RESPONSE || layout->columns[SK_CORRECT] < 0))
            return sk_bad_input(error,
                                "%s has no column '%s'. Two-choice trials need stimulus, category, distractor, and "
                                "response or correct. If it goes by another name, say which with --columns",
                                layout->file->path, sk_column_name(layout, *field));
    return sk_check_rows_are_trials(layout, error);
}

static bool read_file(reading *self, sk_results *results, sk_input *input, sk_csv_reader *reader, sk_error *error)
{
    g_auto(sk_reading) from = {results, input, .raw_trials = self->raw_trials};
    if (!sk_layout_find_fields(&from.layout, input->trials, self->columns, error) || !check_layout(&from.layout, error))
        return false;
    from.layout.columns[SK_STEP] = -1; /* so that it is among the columns that a note names */
    g_autofree char *unread = sk_unread_columns(&from.layout);
    if (*unread && !from.layout.is_raw)
        sk_names_number(self->unread_columns, unread);
    g_autoptr(GArray) columns = sk_place_fields(&from, reader);
    self->from = &from;
    const bool ok = sk_csv_stream(reader, from.layout.file, (const int *)(const void *)columns->data, columns->len,
                                  add_batch, self, &input->hash, error);
    self->from = NULL;
    self->mistimed += input->timing.missed;
    return ok;
}

static int compare_choices(const void *a, const void *b)
{
    const sk_choice *first = a, *second = b;
    const guint keys[][2] = {{first->masking, second->masking},
                             {first->image, second->image},
                             {first->distractor, second->distractor},
                             {first->correct, second->correct}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void note_oddities(const reading *self, const char *path, GPtrArray *notes)
{
    if (self->without_distractor)
        sk_add_note(notes, "%s: %zu trials have no distractor, and are left out.", path, self->without_distractor);
    if (self->unanswered)
        sk_add_note(notes, "%s: %zu trials have no response, and count as errors.", path, self->unanswered);
    if (self->mistimed)
        sk_add_note(notes, "%s: in %zu trials the target or mask missed its number of frames. They are kept.", path,
                    self->mistimed);
    for (guint i = 0; i < self->unread_columns->texts->len; i++)
        sk_add_note(notes, "%s: trials are pooled whatever they have under: %s.", path,
                    (char *)self->unread_columns->texts->pdata[i]);
    if (self->in_several_conditions)
        sk_add_note(notes,
                    "%s: images such as '%s' are in several conditions, whose trials are pooled. If those showed other "
                    "pixels, give each its own name.",
                    path, self->in_several_conditions);
}

bool sk_choices_read(const sk_neural_options *given, sk_choices *choices, GPtrArray *notes, sk_error *error)
{
    const char *path = given->behaviour;
    *choices = (sk_choices){sk_images_new(path), sk_names_new(), sk_names_new(), sk_names_new(),
                            .trials = g_array_new(FALSE, FALSE, sizeof(sk_choice))};
    g_autoptr(sk_names) unread = sk_names_new();
    g_autoptr(GHashTable) raw_trials = sk_raw_trials_new();
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    g_auto(sk_column_map) columns = {0};
    if (given->columns && !sk_column_map_parse(&columns, given->columns, g_strv_length((char **)given->columns), error))
        return false;
    reading self = {choices, .columns = &columns, .conditions = conditions, .unread_columns = unread,
                    .raw_trials = raw_trials};
    const sk_report_options options = {.humans = &path, .human_count = 1};
    g_autoptr(GPtrArray) inputs = sk_find_inputs(&options, error);
    if (!inputs)
        return false;
    g_autoptr(sk_csv_reader) reader = sk_csv_reader_new(given->threads);
    for (guint i = 0; i < inputs->len; i++)
        if (!read_file(&self, &(sk_results){&options}, inputs->pdata[i], reader, error))
            return false;
    g_array_sort(choices->trials, compare_choices);
    note_oddities(&self, path, notes);
    return sk_column_map_check_used(&columns, error) &&
           (choices->trials->len ||
            sk_bad_input(error, "%s has no trial with a distractor. I1 needs trials with two choices", path));
}

void sk_choices_clear(sk_choices *choices)
{
    g_clear_pointer(&choices->images, sk_images_free);
    g_clear_pointer(&choices->maskings, sk_names_free);
    g_clear_pointer(&choices->distractors, sk_names_free);
    g_clear_pointer(&choices->observers, sk_names_free);
    g_clear_pointer(&choices->trials, g_array_unref);
}
