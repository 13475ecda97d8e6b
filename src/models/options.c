#include "models/options.h"

#include "base/text.h"

static const char *const SCHEDULE_NAMES[SK_SCHEDULE_COUNT] = {"default", "sweep"};

const char *sk_schedule_name(sk_schedule schedule)
{
    return SCHEDULE_NAMES[schedule];
}

bool sk_schedule_parse(const char *name, sk_schedule *schedule, sk_error *error)
{
    int found = sk_find_name(SCHEDULE_NAMES, SK_SCHEDULE_COUNT, name);
    if (found < 0)
        return sk_bad_input(error, "--schedule takes default or sweep, not '%s'", name);
    *schedule = (sk_schedule)found;
    return true;
}
