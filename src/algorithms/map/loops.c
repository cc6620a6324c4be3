#include "algorithms/map/loops.h"

#include "algorithms/common/lanes.h"

static void mask(const void *data, size_t length, const key_test *test, uint32_t *out)
{
    const word *elements = data;
    keying how = keying_of(&test->order);
    word span = (word)test->span;
    uint32_t passed = !test->empty;
    ELEMENTWISE
    for (size_t i = 0; i < length; i++)
        out[i] = key_of(elements[i], how) <= span ? passed : 0;
}

/* Scattered loads wait on memory, which vectors do not hasten. */
static size_t gather(const void *data, size_t limit, const uint32_t *indices, size_t length,
                     void *out)
{
    size_t wrong = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t index = indices[i];
        if (index >= limit)
            wrong = i + 1;
        ((word *)out)[i] = index < limit ? ((const word *)data)[index] : 0;
    }
    return wrong;
}

DEFINE_LOOPS(map) = {mask, gather};
