/* What the commands neural, i1 and challenge share. */
#ifndef SK_CLI_NEURAL_OPTIONS_H
#define SK_CLI_NEURAL_OPTIONS_H

#include "cli/command.h"
#include "stimkiln/neural.h"

/* clang-format off */
#define CLI_READOUT_OPTIONS \
    {.name = "columns", .value = "FIELD=COLUMN,...", .repeatable = true, \
     .help = "what the two-choice trials call a field, such as response=key"}, \
    {.name = "layer", .value = "LAYER,...", .repeatable = true, \
     .help = "use only these saved layers; the first run's last one decides the groups"}, \
    {.name = "step", .value = "N", .help = "the step at which it does (default: its last)"}, \
    {.name = "unbalanced", .help = "keep every image that meets a threshold, without pairing on the primates' I1"}, \
    {.name = "folds", .value = "N", .help = "of the cross-validation (default: 4)"}, \
    {.name = "fold-by-image", .help = "let views of one object train each other's decoders, as the paper does"}, \
    {.name = "cost", .value = "C", .help = "of a margin's violation, for the SVMs (default: tuned on the training images)"}, \
    {.name = "components", .value = "N", .help = "the principal components of a layer to keep (default: 1000)"}, \
    {.name = "seed", .value = "N", .help = "for folds, splits and the bootstrap (default: 0)"}, \
    CLI_THREADS_OPTION
#define CLI_GROUPS_OPTION \
    {.name = "groups", .value = "SET|TABLE.csv", .help = "take the challenge and control images from here"}
#define CLI_LEVEL_OPTION \
    {.name = "level", .value = "DPRIME", .help = "the I1 that counts as solved (default: the primates', else up to 2.45)"}
/* clang-format on */

/* Adds the options that are given to `options`, and calls `work`. */
SK_MUST_USE bool cli_neural_call(const cli_arguments *arguments, sk_neural_options options,
                                 bool (*work)(const sk_neural_options *, sk_error *), sk_error *error);

#endif
