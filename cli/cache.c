/* shoal cache: the disk cache of compiled kernels. */
#include "cli.h"

bool command_cache(const options *parsed)
{
    const char *action = parsed->operands.items[0];
    if (strcmp(action, "clear") == 0)
        return succeeded(shoal_cache_clear_disk());
    if (strcmp(action, "info") != 0)
        usage_error("cache takes info or clear, not '%s'", action);

    shoal_cache_info info;
    if (!succeeded(shoal_cache_get_info(&info)))
        return false;
    printf("folder: %s\n", *info.folder ? info.folder : "none; the disk cache is off");
    printf("entries: %" PRIu64 "\n", info.disk_entries);
    printf("bytes: %" PRIu64 "\n", info.disk_bytes);
    printf("limit: %" PRIu64 "\n", info.disk_limit);
    return true;
}
