/* Runs go one after another, so that only one network is in memory. They share the checked sets, a fitted readout's
   plan, and the resized images. */
#include "stimkiln/eval.h"

#include <inttypes.h>
#include <string.h>

#include "backends/onnx/onnx.h"
#include "base/parallel.h"
#include "eval/lineup.h"
#include "eval/run.h"

typedef struct {
    const sk_eval_options *options;
    sk_network_options network_options;
    sk_device device;
    int threads;
    GPtrArray *lineup;
    sk_set *set;
    GPtrArray *readouts;        /* by entrant */
    GPtrArray *owned_readouts;  /* each of those once */
    sk_readout *fitted_readout; /* cv or fit, once an entrant has needed it */
    GArray *input_sizes;        /* by entrant */
    GPtrArray *feeds;
} eval_call;

static void eval_call_clear(eval_call *call)
{
    g_ptr_array_unref(call->feeds);
    g_array_unref(call->input_sizes);
    g_ptr_array_unref(call->readouts);
    g_ptr_array_unref(call->owned_readouts);
    g_clear_pointer(&call->set, sk_set_close);
    g_clear_pointer(&call->lineup, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(eval_call, eval_call_clear)

static G_GNUC_PRINTF(2, 3) void say(const eval_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (call->options->messages)
        fprintf(call->options->messages, "%s\n", line);
}

static size_t length_of(const char *const *list)
{
    return list ? g_strv_length((char **)list) : 0;
}

/* ONNX models run on the CPU, and bring their own weights. */
static bool choose_device(eval_call *call, sk_error *error)
{
    const sk_eval_options *options = call->options;
    size_t count = length_of(options->models), onnx = 0;
    for (size_t i = 0; i < count; i++)
        onnx += sk_is_onnx(options->models[i]);
    bool automatic = !options->device || !g_ascii_strcasecmp(options->device, "auto"),
         only_onnx = onnx && onnx == count;
    if (only_onnx && length_of(options->weights))
        return sk_bad_input(error, "an ONNX file holds its own weights. Leave out --weights");
    if (!onnx && options->input_size)
        return sk_bad_input(error, "only an ONNX model may leave its size open. Leave out --input-size");
    if (onnx && ((!automatic && g_ascii_strcasecmp(options->device, "cpu")) ||
                 (options->precision && g_ascii_strcasecmp(options->precision, sk_precision_name(SK_FP32)))))
        return sk_bad_input(error, "ONNX models run on the CPU, in fp32. Leave out --device and --precision");
    return sk_device_choose(&call->device, only_onnx ? "cpu" : options->device, options->precision, options->messages,
                            error);
}

static bool check_name(const sk_eval_options *options, sk_error *error)
{
    enum { MOST_BYTES = SK_MAX_OBSERVER_BYTES - sizeof SK_UNTRAINED };
    const char *name = options->name;
    if (name && length_of(options->models) > 1)
        return sk_bad_input(error, "--name would give several models one name. Leave it out, or run them one by one");
    return !name ||
           (strlen(name) <= MOST_BYTES && g_utf8_validate(name, -1, NULL) &&
            g_regex_match_simple("\\A(?=.*\\S)\\P{Cc}+\\z", name, 0, 0)) ||
           sk_bad_input(error, "--name takes one line of UTF-8 text, of 1 to %d bytes", MOST_BYTES);
}

static bool check_preprocessing(const sk_eval_options *options, sk_error *error)
{
    if (!options->mean != !options->sd)
        return sk_bad_input(error, "--mean and --sd go together. Give both");
    for (int c = 0; options->sd && c < 3; c++)
        if (!(options->mean[c] >= 0 && options->mean[c] <= 1 && options->sd[c] > 0 && options->sd[c] <= 1))
            return sk_bad_input(error, "--mean and --sd are on the scale from 0 to 1, and --sd is above 0. Divide grey "
                                       "levels by 255");
    return (options->crop >= 0 && options->crop <= 1) || sk_bad_input(error, "--crop is a share, from 0 to 1");
}

static bool check_time(eval_call *call, sk_error *error)
{
    const sk_eval_options *options = call->options;
    call->network_options = (sk_network_options){.steps = options->steps,
                                                 .every_step = sk_has_every_step(options),
                                                 .mask_step = options->mask_step,
                                                 .layers = options->features,
                                                 .layer_count = length_of(options->features)};
    if (options->mask_step && !call->set->mask_count)
        return sk_bad_input(error, "%s has no masks for --mask-step. Build it with `masks: {count: 80}` in its recipe",
                            call->set->path);
    return !options->schedule || sk_schedule_parse(options->schedule, &call->network_options.schedule, error);
}

/* It supplies what a file's metadata lacks, and overrules nothing there. */
static bool declare_seed(const eval_call *call, const sk_entrant *entrant, sk_network *network, sk_error *error)
{
    const int seed = *call->options->seed;
    if (!network->checkpoint || network->published || call->lineup->len > length_of(call->options->models))
        return sk_bad_input(error, "--seed says how one file of weights was trained. Random ones take random:SEED");
    sk_training *training = &network->checkpoint->training;
    if (training->seed >= 0 && training->seed != seed)
        return sk_bad_input(error, "%s is given as seed %d, and its metadata says %" PRId64 ". Use that number",
                            entrant->weights, seed, training->seed);
    training->seed = seed;
    training->settings = training->settings ? training->settings : "unknown";
    return true;
}

static sk_network *open_network(const eval_call *call, const sk_entrant *entrant, sk_error *error)
{
    g_autoptr(sk_network) network =
        sk_is_onnx(entrant->model)
            ? sk_onnx_open(entrant->model, call->options->input_size, &call->network_options, error)
            : sk_network_open(entrant->model, entrant->weights, &call->network_options, error);
    if (network && call->options->mean)
        sk_network_normalise(network, call->options->mean, call->options->sd);
    const bool ok = network && (!call->options->seed || declare_seed(call, entrant, network, error));
    return ok ? g_steal_pointer(&network) : NULL;
}

static bool name_outputs(const eval_call *call, const sk_network *network, sk_head_outputs *outputs, sk_error *error)
{
    const GPtrArray *stored = network->checkpoint ? network->checkpoint->classes : NULL;
    const char *const *given = call->options->classes;
    size_t count = given ? length_of(given) : stored ? stored->len : 0;
    *outputs = (sk_head_outputs){(size_t)network->classes, stored ? (const char *const *)stored->pdata : NULL,
                                 "the checkpoint's metadata"};
    if (given) {
        outputs->names = given;
        outputs->named_by = "--classes";
    }
    if (outputs->names && count != outputs->count)
        return sk_bad_input(error, "the head has %zu outputs, and %s names %zu. Name every output, in order",
                            outputs->count, outputs->named_by, count);
    for (size_t i = 0; given && stored && i < MIN(count, stored->len); i++)
        if (!g_str_equal(given[i], stored->pdata[i]))
            return sk_bad_input(error,
                                "--classes calls output %zu '%s', and the checkpoint's metadata calls it '%s'. Leave "
                                "--classes out, or rename classes with --readout map:FILE",
                                i, given[i], (const char *)stored->pdata[i]);
    return true;
}

static const char *choose_readout(const eval_call *call, const sk_entrant *entrant, const sk_head_outputs *outputs)
{
    if (call->options->readout)
        return call->options->readout;
    const char *lacking = sk_head_lacks(outputs, call->set);
    if (call->options->classes || !lacking)
        return "head";
    if (outputs->names)
        say(call, "Note: the classes of %s lack the category '%s', so the readout is cv, not head.", entrant->weights,
            lacking);
    return "cv";
}

static bool plan_readout(eval_call *call, const sk_entrant *entrant, const sk_network *network, sk_error *error)
{
    sk_head_outputs outputs;
    if (!name_outputs(call, network, &outputs, error))
        return sk_fail_within(error, "%s", entrant->weights);
    const char *choice = choose_readout(call, entrant, &outputs);
    sk_readout *readout = g_str_equal(choice, "head") ? NULL : call->fitted_readout;
    if (!readout) {
        readout = sk_readout_plan(choice, call->set, &outputs, error);
        if (!readout)
            return false;
        g_ptr_array_add(call->owned_readouts, readout);
        call->fitted_readout = readout->fold_count ? readout : call->fitted_readout;
    }
    g_ptr_array_add(call->readouts, readout);
    if (readout->fold_count && !network->features)
        return sk_bad_input(error,
                            "%s does not end in a linear layer, so the %s readout has no input to learn from. Export "
                            "it with an output called 'features', or use --readout head or map:FILE",
                            entrant->model, sk_readout_name(readout->kind));
    if (MIN(readout->teacher_count, (size_t)network->features) > SK_RIDGE_LARGEST_ORDER)
        return sk_bad_input(error,
                            "the %s readout would learn %d features of %s from %zu images, and one of the two must be "
                            "at most %d. Export the model with a smaller output called 'features'",
                            sk_readout_name(readout->kind), network->features, entrant->model, readout->teacher_count,
                            SK_RIDGE_LARGEST_ORDER);
    if (call->options->classes && !readout->pooling)
        return sk_bad_input(error, "--readout %s has no use for --classes. Leave one out", choice);
    return !call->options->threshold || readout->pooling ||
           sk_bad_input(error,
                        "--threshold needs the probabilities of classes, which --readout %s does not give. Use "
                        "--readout head or map:FILE",
                        choice);
}

static void warn_of_weights(const eval_call *call, const sk_entrant *entrant, const sk_network *network)
{
    const sk_public_checkpoint *published = sk_pretrained_of(network->model);
    if (!network->checkpoint)
        return;
    if (network->checkpoint->classes_unread)
        say(call,
            "Warning: the entry 'classes' of %s is not a list of names, so it is ignored, and no order of classes is "
            "checked against it. Save it as a list of str.",
            entrant->weights);
    if (network->published && !*network->published->sha256)
        say(call, "Warning: no hash is on record for %s, so only its tensors' names and shapes were checked.",
            network->checkpoint->path);
    if (network->foreign && !call->options->mean && !network->checkpoint->normalised)
        say(call,
            "Warning: %s does not say what input it expects, so it gets ImageNet's mean and SD. If it was trained with "
            "others, as many transformers were, give --mean and --sd.",
            entrant->model);
    else if (!network->published && published && published->centred && !call->options->mean &&
             !network->checkpoint->normalised)
        say(call,
            "Warning: %s gets ImageNet's mean and SD. If it is the public checkpoint of %s, or was tuned from it, add "
            "--mean 0.5 --sd 0.5.",
            entrant->weights, network->model);
}

static bool check_training(const eval_call *call, const sk_entrant *entrant, const sk_network *network, sk_error *error)
{
    const char *photographs = network->checkpoint ? network->checkpoint->training.photographs : NULL;
    if (!photographs || g_strcmp0(call->options->readout, "none") == 0)
        return true;
    if (sk_overlap_is_unknown(photographs, call->set))
        say(call, "Warning: %s: " SK_UNKNOWN_TRAINING_WARNING, entrant->weights);
    return sk_check_unseen(photographs, call->set, error) || sk_fail_within(error, "%s", entrant->weights);
}

static bool plan_run(eval_call *call, const sk_entrant *entrant, sk_error *error)
{
    g_autoptr(sk_network) network = open_network(call, entrant, error);
    if (!network)
        return false;
    g_array_append_val(call->input_sizes, network->input_size);
    warn_of_weights(call, entrant, network);
    return plan_readout(call, entrant, network, error) && check_training(call, entrant, network, error);
}

static void warn_of_readouts(const eval_call *call)
{
    const sk_readout *fitted = call->fitted_readout, *first = call->readouts->pdata[0];
    size_t categories = call->set->category_count;
    if (fitted && fitted->objects_without_control)
        say(call, "Warning: %zu " SK_NO_CONTROL_WARNING, fitted->objects_without_control);
    if (fitted && fitted->photographs_unknown)
        say(call, "Warning: " SK_UNKNOWN_PHOTOGRAPHS_WARNING);
    if (first->kind == SK_READOUT_MAP && first->classes->len > categories)
        say(call, "Note: in %s, " SK_OTHER_CLASSES_NOTE, first->origin, first->classes->len - categories,
            (const char *)first->classes->pdata[categories]);
}

static bool can_write(const sk_entrant *entrant, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_claim(entrant->folder, "run", error);
    return outdir;
}

/* The quick checks come first, so that a slip is reported before any pixel is hashed. */
static bool plan_runs(eval_call *call, sk_error *error)
{
    for (guint i = 0; i < call->lineup->len; i++)
        if (!plan_run(call, call->lineup->pdata[i], error))
            return false;
    for (guint i = 0; i < call->lineup->len; i++)
        if (!can_write(call->lineup->pdata[i], error))
            return false;
    warn_of_readouts(call);
    const sk_readout *fitted = call->fitted_readout;
    return sk_set_verify(call->set, call->threads, error) &&
           (!fitted || !fitted->training || sk_set_verify(fitted->training, call->threads, error));
}

static sk_feed *feed_for(eval_call *call, const sk_set *set, int input_size)
{
    for (guint i = 0; i < call->feeds->len; i++) {
        sk_feed *known = call->feeds->pdata[i];
        if (known->set == set && known->input_size == input_size)
            return known;
    }
    sk_feed *feed = sk_feed_new(set, input_size, call->options->crop, call->threads);
    guint users = 0;
    for (guint i = 0; i < call->input_sizes->len; i++)
        users += g_array_index(call->input_sizes, int, i) == input_size;
    if (users > 1)
        sk_feed_keep(feed, call->options->output);
    g_ptr_array_add(call->feeds, feed);
    return feed;
}

static void announce(const eval_call *call, const sk_evaluation *evaluation, const char *folder)
{
    const sk_scores *scores = evaluation->scores;
    size_t stimuli = call->set->stimulus_count, correct = 0;
    for (size_t i = 0; i < stimuli; i++)
        correct += sk_response(scores, i, scores->steps - 1) == call->set->stimuli[i].category;
    if (evaluation->readout->classes->len)
        say(call, "%s: %zu of %zu correct (%.1f%%)%s, by the %s readout. Wrote %s", evaluation->observer, correct,
            stimuli, 100.0 * (double)correct / (double)stimuli, scores->steps > 1 ? " at the last step" : "",
            sk_readout_name(evaluation->readout->kind), folder);
    else
        say(call, "%s: logits of %zu stimuli. Wrote %s", evaluation->observer, stimuli, folder);
}

static bool run(eval_call *call, const sk_entrant *entrant, const sk_readout *readout, sk_error *error)
{
    g_autoptr(sk_network) network = open_network(call, entrant, error);
    if (!network || !sk_network_fill(network, call->threads, error))
        return false;
    if (readout->pooling ? readout->pooling->outputs != (size_t)network->classes
                         : readout->fold_count && !network->features)
        return sk_bad_input(error, "%s has changed since this command began. Run it again", entrant->weights);
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(entrant->folder, "run", error);
    g_autoptr(sk_activations) activations =
        outdir ? sk_activations_open(network, call->set->stimulus_count, outdir, error) : NULL;
    if (!activations)
        return false;
    const char *name = call->options->name ? call->options->name : network->model;
    g_autofree char *observer =
        g_strconcat(name, network->untrained && !strstr(name, SK_UNTRAINED) ? " " SK_UNTRAINED : "", NULL);
    static const sk_device onnx_runtime = {&sk_onnx_backend};
    sk_engine engine = {network, network->foreign ? &onnx_runtime : &call->device, call->threads};
    sk_scoring scoring = {&engine,
                          readout,
                          feed_for(call, call->set, network->input_size),
                          feed_for(call, readout->training ? readout->training : call->set, network->input_size),
                          activations,
                          observer};
    g_autoptr(sk_scores) scores = sk_score(&scoring, error);
    sk_evaluation evaluation = {call->options, observer, entrant->weights, &engine, readout, scores, activations};
    bool replaces = sk_outdir_is_ours(entrant->folder);
    if (!scores || !sk_run_write(&evaluation, outdir, error))
        return false;
    if (replaces)
        say(call, "Note: the earlier run in %s was replaced.", entrant->folder);
    announce(call, &evaluation, entrant->folder);
    return true;
}

bool sk_eval(const sk_eval_options *options, sk_error *error)
{
    g_auto(eval_call) call = {.options = options,
                              .threads = sk_thread_count(options->threads),
                              .readouts = g_ptr_array_new(),
                              .owned_readouts = g_ptr_array_new_with_free_func((GDestroyNotify)sk_readout_free),
                              .input_sizes = g_array_new(FALSE, FALSE, sizeof(int)),
                              .feeds = g_ptr_array_new_with_free_func((GDestroyNotify)sk_feed_free)};
    if (!check_name(options, error) || !check_preprocessing(options, error) || !choose_device(&call, error))
        return false;
    call.lineup = sk_lineup(options, error);
    call.set = call.lineup ? sk_set_open(options->set, error) : NULL;
    bool ok = call.set && check_time(&call, error) && plan_runs(&call, error);
    for (guint i = 0; ok && i < call.lineup->len; i++)
        ok = run(&call, call.lineup->pdata[i], call.readouts->pdata[i], error);
    return ok;
}
