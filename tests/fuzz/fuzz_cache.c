/* Entries of the disk cache: one that is whole gives back its value, and one that is not is a miss.
 * The input is the key and the value, and also says how to damage the file. It needs no seeds. */
#include "base/file.h"
#include "compile/cache/cache.h"
#include "fuzz.h"

#include <glob.h>
#include <unistd.h>

static char root[] = "/tmp/shoal-fuzz-XXXXXX";
static text folder;

static void remove_folders(void)
{
    (void)rmdir(folder.items);
    (void)rmdir(root);
}

static void use_new_folder(void)
{
    EXPECT(mkdtemp(root) && shoal_cache_configure(&(shoal_cache_desc){.folder = root}) == SHOAL_OK);
    cache_disk_folder(&folder);
    EXPECT(folder.count && atexit(remove_folders) == 0);
}

static bool equal(const text *a, const text *b)
{
    return a->count == b->count && memcmp(a->items, b->items, a->count) == 0;
}

/* Each four bytes are a place, a way to damage it and a byte. Gives whether anything changed. */
static bool damage(const char *path, const uint8_t *steps, size_t size)
{
    text whole = {0}, file = {0};
    EXPECT(file_read(path, SIZE_MAX / 2, &whole) == SHOAL_OK);
    text_append(&file, whole.items, whole.count);
    for (size_t i = 0; i + 4 <= size && file.count; i += 4) {
        size_t at = (size_t)(steps[i] << 8 | steps[i + 1]) % file.count;
        if (steps[i + 2] == 0)
            file.count = at;
        else if (steps[i + 2] == 1)
            text_append(&file, &steps[i + 3], 1);
        else
            file.items[at] = (char)steps[i + 3];
    }
    FILE *out = fopen(path, "r+");
    EXPECT(out && ftruncate(fileno(out), (off_t)file.count) == 0);
    EXPECT(fwrite(file.items, 1, file.count, out) == file.count && fclose(out) == 0);
    bool changed = !equal(&file, &whole);
    text_free(&whole);
    text_free(&file);
    return changed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!folder.count)
        use_new_folder();
    text key = {0}, value = {0}, loaded = {0}, pattern = {0};
    text_append(&key, data, size / 2);
    text_append(&value, data + size / 2, size - size / 2);
    disk_store(DISK_MODULE, &key, &value);
    EXPECT(disk_load(DISK_MODULE, &key, &loaded) && equal(&loaded, &value));
    text_free(&loaded);

    glob_t found;
    text_printf(&pattern, "%s/*", folder.items);
    EXPECT(glob(pattern.items, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    bool changed = damage(found.gl_pathv[0], data, size);
    EXPECT(disk_load(DISK_MODULE, &key, &loaded) == !changed);
    EXPECT(unlink(found.gl_pathv[0]) == 0);
    globfree(&found);
    text_free(&pattern);
    text_free(&loaded);
    text_free(&value);
    text_free(&key);
    return 0;
}
