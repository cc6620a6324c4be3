/* shoal cache: the disk cache of compiled kernels. */
#include "cli.h"

#include <errno.h>
#include <unistd.h>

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
    /* The library takes a folder that cannot be made for an empty one. */
    if (*info.folder && access(info.folder, F_OK) != 0 && errno != ENOENT)
        return fail(info.folder, "cannot hold the cache: %s", strerror(errno));
    printf("folder: %s\n", *info.folder ? info.folder : "none; the disk cache is off");
    printf("entries: %" PRIu64 "\n", info.disk_entries);
    printf("bytes: %" PRIu64 "\n", info.disk_bytes);
    printf("limit: %" PRIu64 "\n", info.disk_limit);
    return true;
}
