/* Entries of the disk cache. A file is named by the hash of its key, and holds a checksum of the
 * rest, the build's identity, the whole key and the value. It is written under another name and
 * renamed into place. Nothing is flushed: what a power cut damages fails its checksum. */
#include "base/file.h"
#include "base/hash.h"
#include "compile/cache/cache.h"
#include "compile/record.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A trim leaves this fraction of the bound free, and the next comes when that much is written. */
enum { HEADROOM_FRACTION = 16 };

typedef struct entry {
    text folder;
    text path;
    text head; /* What the file starts with, its checksum still zero. */
    uint64_t limit;
} entry;

static bool entry_open(entry *e, disk_level level, const text *key, bool create)
{
    e->limit = cache_disk_folder(&e->folder);
    if (key->failed || !e->folder.count || !folder_is_private(e->folder.items, create))
        return false;
    record_put_number(&e->head, 0);
    put_build_identity(&e->head);
    record_put_bytes(&e->head, key->items, key->count);
    text_printf(&e->path, "%s/%016" PRIx64 ".%s", e->folder.items,
                hash_bytes(e->head.items, e->head.count, 0),
                level == DISK_MODULE ? "module" : "pipeline");
    return !e->head.failed && !e->path.failed;
}

static void entry_close(entry *e)
{
    text_free(&e->folder);
    text_free(&e->path);
    text_free(&e->head);
}

static uint64_t checksum(const text *file)
{
    return hash_bytes(file->items + sizeof(uint64_t), file->count - sizeof(uint64_t), 0);
}

/* The file's time is that of its last use. The kernel's own "now" is too coarse to order by. */
static void mark_used(const char *path)
{
    struct timespec now[2];
    (void)clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    (void)utimensat(AT_FDCWD, path, now, AT_SYMLINK_NOFOLLOW);
}

static bool is_intact(const text *file, const text *head)
{
    const size_t skip = sizeof(uint64_t);
    record_reader reader = record_open(file);
    return file->count >= head->count &&
           memcmp(file->items + skip, head->items + skip, head->count - skip) == 0 &&
           record_get_number(&reader) == checksum(file);
}

bool disk_load(disk_level level, const text *key, text *value)
{
    entry e = {0};
    saved_error before = error_save(SHOAL_ERROR_FILE);
    bool hit = entry_open(&e, level, key, false) &&
               file_read(e.path.items, e.limit, value) == SHOAL_OK && is_intact(value, &e.head);
    if (hit) {
        value->count -= e.head.count;
        memmove(value->items, value->items + e.head.count, value->count + 1);
        mark_used(e.path.items);
        cache_count(level == DISK_MODULE ? CACHE_MODULE_LOADS : CACHE_PIPELINE_LOADS);
    } else {
        text_free(value);
        (void)error_raise(&before); /* A miss is no failure of the caller's. */
    }
    error_discard(&before);
    entry_close(&e);
    return hit;
}

static bool write_file(const char *path, const text *contents)
{
    /* Writing past this limit would raise a signal that ends the process. */
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) != 0 || contents->count > most.rlim_cur)
        return false;

    text unfinished = {0};
    text_printf(&unfinished, "%s.XXXXXX", path);
    int file = unfinished.failed ? -1 : mkostemp(unfinished.items, O_CLOEXEC);
    bool written = false;
    if (file >= 0) {
        written = write(file, contents->items, contents->count) == (ssize_t)contents->count;
        written = close(file) == 0 && written && rename(unfinished.items, path) == 0;
        if (!written)
            (void)unlink(unfinished.items);
    }
    text_free(&unfinished);
    return written;
}

/* Listing the folder takes a while, so a process does it at its first store and then seldom. */
static void keep_within_bound(entry *e, uint64_t added)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t trimmed; /* A hash of the folder and bound that `room` is about. */
    static uint64_t room;

    uint64_t place = hash_bytes(e->folder.items, e->folder.count, e->limit);
    uint64_t headroom = e->limit / HEADROOM_FRACTION;
    pthread_mutex_lock(&lock);
    bool due = place != trimmed || added > room;
    trimmed = place;
    room = due ? headroom : room - added;
    pthread_mutex_unlock(&lock);

    uint64_t count;
    uint64_t bytes;
    if (due)
        (void)folder_trim(e->folder.items, e->limit - headroom, &count, &bytes);
}

void disk_store(disk_level level, const text *key, const text *value)
{
    entry e = {0};
    text *file = &e.head;
    if (!value->failed && entry_open(&e, level, key, true)) {
        text_append(file, value->items, value->count);
        memcpy(file->items, &(uint64_t){checksum(file)}, sizeof(uint64_t));
        if (!file->failed && file->count <= e.limit - e.limit / HEADROOM_FRACTION &&
            write_file(e.path.items, file)) {
            mark_used(e.path.items);
            keep_within_bound(&e, file->count);
        }
    }
    entry_close(&e);
}
