/* Inputs, which are the same as the peers', and the threads that make and check them. */
#include "bench.h"

#include <pthread.h>
#include <unistd.h>

enum { MAX_THREADS = 64, MIN_PIECE = 1 << 16, MAX_COPIES = 512, ROTATED_BYTES = 128 << 20 };

typedef struct piece {
    range_function *part;
    const void *user;
    uint64_t first, end, total;
    pthread_t thread;
    bool threaded;
} piece;

static void *run_piece(void *argument)
{
    piece *p = argument;
    p->total = p->part(p->user, p->first, p->end);
    return NULL;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

uint64_t parallel_total(uint64_t length, range_function *part, const void *user)
{
    uint64_t cores = least((uint64_t)sysconf(_SC_NPROCESSORS_ONLN), MAX_THREADS);
    uint64_t count = least(length / MIN_PIECE + 1, cores), total = 0;
    piece pieces[MAX_THREADS];
    for (uint64_t i = 0; i < count; i++) {
        piece *p = &pieces[i];
        *p = (piece){part, user, length * i / count, length * (i + 1) / count};
        p->threaded = i + 1 < count && pthread_create(&p->thread, NULL, run_piece, p) == 0;
        if (!p->threaded)
            run_piece(p);
    }
    for (uint64_t i = 0; i < count; i++) {
        if (pieces[i].threaded)
            pthread_join(pieces[i].thread, NULL);
        total += pieces[i].total;
    }
    return total;
}

static uint64_t differs(const void *user, uint64_t first, uint64_t end)
{
    const char *const *pair = user;
    return memcmp(pair[0] + first, pair[1] + first, end - first) != 0;
}

bool same_bytes(const void *a, const void *b, uint64_t size)
{
    return parallel_total(size, differs, (const char *[]){a, b}) == 0;
}

static uint32_t mix(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

uint32_t noise(uint32_t i)
{
    return mix(mix(i + 1) + i);
}

typedef struct recipe {
    shoal_type type;
    input_pattern pattern;
    uint32_t step, mask;
    void *data;
} recipe;

static uint32_t pattern_word(const recipe *r, uint32_t i)
{
    switch (r->pattern) {
    case RANDOM:
        return noise(i);
    case RUNS:
        return noise(i / 8);
    case SKEWED:
        return noise(4 * i) & noise(4 * i + 1) & noise(4 * i + 2) & noise(4 * i + 3);
    case SORTED:
        return i * r->step;
    default:
        return 0x12345678;
    }
}

static uint64_t generate_part(const void *user, uint64_t first, uint64_t end)
{
    const recipe r = *(const recipe *)user;
    bool is_wide = shoal_type_size(r.type) == 8;
    for (uint64_t i = first; i < end; i++) {
        uint32_t word = pattern_word(&r, (uint32_t)i) & r.mask;
        uint64_t wide = is_wide ? (uint64_t)word << 32 | mix(word) : 0;
        if (r.type == SHOAL_F32)
            ((float *)r.data)[i] = (float)(int32_t)word * 0x1p-31F;
        else if (r.type == SHOAL_F64)
            ((double *)r.data)[i] = (double)(int64_t)wide * 0x1p-63;
        else if (is_wide)
            ((uint64_t *)r.data)[i] = wide;
        else
            ((uint32_t *)r.data)[i] = word;
    }
    return 0;
}

void *generate(shoal_type type, input_pattern of, uint64_t length, uint32_t mask)
{
    recipe r = {type, of, (uint32_t)(UINT32_MAX / length), mask,
                make_memory(length * shoal_type_size(type))};
    parallel_total(length, generate_part, &r);
    return r.data;
}

input make_input_from(job *j, shoal_type type, uint64_t length, const void *host)
{
    uint64_t size = shoal_type_size(type), stride = (length + 63) / 64 * 64;
    uint64_t copies = length ? least((ROTATED_BYTES - 1) / (stride * size) + 1, MAX_COPIES) : 1;
    shoal_view all = make_view(j, type, stride * copies, NULL);
    must(shoal_write(j->stream, all, host, length * size));
    for (uint64_t i = 1; i < copies; i++)
        must(shoal_copy(j->stream, shoal_slice(all, i * stride, length),
                        shoal_slice(all, 0, length)));
    wake_before_timing(j);
    return (input){host, all, length, stride, copies};
}

input make_input(job *j)
{
    return make_input_from(j, j->type, j->size, generate(j->type, j->pattern, j->size, UINT32_MAX));
}

input make_indices(job *j)
{
    uint32_t *indices = make_memory(j->size * sizeof *indices);
    for (uint64_t i = 0; i < j->size; i++)
        indices[i] = (uint32_t)i;
    return make_input_from(j, SHOAL_U32, j->size, indices);
}

shoal_view next_input(input *from)
{
    return shoal_slice(from->all, from->turn++ % from->copies * from->stride, from->length);
}

const uint32_t *make_offsets(const job *j, uint32_t *segments)
{
    uint32_t mean = j->mean_segment ? j->mean_segment : 256;
    *segments = j->size < mean ? 1 : (uint32_t)(j->size / mean);
    uint32_t *offsets = make_memory((*segments + 1ULL) * sizeof *offsets);
    for (uint32_t s = 1; s < *segments; s++)
        offsets[s] = s * mean + noise(s) % mean;
    offsets[*segments] = (uint32_t)j->size;
    return offsets;
}
