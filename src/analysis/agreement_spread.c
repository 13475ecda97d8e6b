/* Drawing them anew would mean a thousand kappas for each participant, condition and seed. To first order, though, a
   bootstrap's variance is the sum of each unit's squared influence, which takes one pass over the trials. */
#include "analysis/agreement_spread.h"

#include <math.h>

typedef struct {
    guint condition, participant; /* the last to have had it; the rest is for that condition */
    double right, trials;         /* over the network's seeds */
    double influence, slope;      /* on the sum of the participants' kappas: of its weight, and of being right on it */
} stimulus_sums;

typedef struct {
    const sk_observer *observer;
    stimulus_sums *stimuli;
    GArray *shown;  /* the stimuli that the network saw in this condition */
    GArray *shared; /* a participant's trials of those */
    guint condition, participant;
    double *by_object, *by_seed; /* influences */
} spreading;

static const sk_trial *trial_at(const GArray *trials, guint i)
{
    return &g_array_index(trials, sk_trial, i);
}

/* NULL if it has none that name their stimuli. */
static const GArray *seed_trials(const spreading *job, guint seed)
{
    const sk_block *block = sk_block_of(job->observer->seeds->pdata[seed], job->observer->main[job->condition]);
    return block && block->names_stimuli ? block->trials : NULL;
}

static void pool_seeds(spreading *job)
{
    g_array_set_size(job->shown, 0);
    for (guint seed = 0; seed < job->observer->seeds->len; seed++) {
        const GArray *trials = seed_trials(job, seed);
        for (guint i = 0; trials && i < trials->len; i++) {
            guint number = trial_at(trials, i)->stimulus;
            stimulus_sums *stimulus = &job->stimuli[number];
            if (number && stimulus->condition != job->condition) {
                *stimulus = (stimulus_sums){job->condition};
                g_array_append_val(job->shown, number);
            }
            stimulus->right += trial_at(trials, i)->correct;
            stimulus->trials++;
        }
    }
}

static void find_shared(spreading *job, const GArray *trials)
{
    for (guint i = 0; i < trials->len; i++) {
        stimulus_sums *stimulus = &job->stimuli[trial_at(trials, i)->stimulus];
        if (stimulus->condition == job->condition && stimulus->participant != job->participant)
            g_array_append_vals(job->shared, trial_at(trials, i), 1);
        stimulus->participant = job->participant;
    }
}

/* With x for the participant's being right and y for the seeds' mean, kappa is 1 - differ / by_chance. Gives whether
   it is defined. */
static bool add_participant(const spreading *job)
{
    double n = job->shared->len, mean_x = 0, mean_y = 0, differ = 0;
    for (guint i = 0; i < job->shared->len; i++) {
        const stimulus_sums *stimulus = &job->stimuli[trial_at(job->shared, i)->stimulus];
        double x = trial_at(job->shared, i)->correct, y = stimulus->right / stimulus->trials;
        mean_x += x;
        mean_y += y;
        differ += fabs(x - y);
    }
    mean_x /= n;
    mean_y /= n;
    differ /= n;
    double by_chance = mean_x + mean_y - 2 * mean_x * mean_y, ratio = differ / by_chance, scale = 1 / (n * by_chance);
    for (guint i = 0; by_chance > 0 && i < job->shared->len; i++) {
        stimulus_sums *stimulus = &job->stimuli[trial_at(job->shared, i)->stimulus];
        double x = trial_at(job->shared, i)->correct, y = stimulus->right / stimulus->trials;
        double chance_change = (1 - 2 * mean_y) * (x - mean_x) + (1 - 2 * mean_x) * (y - mean_y);
        stimulus->influence += scale * (ratio * chance_change - (fabs(x - y) - differ));
        stimulus->slope += scale * (ratio * (1 - 2 * mean_x) - (1 - 2 * x));
    }
    return by_chance > 0;
}

static void add_influences(const spreading *job, double participants)
{
    const GArray *objects = job->observer->section->stimulus_objects;
    guint seeds = job->observer->seeds->len;
    for (guint i = 0; i < job->shown->len; i++) {
        guint number = g_array_index(job->shown, guint, i);
        stimulus_sums *stimulus = &job->stimuli[number];
        job->by_object[g_array_index(objects, guint, number)] += stimulus->influence / participants;
        stimulus->right /= stimulus->trials;
        stimulus->slope /= participants * stimulus->trials;
    }
    for (guint seed = 0; seeds > 1 && seed < seeds; seed++) {
        const GArray *trials = seed_trials(job, seed);
        for (guint i = 0; trials && i < trials->len; i++) {
            const stimulus_sums *stimulus = &job->stimuli[trial_at(trials, i)->stimulus];
            job->by_seed[seed] += stimulus->slope * (trial_at(trials, i)->correct - stimulus->right);
        }
    }
}

/* Gives whether any kappa is defined there. */
static bool add_condition(spreading *job, const GPtrArray *blocks)
{
    double participants = 0;
    pool_seeds(job);
    for (guint i = 0; i < blocks->len && ((sk_block *)blocks->pdata[i])->input->human; i++) {
        job->participant++;
        g_array_set_size(job->shared, 0);
        for (; blocks->pdata[i]; i++)
            find_shared(job, ((sk_block *)blocks->pdata[i])->trials);
        participants += add_participant(job);
    }
    if (participants)
        add_influences(job, participants);
    return participants;
}

double sk_kappa_spread(const sk_observer *observer, GPtrArray *const *blocks)
{
    const sk_section *section = observer->section;
    guint objects = section->objects->texts->len, units = objects + observer->seeds->len;
    g_autofree stimulus_sums *stimuli = g_new0(stimulus_sums, section->stimuli->texts->len);
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(sk_trial));
    g_autofree double *influences = g_new0(double, units);
    spreading job = {observer, stimuli, shown, shared, .by_object = influences, .by_seed = influences + objects};
    double conditions = 0, variance = 0;
    for (job.condition = 1; job.condition < sk_condition_count(section); job.condition++)
        conditions += add_condition(&job, blocks[job.condition]);
    for (guint i = 0; i < units; i++)
        variance += influences[i] * influences[i];
    return sqrt(variance) / conditions;
}
