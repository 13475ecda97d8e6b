#include "analysis/neural/choices.h"

#include "analysis/neural/image_table.h"
#include "analysis/results.h"
#include "analysis/values.h"

enum { STIMULUS, CATEGORY, DISTRACTOR, RESPONSE, CORRECT, OBSERVER, MASKING, DURATION, COLUMNS };
static const char *const column_names[COLUMNS] = {"stimulus", "category", "distractor", "response",
                                                  "correct",  "observer", "masking",    "duration_ms"};

typedef struct {
    sk_choices *choices;
    size_t image, without_distractor, unanswered;
    sk_names *unmasked_durations;
} reading;

static guint masking_of(reading *self, const char *const *cells)
{
    const char *masking = sk_read_masking(cells[MASKING]);
    if (!*masking || g_str_equal(masking, SK_UNMASKED_NAME)) {
        sk_names_number(self->unmasked_durations, cells[DURATION]);
        return sk_names_number(self->choices->maskings, "");
    }
    g_autofree char *timed = g_strdup_printf("%s ms, %s", cells[DURATION], masking);
    return sk_names_number(self->choices->maskings, sk_is_missing(cells[DURATION]) ? masking : timed);
}

static bool score(reading *self, const char *const *cells, const char *category, const char *distractor, bool *correct,
                  sk_error *error)
{
    g_autofree char *response = sk_fold_label(cells[RESPONSE]);
    const bool chose_category = g_str_equal(response, category);
    const bool names_a_choice = chose_category || g_str_equal(response, distractor);
    const int given = sk_read_truth(cells[CORRECT]);
    if (sk_is_missing(cells[CORRECT])) {
        *correct = chose_category;
        self->unanswered += !names_a_choice;
        return names_a_choice || sk_is_missing(cells[RESPONSE]) ||
               sk_bad_input(error,
                            "the response '%s' is neither the category nor the distractor. Write one of them, "
                            "or fill in 'correct'",
                            cells[RESPONSE]);
    }
    if (given < 0)
        return sk_bad_input(error, "'correct' is '%s'. Write 1 or 0", cells[CORRECT]);
    *correct = given == 1;
    return !names_a_choice || *correct == chose_category ||
           sk_bad_input(error, "'correct' is %s, but the category is '%s' and the response '%s'. Repair one of them",
                        cells[CORRECT], cells[CATEGORY], cells[RESPONSE]);
}

static bool add_trial(reading *self, const char *const *cells, sk_error *error)
{
    sk_choices *choices = self->choices;
    if (sk_is_missing(cells[DISTRACTOR])) {
        self->without_distractor++;
        return true;
    }
    g_autofree char *category = sk_fold_label(cells[CATEGORY]), *distractor = sk_fold_label(cells[DISTRACTOR]);
    if (g_str_equal(category, distractor))
        return sk_bad_input(error, "the distractor '%s' is the image's own category. Name the other choice",
                            cells[DISTRACTOR]);
    sk_choice trial = {masking_of(self, cells), .distractor = sk_names_number(choices->distractors, distractor)};
    if (!sk_images_add(choices->images, cells[STIMULUS], cells[CATEGORY], NULL, &self->image, error) ||
        !score(self, cells, category, distractor, &trial.correct, error))
        return false;
    trial.image = (guint)self->image;
    sk_names_number(choices->observers, cells[OBSERVER]);
    g_array_append_val(choices->trials, trial);
    return true;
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
    if (self->unmasked_durations->texts->len > 1)
        sk_add_note(notes, "%s: unmasked trials of %u durations are pooled.", path,
                    self->unmasked_durations->texts->len);
}

bool sk_choices_read(const char *path, sk_choices *choices, GPtrArray *notes, sk_error *error)
{
    *choices = (sk_choices){sk_images_new(path), sk_names_new(), sk_names_new(), sk_names_new(),
                            g_array_new(FALSE, FALSE, sizeof(sk_choice))};
    g_autoptr(sk_names) durations = sk_names_new();
    reading self = {choices, .unmasked_durations = durations};
    int columns[COLUMNS];
    g_autoptr(sk_table) table =
        sk_table_of_images(path, (const char *const[]){"category", "distractor", NULL}, &columns[STIMULUS], error);
    if (!table)
        return false;
    for (int column = CATEGORY; column < COLUMNS; column++)
        columns[column] = sk_table_column(table, column_names[column]);
    if (columns[RESPONSE] < 0 && columns[CORRECT] < 0)
        return sk_bad_input(error, "%s has no column 'response' or 'correct'. Add one", path);
    for (size_t row = 0; row < table->rows; row++) {
        const char *cells[COLUMNS];
        sk_table_cells(table, row, columns, COLUMNS, cells);
        if (!add_trial(&self, cells, error))
            return sk_fail_within(error, "%s:%u", path, sk_table_line(table, row));
    }
    g_array_sort(choices->trials, compare_choices);
    note_oddities(&self, path, notes);
    return choices->trials->len ||
           sk_bad_input(error, "%s has no trial with a distractor. I1 needs trials with two choices", path);
}

void sk_choices_clear(sk_choices *choices)
{
    g_clear_pointer(&choices->images, sk_images_free);
    g_clear_pointer(&choices->maskings, sk_names_free);
    g_clear_pointer(&choices->distractors, sk_names_free);
    g_clear_pointer(&choices->observers, sk_names_free);
    g_clear_pointer(&choices->trials, g_array_unref);
}
