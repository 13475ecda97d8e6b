#include "analysis/scores.h"

#include <math.h>

#include "analysis/checks.h"
#include "analysis/confusions.h"
#include "analysis/lexicon.h"
#include "base/parallel.h"
#include "stats/describe.h"

typedef struct {
    sk_confusion_counter *counter;
    guint *last_block; /* by stimulus: the stamp of the block that last had it */
    guint stamp;
} scratch;

typedef struct {
    const sk_report_options *options;
    const GPtrArray *observers;
    scratch *scratches;
} scoring;

const sk_accuracy *sk_score_of(const sk_observer *observer, guint treatment)
{
    static const sk_accuracy no_trials = {.accuracy = NAN, .seed_sd = NAN, .interval = {NAN, NAN}};
    const sk_accuracy *score = treatment < observer->scores->len ? observer->scores->pdata[treatment] : NULL;
    return score ? score : &no_trials;
}

void sk_tally_add(sk_tally *sum, const sk_tally *more)
{
    *sum = (sk_tally){sum->trials + more->trials,
                      sum->correct + more->correct,
                      sum->uncounted || more->uncounted,
                      sum->timed + more->timed,
                      sum->rt_sum + more->rt_sum,
                      sum->all_timed + more->all_timed,
                      sum->all_rt_sum + more->all_rt_sum,
                      sum->decisions + more->decisions,
                      sum->correct_decisions + more->correct_decisions};
}

sk_accuracy sk_accuracy_of(sk_tally tally)
{
    bool counted = tally.trials && !tally.uncounted;
    double share = tally.correct / tally.trials;
    return (sk_accuracy){tally,
                         tally.trials > 0,
                         share,
                         NAN,
                         counted ? sk_wilson_interval(share, tally.trials) : (sk_interval){NAN, NAN},
                         counted ? "wilson" : NULL};
}

static void tally_trial(sk_tally *tally, const sk_trial *trial)
{
    tally->trials++;
    tally->correct += trial->correct;
    if (trial->decides) {
        tally->decisions++;
        tally->correct_decisions += trial->correct;
    }
    if (isnan(trial->rt_ms))
        return;
    tally->all_timed++;
    tally->all_rt_sum += trial->rt_ms;
    tally->timed += trial->correct;
    tally->rt_sum += trial->correct ? trial->rt_ms : 0;
}

static void note_contradiction(sk_observer *observer, const sk_block *block, const sk_trial *trial)
{
    const GPtrArray *labels = observer->section->labels->texts;
    if (!observer->contradiction)
        observer->contradiction = g_strdup_printf(
            "%s scores the response '%s' to '%s' as %s", block->input->path, (char *)labels->pdata[trial->response],
            (char *)labels->pdata[trial->category], trial->correct ? "right" : "wrong");
}

/* Turns spellings into labels, scores each trial, and drops those whose RT is out of bounds. */
static bool tally_trials(const scoring *job, scratch *own, sk_observer *observer, sk_block *block, sk_error *error)
{
    const sk_lexicon *lexicon = observer->section->lexicon;
    sk_trial *trials = (sk_trial *)(void *)block->trials->data;
    float least_ms = (float)job->options->min_rt_ms;
    float most_ms = job->options->max_rt_ms ? (float)job->options->max_rt_ms : INFINITY;
    guint kept = 0, repeats = 0, right = 0;
    own->stamp++;
    for (guint i = 0; i < block->trials->len; i++) {
        sk_trial trial = trials[i];
        trial.category = sk_spelling_at(lexicon, trial.category)->label;
        trial.response = sk_spelling_at(lexicon, trial.response)->label;
        trial.correct = trial.scored ? trial.correct : trial.response == trial.category;
        right += trial.correct;
        observer->too_fast += trial.rt_ms < least_ms;
        observer->too_slow += trial.rt_ms > most_ms;
        if (trial.rt_ms < least_ms || trial.rt_ms > most_ms)
            continue;
        if (trial.correct != (trial.response == trial.category) && trial.category)
            note_contradiction(observer, block, &trial);
        if (trial.category)
            sk_count_confusion(own->counter, trial.category, trial.response, 1);
        repeats += trial.stimulus && own->last_block[trial.stimulus] == own->stamp;
        own->last_block[trial.stimulus] = own->stamp;
        block->names_stimuli |= trial.stimulus != 0;
        tally_trial(&block->tally, &trial);
        trials[kept++] = trial;
    }
    sk_tally_add(&observer->all_trials, &(sk_tally){block->trials->len, right});
    g_array_set_size(block->trials, kept);
    block->confusions = own->counter->found->len ? sk_take_confusions(own->counter, block->treatment) : NULL;
    observer->repeats += repeats;
    return !repeats || !block->second_input || observer->person ||
           sk_bad_input(error,
                        "%s: observer '%s' also has trials in %s, with the same seed and stimuli. If they belong "
                        "together, put them in one table; if not, rename one",
                        block->second_input->path, observer->name, block->input->path);
}

static void tally_summary(scratch *own, const sk_section *section, sk_block *block)
{
    if (!block->confusions)
        return;
    for (guint i = 0; i < block->confusions->len; i++) {
        const sk_confusion *spelt = &g_array_index(block->confusions, sk_confusion, i);
        sk_count_confusion(own->counter, sk_spelling_at(section->lexicon, spelt->category)->label,
                           sk_spelling_at(section->lexicon, spelt->response)->label, spelt->count);
    }
    g_array_unref(block->confusions);
    block->confusions = sk_take_confusions(own->counter, block->treatment);
    if (!block->tally.trials && sk_block_condition(section, block))
        sk_sum_confusions(block->confusions, &block->tally.trials, &block->tally.correct);
}

static sk_accuracy score_treatment(const sk_observer *observer, guint treatment, double *shares)
{
    sk_tally sum = {0};
    for (guint seed = 0; seed < observer->seeds->len; seed++) {
        const sk_block *block = sk_block_of(observer->seeds->pdata[seed], treatment);
        shares[seed] = block ? block->tally.correct / block->tally.trials : NAN;
        if (block)
            sk_tally_add(&sum, &block->tally);
    }
    sk_summary over_seeds = sk_summarise(shares, observer->seeds->len);
    sk_accuracy score = sk_accuracy_of(sum);
    score.seeds = over_seeds.count;
    score.seed_sd = over_seeds.sd;
    if (score.seeds > 1 && score.method) {
        score.interval =
            sk_seeds_interval(score.accuracy, sum.trials / (double)score.seeds, score.seed_sd, score.seeds);
        score.method = "wilson_and_seeds";
    }
    return score;
}

static void pool_confusions(sk_observer *observer, sk_confusion_counter *counter, guint treatment)
{
    for (guint seed = 0; seed < observer->seeds->len; seed++) {
        const sk_block *block = sk_block_of(observer->seeds->pdata[seed], treatment);
        sk_count_confusions(counter, block ? block->confusions : NULL);
    }
    g_autoptr(GArray) pooled = sk_take_confusions(counter, treatment);
    g_array_append_vals(observer->confusions, pooled->data, pooled->len);
}

/* Classes that are never shown do not lower chance: a blind observer could simply avoid them. */
static double chance_of(const sk_observer *observer)
{
    g_autofree bool *shown = g_new0(bool, observer->section->categories + 1);
    double categories = 0;
    for (guint i = 0; i < observer->confusions->len; i++) {
        guint category = g_array_index(observer->confusions, sk_confusion, i).category;
        categories += !shown[category];
        shown[category] = true;
    }
    return observer->two_choice ? 0.5 : categories > 1 ? 1 / categories : NAN;
}

static bool score_observer(void *context, size_t index, int worker, sk_error *error)
{
    const scoring *job = context;
    sk_observer *observer = job->observers->pdata[index];
    const sk_section *section = observer->section;
    scratch *own = &job->scratches[worker];
    if (!own->counter)
        *own = (scratch){sk_confusion_counter_new(section), g_new0(guint, section->stimuli->texts->len)};
    g_autofree double *shares = g_new0(double, observer->seeds->len);
    g_ptr_array_set_size(observer->scores, (int)section->treatments->len);
    for (guint treatment = 0; treatment < section->treatments->len; treatment++) {
        if (!sk_any_block(observer, treatment))
            continue;
        for (guint seed = 0; seed < observer->seeds->len; seed++) {
            sk_block *block = sk_block_of(observer->seeds->pdata[seed], treatment);
            if (block && !block->trials)
                tally_summary(own, section, block);
            else if (block && !tally_trials(job, own, observer, block, error))
                return false;
        }
        const sk_accuracy score = score_treatment(observer, treatment, shares);
        observer->scores->pdata[treatment] = g_memdup2(&score, sizeof score);
        pool_confusions(observer, own->counter, treatment);
    }
    observer->chance = chance_of(observer);
    if (observer->person && !sk_check_durations(observer, error))
        return false;
    sk_check_summaries(observer, own->counter);
    /* Totals cannot be parted from those in them who contradict themselves. */
    observer->shows_confusions = !observer->contradiction || job->options->keep_contradictory || !*observer->name;
    if (!observer->shows_confusions)
        g_array_set_size(observer->confusions, 0);
    return true;
}

bool sk_score_section(sk_results *results, sk_section *section, sk_error *error)
{
    int threads = sk_thread_count(results->options->threads);
    g_autoptr(GPtrArray) everyone = g_ptr_array_new();
    g_autofree scratch *scratches = g_new0(scratch, threads);
    for (guint i = 0; i < results->observers->len; i++)
        if (((sk_observer *)results->observers->pdata[i])->section == section)
            g_ptr_array_add(everyone, results->observers->pdata[i]);
    bool ok = sk_parallel_for(NULL, everyone->len, threads, score_observer,
                              &(scoring){results->options, everyone, scratches}, error);
    for (int i = 0; i < threads; i++) {
        g_clear_pointer(&scratches[i].counter, sk_confusion_counter_free);
        g_free(scratches[i].last_block);
    }
    for (guint i = 0; ok && i < section->observers->len; i++)
        ok = sk_check_counts((sk_observer **)&section->observers->pdata[i], 1, error) &&
             sk_check_steps(results, section->observers->pdata[i], error);
    ok = ok && sk_check_counts((sk_observer **)section->participants->pdata, section->participants->len, error);
    if (ok)
        sk_note_observers(results, everyone);
    return ok;
}
