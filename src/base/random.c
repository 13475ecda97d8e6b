#include "base/random.h"

#include <string.h>
#include <xxhash.h>

sk_random sk_random_child(sk_random parent, const char *name)
{
    return (sk_random){XXH3_64bits_withSeed(name, strlen(name), sk_random_next(&parent))};
}
