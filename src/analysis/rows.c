#include "analysis/rows.h"

#include <math.h>
#include <string.h>

#include "analysis/confusions.h"
#include "analysis/scores.h"
#include "analysis/values.h"

bool sk_has_time_course(const sk_observer *observer)
{
    for (guint row = 0; row < observer->courses->len; row++)
        if (sk_course_of(observer, row)->steps > 1)
            return true;
    return false;
}

bool sk_has_reaction_times(const sk_observer *observer)
{
    return observer->run && observer->run->time.threshold;
}

static guint phase_of(sk_section *section, const sk_treatment *treatment)
{
    const char *masking = treatment->masking;
    bool plain = g_str_equal(masking, SK_MASKED_NAME) || g_str_equal(masking, SK_UNMASKED_NAME);
    g_autofree char *phase = g_strconcat(!*masking ? "" : plain ? ", " : ", masking ", masking, NULL);
    return sk_names_number(section->phases, phase);
}

const char *sk_phase_name(const sk_section *section, guint phase)
{
    const char *text = section->phases->texts->pdata[phase];
    return *text ? text + strlen(", ") : SK_UNMASKED_NAME;
}

static guint row_of(sk_section *section, const sk_treatment *treatment)
{
    guint phase = phase_of(section, treatment);
    g_autofree char *key = g_strdup_printf("%u %u", treatment->condition, phase);
    guint number = sk_names_number(section->row_keys, key);
    if (number == section->rows->len) {
        const char *name = sk_condition_name(section, treatment->condition);
        sk_row row = {treatment->condition, g_strconcat(name, section->phases->texts->pdata[phase], NULL), phase};
        g_ptr_array_add(section->rows, g_memdup2(&row, sizeof row));
    }
    return number;
}

static bool add_to_course(sk_observer *observer, const sk_block *block, sk_error *error)
{
    sk_section *section = observer->section;
    sk_treatment *treatment = section->treatments->pdata[block->treatment];
    guint row = treatment->row = treatment->row == SK_NONE ? row_of(section, treatment) : treatment->row;
    g_array_set_size(observer->courses, MAX(observer->courses->len, row + 1));
    sk_course *course = &g_array_index(observer->courses, sk_course, row);
    if (course->steps == SK_MAX_STEPS)
        return sk_bad_input(error, "%s: '%s' has over %d steps, which is the limit", block->input->path, observer->name,
                            SK_MAX_STEPS);
    guint place = course->steps++;
    for (; place && sk_treatment_of(section, course->treatments[place - 1])->step_number > treatment->step_number;
         place--)
        course->treatments[place] = course->treatments[place - 1];
    course->treatments[place] = (guint16)block->treatment;
    course->blind_steps =
        block->input->run && block->input->run->time.every_step ? block->input->run->time.blind_steps : 0;
    return true;
}

/* The less, the better it stands for the observer. */
static int masking_rank(const sk_treatment *treatment)
{
    const char *masking = treatment->masking;
    return !*masking ? 0 : g_str_equal(masking, SK_UNMASKED_NAME) ? 1 : g_str_equal(masking, SK_ALL_NAME) ? 2 : 3;
}

/* The number in a name such as 0.5 or c30, or NaN. */
static double level_of(const sk_section *section, const sk_treatment *treatment)
{
    const char *name = sk_condition_name(section, treatment->condition), *first = sk_condition_name(section, 1);
    size_t prefix = strcspn(first, G_CSET_DIGITS ".,");
    double level = NAN;
    return strncmp(name, first, prefix) != 0 || sk_read_number(name + prefix, SK_FRACTIONAL, &level) ? NAN : level;
}

static int by_level(const void *first, const void *second, void *section)
{
    double a = level_of(section, *(sk_treatment *const *)first), b = level_of(section, *(sk_treatment *const *)second);
    return (a > b) - (a < b);
}

/* Rows come as the tables have them. Trials are often shuffled, so numbered levels are sorted instead. */
void sk_order_rows(sk_section *section)
{
    g_autoptr(GPtrArray) treatments = g_ptr_array_new();
    for (guint number = 0; !section->run && number < section->treatments->len; number++) {
        const sk_treatment *treatment = sk_treatment_of(section, number);
        bool had = false;
        for (guint i = 0; treatment->condition && !had && i < section->observers->len; i++)
            had = sk_any_block(section->observers->pdata[i], number);
        if (had && isnan(level_of(section, treatment)))
            return;
        if (had)
            g_ptr_array_add(treatments, (void *)treatment);
    }
    g_ptr_array_sort_with_data(treatments, by_level, section);
    for (guint i = 0; i < treatments->len; i++)
        row_of(section, treatments->pdata[i]);
}

static void note_other_phases(sk_results *results, const sk_observer *observer, const GPtrArray *blocks)
{
    enum { MOST_NAMED = 6 };
    g_autoptr(sk_names) conditions = sk_names_new();
    for (guint i = 0; i < blocks->len; i++) {
        const guint condition = sk_block_condition(observer->section, blocks->pdata[i]);
        if (condition && observer->main[condition] == SK_NONE)
            sk_names_number(conditions, sk_condition_name(observer->section, condition));
    }
    g_autofree char *list = sk_names_list(conditions, MOST_NAMED);
    if (*list)
        sk_results_note(results,
                        "The findings for observer '%s' leave out these conditions, which it has only with another "
                        "value of masking than the rest: %s.",
                        observer->title, list);
}

bool sk_place_treatments(sk_results *results, sk_observer *observer, sk_error *error)
{
    sk_section *section = observer->section;
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    const sk_treatment *best = NULL;
    for (guint number = 0; number < section->treatments->len; number++) {
        const sk_treatment *treatment = sk_treatment_of(section, number);
        const sk_block *block = sk_any_block(observer, number);
        if (!block)
            continue;
        g_ptr_array_add(blocks, (void *)block);
        best = !best || masking_rank(treatment) < masking_rank(best) ? treatment : best;
        if (treatment->condition && !add_to_course(observer, block, error))
            return false;
    }
    g_assert(best);
    observer->main_phase = phase_of(section, best);
    observer->main = g_new(guint, sk_condition_count(section));
    memset(observer->main, 0xFF, sk_condition_count(section) * sizeof *observer->main);
    for (guint i = 0; i < blocks->len; i++) {
        guint number = ((sk_block *)blocks->pdata[i])->treatment;
        const sk_treatment *treatment = sk_treatment_of(section, number);
        guint *main = &observer->main[treatment->condition];
        if (g_str_equal(treatment->masking, best->masking) &&
            (*main == SK_NONE || sk_treatment_of(section, *main)->step_number < treatment->step_number))
            *main = number;
    }
    note_other_phases(results, observer, blocks);
    if (masking_rank(best) == 3)
        sk_results_note(results, "Observer '%s' has no unmasked trials, so its findings are for: %s.", observer->title,
                        sk_phase_name(section, observer->main_phase));
    return true;
}

const sk_course *sk_course_of(const sk_observer *observer, guint row)
{
    static const sk_course none;
    return row < observer->courses->len ? &g_array_index(observer->courses, sk_course, row) : &none;
}

const sk_row *sk_row_of_treatment(const sk_observer *observer, guint treatment)
{
    const guint row = sk_treatment_of(observer->section, treatment)->row;
    const sk_course *course = sk_course_of(observer, row);
    return course->steps && course->treatments[course->steps - 1] == treatment ? observer->section->rows->pdata[row]
                                                                               : NULL;
}

const sk_accuracy *sk_main_accuracy(const sk_observer *observer, guint condition)
{
    return sk_score_of(observer, observer->main[condition]);
}

const sk_accuracy *sk_row_accuracy(const sk_observer *observer, guint row)
{
    const sk_course *course = sk_course_of(observer, row);
    return sk_score_of(observer, course->steps ? course->treatments[course->steps - 1] : SK_NONE);
}

double sk_mean_accuracy(const sk_observer *observer, guint phase)
{
    double sum = 0, count = 0;
    for (guint row = 0; row < observer->section->rows->len; row++)
        if (((sk_row *)observer->section->rows->pdata[row])->phase == phase) {
            sum += sk_row_accuracy(observer, row)->accuracy;
            count++;
        }
    return sum / count;
}

sk_reaction sk_row_reaction(const sk_observer *observer, guint row)
{
    const sk_course *course = sk_course_of(observer, row);
    double decided = 0, steps = 0, correct = 0;
    for (guint step = 0; step < course->steps; step++) {
        const sk_accuracy *score = sk_score_of(observer, course->treatments[step]);
        decided += score->tally.decisions;
        steps += step * score->tally.decisions;
        correct += score->tally.correct_decisions;
    }
    return (sk_reaction){(size_t)sk_row_accuracy(observer, row)->tally.trials, (size_t)decided, steps / decided,
                         correct / decided};
}

GArray *sk_phase_confusions(const sk_observer *observer, guint phase)
{
    const sk_section *section = observer->section;
    g_autoptr(sk_confusion_counter) counter = sk_confusion_counter_new(section);
    guint pooled = phase == observer->main_phase ? observer->main[0] : SK_NONE;
    bool wanted = false;
    for (guint i = 0; i < observer->confusions->len; i++) {
        const sk_confusion *confusion = &g_array_index(observer->confusions, sk_confusion, i);
        if (!i || confusion->treatment != confusion[-1].treatment) {
            const sk_row *row = sk_row_of_treatment(observer, confusion->treatment);
            wanted = pooled == SK_NONE ? row && row->phase == phase : confusion->treatment == pooled;
        }
        if (wanted)
            sk_count_confusion(counter, confusion->category, confusion->response, confusion->count);
    }
    return sk_take_confusions(counter, SK_NONE);
}
