/* The rows that the page shows, and an observer's course over the steps of each. */
#include <math.h>

#include "analysis/results.h"

bool sk_has_time_course(const sk_observer *observer)
{
    return observer->run && observer->run->time.every_step;
}

bool sk_has_reaction_times(const sk_observer *observer)
{
    return observer->run && observer->run->time.threshold;
}

static guint row_of(sk_section *section, const sk_treatment *treatment, const char *step)
{
    g_autofree char *phase =
        g_strconcat(*treatment->masking ? ", masking " : "", treatment->masking, *step ? ", step " : "", step, NULL);
    g_autofree char *key = g_strconcat(treatment->condition, "\xff", phase, NULL);
    guint number = sk_names_number(section->row_keys, key);
    if (number == section->rows->len) {
        sk_row row = {treatment->condition, g_strconcat(treatment->condition, phase, NULL),
                      sk_names_number(section->phases, phase)};
        g_ptr_array_add(section->rows, g_memdup2(&row, sizeof row));
    }
    return number;
}

bool sk_place_treatment(sk_observer *observer, const sk_run *run, guint treatment)
{
    const sk_treatment *placed = observer->section->treatments->pdata[treatment];
    bool in_time = sk_has_time_course(observer);
    guint row = row_of(observer->section, placed, in_time ? "" : placed->step);
    guint64 step = 0;
    g_array_set_size(observer->courses, MAX(observer->courses->len, row + 1));
    sk_course *course = &g_array_index(observer->courses, sk_course, row);
    if (in_time &&
        !g_ascii_string_to_unsigned(placed->step, 10, 0, MIN(course->steps, run->time.steps - 1), &step, NULL))
        return false;
    course->treatments[step] = treatment;
    course->steps = MAX(course->steps, (guint)step + 1);
    course->blind_steps = in_time ? run->time.blind_steps : 0;
    return true;
}

const sk_course *sk_course_of(const sk_observer *observer, guint row)
{
    static const sk_course none;
    return row < observer->courses->len ? &g_array_index(observer->courses, sk_course, row) : &none;
}

const sk_row *sk_row_of_treatment(const sk_observer *observer, guint treatment)
{
    for (guint row = 0; row < observer->courses->len; row++) {
        const sk_course *course = sk_course_of(observer, row);
        if (course->steps && course->treatments[course->steps - 1] == treatment)
            return observer->section->rows->pdata[row];
    }
    return NULL;
}

const sk_accuracy *sk_row_accuracy(const sk_observer *observer, guint row)
{
    static const sk_accuracy none = {.accuracy = NAN, .seed_sd = NAN, .interval = {NAN, NAN}};
    const sk_course *course = sk_course_of(observer, row);
    return course->steps ? &observer->accuracy[course->treatments[course->steps - 1]] : &none;
}

bool sk_has_phase(const sk_observer *observer, guint phase)
{
    for (guint row = 0; row < observer->courses->len; row++)
        if (((sk_row *)observer->section->rows->pdata[row])->phase == phase && sk_course_of(observer, row)->steps)
            return true;
    return false;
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
    size_t decided = 0, steps = 0, correct = 0;
    for (guint step = 0; step < course->steps; step++) {
        const sk_accuracy *score = &observer->accuracy[course->treatments[step]];
        decided += score->decisions;
        steps += step * score->decisions;
        correct += score->correct_decisions;
    }
    return (sk_reaction){sk_row_accuracy(observer, row)->trials, decided, (double)steps / (double)decided,
                         (double)correct / (double)decided};
}
