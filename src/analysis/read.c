#include "analysis/read.h"

#include <math.h>
#include <string.h>

#include "analysis/observers.h"
#include "analysis/raw.h"
#include "base/parallel.h"

enum { KNOWN_BLOCKS = 1 << 15 };
static const sk_cell EMPTY_CELL[2]; /* the second is the first one's text */

static const char *optional_text(const sk_reading *from, sk_field field)
{
    return sk_is_missing(from->cells[field]->text) ? "" : from->cells[field]->text;
}

static bool find_treatment(const sk_reading *from, guint *number, sk_error *error)
{
    sk_section *section = from->section;
    const guint condition =
        sk_condition_number(from->results, section, from->input, sk_filled_text(from, SK_CONDITION));
    double step_number = NAN, duration_ms = NAN;
    const char *remedy =
        from->input->human ? NULL : sk_read_number(from->cells[SK_STEP]->text, SK_FRACTIONAL, &step_number);
    if (remedy)
        return sk_bad_cell(from, SK_STEP, remedy, error);
    const char *masking = from->input->human ? sk_read_people_masking(from, &duration_ms, error)
                                             : sk_read_masking(from->cells[SK_MASKING]->text);
    if (!masking)
        return false;
    g_autofree char *step = isnan(step_number) ? g_strdup("") : g_strdup_printf("%.15g", step_number);
    g_autofree char *timed_masking = g_strdup_printf("%.15g %s", duration_ms, masking);
    g_autofree char *key = g_strdup_printf("%u %s %s", condition, step, timed_masking);
    from->input->has_masked_rows |= g_str_equal(masking, SK_MASKED_NAME);
    section->has_masked_people |= from->input->human && from->input->has_masked_rows;
    sk_names_number(section->masking_keys, timed_masking);
    *number = sk_names_number(section->treatment_keys, key);
    if (*number < section->treatments->len)
        return true;
    const sk_treatment treatment = {
        condition, g_strdup(masking), g_steal_pointer(&step), isnan(step_number) ? INFINITY : step_number, duration_ms,
        SK_NONE};
    g_ptr_array_add(section->treatments, g_memdup2(&treatment, sizeof treatment));
    return true;
}

/* Tables and figures have a place for every observer in every treatment, however few of those have trials. */
static bool check_limits(const sk_reading *from, sk_error *error)
{
    const sk_section *section = from->section;
    const size_t treatments = section->treatments->len;
    const struct {
        size_t count, limit;
        const char *what, *remedy;
    } limits[] = {
        {section->masking_keys->texts->len, SK_MAX_MASKINGS, "maskings and target durations",
         "If the column names a mask's file or a measured time, ignore it with --columns masking= or duration_ms="},
        {treatments, SK_MAX_TREATMENTS, "combinations of condition, masking and step", "Check what those columns hold"},
        {section->observers->len, 2000, "observers", "If they are participants, give their table after --human"},
        {section->participants->len + (size_t)section->network_seeds, 50000, "participants and seeds",
         "Check what those columns hold"},
        {section->network_seeds * treatments, 2000000, "combinations of a network's seed, condition, masking and step",
         "Report on fewer at a time"},
        {section->participants->len * treatments, 10000000, "combinations of participant, condition, masking and step",
         "Report on fewer at a time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].count > limits[i].limit)
            return sk_bad_input(error, "%s:%u: there are over %zu %s, which is the limit. %s", from->input->trials,
                                from->line, limits[i].limit, limits[i].what, limits[i].remedy);
    return true;
}

static bool join_block(const sk_reading *from, const sk_observer *observer, sk_block *block, sk_error *error)
{
    const sk_input *input = from->input, *earlier = block->input;
    if (input->run && earlier != input && g_str_equal(input->run->weights_hash, earlier->run->weights_hash))
        return sk_bad_input(error,
                            "%s and %s are the same run, given twice: '%s' with the same set, weights and readout. "
                            "Leave one out",
                            earlier->path, input->path, observer->name);
    if (input->run && earlier != input)
        return sk_bad_input(error,
                            "%s and %s are both seed %s of '%s', but their weights differ. Tell the two networks apart "
                            "with the --name option of eval",
                            earlier->path, input->path, from->cells[SK_SEED]->text, observer->name);
    if (!block->trials != (from->layout.kind != SK_TRIAL_TABLE))
        return sk_bad_input(error, "%s and %s have both the trials of '%s' and a summary of them. Leave one out",
                            earlier->path, input->path, observer->label->str);
    block->second_input = earlier == input ? block->second_input : input;
    return true;
}

static sk_block *find_block(const sk_reading *from, sk_error *error)
{
    for (sk_field field = SK_OBSERVER; field <= SK_CONDITION; field += SK_CONDITION - SK_OBSERVER)
        if (from->places[field] >= 0 && !*sk_filled_text(from, field) &&
            !(field == SK_CONDITION && from->layout.kind == SK_CONFUSION_TABLE)) {
            sk_bad_cell(from, field, "Fill it in, or delete the row", error);
            return NULL;
        }
    for (int field = 0; from->layout.kind != SK_TRIAL_TABLE && field <= SK_CONDITION; field++)
        if (sk_is_total(from->cells[field]->text)) {
            sk_bad_cell(from, (sk_field)field, "If the row sums up the others, delete it; if not, rename it", error);
            return NULL;
        }
    guint treatment = 0;
    if (!find_treatment(from, &treatment, error))
        return NULL;
    const char *name = from->places[SK_OBSERVER] < 0 ? from->default_observer : from->cells[SK_OBSERVER]->text;
    const char *seed_name = from->input->human ? "" : optional_text(from, SK_SEED);
    sk_observer *observer =
        sk_find_observer(from->results, from->section, from->input, name, *optional_text(from, SK_DISTRACTOR));
    sk_seed *seed = sk_find_seed(observer, seed_name);
    if (!sk_block_of(seed, treatment)) {
        if (!check_limits(from, error))
            return NULL;
        sk_block block = {treatment, from->input};
        block.trials = from->layout.kind == SK_TRIAL_TABLE ? g_array_new(FALSE, FALSE, sizeof(sk_trial)) : NULL;
        g_ptr_array_set_size(seed->blocks, (int)MAX(seed->blocks->len, treatment + 1));
        seed->blocks->pdata[treatment] = g_memdup2(&block, sizeof block);
    }
    return join_block(from, observer, sk_block_of(seed, treatment), error) ? sk_block_of(seed, treatment) : NULL;
}

/* Finding a block takes many look-ups by name, so the cells that led to it are remembered. */
static sk_block *block_of_row(const sk_reading *from, sk_error *error)
{
    uint64_t hash = 0;
#pragma GCC unroll 8
    for (int field = 0; field < SK_BLOCK_FIELDS; field++)
        hash = hash * 1000003 + from->cells[field]->number;
    sk_known_block *known = &from->known_blocks[(hash * UINT64_C(0xBF58476D1CE4E5B9) >> 40) % KNOWN_BLOCKS];
    bool same = known->reading == from->number && !memcmp(known->cells, from->cells, sizeof known->cells);
    if (!same) {
        memcpy(known->cells, from->cells, sizeof known->cells);
        known->reading = from->number;
        known->block = find_block(from, error);
    }
    return known->block;
}

static bool read_hidden(const sk_reading *from, const sk_block *block, sk_error *error)
{
    double share = NAN;
    if (!sk_read_share(from, SK_HIDDEN, &share, error))
        return false;
    GArray *shares = from->section->hidden[from->input->human];
    g_array_set_size(shares, sk_condition_count(from->section));
    sk_hidden *hidden = &g_array_index(shares, sk_hidden, sk_block_condition(from->section, block));
    *hidden = isnan(share) ? *hidden : (sk_hidden){hidden->sum + share, hidden->count + 1};
    return true;
}

/* The fields that the table lacks stay empty. */
static void take_row(sk_reading *from, const sk_csv_batch *batch, size_t row)
{
    const sk_cell **cells = batch->cells + row * batch->width;
    for (int i = 0; i < from->present_count; i++)
        from->cells[from->present[i]] = cells[from->places[from->present[i]]];
    from->line = batch->lines[row];
}

bool sk_take_trial(sk_reading *from, const sk_csv_batch *batch, size_t row, bool *is_trial, sk_error *error)
{
    take_row(from, batch, row);
    *is_trial = true;
    return !from->raw || sk_take_raw_row(from, batch->cells + row * batch->width, is_trial, error);
}

/* A table joins the runs on a set if its first stimulus is of that set, and of no other. */
static sk_section *section_of_table(const sk_reading *from)
{
    g_autofree char *category = sk_fold_label(from->cells[SK_CATEGORY]->text);
    g_autofree char *key = sk_stimulus_key(from->cells[SK_STIMULUS]->text, category, from->layout.numbered_images);
    sk_section *found = NULL;
    guint matches = 0;
    for (guint i = 0; i < from->results->sections->len; i++) {
        sk_section *section = from->results->sections->pdata[i];
        found = section->run && sk_names_contain(section->stimuli, key) && ++matches ? section : found;
    }
    if (matches != 1)
        return sk_find_section(from->results->sections, NULL, from->input->experiment);
    sk_results_note(from->results, "Tables whose stimuli have the IDs of %s are taken to be of that set.",
                    found->title);
    return found;
}

/* No one responds within a few hundredths of a second, or takes that many seconds. */
static void find_rt_unit(sk_reading *from, const sk_csv_batch *batch)
{
    const double longest_s = 50;
    size_t short_ones = 0, long_ones = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        double value = NAN;
        take_row(from, batch, row);
        sk_read_number(from->cells[SK_RT_MS]->text, SK_FRACTIONAL, &value);
        short_ones += value > 0 && value < longest_s;
        long_ones += value >= longest_s;
    }
    from->rt_in_seconds = short_ones > 20 * long_ones;
    if (from->rt_in_seconds)
        sk_results_note(from->results, "The column '%s' has such small values that they are taken for seconds.",
                        sk_column_name(&from->layout, SK_RT_MS));
}

static bool read_batch(void *context, const sk_csv_batch *batch, sk_error *error)
{
    sk_reading *from = context;
    if (!from->input->rows && from->layout.rt_unit_unknown && from->input->human)
        find_rt_unit(from, batch);
    from->input->rows += batch->rows;
    for (size_t row = 0; row < batch->rows; row++) {
        bool is_trial;
        if (!sk_take_trial(from, batch, row, &is_trial, error))
            return false;
        if (!is_trial)
            continue;
        from->section = from->section ? from->section : section_of_table(from);
        sk_block *block = block_of_row(from, error);
        bool ok = block && (from->layout.kind == SK_TRIAL_TABLE       ? sk_read_trial(from, block, error)
                            : from->layout.kind == SK_CONDITION_TABLE ? sk_read_condition_summary(from, block, error)
                                                                      : sk_read_confusion_count(from, block, error));
        if (!ok || (from->cells[SK_HIDDEN]->number && !read_hidden(from, block, error)))
            return false;
    }
    return true;
}

/* So that the categories come in the set's order. */
static void list_classes(const sk_reading *from)
{
    const sk_run *run = from->input->run;
    for (guint i = 0; i < run->classes->len; i++) {
        guint spelling = sk_add_spelling(from->section->lexicon, run->classes->pdata[i]);
        sk_spelling_at(from->section->lexicon, spelling)->listed = true;
        if (i < run->category_count)
            sk_show_spelling(from->results, from->section->lexicon, spelling, from->input);
    }
}

typedef struct {
    sk_results *results;
    sk_csv_reader *reader;
    sk_column_map *map;
    sk_known_block *known_blocks;
    GHashTable *raw_trials;
    guint readings;
} session;

void sk_reading_clear(sk_reading *from)
{
    sk_layout_clear(&from->layout);
    g_clear_pointer(&from->given, g_hash_table_unref);
    g_free(from->default_observer);
    g_free(from->raw);
}

GArray *sk_place_fields(sk_reading *from, sk_csv_reader *reader)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(int));
    for (int field = 0; field < SK_FIELDS; field++) {
        from->places[field] = sk_place_column(columns, from->layout.columns[field]);
        from->cells[field] = EMPTY_CELL;
        if (from->places[field] >= 0)
            from->present[from->present_count++] = field;
    }
    from->raw = from->layout.is_raw ? sk_raw_new(from, reader, columns) : NULL;
    return columns;
}

/* A table without that column is one observer's, or for people in summary, everyone's. */
static char *default_observer(const sk_reading *from)
{
    g_autofree char *name = g_filename_display_basename(from->input->path);
    const char *extension = strrchr(name, '.');
    if (from->input->human && from->layout.kind != SK_TRIAL_TABLE)
        return g_strdup("");
    return g_strndup(name, extension && extension > name ? (size_t)(extension - name) : strlen(name));
}

static bool read_table(session *all, sk_input *input, sk_section *section, sk_error *error)
{
    g_auto(sk_reading) from = {all->results,
                               input,
                               section,
                               .known_blocks = all->known_blocks,
                               .raw_trials = all->raw_trials,
                               .number = ++all->readings,
                               .given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!sk_layout_open(&from.layout, input->trials, input->run ? &(sk_column_map){0} : all->map, error))
        return false;
    if (!input->human)
        from.layout.columns[SK_DURATION] = -1;
    if (input->human && from.layout.kind == SK_CONDITION_TABLE &&
        (all->results->options->min_rt_ms || all->results->options->max_rt_ms))
        return sk_bad_input(error, "%s is a summary, and trials can be excluded by RT only from tables of trials",
                            input->trials);
    g_autoptr(GArray) columns = sk_place_fields(&from, all->reader);
    from.default_observer = default_observer(&from);
    input->form = from.layout.form;
    input->has_masking_column = from.places[SK_MASKING] >= 0;
    input->rows = 0;
    g_free(input->unread_columns);
    input->unread_columns = sk_unread_columns(&from.layout);
    if (input->run)
        list_classes(&from);
    if (!input->human && (from.layout.names_people || (input->experiment && strstr(input->path, "_subject-"))))
        sk_results_note(all->results,
                        "Some tables seem to hold participants, but are scored like networks. To compare the others "
                        "with them, give each after its own --human, or give their folder.");
    if (input->human && input->experiment && from.layout.numbered_images && !strstr(input->path, "_subject-"))
        sk_results_note(all->results,
                        "%s is counted as a participant, but model-vs-human gives such names to networks. "
                        "Without --human, its subject files alone are the people.",
                        input->path);
    if (!sk_csv_stream(all->reader, from.layout.file, (const int *)(const void *)columns->data, columns->len,
                       read_batch, &from, &input->hash, error))
        return false;
    if (input->run && !sk_index_check_current(input->run->manifest, input->run->path, "run", error))
        return false;
    if (from.raw)
        sk_note_raw_table(&from);
    return (input->rows || sk_bad_input(error, "%s has a header and no trials. Leave it out", input->trials));
}

/* People are compared with every section, but those of a named experiment with no other experiment. */
static bool read_people(session *all, sk_input *input, guint sections_with_others, sk_error *error)
{
    const GPtrArray *sections = all->results->sections;
    bool has_own = false, read = false;
    for (guint i = 0; i < sections_with_others; i++)
        has_own |= input->experiment && !g_strcmp0(((sk_section *)sections->pdata[i])->experiment, input->experiment);
    for (guint i = 0; i < sections_with_others; i++) {
        sk_section *section = sections->pdata[i];
        if (input->experiment && (has_own || section->experiment) &&
            g_strcmp0(section->experiment, input->experiment) != 0)
            continue;
        section->experiment = input->experiment ? input->experiment : section->experiment;
        if (!read_table(all, input, section, error))
            return false;
        read = true;
    }
    return read || read_table(all, input, sk_find_section(all->results->sections, NULL, input->experiment), error);
}

bool sk_read_inputs(sk_results *results, sk_error *error)
{
    const sk_report_options *options = results->options;
    g_auto(sk_column_map) map = {0};
    g_autoptr(sk_csv_reader) reader = sk_csv_reader_new(sk_thread_count(options->threads));
    g_autofree sk_known_block *known_blocks = g_new0(sk_known_block, KNOWN_BLOCKS);
    g_autoptr(GHashTable) raw_trials = sk_raw_trials_new();
    session all = {results, reader, &map, known_blocks, raw_trials};
    bool ok = sk_column_map_parse(&map, options->columns, options->column_count, error);
    for (guint i = 0, sections_with_others = 0; ok && i < results->inputs->len; i++) {
        sk_input *input = results->inputs->pdata[i];
        ok = input->human ? read_people(&all, input, sections_with_others, error)
                          : read_table(&all, input,
                                       input->run ? sk_find_section(results->sections, input->run, NULL) : NULL, error);
        sections_with_others = input->human ? sections_with_others : results->sections->len;
    }
    sk_note_timing(results);
    return ok && sk_column_map_check_used(&map, error) &&
           (results->observers->len || sk_bad_input(error, "the tables have no trials that count. Give others"));
}
