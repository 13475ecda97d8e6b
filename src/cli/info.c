#include <math.h>

#include "cli/commands.h"
#include "cli/summary.h"

typedef struct {
    size_t count;
    double mean, sd, clipped, hidden, least_hidden, most_hidden;
} tally;

static void print_conditions(const sk_set *set)
{
    g_autofree tally *tallies = g_new0(tally, set->condition_count);
    for (const sk_stimulus *one = set->stimuli; one < set->stimuli + set->stimulus_count; one++) {
        tally *sums = &tallies[one->condition];
        *sums = (tally){sums->count + 1,
                        sums->mean + one->mean,
                        sums->sd + one->sd,
                        sums->clipped + one->clipped,
                        sums->hidden + one->hidden,
                        sums->count ? fmin(sums->least_hidden, one->hidden) : one->hidden,
                        fmax(sums->most_hidden, one->hidden)};
    }
    printf("\nstimuli   mean     sd  clipped %%  hidden %% (least..most)  condition\n");
    for (size_t i = 0; i < set->condition_count; i++) {
        const tally *sums = &tallies[i];
        double count = (double)sums->count;
        g_autofree char *clipped = g_strdup_printf("%.3f", 100 * sums->clipped / count);
        g_autofree char *hidden = g_strdup_printf("%.1f (%.1f..%.1f)", 100 * sums->hidden / count,
                                                  100 * sums->least_hidden, 100 * sums->most_hidden);
        printf("%7zu  %5.1f  %5.1f  %9s  %22s  %s%s\n", sums->count, sums->mean / count, sums->sd / count,
               isnan(sums->clipped) ? "" : clipped, sums->hidden > 0 ? hidden : "", set->conditions[i],
               (int)i == set->control && !set->is_subset ? " (unmanipulated)" : "");
    }
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_set *set = sk_set_open(arguments->operands[0], error);
    if (!set)
        return false;
    cli_print_summary(stdout, set);
    printf("name: %s\nhash: %s\n", set->name, set->hash);
    cli_print_categories(set);
    print_conditions(set);
    sk_set_close(set);
    return true;
}

static const cli_option options[] = {{0}};

const cli_command cli_info = {"info",  "SET", "Describe a set, with each condition's achieved values.", 1, 1,
                              options, run};
