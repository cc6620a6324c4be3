#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool map_file(int file, size_t size, bytes *contents)
{
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED)
        return false;
    adopt(data, size);
    *contents = (bytes){data, size};
    return true;
}

static bool read_to_end(int file, bytes *contents)
{
    *contents = (bytes){0};
    for (size_t capacity = 0;;) {
        if (contents->size == capacity) {
            capacity = capacity ? 2 * capacity : 1 << 16;
            void *larger = allocate(capacity, 1);
            contents->data =
                contents->size ? memcpy(larger, contents->data, contents->size) : larger;
        }
        ssize_t count = read(file, contents->data + contents->size, capacity - contents->size);
        if (count <= 0)
            return count == 0;
        contents->size += (size_t)count;
    }
}

bool read_file(const char *path, bytes *contents)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool done = file >= 0 && fstat(file, &status) == 0;
    if (done && S_ISREG(status.st_mode) && status.st_size > 0)
        done = map_file(file, (size_t)status.st_size, contents);
    else if (done)
        done = read_to_end(file, contents);
    if (!done)
        print_error(path, "cannot read: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return done;
}

/* A file that is written beside its target and then renamed over it. */
typedef struct draft {
    char *volatile path; /* NULL unless it exists. */
    const char *target;
} draft;

static draft *volatile drafts;
static volatile size_t draft_count;

static void remove_drafts(void)
{
    for (size_t i = 0; i < draft_count; i++)
        if (drafts[i].path)
            unlink(drafts[i].path);
    draft_count = 0;
}

static void on_interrupt(int number)
{
    remove_drafts();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_drafts_on_interrupt(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (signal(numbers[i], on_interrupt) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

static const char *folder_of(const char *path)
{
    return formatted("%.*s.", (int)(basename(path) - path), path);
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* A pipe or a device is written where it is. A link is followed, and a file keeps its mode. */
static int open_output(const char *path, draft *d)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    if (!exists && errno != ENOENT)
        return -1;
    d->target = path;
    if (exists) {
        char *resolved = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
        if (!resolved)
            return -1;
        adopt(resolved, 0);
        d->target = resolved;
    }

    char *name = formatted("%s/.shoal-XXXXXX", folder_of(d->target));
    int file = mkostemp(name, O_CLOEXEC);
    if (file >= 0) {
        d->path = name;
        /* Some file systems have no modes. */
        (void)fchmod(file, exists ? old.st_mode & 0777 : new_file_mode());
    }
    return file;
}

static bool write_all(int file, bytes part)
{
    for (uint64_t done = 0; done < part.size;) {
        ssize_t count = write(file, part.data + done, part.size - done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool write_draft(const output *out, draft *d)
{
    int file = open_output(out->path, d);
    bool done = file >= 0 && write_all(file, out->parts[0]) && write_all(file, out->parts[1]);
    int cause = errno;
    if (file >= 0 && close(file) != 0 && done) {
        done = false;
        cause = errno;
    }
    return done || fail(out->path, "cannot write: %s", strerror(cause));
}

static bool have_one_target(const char *a, const char *b)
{
    return is_same_file(a, b) ||
           (strcmp(basename(a), basename(b)) == 0 && is_same_file(folder_of(a), folder_of(b)));
}

bool write_files(const output *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (have_one_target(outputs[earlier].path, outputs[i].path))
                return fail(outputs[i].path, "two outputs name this file");

    drafts = allocate(count, sizeof *drafts);
    draft_count = count;
    remove_drafts_on_interrupt();
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = write_draft(&outputs[i], &drafts[i]);
    for (size_t i = 0; done && i < count; i++) {
        if (drafts[i].path && rename(drafts[i].path, drafts[i].target) != 0)
            done = fail(outputs[i].path, "cannot write: %s", strerror(errno));
        else
            drafts[i].path = NULL;
    }
    remove_drafts();
    return done;
}
