#include "cli/commands.h"
#include "models/network.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *weights = cli_value(arguments, "weights"), *path = cli_value(arguments, "output");
    if (g_str_has_prefix(weights, SK_RANDOM_PREFIX))
        return sk_bad_input(error, "--weights takes a file or pretrained: in a file, %s would pass for trained weights",
                            weights);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return sk_bad_input(error, "%s is already there. Delete it, or choose another name", path);
    g_autoptr(sk_network) network = sk_network_load(arguments->operands[0], weights, NULL, error);
    return network && sk_network_write(network, path, error);
}

static const cli_option options[] = {
    {.name = "weights",
     .value = "FILE|pretrained",
     .help = "a .pth or safetensors file, or pretrained",
     .required = true},
    {.name = "output", .value = "FILE", .help = "the safetensors file to write", .required = true},
    {0}};

const cli_command cli_weights = {"weights", "MODEL", "Fetch or convert a checkpoint, as safetensors for PyTorch.", 1, 1,
                                 options,   run};
