#include "analysis/agreement.h"

#include <math.h>
#include <string.h>

#include "analysis/agreement_means.h"
#include "analysis/kernels.h"
#include "analysis/lexicon.h"
#include "base/parallel.h"

typedef struct {
    const sk_observer *observer;
    guint first_seed, seeds; /* among the condition's */
} entrant;

/* What one condition gives. */
typedef struct {
    GArray *agreements;
    size_t unmatched[2], matched; /* stimuli that only people, only others, or both saw */
    guint example[2];
    bool thinned;
} outcome;

typedef struct {
    const sk_section *section;
    GPtrArray **blocks; /* by condition: each seed's blocks, then NULL */
    GArray **entrants;  /* by condition */
    outcome *outcomes;
    guint **places; /* by worker, then by stimulus: one more than its place among the condition's */
} pairing;

/* Of a stimulus that a person saw under several maskings, the first trial counts. That must not hang on row order. */
static int unmasked_first(const void *first, const void *second, void *section)
{
    const char *a = sk_treatment_of(section, (*(sk_block *const *)first)->treatment)->masking;
    const char *b = sk_treatment_of(section, (*(sk_block *const *)second)->treatment)->masking;
    int masked = g_str_has_prefix(a, SK_MASKED_NAME) - g_str_has_prefix(b, SK_MASKED_NAME);
    return masked ? masked : strcmp(a, b);
}

static void enter_seed(pairing *job, const sk_observer *observer, const sk_seed *seed, guint *seeds_so_far)
{
    g_autoptr(GPtrArray) blocks = sk_select_blocks(observer, seed, SK_ALL, SK_CONSISTENCY);
    g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(guint));
    g_ptr_array_sort_with_data(blocks, unmasked_first, (void *)job->section);
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        guint condition = sk_block_condition(job->section, block);
        GPtrArray *list = job->blocks[condition];
        if (!block->names_stimuli)
            continue;
        if (!list->len || !list->pdata[list->len - 1])
            g_array_append_val(conditions, condition);
        g_ptr_array_add(list, (void *)block);
    }
    for (guint i = 0; i < conditions->len; i++) {
        guint condition = g_array_index(conditions, guint, i);
        GArray *entrants = job->entrants[condition];
        g_ptr_array_add(job->blocks[condition], NULL);
        if (!entrants->len || g_array_index(entrants, entrant, entrants->len - 1).observer != observer)
            g_array_append_vals(entrants, &(entrant){observer, seeds_so_far[condition]}, 1);
        g_array_index(entrants, entrant, entrants->len - 1).seeds++;
        seeds_so_far[condition]++;
    }
}

typedef struct {
    uint64_t *bits;
    size_t words;
} answers;

static void count_matches(const answers *given, const GArray *entrants, const GArray *stimuli, outcome *result)
{
    g_autofree uint64_t *seen = g_new0(uint64_t, 2 * given->words + 1);
    bool present[2] = {false};
    for (guint i = 0; i < entrants->len; i++) {
        const entrant *one = &g_array_index(entrants, entrant, i);
        present[!one->observer->person] = true;
        for (size_t seed = one->first_seed; seed < one->first_seed + one->seeds; seed++)
            for (size_t word = 0; word < given->words; word++)
                seen[!one->observer->person * given->words + word] |= given->bits[2 * seed * given->words + word];
    }
    for (guint place = 0; present[0] && present[1] && place < stimuli->len; place++) {
        bool by_people = seen[place / 64] >> place % 64 & 1,
             by_others = seen[given->words + place / 64] >> place % 64 & 1;
        result->matched += by_people && by_others;
        if (by_people != by_others && !result->unmatched[by_others]++)
            result->example[by_others] = g_array_index(stimuli, guint, place);
    }
}

/* A stimulus that is repeated counts once. */
static bool mark_answers(const GPtrArray *blocks, guint *places, GArray *stimuli, size_t seeds, answers *given,
                         sk_error *error)
{
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        for (guint j = 0; block && j < block->trials->len; j++) {
            guint stimulus = g_array_index(block->trials, sk_trial, j).stimulus;
            if (stimulus && !places[stimulus])
                places[stimulus] = g_array_append_val(stimuli, stimulus)->len;
        }
    }
    size_t words = given->words = stimuli->len / 64 + 1;
    uint64_t *seen = given->bits = sk_alloc(2 * seeds, words * sizeof *seen, error);
    if (!seen)
        return false;
    memset(seen, 0, 2 * seeds * words * sizeof *seen);
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        for (guint j = 0; block && j < block->trials->len; j++) {
            const sk_trial *trial = &g_array_index(block->trials, sk_trial, j);
            guint place = trial->stimulus ? places[trial->stimulus] - 1 : 0;
            uint64_t bit = (uint64_t)(trial->stimulus != 0) << place % 64 & ~seen[place / 64];
            seen[place / 64] |= bit;
            seen[words + place / 64] |= bit * trial->correct;
        }
        seen += block ? 0 : 2 * words;
    }
    for (guint i = 0; i < stimuli->len; i++)
        places[g_array_index(stimuli, guint, i)] = 0;
    return true;
}

static void pair_up(const answers *given, const entrant *a, const entrant *b, guint condition, GArray *agreements)
{
    const sk_analysis_kernels *kernels = SK_ISA_PICK(sk_analysis);
    sk_agreement mean = {a->observer, b->observer, condition};
    guint more = MAX(a->seeds, b->seeds), fewer = MIN(a->seeds, b->seeds);
    double defined = 0;
    for (guint i = 0; i < more; i++)
        for (guint j = 0, partner = i % fewer; j < MIN(fewer, SK_MAX_SEED_PARTNERS); j++) {
            size_t first = a->first_seed + (a->seeds == more ? i : partner),
                   second = b->first_seed + (a->seeds == more ? partner : i);
            sk_overlap counts = kernels->overlap(given->bits + 2 * first * given->words,
                                                 given->bits + 2 * second * given->words, given->words);
            partner = partner + 1 < fewer ? partner + 1 : 0;
            if (!counts.shared)
                continue;
            sk_agreement one = {
                .stimuli = (double)counts.shared, .a_right = (double)counts.a_right, .b_right = (double)counts.b_right};
            sk_find_kappa(&one, one.a_right + one.b_right - 2 * (double)counts.both_right);
            mean.seed_pairs++;
            mean.stimuli += one.stimuli;
            mean.observed += one.observed;
            mean.expected += one.expected;
            mean.a_right = one.a_right;
            mean.b_right = one.b_right;
            mean.kappa += isnan(one.kappa) ? 0 : one.kappa;
            defined += !isnan(one.kappa);
        }
    if (!mean.seed_pairs)
        return;
    mean.stimuli /= mean.seed_pairs;
    mean.observed /= mean.seed_pairs;
    mean.expected /= mean.seed_pairs;
    mean.kappa /= defined;
    g_array_append_val(agreements, mean);
}

static bool pair_condition(void *context, size_t condition, int worker, sk_error *error)
{
    const pairing *job = context;
    const GArray *entrants = job->entrants[condition];
    const entrant *all = (const entrant *)(const void *)entrants->data;
    outcome *result = &job->outcomes[condition];
    if (entrants->len < 2)
        return true;
    if (!job->places[worker])
        job->places[worker] = g_new0(guint, job->section->stimuli->texts->len);
    g_autoptr(GArray) stimuli = g_array_new(FALSE, FALSE, sizeof(guint));
    answers given = {0};
    if (!mark_answers(job->blocks[condition], job->places[worker], stimuli,
                      all[entrants->len - 1].first_seed + all[entrants->len - 1].seeds, &given, error))
        return false;
    count_matches(&given, entrants, stimuli, result);
    guint people = 0;
    while (people < entrants->len && all[people].observer->person)
        people++;
    for (guint a = 0; a < entrants->len; a++)
        for (guint b = a + 1; b < entrants->len; b++) {
            guint peers = a < people ? people : entrants->len - people;
            bool skipped = (a < people) == (b < people) && MIN(b - a, peers - (b - a)) > SK_MAX_PARTNERS;
            result->thinned |= skipped;
            if (!skipped)
                pair_up(&given, &all[a], &all[b], (guint)condition, result->agreements);
        }
    g_free(given.bits);
    return true;
}

static void note_outcome(sk_results *results, const sk_section *section, const outcome *whole)
{
    for (int side = 0; side < 2; side++) {
        g_autofree char *example = sk_stimulus_name(section, whole->example[side]);
        if (whole->unmatched[side])
            sk_results_note(results,
                            "Stimuli that %s saw: %zu of %zu, such as '%s'. They count in accuracies and confusions, "
                            "but not in error consistency between the two.",
                            side ? "networks but no person" : "people but no network", whole->unmatched[side],
                            whole->unmatched[side] + whole->matched, example);
    }
    if (whole->thinned)
        sk_results_note(results,
                        "There are too many pairs for error consistency among peers, so each is paired with the "
                        "%d nearest in the tables' order.",
                        2 * SK_MAX_PARTNERS);
}

static void collect(sk_results *results, const pairing *job)
{
    outcome whole = {job->section->comparison->agreements};
    for (guint condition = 0; condition < sk_condition_count(job->section); condition++) {
        const outcome *part = &job->outcomes[condition];
        g_array_append_vals(whole.agreements, part->agreements->data, part->agreements->len);
        for (int side = 0; side < 2; side++) {
            whole.example[side] = whole.unmatched[side] ? whole.example[side] : part->example[side];
            whole.unmatched[side] += part->unmatched[side];
        }
        whole.matched += part->matched;
        whole.thinned |= part->thinned;
        g_array_unref(part->agreements);
        g_array_unref(job->entrants[condition]);
    }
    note_outcome(results, job->section, &whole);
}

bool sk_find_agreements(sk_results *results, sk_section *section, sk_error *error)
{
    int threads = sk_thread_count(results->options->threads);
    guint conditions = sk_condition_count(section);
    g_autoptr(GPtrArray) everyone = g_ptr_array_new();
    g_autofree GPtrArray **blocks = g_new(GPtrArray *, conditions);
    g_autofree GArray **entrants = g_new(GArray *, conditions);
    g_autofree outcome *outcomes = g_new0(outcome, conditions);
    g_autofree guint **places = g_new0(guint *, threads), *seeds_so_far = g_new0(guint, conditions);
    pairing job = {section, blocks, entrants, outcomes, places};
    for (guint condition = 0; condition < conditions; condition++) {
        blocks[condition] = g_ptr_array_new();
        entrants[condition] = g_array_new(FALSE, FALSE, sizeof(entrant));
        outcomes[condition].agreements = g_array_new(FALSE, FALSE, sizeof(sk_agreement));
    }
    if (section->people)
        g_ptr_array_extend(everyone, section->people->kept, NULL, NULL);
    g_ptr_array_extend(everyone, section->observers, NULL, NULL);
    for (guint i = 0; i < everyone->len; i++) {
        const sk_observer *observer = everyone->pdata[i];
        for (guint seed = 0; seed < observer->seeds->len; seed++)
            enter_seed(&job, observer, observer->seeds->pdata[seed], seeds_so_far);
    }
    bool ok = sk_parallel_for(NULL, conditions, threads, pair_condition, &job, error);
    for (int i = 0; i < threads; i++)
        g_free(places[i]);
    collect(results, &job);
    ok = ok && sk_summarise_agreements(section, blocks, threads, error);
    for (guint condition = 0; condition < conditions; condition++)
        g_ptr_array_unref(blocks[condition]);
    return ok;
}
