#include "analysis/agreement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/agreement_means.h"
#include "analysis/kernels.h"
#include "analysis/lexicon.h"
#include "base/parallel.h"

/* Within a condition, an observer is paired with so many peers on either side, and a seed with so many of another's. */
enum { MOST_PARTNERS = 50, LEAST_PARTNERS = 2, MOST_SEED_PARTNERS = 20 };
/* Over all conditions. Past the first, peers get fewer partners. */
enum { MOST_PEER_PAIRS = 2000000, MOST_PAIRS_WITH_PEOPLE = 5000000 };

typedef struct {
    const sk_observer *observer;
    guint first_seed, seeds; /* among the condition's */
    size_t first_place;      /* of the stimuli that its first seed saw */
} entrant;

/* A stimulus in the condition at hand. Numbers count from 1. */
typedef struct {
    guint first_seed, place; /* it has a place once two seeds have seen it */
    bool seen[2];            /* by people, and by others */
} sighting;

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
    sighting **sightings; /* by worker, then by stimulus */
    guint partners;
    bool with_people;
} pairing;

/* A target with no duration stayed until the response. */
static double shown_ms(const sk_treatment *treatment)
{
    return isnan(treatment->duration_ms) ? INFINITY : treatment->duration_ms;
}

/* Of a stimulus that a person saw in several ways, the first trial counts: unmasked, and then the longest. That must
   not hang on row order. */
static int unmasked_first(const void *first, const void *second, void *section)
{
    const sk_treatment *a = sk_treatment_of(section, (*(sk_block *const *)first)->treatment);
    const sk_treatment *b = sk_treatment_of(section, (*(sk_block *const *)second)->treatment);
    int order = g_str_has_prefix(a->masking, SK_MASKED_NAME) - g_str_has_prefix(b->masking, SK_MASKED_NAME);
    order = order ? order : strcmp(a->masking, b->masking);
    return order ? order : (shown_ms(a) < shown_ms(b)) - (shown_ms(a) > shown_ms(b));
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

/* Fills `stimuli` with all that were seen, and gives the number of places. */
static guint find_sightings(const GPtrArray *blocks, sighting *sightings, GArray *stimuli)
{
    guint places = 0;
    for (guint i = 0, seed = 1; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        seed += !block;
        for (guint j = 0; block && j < block->trials->len; j++) {
            guint stimulus = g_array_index(block->trials, sk_trial, j).stimulus;
            sighting *own = &sightings[stimulus];
            if (stimulus && !own->first_seed) {
                own->first_seed = seed;
                g_array_append_val(stimuli, stimulus);
            }
            if (stimulus && !own->place && own->first_seed != seed)
                own->place = ++places;
            own->seen[!block->input->human] = true;
        }
    }
    return places;
}

static void count_matches(const sighting *sightings, const GArray *stimuli, outcome *result)
{
    for (guint i = 0; i < stimuli->len; i++) {
        const bool *seen = sightings[g_array_index(stimuli, guint, i)].seen;
        result->matched += seen[0] && seen[1];
        if (seen[0] != seen[1] && !result->unmatched[seen[1]]++)
            result->example[seen[1]] = g_array_index(stimuli, guint, i);
    }
}

/* A stimulus that is repeated counts once. */
static void mark_answers(const GPtrArray *blocks, const sighting *sightings, const answers *given)
{
    uint64_t *seen = given->bits;
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        for (guint j = 0; block && j < block->trials->len; j++) {
            const sk_trial *trial = &g_array_index(block->trials, sk_trial, j);
            guint place = sightings[trial->stimulus].place;
            uint64_t bit = (uint64_t)(place != 0) << place % 64 & ~seen[place / 64];
            seen[place / 64] |= bit;
            seen[given->words + place / 64] |= bit * trial->correct;
        }
        seen += block ? 0 : 2 * given->words;
    }
}

static void pair_up(const answers *given, const entrant *a, const entrant *b, guint condition, GArray *agreements)
{
    const sk_analysis_kernels *kernels = SK_ISA_PICK(sk_analysis);
    sk_agreement mean = {a->observer, b->observer, condition};
    guint more = MAX(a->seeds, b->seeds), fewer = MIN(a->seeds, b->seeds);
    double defined = 0;
    for (guint i = 0; i < more; i++)
        for (guint j = 0, partner = i % fewer; j < MIN(fewer, MOST_SEED_PARTNERS); j++) {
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

static int by_stimuli(const void *first, const void *second)
{
    const entrant *a = first, *b = second;
    return a->first_place != b->first_place ? (a->first_place > b->first_place) - (a->first_place < b->first_place)
                                            : (a->first_seed > b->first_seed) - (a->first_seed < b->first_seed);
}

/* Where there are too many, each is paired with its neighbours, among whom are those who had the same list. */
static void pair_peers(const pairing *job, const answers *given, const entrant *peers, guint count, guint condition)
{
    outcome *result = &job->outcomes[condition];
    if (count <= 2 * job->partners + 1) {
        for (guint a = 0; a < count; a++)
            for (guint b = a + 1; b < count; b++)
                pair_up(given, &peers[a], &peers[b], condition, result->agreements);
        return;
    }
    g_autofree entrant *sorted = g_memdup2(peers, count * sizeof *peers);
    for (entrant *one = sorted; one < sorted + count; one++) {
        const uint64_t *seen = given->bits + 2 * given->words * one->first_seed;
        size_t word = 0;
        while (word + 1 < given->words && !seen[word])
            word++;
        one->first_place = 64 * word + (size_t)__builtin_ctzll(seen[word] | UINT64_C(1) << 63);
    }
    qsort(sorted, count, sizeof *sorted, by_stimuli);
    result->thinned = true;
    for (guint i = 0; i < count; i++)
        for (guint distance = 1; distance <= job->partners; distance++) {
            const entrant *a = &sorted[i], *b = &sorted[(i + distance) % count];
            const bool in_order = a->first_seed < b->first_seed;
            pair_up(given, in_order ? a : b, in_order ? b : a, condition, result->agreements);
        }
}

/* They come first. */
static guint count_people(const GArray *entrants)
{
    guint people = 0;
    while (people < entrants->len && g_array_index(entrants, entrant, people).observer->person)
        people++;
    return people;
}

static bool pair_condition(void *context, size_t condition, int worker, sk_error *error)
{
    const pairing *job = context;
    const entrant *all = (const entrant *)(const void *)job->entrants[condition]->data;
    const guint count = job->entrants[condition]->len, people = count_people(job->entrants[condition]);
    if (count < 2)
        return true;
    if (!job->sightings[worker])
        job->sightings[worker] = g_new0(sighting, job->section->stimuli->texts->len);
    sighting *sightings = job->sightings[worker];
    g_autoptr(GArray) stimuli = g_array_new(FALSE, FALSE, sizeof(guint));
    const size_t words = find_sightings(job->blocks[condition], sightings, stimuli) / 64 + 1;
    const size_t seeds = all[count - 1].first_seed + all[count - 1].seeds;
    g_autofree uint64_t *bits = sk_alloc(2 * seeds, words * sizeof *bits, error);
    if (!bits)
        return false;
    const answers given = {memset(bits, 0, 2 * seeds * words * sizeof *bits), words};
    mark_answers(job->blocks[condition], sightings, &given);
    if (people && people < count)
        count_matches(sightings, stimuli, &job->outcomes[condition]);
    for (guint i = 0; i < stimuli->len; i++)
        sightings[g_array_index(stimuli, guint, i)] = (sighting){0};
    pair_peers(job, &given, all, people, (guint)condition);
    for (guint a = 0; job->with_people && a < people; a++)
        for (guint b = people; b < count; b++)
            pair_up(&given, &all[a], &all[b], (guint)condition, job->outcomes[condition].agreements);
    pair_peers(job, &given, all + people, count - people, (guint)condition);
    return true;
}

static void limit_pairs(sk_results *results, pairing *job, guint conditions)
{
    size_t entrants = 1, with_people = 0;
    for (guint condition = 0; condition < conditions; condition++) {
        const size_t count = job->entrants[condition]->len, people = count_people(job->entrants[condition]);
        entrants += count;
        with_people += people * (count - people);
    }
    job->partners = (guint)CLAMP(MOST_PEER_PAIRS / entrants, LEAST_PARTNERS, MOST_PARTNERS);
    job->with_people = with_people <= MOST_PAIRS_WITH_PEOPLE;
    if (!job->with_people)
        sk_results_note(results,
                        "Error consistency with people is left out: there are %zu combinations of network, participant "
                        "and condition, and the limit is %d. Report on fewer networks at a time.",
                        with_people, MOST_PAIRS_WITH_PEOPLE);
}

static void note_outcome(sk_results *results, const pairing *job, const outcome *whole)
{
    for (int side = 0; side < 2; side++) {
        g_autofree char *example = sk_stimulus_name(job->section, whole->example[side]);
        if (whole->unmatched[side])
            sk_results_note(results,
                            "Stimuli that %s saw: %zu of %zu, such as '%s'. They count in accuracies and confusions, "
                            "but not in error consistency between the two.",
                            side ? "networks but no person" : "people but no network", whole->unmatched[side],
                            whole->unmatched[side] + whole->matched, example);
    }
    if (whole->thinned)
        sk_results_note(results,
                        "There are too many pairs for error consistency among peers, so each is paired with %u, "
                        "first with those who saw the same stimuli.",
                        2 * job->partners);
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
    note_outcome(results, job, &whole);
}

bool sk_find_agreements(sk_results *results, sk_section *section, sk_error *error)
{
    int threads = sk_thread_count(results->options->threads);
    guint conditions = sk_condition_count(section);
    g_autoptr(GPtrArray) everyone = g_ptr_array_new();
    g_autofree GPtrArray **blocks = g_new(GPtrArray *, conditions);
    g_autofree GArray **entrants = g_new0(GArray *, conditions);
    g_autofree outcome *outcomes = g_new0(outcome, conditions);
    g_autofree sighting **sightings = g_new0(sighting *, threads);
    g_autofree guint *seeds_so_far = g_new0(guint, conditions);
    pairing job = {section, blocks, entrants, outcomes, sightings};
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
    limit_pairs(results, &job, conditions);
    bool ok = sk_parallel_for(NULL, conditions, threads, pair_condition, &job, error);
    for (int i = 0; i < threads; i++)
        g_free(sightings[i]);
    collect(results, &job);
    ok = ok && sk_summarise_agreements(section, blocks, threads, error);
    for (guint condition = 0; condition < conditions; condition++)
        g_ptr_array_unref(blocks[condition]);
    return ok;
}
