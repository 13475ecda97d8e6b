/* What a row of each kind of table adds to its block. */
#include <math.h>

#include "analysis/reading.h"

const char *sk_filled_text(const sk_reading *from, sk_field field)
{
    return !from->input->run && sk_is_missing_name(from->cells[field]->text) ? "" : from->cells[field]->text;
}

bool sk_bad_cell(const sk_reading *from, sk_field field, const char *remedy, sk_error *error)
{
    const char *text = from->cells[field]->text, *quote = *text ? "'" : "";
    return sk_bad_input(error, "%s:%u: '%s' is %s%s%s. %s", from->input->trials, from->line,
                        sk_column_name(&from->layout, field), quote, *text ? text : "empty", quote, remedy);
}

static bool read_number(const sk_reading *from, sk_field field, sk_number_kind kind, double *value, sk_error *error)
{
    const char *remedy = sk_read_number(from->cells[field]->text, kind, value);
    return !remedy || sk_bad_cell(from, field, remedy, error);
}

bool sk_read_share(const sk_reading *from, sk_field field, double *share, sk_error *error)
{
    return read_number(from, field, SK_FRACTIONAL, share, error) &&
           (!(*share > 1) || sk_bad_cell(from, field, "Write a share from 0 to 1, or add a % sign", error));
}

/* Programs mark a missed response with 0 or a negative time. */
static bool read_rt(const sk_reading *from, double *rt_ms, sk_error *error)
{
    const double day_ms = 24 * 3600e3;
    sk_field field = from->cells[SK_RT_MS]->number ? SK_RT_MS : SK_RT_S;
    bool seconds = field == SK_RT_S || from->rt_in_seconds;
    *rt_ms = NAN;
    if (!from->cells[field]->number || *from->cells[field]->text == '-')
        return true;
    bool ok = read_number(from, field, seconds ? SK_FRACTIONAL : SK_MILLISECONDS, rt_ms, error);
    *rt_ms *= !*rt_ms ? NAN : seconds ? 1000 : 1;
    return ok && (!(*rt_ms > day_ms) || sk_bad_cell(from, field,
                                                    "That is over a day. If it is a time stamp, name the column of the "
                                                    "RT with --columns rt_ms=NAME, or none with --columns rt_ms=",
                                                    error));
}

const char *sk_read_people_masking(const sk_reading *from, double *duration_ms, sk_error *error)
{
    const char *masking = sk_without_duration(sk_read_masking(from->cells[SK_MASKING]->text), duration_ms);
    return !isnan(*duration_ms) || !sk_read_number(from->cells[SK_DURATION]->text, SK_FRACTIONAL, duration_ms) ||
                   sk_bad_cell(
                       from, SK_DURATION,
                       "Write the target's duration as a number, or ignore the column with --columns duration_ms=",
                       error)
               ? masking
               : NULL;
}

__attribute__((always_inline)) static inline bool read_labels(const sk_reading *from, size_t count, guint *category,
                                                              guint *response, sk_error *error)
{
    sk_lexicon *lexicon = from->section->lexicon;
    *category = sk_spelling_of(lexicon, from->cells[SK_CATEGORY]);
    *response = sk_spelling_of(lexicon, from->cells[SK_RESPONSE]);
    bool is_new = *category && sk_spelling_at(lexicon, *category)->shown_in != from->input;
    if (is_new ? !*sk_filled_text(from, SK_CATEGORY) : !*category && from->places[SK_CATEGORY] >= 0)
        return sk_bad_cell(from, SK_CATEGORY, "Fill it in, or delete the row", error);
    if (lexicon->spellings->len > SK_MAX_LABELS)
        return sk_bad_input(error, "%s:%u: there are over %d different categories and responses, which is the limit",
                            from->input->trials, from->line, SK_MAX_LABELS);
    if (is_new)
        sk_show_spelling(from->results, lexicon, *category, from->input);
    sk_spelling *given = sk_spelling_at(lexicon, *response);
    if (!given->responses) {
        given->first_input = from->input;
        given->first_line = from->line;
    }
    given->responses += from->places[SK_RESPONSE] < 0 ? 0 : count;
    return true;
}

static guint stimulus_of(const sk_reading *from, guint category)
{
    const sk_cell *cell = from->cells[SK_STIMULUS];
    sk_meaning *meaning = sk_meaning_of(from->section->lexicon, cell);
    if (cell->number && (!meaning->stimulus || meaning->stimulus_category != category) &&
        *sk_filled_text(from, SK_STIMULUS)) {
        const char *folded = sk_spelling_at(from->section->lexicon, category)->folded;
        g_autofree char *key = sk_stimulus_key(cell->text, folded, from->layout.numbered_images);
        meaning->stimulus = sk_stimulus_number(from->section, key, sk_filled_text(from, SK_OBJECT));
        meaning->stimulus_category = category;
    }
    return meaning->stimulus;
}

bool sk_read_trial(sk_reading *from, sk_block *block, sk_error *error)
{
    const char *score = from->cells[SK_CORRECT]->text;
    int correct = (*score | 1) == '1' && !score[1] ? *score - '0' : *score ? sk_read_truth(score) : -1;
    if (correct < 0 && (from->places[SK_RESPONSE] < 0 || (*score && !sk_is_missing(score))))
        return sk_bad_cell(from, SK_CORRECT, "Write 1 or 0", error);
    guint category = 0, response = 0;
    double rt_ms = NAN;
    if (!read_labels(from, 1, &category, &response, error) || (from->input->human && !read_rt(from, &rt_ms, error)))
        return false;
    sk_trial trial = {.stimulus = stimulus_of(from, category),
                      .correct = correct == 1,
                      .scored = correct >= 0,
                      .decides = from->cells[SK_RT_STEP]->number && from->cells[SK_RT_STEP] == from->cells[SK_STEP],
                      .category = (guint16)(from->places[SK_RESPONSE] < 0 ? 0 : category),
                      .response = (guint16)response,
                      .rt_ms = (float)rt_ms};
    g_array_append_val(block->trials, trial);
    return true;
}

static bool given_twice(const sk_reading *from, sk_error *error)
{
    return sk_bad_input(error,
                        "%s:%u: these figures are given twice: an earlier row has the same observer, seed, condition, "
                        "masking and step. Leave one out, or name the column that tells them apart with --columns%s",
                        from->input->trials, from->line,
                        from->layout.kind == SK_CONDITION_TABLE ? ". If each row is a trial, give correct=NAME there"
                                                                : "");
}

bool sk_read_condition_summary(sk_reading *from, sk_block *block, sk_error *error)
{
    double trials = NAN, correct = NAN, accuracy = NAN, rt_ms = NAN;
    if (!read_number(from, SK_N_TRIALS, SK_WHOLE, &trials, error) || !read_rt(from, &rt_ms, error) ||
        !read_number(from, SK_N_CORRECT, SK_WHOLE, &correct, error) ||
        !sk_read_share(from, SK_ACCURACY, &accuracy, error))
        return false;
    if (block->tally.trials)
        return given_twice(from, error);
    if (correct > trials)
        return sk_bad_cell(from, SK_N_CORRECT, "That is more than the number of trials", error);
    const double rounding = 0.00501; /* to two decimals */
    if (fabs(correct / trials - accuracy) > rounding)
        return sk_bad_cell(from, SK_ACCURACY, "That disagrees with the counts beside it", error);
    sk_tally tally = {.trials = isnan(trials) ? 1 : trials, .uncounted = isnan(trials)};
    tally.correct = isnan(correct + trials) ? accuracy * tally.trials : correct;
    if (isnan(tally.correct) && tally.trials)
        return sk_bad_cell(from, from->places[SK_ACCURACY] < 0 ? SK_N_CORRECT : SK_ACCURACY,
                           "Fill in the counts or the accuracy, or delete the row", error);
    tally.timed = isnan(rt_ms) ? 0 : tally.correct;
    tally.rt_sum = isnan(rt_ms) ? 0 : rt_ms * tally.correct;
    block->tally = tally.trials ? tally : block->tally;
    return true;
}

bool sk_read_confusion_count(sk_reading *from, sk_block *block, sk_error *error)
{
    double count = NAN;
    sk_confusion confusion = {block->treatment};
    if (!read_number(from, SK_COUNT, SK_WHOLE, &count, error) ||
        (isnan(count) && !sk_bad_cell(from, SK_COUNT, "Fill it in, or delete the row", error)) ||
        !read_labels(from, (size_t)count, &confusion.category, &confusion.response, error))
        return false;
    confusion.count = (size_t)count;
    if (!block->confusions) {
        block->confusions = g_array_new(FALSE, FALSE, sizeof(sk_confusion));
        g_hash_table_add(from->given, g_strdup_printf("%p", (void *)block));
    }
    g_autofree char *begun_here = g_strdup_printf("%p", (void *)block);
    if (!g_hash_table_contains(from->given, begun_here) ||
        !g_hash_table_add(from->given, g_strdup_printf("%s %u %u", begun_here, confusion.category, confusion.response)))
        return given_twice(from, error);
    g_array_append_val(block->confusions, confusion);
    return true;
}
