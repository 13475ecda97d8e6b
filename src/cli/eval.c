#include <stdio.h>

#include "backends/onnx/onnx.h"
#include "base/text.h"
#include "cli/commands.h"
#include "models/options.h"
#include "stimkiln/eval.h"

static bool read_channels(const cli_arguments *arguments, const char *name, double room[3], const double **values,
                          sk_error *error)
{
    g_auto(GStrv) parts = cli_list(arguments, name, true);
    guint count = parts ? g_strv_length(parts) : 0;
    for (guint channel = 0; count && channel < 3; channel++)
        if ((count != 1 && count != 3) || !sk_parse_number(parts[channel % count], &room[channel]))
            return sk_bad_input(error, "--%s takes one number, or three as R,G,B, not '%s'", name,
                                cli_value(arguments, name));
    *values = count ? room : NULL;
    return true;
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    g_auto(GStrv) models = cli_list(arguments, "model", true), weights = cli_list(arguments, "weights", false);
    g_auto(GStrv) classes = cli_list(arguments, "classes", true), features = cli_list(arguments, "features", true);
    double mean[3], sd[3];
    int seed = 0;
    sk_eval_options options = {.set = arguments->operands[0],
                               .output = cli_value(arguments, "output"),
                               .models = (const char *const *)models,
                               .weights = (const char *const *)weights,
                               .readout = cli_value(arguments, "readout"),
                               .classes = (const char *const *)classes,
                               .device = cli_value(arguments, "device"),
                               .precision = cli_value(arguments, "precision"),
                               .name = cli_value(arguments, "name"),
                               .seed = cli_value(arguments, "seed") ? &seed : NULL,
                               .threads = arguments->threads,
                               .schedule = cli_value(arguments, "schedule"),
                               .features = (const char *const *)features,
                               .messages = stderr};
    return cli_integer(arguments, "input-size", 1, SK_ONNX_LARGEST_SIDE, &options.input_size, error) &&
           cli_integer(arguments, "steps", 1, SK_MAX_STEPS, &options.steps, error) &&
           cli_integer(arguments, "mask-step", 1, SK_MAX_STEPS - 1, &options.mask_step, error) &&
           cli_integer(arguments, "seed", 0, G_MAXINT32, &seed, error) &&
           cli_positive(arguments, "crop", 1, &options.crop, error) &&
           cli_positive(arguments, "threshold", 1, &options.threshold, error) &&
           read_channels(arguments, "mean", mean, &options.mean, error) &&
           read_channels(arguments, "sd", sd, &options.sd, error) && sk_eval(&options, error);
}

static const cli_option options[] = {
    {.name = "model",
     .value = "MODEL",
     .help = "the network, such as resnet18 or FILE.onnx, or several with commas",
     .required = true,
     .repeatable = true},
    {.name = "weights",
     .value = "FILE|pretrained|random:SEED",
     .help = "a .pth or safetensors file, pretrained, random:SEED or random:FIRST-LAST; repeat the option for several",
     .repeatable = true},
    {.name = "output", .value = "RUN", .help = "the folder to write; several runs go inside it", .required = true},
    {.name = "readout",
     .value = "head|map:FILE|cv|fit:SET|none",
     .help = "how outputs become responses (default: head if its classes are the set's categories, else cv)"},
    {.name = "classes",
     .value = "A,B,...",
     .help = "what the head's outputs stand for, if the checkpoint does not say"},
    {.name = "steps", .value = "N", .help = "run a recurrent network for N steps, and respond at every one"},
    {.name = "schedule",
     .value = "default|sweep",
     .help = "with sweep, each area reads the one below at the same step"},
    {.name = "mask-step", .value = "STEP", .help = "show one of the set's masks from this step on, counting from 0"},
    {.name = "threshold",
     .value = "P",
     .help = "record the first step at which confidence reaches P, as reaction time"},
    {.name = "features", .value = "LAYER,...", .help = "save these layers' activations", .repeatable = true},
    {.name = "input-size", .value = "PIXELS", .help = "for an ONNX model that takes any size"},
    {.name = "crop",
     .value = "SHARE",
     .help = "show only the centre: 0.875 is 224 of 256 (default: the whole stimulus)"},
    {.name = "mean",
     .value = "R,G,B",
     .help = "with --sd, the input that the weights expect: (byte / 255 - mean) / sd"},
    {.name = "sd", .value = "R,G,B", .help = "(default for both: the checkpoint's, else ImageNet's)"},
    {.name = "device", .value = "auto|cpu|cuda", .help = "where to compute (default: auto, a GPU if one can be used)"},
    {.name = "precision",
     .value = "fp32|tf32|fp16",
     .help = "on a GPU, tf32 and fp16 are faster and rougher (default: fp32)"},
    CLI_THREADS_OPTION,
    {.name = "name", .value = "OBSERVER", .help = "what tables and figures call this run (default: the model)"},
    {.name = "seed", .value = "N", .help = "the seed that a file was trained with; report pools an observer's seeds"},
    {0}};

const cli_command cli_eval = {"eval", "SET", "Run networks over a set and record their responses.", 1, 1, options, run};
