#include "stimkiln/eval.h"

#include <string.h>

#include "base/parallel.h"
#include "eval/run.h"

static bool choose_backend(const char *device, sk_engine *engine, sk_error *error)
{
    if (g_str_equal(device, "cuda"))
        return sk_bad_input(error, "this version has no CUDA back end. Use --device cpu");
    engine->backend = &sk_cpu_backend;
    return g_str_equal(device, "auto") || g_str_equal(device, "cpu") ||
           sk_bad_input(error, "--device takes auto, cpu or cuda, not '%s'", device);
}

static bool check_name(const char *name, sk_error *error)
{
    enum { MOST_BYTES = SK_MAX_OBSERVER_BYTES - sizeof SK_UNTRAINED };
    return (strlen(name) <= MOST_BYTES && g_utf8_validate(name, -1, NULL) &&
            g_regex_match_simple("\\A(?=.*\\S)\\P{Cc}+\\z", name, 0, 0)) ||
           sk_bad_input(error, "--name takes one line of UTF-8 text, of 1 to %d bytes", MOST_BYTES);
}

static void name_observer(const char *name, const sk_network *network, sk_eval_summary *summary)
{
    name = name ? name : network->model;
    g_snprintf(summary->observer, sizeof summary->observer, "%s%s", name,
               network->untrained && !strstr(name, SK_UNTRAINED) ? " " SK_UNTRAINED : "");
}

static void count_trials(const sk_readout *readout, sk_eval_summary *summary)
{
    summary->stimuli = readout->set->stimulus_count;
    summary->trials = readout->classes->len ? summary->stimuli : 0;
    summary->objects_without_control = readout->objects_without_control;
    summary->correct = 0;
    for (size_t i = 0; i < summary->trials; i++)
        summary->correct += sk_readout_response(readout, i) == readout->set->stimuli[i].category;
}

/* The quick checks come first, so that a slip is reported before any pixel is hashed. */
static bool evaluate_set(const sk_eval_options *options, const sk_set *set, sk_engine engine, sk_eval_summary *summary,
                         sk_error *error)
{
    g_autoptr(sk_readout) readout = sk_readout_plan(options->readout ? options->readout : "cv", set, error);
    g_autoptr(sk_network) network = readout ? sk_network_load(options->model, options->weights, NULL, error) : NULL;
    g_autoptr(sk_outdir) outdir = network ? sk_outdir_begin(options->output, "run", error) : NULL;
    if (!outdir || !sk_set_verify(set, engine.threads, error) ||
        (readout->training && !sk_set_verify(readout->training, engine.threads, error)))
        return false;
    engine.network = network;
    name_observer(options->name, network, summary);
    if (!sk_readout_run(readout, &engine, summary->observer, error))
        return false;
    count_trials(readout, summary);
    return sk_run_write(&(sk_evaluation){summary->observer, options->weights, &engine, readout}, outdir, error);
}

bool sk_eval(const sk_eval_options *options, sk_eval_summary *summary, sk_error *error)
{
    sk_engine engine = {.threads = sk_thread_count(options->threads)};
    if (!choose_backend(options->device ? options->device : "auto", &engine, error) ||
        (options->name && !check_name(options->name, error)))
        return false;
    sk_set *set = sk_set_open(options->set, error);
    if (!set)
        return false;
    bool ok = evaluate_set(options, set, engine, summary, error);
    sk_set_close(set);
    return ok;
}
