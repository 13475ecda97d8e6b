/* The targets without libFuzzer: each seed, and a fixed series of damaged copies of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "fuzz.h"

static const char *const awkward_texts[] = {
    "0",     "-1",  "65536",  "2147483648", "4294967296", "18446744073709551615",
    "1e308", "nan", "1e-320", "null",       "\"",         "\n",
    ",",     "[]",  "{}",     "../",        "\xff"};

static guint pick(GRand *random, size_t count)
{
    return count ? g_rand_int_range(random, 0, count) : 0;
}

/* Replaces the next word or number. */
static void replace_word(GString *input, size_t at, const char *by)
{
    while (at < input->len && !g_ascii_isalnum(input->str[at]))
        at++;
    size_t end = at;
    while (g_ascii_isalnum(input->str[end]))
        end++;
    g_string_insert(g_string_erase(input, at, end - at), at, by);
}

static void damage(GString *input, GRand *random)
{
    size_t at = pick(random, input->len), length = pick(random, MIN(input->len - at, 64) + 1);
    switch (pick(random, 8)) {
    case 0:
        g_string_truncate(input, at);
        break;
    case 1:
        g_string_erase(input, at, length);
        break;
    case 2:
        g_string_insert_len(input, pick(random, input->len), input->str + at, length);
        break;
    case 3:
        memset(input->str + at, 0xff, MIN(length, 4));
        break;
    case 4:
        input->str[at] ^= length ? 1 << pick(random, 8) : 0;
        break;
    default:
        replace_word(input, at, awkward_texts[pick(random, G_N_ELEMENTS(awkward_texts))]);
    }
}

/* A seed named bad-* once showed a fault, and must be refused. Every other seed must be accepted. */
static void try_seed(const char *folder, const char *name, int copies)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *seed = NULL;
    size_t size;
    fuzz_require(g_file_get_contents(path, &seed, &size, NULL));
    if (fuzz_checked((uint8_t *)seed, size) == g_str_has_prefix(name, "bad-"))
        g_error("%s was wrongly accepted or refused", path);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    while (copies--) {
        g_autoptr(GString) input = g_string_new_len(seed, size);
        for (guint faults = 1 + pick(random, 3); faults--;)
            damage(input, random);
        fuzz_file("last-input", input->str, input->len); /* which a crash leaves behind */
        g_autofree uint8_t *exact = g_memdup2(input->str, MAX(input->len, 1));
        fuzz_checked(exact, input->len);
    }
}

int main(int argc, char **argv)
{
    sk_error error = {0};
    g_autoptr(GPtrArray) seeds = argc == 3 ? sk_folder_files(argv[1], &error) : NULL;
    if (!seeds || !seeds->len)
        g_error("usage: %s FOLDER_OF_SEEDS COPIES. %s", argv[0], error.message);
    int copies = (int)strtol(argv[2], NULL, 10) / seeds->len;
    for (guint i = 0; i < seeds->len; i++)
        try_seed(argv[1], seeds->pdata[i], copies);
    printf("%s: %u seeds and %u damaged copies hold\n", argv[1], seeds->len, copies * seeds->len);
}
