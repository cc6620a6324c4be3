/* The folder of the disk cache. Other processes change it at any moment, and none takes a lock. */
#include "base/clock.h"
#include "compile/cache/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

/* An unfinished file of this age was left by a process that was killed. */
enum { ABANDONED_SECONDS = 600, HASH_DIGITS = 16 };

typedef struct listed_file {
    char name[HASH_DIGITS + sizeof ".pipeline.XXXXXX"];
    uint64_t bytes;
    uint64_t used;
} listed_file;

typedef ARRAY(listed_file) listing;

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    (void)mkdir(path, S_IRWXU);
}

bool folder_is_private(char *folder, bool create)
{
    struct stat info;
    if (lstat(folder, &info) != 0) {
        if (!create)
            return false;
        make_folders(folder);
        if (lstat(folder, &info) != 0)
            return false;
    }
    if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid())
        return false;
    /* What others could have written to cannot be trusted; what they could only read can. */
    if (info.st_mode & (S_IWGRP | S_IWOTH))
        return false;
    return !(info.st_mode & (S_IRWXG | S_IRWXO)) || chmod(folder, info.st_mode & S_IRWXU) == 0;
}

static bool has_suffix(const char *name, const char *pattern)
{
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           fnmatch(pattern, name + HASH_DIGITS, 0) == 0;
}

static bool list_entries(DIR *folder, bool sweep, listing *files)
{
    for (const struct dirent *item; (item = readdir(folder));) {
        const char *name = item->d_name;
        bool finished = has_suffix(name, ".module") || has_suffix(name, ".pipeline");
        bool unfinished =
            has_suffix(name, ".module.??????") || has_suffix(name, ".pipeline.??????");
        struct stat info;
        if ((!finished && !unfinished) ||
            fstatat(dirfd(folder), name, &info, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(info.st_mode))
            continue;
        if (sweep && unfinished && time(NULL) - info.st_mtime > ABANDONED_SECONDS &&
            unlinkat(dirfd(folder), name, 0) == 0)
            continue;
        listed_file file = {
            .bytes = (uint64_t)info.st_size,
            .used = (uint64_t)info.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)info.st_mtim.tv_nsec,
        };
        memcpy(file.name, name, strnlen(name, sizeof file.name - 1));
        if (!array_push(files, file))
            return false;
    }
    return true;
}

static int newest_first(const void *a, const void *b)
{
    const listed_file *files[] = {a, b};
    return (files[0]->used < files[1]->used) - (files[0]->used > files[1]->used);
}

shoal_status folder_trim(char *folder, uint64_t bytes, uint64_t *count_left, uint64_t *bytes_left)
{
    *count_left = *bytes_left = 0;
    if (access(folder, F_OK) != 0)
        return SHOAL_OK;
    if (!folder_is_private(folder, false))
        return fail(SHOAL_ERROR_FILE,
                    "'%s' is not used, since it is not this user's private folder", folder);
    DIR *opened = opendir(folder);
    if (!opened)
        return fail(SHOAL_ERROR_FILE, "cannot open '%s': %m", folder);

    listing files = {0};
    shoal_status status =
        list_entries(opened, bytes != UINT64_MAX, &files) ? SHOAL_OK : fail_no_memory();
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, newest_first);
    uint64_t seen = 0;
    array_for_each (file, &files) {
        seen += file->bytes;
        if (seen > bytes || bytes == 0) {
            if (unlinkat(dirfd(opened), file->name, 0) == 0 || errno == ENOENT)
                continue;
            status = fail(SHOAL_ERROR_FILE, "cannot remove '%s/%s': %m", folder, file->name);
        }
        ++*count_left;
        *bytes_left += file->bytes;
    }
    array_free(&files);
    (void)closedir(opened);
    return status;
}
