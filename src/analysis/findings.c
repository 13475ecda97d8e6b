#include "analysis/findings.h"

#include <math.h>

#include "analysis/confusions.h"
#include "analysis/scores.h"
#include "stats/correlation.h"
#include "stats/studentized_range.h"

enum { MOST_TUKEY_GROUPS = 150 };
typedef enum { MINOR, HEADLINE } rank;
typedef enum { EASY, HARD, EITHER } difficulty;

/* Takes `name` and `text`. What is undefined is left out. */
static void add(const sk_section *section, rank importance, sk_finding_kind kind, sk_test test, char *name, char *text)
{
    GArray *findings = section->comparison->findings;
    g_array_append_vals(findings, &(sk_finding){name, text, kind, test, importance == HEADLINE}, 1);
    if (isnan(test.estimate))
        g_array_set_size(findings, findings->len - 1);
}

static void add_fixed(const sk_section *section, rank importance, sk_finding_kind kind, sk_test test, const char *name,
                      const char *text)
{
    add(section, importance, kind, test, g_strdup(name), g_strdup(text));
}

static sk_test plain(double value)
{
    return (sk_test){value, NAN, NAN, NAN, NAN, NAN};
}

static void add_value(const sk_section *section, double value, const char *name, const char *text)
{
    add_fixed(section, MINOR, SK_PLAIN_VALUE, plain(value), name, text);
}

const sk_finding *sk_find_finding(const sk_section *section, const char *name)
{
    const GArray *findings = section->comparison->findings;
    for (guint i = 0; i < findings->len; i++)
        if (g_str_equal(g_array_index(findings, sk_finding, i).name, name))
            return &g_array_index(findings, sk_finding, i);
    return NULL;
}

/* The double at `offset` in each condition's sk_people_score; NaN outside the group. The caller frees them. */
static double *people_values(const sk_section *section, sk_view view, size_t offset, difficulty group)
{
    double *values = g_new0(double, sk_condition_count(section));
    for (guint i = 0; i < sk_condition_count(section); i++)
        values[i] = group == EITHER || section->people->hard[i] == (group == HARD)
                        ? G_STRUCT_MEMBER(double, &section->people->scores[view][i], offset)
                        : NAN;
    return values;
}
#define PEOPLE_VALUES(view, member, group) people_values(section, view, offsetof(sk_people_score, member), group)

static void describe_people(const sk_section *section)
{
    const sk_people *people = section->people;
    guint count = sk_condition_count(section);
    static const struct {
        sk_view view;
        difficulty group;
        const char *name, *text;
    } means[] = {{SK_ALL, EITHER, "human_accuracy", "People's accuracy, as the mean over conditions"},
                 {SK_ALL, EASY, "human_accuracy_easy", "People's accuracy in the easy conditions"},
                 {SK_ALL, HARD, "human_accuracy_hard", "People's accuracy in the hard conditions"},
                 {SK_UNMASKED, EITHER, "human_accuracy_unmasked", "People's accuracy without a mask"},
                 {SK_MASKED, EITHER, "human_accuracy_masked", "People's accuracy with a mask"}};
    add_value(section, people->kept->len ? people->kept->len : NAN, "participants",
              "Participants who are not excluded");
    for (size_t i = 0; i < G_N_ELEMENTS(means); i++) {
        g_autofree double *values = PEOPLE_VALUES(means[i].view, score.accuracy, means[i].group);
        add_value(section, sk_summarise(values, count).mean, means[i].name, means[i].text);
    }
    double hard = 0, hard_on_average = 0, responses = 0, right = 0;
    sk_tally all = {0};
    for (guint i = 0; i < count; i++) {
        hard += people->hard[i];
        hard_on_average += people->scores[SK_ALL][i].score.accuracy < people->hard_below;
        sk_tally_add(&all, &people->scores[SK_ALL][i].score.tally);
    }
    sk_sum_confusions(people->confusions[SK_ALL], &responses, &right);
    add_value(section, all.trials ? hard : NAN, "hard_conditions", "Hard conditions");
    add_value(section, all.trials ? hard_on_average : NAN, "hard_conditions_by_average",
              "Conditions that would be hard by masked and unmasked trials together");
    add_value(section, all.trials && !all.uncounted ? all.correct : NAN, "correct_trials_from_accuracy",
              "People's correct trials, by their scores");
    add_value(section, responses ? right : NAN, "correct_trials_from_confusion",
              "People's correct trials in the confusions that are used");
    add_value(section, section->comparison->people_kappa, "human_error_consistency",
              "Error consistency between two people");
}

static void test_masking(const sk_section *section)
{
    static const char *const names[] = {"easy", "hard", "all"};
    guint count = sk_condition_count(section);
    for (int group = EITHER; group >= EASY; group--) {
        g_autofree double *masked = PEOPLE_VALUES(SK_MASKED, score.accuracy, (difficulty)group);
        g_autofree double *unmasked = PEOPLE_VALUES(SK_UNMASKED, score.accuracy, (difficulty)group);
        add(section, HEADLINE, SK_DIFFERENCE, sk_paired_t(masked, unmasked, count),
            g_strconcat("masking_", names[group], NULL),
            g_strdup_printf("People's share correct, masked less unmasked: %s conditions", names[group]));
    }
    g_autofree double *masked = PEOPLE_VALUES(SK_MASKED, rt_ms, EITHER),
                      *unmasked = PEOPLE_VALUES(SK_UNMASKED, rt_ms, EITHER);
    g_autofree double *rt = PEOPLE_VALUES(SK_ALL, rt_ms, EITHER), *any_rt = PEOPLE_VALUES(SK_ALL, all_rt_ms, EITHER);
    g_autofree double *effects = g_new0(double, count), *ranks = g_new0(double, count);
    for (guint i = 0; i < count; i++)
        effects[i] = sk_masking_effect(section->people, i);
    add_fixed(section, HEADLINE, SK_DIFFERENCE, sk_paired_t(masked, unmasked, count), "masking_rt",
              "People's RT in ms, masked less unmasked");
    add_fixed(section, HEADLINE, SK_CORRELATION, sk_pearson_test(rt, effects, count), "rt_vs_masking_effect",
              "RT against the masking effect");
    add_fixed(section, MINOR, SK_CORRELATION, sk_pearson_test(any_rt, effects, count), "all_rt_vs_masking_effect",
              "RT, with that of wrong responses, against the masking effect");
    sk_ranks(effects, count, ranks);
    double present = (double)sk_summarise(effects, count).count;
    for (guint i = 0; i < count; i++)
        effects[i] = ranks[i] > present - 2 ? NAN : effects[i];
    add_fixed(section, MINOR, SK_CORRELATION, sk_pearson_test(rt, effects, count), "rt_vs_masking_effect_trimmed",
              "RT against the masking effect, without the two largest effects");
}

static void test_masked_networks(const sk_section *section, const sk_observer *observer, guint phase)
{
    guint count = section->rows->len;
    g_autofree double *effects = g_new0(double, 3 * (size_t)count + 1);
    double *theirs = effects + count, *zeros = theirs + count;
    for (guint i = 0; i < count; i++) {
        const sk_row *row = section->rows->pdata[i];
        effects[i] = row->phase == phase ? sk_row_masking_effect(observer, i) : NAN;
        theirs[i] = section->people ? sk_masking_effect(section->people, row->condition) : NAN;
    }
    const char *masking = sk_phase_name(section, phase), *label = observer->label->str;
    add(section, MINOR, SK_DIFFERENCE, sk_paired_t(zeros, effects, count),
        g_strdup_printf("masking[%s; %s]", label, masking),
        g_strdup_printf("Accuracy of %s, %s less unmasked", observer->title, masking));
    add(section, MINOR, SK_CORRELATION, sk_pearson_test(effects, theirs, count),
        g_strdup_printf("masking_vs_people[%s; %s]", label, masking),
        g_strdup_printf("Masking effects of %s (%s) against people's", observer->title, masking));
}

/* Only networks with several seeds have a variance to test against. */
static void test_differences(sk_results *results, const sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    g_autofree sk_summary *groups = g_new0(sk_summary, comparison->count + 1);
    for (guint i = 0; i < comparison->count; i++)
        groups[i] = comparison->standings[i].accuracy.count > 1 ? comparison->standings[i].accuracy : groups[i];
    sk_test anova = sk_anova(groups, comparison->count);
    add_fixed(section, HEADLINE, SK_VARIANCE, anova, "anova",
              "Mean accuracy differs between networks, over their seeds");
    if (anova.df >= MOST_TUKEY_GROUPS)
        sk_results_note(results, "Tukey's test is left out: over %d networks have several seeds.", MOST_TUKEY_GROUPS);
    if (isnan(anova.p) || anova.df >= MOST_TUKEY_GROUPS)
        return;
    double alike = 0;
    for (guint a = 0; a < comparison->count; a++)
        for (guint b = a + 1; groups[a].count && b < comparison->count; b++) {
            sk_pair_test contrast = {a, b, sk_tukey(anova, groups[a], groups[b])};
            g_array_append_vals(comparison->contrasts, &contrast, groups[b].count > 0);
            alike += contrast.test.p >= SK_ALPHA;
        }
    add(section, HEADLINE, SK_PLAIN_VALUE, plain(alike), g_strdup("tukey_nonsignificant_pairs"),
        g_strdup_printf("Pairs of networks, of %u, that Tukey's test does not tell apart", comparison->contrasts->len));
    add_value(section, sk_studentized_range_critical(SK_ALPHA, anova.df + 1, anova.error_df), "tukey_q_critical",
              "The q at which Tukey's p is 0.05");
}

/* As people_values, for the standings. `recurrent` is 1, 0 or NaN for any. */
static double *network_values(const sk_section *section, size_t offset, double recurrent)
{
    const sk_comparison *comparison = section->comparison;
    double *values = g_new0(double, comparison->count + 1);
    for (guint i = 0; i < comparison->count; i++)
        values[i] = isnan(recurrent) || comparison->standings[i].observer->recurrent == recurrent
                        ? G_STRUCT_MEMBER(double, &comparison->standings[i], offset)
                        : NAN;
    return values;
}

static void test_size(const sk_section *section, const double *millions, const double *recurrent)
{
    guint count = section->comparison->count;
    g_autofree double *accuracy = network_values(section, offsetof(sk_standing, accuracy.mean), NAN);
    g_autofree double *easy = network_values(section, offsetof(sk_standing, by_difficulty[EASY].mean), NAN);
    g_autofree double *hard = network_values(section, offsetof(sk_standing, by_difficulty[HARD].mean), NAN);
    g_autofree double *logs = g_new0(double, count + 1);
    for (guint i = 0; i < count; i++)
        logs[i] = log10(millions[i]);
    sk_summary all = sk_summarise(accuracy, count);
    add_value(section, all.count > 1 ? (all.most - all.mean) * (double)all.count / (double)(all.count - 1) : NAN,
              "best_lead", "The best network's accuracy less the mean of the others");
    add_fixed(section, HEADLINE, SK_CORRELATION, sk_pearson_test(millions, accuracy, count), "size_vs_accuracy",
              "Size against accuracy");
    add_fixed(section, MINOR, SK_CORRELATION, sk_pearson_test(millions, hard, count), "size_vs_accuracy_hard",
              "Size against accuracy in the hard conditions");
    add_fixed(section, MINOR, SK_CORRELATION, sk_pearson_test(millions, easy, count), "size_vs_accuracy_easy",
              "Size against accuracy in the easy conditions");
    add_fixed(section, MINOR, SK_CORRELATION, sk_pearson_test(logs, accuracy, count), "log_size_vs_accuracy",
              "The logarithm of size against accuracy");
    sk_test terms[3];
    sk_regression(accuracy, (const double *[]){recurrent, millions}, 2, count, terms);
    add_fixed(section, MINOR, SK_COEFFICIENT, terms[0], "ols_intercept",
              "The constant in the regression of accuracy on recurrence and size");
    add_fixed(section, HEADLINE, SK_COEFFICIENT, terms[1], "ols_recurrent",
              "Share correct gained by recurrence, at equal size");
    add_fixed(section, HEADLINE, SK_COEFFICIENT, terms[2], "ols_size",
              "Share correct gained by a million parameters, at equal recurrence");
}

static void test_fits(const sk_section *section, const double *millions, sk_view view)
{
    guint count = section->comparison->count;
    const char *name = sk_view_name(view);
    size_t offset = offsetof(sk_standing, fits) + (size_t)view * sizeof(sk_estimate[SK_MEASURES]);
    g_autofree double *consistency = network_values(section, offset, NAN);
    rank importance = view == SK_ALL ? HEADLINE : MINOR;
    add(section, importance, SK_CORRELATION, sk_pearson_test(millions, consistency, count),
        g_strconcat("size_vs_consistency_", name, NULL),
        g_strconcat("Size against consistency", view ? ", people's " : NULL, name, " trials", NULL));
    for (int recurrent = 1; recurrent >= 0; recurrent--) {
        const char *kind = recurrent ? "recurrent" : "feedforward";
        g_autofree double *fits = network_values(section, offset + SK_CONFUSION_R * sizeof(sk_estimate), recurrent);
        g_autofree char *about = g_strdup_printf("confusion correlation, %s networks%s%s%s", kind,
                                                 view ? ", people's " : "", view ? name : "", view ? " trials" : "");
        add(section, importance, SK_CORRELATION, sk_pearson_test(millions, fits, count),
            g_strdup_printf("size_vs_confusion_%s_%s", kind, name), g_strconcat("Size against ", about, NULL));
        add(section, MINOR, SK_PLAIN_VALUE, plain(sk_summarise(fits, count).mean),
            g_strdup_printf("confusion_mean_%s_%s", kind, name), g_strconcat("Mean ", about, NULL));
    }
}

void sk_list_findings(sk_results *results, sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    g_autofree double *millions = g_new0(double, comparison->count + 1),
                      *recurrent = g_new0(double, comparison->count + 1);
    g_autofree double *convergence = g_new0(double, sk_condition_count(section));
    for (guint i = 0; i < comparison->count; i++) {
        millions[i] = comparison->standings[i].observer->parameters / 1e6;
        recurrent[i] = comparison->standings[i].observer->recurrent;
    }
    if (section->people) {
        describe_people(section);
        test_masking(section);
    }
    test_differences(results, section);
    test_size(section, millions, recurrent);
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        test_fits(section, millions, view);
    for (guint i = 0; i < sk_condition_count(section); i++)
        convergence[i] = comparison->convergence[i].with_rank;
    add_fixed(section, HEADLINE, SK_PLAIN_VALUE, plain(sk_summarise(convergence, sk_condition_count(section)).mean),
              "convergence_mean", "Accuracy within a condition against overall rank, as the mean r over conditions");
    for (guint i = 0; i < comparison->count; i++)
        for (guint phase = 0; phase < section->phases->texts->len; phase++)
            test_masked_networks(section, comparison->standings[i].observer, phase);
}
