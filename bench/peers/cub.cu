// Shoal's benchmark rows under CUB. bench/README.md defines the arguments, works and inputs.
//
//     nvcc -O3 -std=c++17 --extended-lambda -arch=native cub.cu -o bench-cub

#include <cub/cub.cuh>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fnmatch.h>
#include <functional>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

using u32 = uint32_t;
using u64 = unsigned long long;

#define CUDA(call) require_success((call), #call)

static void require_success(cudaError_t error, const char *call)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "bench-cub: %s: %s\n", call, cudaGetErrorString(error));
    exit(1);
}

// Device memory, filled with a pattern that is no work's result.
template <class T> struct Array {
    T *data = nullptr;

    explicit Array(size_t length)
    {
        size_t bytes = std::max<size_t>(length, 1) * sizeof(T);
        CUDA(cudaMalloc(&data, bytes));
        CUDA(cudaMemset(data, 0xa5, bytes));
    }
    Array(const Array &) = delete;
    ~Array()
    {
        cudaFree(data);
    }
    T first() const
    {
        T value;
        CUDA(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }
};

// Inputs and checks are plain kernels, so that no result is checked by the library that made it.

constexpr int GRID = 1024, BLOCK = 256;

template <class F> __global__ void for_each_kernel(u32 n, F body)
{
    for (u32 i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += GRID * BLOCK)
        body(i);
}

template <class F> void for_each(u32 n, F body)
{
    for_each_kernel<<<GRID, BLOCK>>>(n, body);
    CUDA(cudaGetLastError());
}

template <class S, class F> __global__ void total_kernel(u32 n, F term, S *result)
{
    S sum = 0;
    for (u32 i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += GRID * BLOCK)
        sum += term(i);
    if (sum != 0)
        atomicAdd(result, sum);
}

// The sum of term(i) over i < n.
template <class S = u64, class F> S total(u32 n, F term)
{
    static Array<S> result(1);
    CUDA(cudaMemset(result.data, 0, sizeof(S)));
    total_kernel<<<GRID, BLOCK>>>(n, term, result.data);
    CUDA(cudaGetLastError());
    return result.first();
}

enum Pattern { RANDOM, RUNS, SKEWED, SORTED, CONSTANT };

__device__ u32 mix(u32 x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

__device__ u32 noise(u32 i)
{
    return mix(mix(i + 1) + i);
}

__device__ u32 pattern_word(Pattern pattern, u32 i, u32 n)
{
    switch (pattern) {
    case RANDOM:
        return noise(i);
    case RUNS:
        return noise(i / 8);
    case SKEWED:
        return noise(4 * i) & noise(4 * i + 1) & noise(4 * i + 2) & noise(4 * i + 3);
    case SORTED:
        return i * (UINT32_MAX / n);
    default:
        return 0x12345678u;
    }
}

template <class T> __device__ T element(u32 word)
{
    u64 wide = (u64)word << 32 | mix(word);
    if constexpr (std::is_same_v<T, float>)
        return (float)(int32_t)word * 0x1p-31f;
    else if constexpr (std::is_same_v<T, double>)
        return (double)(long long)wide * 0x1p-63;
    else
        return sizeof(T) == 8 ? (T)wide : (T)word;
}

template <class T> __device__ u64 digest(T value, u64 salt = 0)
{
    u64 x = 0;
    memcpy(&x, &value, sizeof value);
    x = (x + salt + 1) * 0x9e3779b97f4a7c15ull;
    return (x ^ x >> 32) * 0xd6e8feb86659fd93ull;
}

// One work at one size.
struct Job {
    u32 n;
    Pattern pattern;
};

// Equal copies of an input, used in turn, so that a call never finds its input in the L2 cache.
template <class T> struct Input {
    static constexpr size_t ROTATED_BYTES = 128 << 20, MAX_COPIES = 512;
    size_t stride, copies, turn = 0;
    Array<T> array;

    explicit Input(size_t n)
        : stride((n + 63) / 64 * 64),
          copies(std::min((ROTATED_BYTES - 1) / (stride * sizeof(T)) + 1, MAX_COPIES)),
          array(stride * copies)
    {
    }
    template <class F> const T *fill(F value)
    {
        T *data = array.data;
        u32 period = (u32)stride;
        for_each((u32)(stride * copies), [=] __device__(u32 i) { data[i] = value(i % period); });
        return data;
    }
    const T *generate(const Job &job, u32 mask = UINT32_MAX)
    {
        return fill([=] __device__(u32 i) -> T {
            return element<T>(pattern_word(job.pattern, i, job.n) & mask);
        });
    }
    const T *next()
    {
        return array.data + turn++ % copies * stride;
    }
};

struct Row {
    int calls;
    std::vector<double> times;
};

static double budget_us = 30e3;
static std::vector<Row> rows; // Of the job in hand; printed once its result has been checked.

static Row sample(int calls, size_t least, const std::function<void()> &call)
{
    using clock = std::chrono::steady_clock;
    Row row = {calls, {}};
    for (double spent = 0; row.times.size() < least || spent < budget_us;) {
        auto start = clock::now();
        for (int i = 0; i < calls; i++)
            call();
        CUDA(cudaStreamSynchronize(0));
        double us = std::chrono::duration<double, std::micro>(clock::now() - start).count();
        row.times.push_back(us / calls);
        spent += us;
    }
    std::sort(row.times.begin(), row.times.end());
    return row;
}

static void measure(const std::function<void()> &call)
{
    call();
    CUDA(cudaStreamSynchronize(0));
    rows.push_back(sample(1, 3, call));
    if (rows.back().times.front() < budget_us)
        rows.push_back(sample(100, 1, call));
}

// Measures a CUB call, with the scratch that it asks for allocated beforehand.
static void measure_cub(const std::function<cudaError_t(void *, size_t &)> &call)
{
    size_t bytes = 0;
    CUDA(call(nullptr, bytes));
    Array<char> scratch(bytes);
    measure([&] { CUDA(call(scratch.data, bytes)); });
}

template <class T> bool same_elements(const T *a, const T *b, u32 n)
{
    return total(n, [=] __device__(u32 i) { return digest(a[i]) - digest(b[i]); }) == 0;
}

// Whether `out` is the kept elements of `in`, in order: both have the same pairs of neighbours.
template <class T, class Keep>
bool is_selection(const T *in, u32 n, const T *out, u32 count, Keep keep)
{
    if (total(n, [=] __device__(u32 i) { return keep(i) ? 1u : 0u; }) != count)
        return false;
    Array<u32> last_kept(1);
    u32 *last = last_kept.data;
    CUDA(cudaMemset(last, 0, sizeof *last));
    for_each(n, [=] __device__(u32 i) {
        if (keep(n - 1 - i) && n - 1 - i > *last)
            atomicMax(last, n - 1 - i);
    });
    u64 expected = total(n, [=] __device__(u32 i) -> u64 {
        if (!keep(i))
            return 0;
        u32 next = i + 1;
        while (next <= *last && !keep(next))
            next++;
        return digest(in[i], next <= *last ? digest(in[next]) : 0);
    });
    return expected == total(count, [=] __device__(u32 i) {
               return digest(out[i], i + 1 < count ? digest(out[i + 1]) : 0);
           });
}

template <class T> struct InLowerHalf {
    __host__ __device__ bool operator()(T value) const
    {
        if constexpr (std::is_floating_point_v<T>)
            return value < 0;
        else
            return value < (T)1 << (8 * sizeof(T) - 1);
    }
};

// Sums of n floats in [-1, 1) wander as far as sqrt(n), and their rounding errors with them.
template <class T> double tolerance(u32 n)
{
    return (sizeof(T) == 4 ? 5e-5 : 1e-11) * std::sqrt((double)n);
}

bool copy(Job job)
{
    Input<u32> input(job.n);
    Array<u32> output(job.n);
    const u32 *in = input.generate(job), *out = output.data;
    measure([&] {
        CUDA(cudaMemcpyAsync(output.data, input.next(), job.n * sizeof(u32),
                             cudaMemcpyDeviceToDevice));
    });
    return total(job.n, [=] __device__(u32 i) { return out[i] != in[i]; }) == 0;
}

template <class T> bool sum(Job job)
{
    Input<T> input(job.n);
    Array<T> result(1);
    const T *in = input.generate(job);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, input.next(), result.data, job.n);
    });
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, u64>;
    Wide expected = total<Wide>(job.n, [=] __device__(u32 i) { return in[i]; });
    if constexpr (std::is_floating_point_v<T>)
        return std::abs(result.first() - expected) <= tolerance<T>(job.n);
    else
        return result.first() == (T)expected;
}

template <class T> bool argmin(Job job)
{
    Input<T> input(job.n);
    Array<T> value(1);
    Array<int64_t> index(1);
    const T *in = input.generate(job);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::ArgMin(scratch, bytes, input.next(), value.data, index.data,
                                         (int64_t)job.n);
    });
    T least = value.first();
    u64 at = index.first();
    return at < job.n &&
           total(job.n, [=] __device__(u32 i) {
               return i == at ? in[i] != least : i < at ? in[i] <= least : in[i] < least;
           }) == 0;
}

template <class T> bool scan(Job job)
{
    Input<T> input(job.n);
    Array<T> output(job.n);
    const T *in = input.generate(job), *out = output.data;
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, input.next(), output.data, job.n);
    });
    double limit = std::is_floating_point_v<T> ? tolerance<T>(job.n) : 0;
    return total(job.n, [=] __device__(u32 i) {
               T error = out[i] - (i ? out[i - 1] : 0) - in[i];
               return !(fabs((double)error) <= limit);
           }) == 0;
}

template <class T> bool is_lower_half(const T *in, u32 n, const T *out, u32 count)
{
    return is_selection(in, n, out, count,
                        [=] __device__(u32 i) { return InLowerHalf<T>()(in[i]); });
}

template <class T> bool select_if(Job job)
{
    Input<T> input(job.n);
    Array<T> output(job.n);
    Array<u32> count(1);
    const T *in = input.generate(job);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, input.next(), output.data, count.data, job.n,
                                     InLowerHalf<T>());
    });
    return is_lower_half(in, job.n, output.data, count.first());
}

bool select_mask(Job job)
{
    Input<u32> input(job.n), mask(job.n);
    Array<u32> output(job.n), count(1);
    const u32 *in = input.generate(job);
    mask.fill([=] __device__(u32 i) -> u32 { return InLowerHalf<u32>()(in[i]); });
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::Flagged(scratch, bytes, input.next(), mask.next(), output.data,
                                          count.data, job.n);
    });
    return is_lower_half(in, job.n, output.data, count.first());
}

bool partition(Job job)
{
    Input<u32> input(job.n);
    Array<u32> output(job.n), count(1);
    const u32 *in = input.generate(job);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DevicePartition::If(scratch, bytes, input.next(), output.data, count.data,
                                        (int)job.n, InLowerHalf<u32>());
    });
    return is_lower_half(in, job.n, output.data, count.first()) &&
           same_elements(in, output.data, job.n);
}

bool is_run_heads(const u32 *in, u32 n, const u32 *out, u32 count)
{
    return is_selection(in, n, out, count,
                        [=] __device__(u32 i) { return i == 0 || in[i] != in[i - 1]; });
}

bool unique(Job job)
{
    Input<u32> input(job.n);
    Array<u32> output(job.n), count(1);
    const u32 *in = input.generate(job);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::Unique(scratch, bytes, input.next(), output.data, count.data,
                                         job.n);
    });
    return is_run_heads(in, job.n, output.data, count.first());
}

bool run_length(Job job)
{
    Input<u32> input(job.n);
    Array<u32> run_values(job.n), run_lengths(job.n), count(1);
    const u32 *in = input.generate(job), *values = run_values.data, *lengths = run_lengths.data;
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceRunLengthEncode::Encode(scratch, bytes, input.next(), run_values.data,
                                                  run_lengths.data, count.data, (int)job.n);
    });
    return is_run_heads(in, job.n, values, count.first()) &&
           total(count.first(), [=] __device__(u32 i) { return digest(values[i]) * lengths[i]; }) ==
               total(job.n, [=] __device__(u32 i) { return digest(in[i]); });
}

template <u32 BINS> bool histogram(Job job)
{
    Input<u32> input(job.n);
    Array<u32> output(BINS);
    const u32 *in = input.generate(job, BINS - 1), *counts = output.data;
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, input.next(), output.data,
                                                   (int)BINS + 1, 0u, BINS, (int)job.n);
    });
    return total(BINS, [=] __device__(u32 bin) { return digest(bin) * counts[bin]; }) ==
           total(job.n, [=] __device__(u32 i) { return digest(in[i]); });
}

template <class T> bool sort(Job job)
{
    Input<T> input(job.n);
    Array<T> output(job.n);
    const T *in = input.generate(job), *out = output.data;
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, input.next(), output.data, job.n);
    });
    return same_elements(in, out, job.n) &&
           total(job.n - 1, [=] __device__(u32 i) { return out[i] > out[i + 1]; }) == 0;
}

template <class T> bool sort_pairs(Job job)
{
    Input<T> input(job.n);
    Input<u32> indices(job.n);
    Array<T> sorted_keys(job.n);
    Array<u32> sorted_values(job.n);
    const T *in = input.generate(job), *keys = sorted_keys.data;
    const u32 *values = sorted_values.data;
    indices.fill([] __device__(u32 i) -> u32 { return i; });
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, input.next(), sorted_keys.data,
                                               indices.next(), sorted_values.data, job.n);
    });
    return total(job.n, [=] __device__(u32 i) {
               bool ordered = i == 0 || keys[i - 1] < keys[i] ||
                              (keys[i - 1] == keys[i] && values[i - 1] < values[i]);
               return !ordered || values[i] >= job.n || in[values[i]] != keys[i];
           }) == 0;
}

constexpr u32 MEAN_SEGMENT = 256;

static u32 segment_count(u32 n)
{
    return std::max(n / MEAN_SEGMENT, 1u);
}

const int *fill_offsets(const Array<int> &array, u32 n)
{
    int *offsets = array.data;
    u32 segments = segment_count(n);
    for_each(segments + 1, [=] __device__(u32 s) {
        offsets[s] = s == 0 ? 0 : s == segments ? n : s * MEAN_SEGMENT + noise(s) % MEAN_SEGMENT;
    });
    return offsets;
}

bool segmented_sum(Job job)
{
    u32 segments = segment_count(job.n);
    Input<u32> input(job.n);
    Array<int> bounds(segments + 1);
    Array<u32> output(segments);
    const u32 *in = input.generate(job), *sums = output.data;
    const int *offsets = fill_offsets(bounds, job.n);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceSegmentedReduce::Sum(scratch, bytes, input.next(), output.data,
                                               (int)segments, offsets, offsets + 1);
    });
    return total(segments, [=] __device__(u32 s) {
               u32 expected = 0;
               for (int i = offsets[s]; i < offsets[s + 1]; i++)
                   expected += in[i];
               return sums[s] != expected;
           }) == 0;
}

bool segmented_sort(Job job)
{
    u32 segments = segment_count(job.n);
    Input<u32> input(job.n);
    Array<int> bounds(segments + 1);
    Array<u32> output(job.n);
    const u32 *in = input.generate(job), *out = output.data;
    const int *offsets = fill_offsets(bounds, job.n);
    measure_cub([&](void *scratch, size_t &bytes) {
        return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, input.next(), output.data, job.n,
                                                  segments, offsets, offsets + 1);
    });
    return total(segments, [=] __device__(u32 s) {
               u64 difference = 0;
               bool ordered = true;
               for (int i = offsets[s]; i < offsets[s + 1]; i++) {
                   difference += digest(in[i]) - digest(out[i]);
                   ordered = ordered && (i == offsets[s] || out[i - 1] <= out[i]);
               }
               return difference != 0 || !ordered;
           }) == 0;
}

struct TripleAndOne {
    __host__ __device__ u32 operator()(u32 x) const
    {
        return 3 * x + 1;
    }
};

bool map(Job job)
{
    Input<u32> input(job.n);
    Array<u32> output(job.n);
    const u32 *in = input.generate(job), *out = output.data;
    measure([&] {
        CUDA(
            cub::DeviceTransform::Transform(input.next(), output.data, (int)job.n, TripleAndOne()));
    });
    return total(job.n, [=] __device__(u32 i) { return out[i] != 3 * in[i] + 1; }) == 0;
}

struct LoadFrom {
    const u32 *source;
    __host__ __device__ u32 operator()(u32 index) const
    {
        return source[index];
    }
};

bool gather(Job job)
{
    Input<u32> input(job.n), indices(job.n);
    Array<u32> output(job.n);
    const u32 *in = input.generate(job), *out = output.data;
    const u32 *at = indices.fill([=] __device__(u32 i) -> u32 { return noise(~i) % job.n; });
    measure([&] {
        CUDA(cub::DeviceTransform::Transform(indices.next(), output.data, (int)job.n,
                                             LoadFrom{input.next()}));
    });
    return total(job.n, [=] __device__(u32 i) { return out[i] != in[at[i]]; }) == 0;
}

using Sizes = std::vector<u32>;
static const Sizes MAIN = {1 << 16, 1 << 20, 10000019, 1 << 24, 1 << 28};
static const Sizes SORT = {1 << 16, 1 << 20, 10000019, 1 << 24, 100000000, 1 << 28};
static const Sizes SIDE = {1 << 16, 1 << 20, 1 << 24};

static const struct {
    const char *name;
    bool (*run)(Job);
    Pattern pattern;
    const Sizes &sizes;
} WORKS[] = {
    {"copy", copy, RANDOM, SORT},
    {"sum", sum<u32>, RANDOM, MAIN},
    {"sum.f32", sum<float>, RANDOM, SIDE},
    {"sum.u64", sum<u64>, RANDOM, SIDE},
    {"sum.f64", sum<double>, RANDOM, SIDE},
    {"argmin", argmin<u32>, RANDOM, MAIN},
    {"argmin.f32", argmin<float>, RANDOM, SIDE},
    {"argmin.u64", argmin<u64>, RANDOM, SIDE},
    {"scan", scan<u32>, RANDOM, MAIN},
    {"scan.f32", scan<float>, RANDOM, SIDE},
    {"scan.u64", scan<u64>, RANDOM, SIDE},
    {"scan.f64", scan<double>, RANDOM, SIDE},
    {"select", select_if<u32>, RANDOM, MAIN},
    {"select.f32", select_if<float>, RANDOM, SIDE},
    {"select.u64", select_if<u64>, RANDOM, SIDE},
    {"select.mask", select_mask, RANDOM, SIDE},
    {"select.sorted", select_if<u32>, SORTED, SIDE},
    {"select.constant", select_if<u32>, CONSTANT, SIDE},
    {"partition", partition, RANDOM, SIDE},
    {"unique", unique, RUNS, SIDE},
    {"run_length", run_length, RUNS, MAIN},
    {"run_length.random", run_length, RANDOM, SIDE},
    {"run_length.constant", run_length, CONSTANT, SIDE},
    {"histogram", histogram<256>, RUNS, MAIN},
    {"histogram.random", histogram<256>, RANDOM, SIDE},
    {"histogram.skewed", histogram<256>, SKEWED, SIDE},
    {"histogram.constant", histogram<256>, CONSTANT, SIDE},
    {"histogram.65536", histogram<65536>, RANDOM, SIDE},
    {"sort", sort<u32>, RANDOM, SORT},
    {"sort.f32", sort<float>, RANDOM, SIDE},
    {"sort.u64", sort<u64>, RANDOM, SIDE},
    {"sort.f64", sort<double>, RANDOM, SIDE},
    {"sort.skewed", sort<u32>, SKEWED, SIDE},
    {"sort.u64.skewed", sort<u64>, SKEWED, SIDE},
    {"sort.sorted", sort<u32>, SORTED, SIDE},
    {"sort.constant", sort<u32>, CONSTANT, SIDE},
    {"sort_pairs", sort_pairs<u32>, RANDOM, SORT},
    {"sort_pairs.u64", sort_pairs<u64>, RANDOM, SIDE},
    {"sort_pairs.skewed", sort_pairs<u32>, SKEWED, SIDE},
    {"segmented_sum", segmented_sum, RANDOM, SIDE},
    {"segmented_sort", segmented_sort, RANDOM, SIDE},
    {"map", map, RANDOM, SIDE},
    {"gather", gather, RANDOM, SIDE},
};

[[noreturn]] static void usage()
{
    fputs("usage: bench-cub [--works NAME,...] [--sizes N,...] [--budget MS]\n", stderr);
    exit(2);
}

static std::vector<std::string> split(const char *list)
{
    std::vector<std::string> items;
    std::istringstream stream(list);
    for (std::string item; std::getline(stream, item, ',');)
        items.push_back(item);
    return items;
}

static u32 parse_size(const std::string &text)
{
    bool power = text.rfind("2^", 0) == 0;
    char *end;
    double number = strtod(text.c_str() + (power ? 2 : 0), &end);
    double size = power ? std::exp2(number) : number;
    if (*end || !(size >= 1 && size <= 1 << 30))
        usage();
    return (u32)size;
}

int main(int argc, char **argv)
{
    std::vector<std::string> patterns = {"*"};
    Sizes sizes;
    for (int i = 1; i < argc; i++) {
        std::string option = argv[i];
        if (option[0] != '-')
            continue; // A WGSL file, which is for the other programs.
        if (++i == argc)
            usage();
        if (option == "--works")
            patterns = split(argv[i]);
        else if (option == "--sizes")
            for (const std::string &size : split(argv[i]))
                sizes.push_back(parse_size(size));
        else if (option == "--budget")
            budget_us = 1e3 * strtod(argv[i], nullptr);
        else
            usage();
    }

    cudaDeviceProp device;
    CUDA(cudaGetDeviceProperties(&device, 0));
    puts("work,size,library,device,calls,median_us,min_us,max_us");
    int status = 0;
    for (const auto &work : WORKS) {
        auto matches = [&](const std::string &pattern) {
            return !fnmatch(pattern.c_str(), work.name, 0);
        };
        if (std::none_of(patterns.begin(), patterns.end(), matches))
            continue;
        for (u32 n : sizes.empty() ? work.sizes : sizes) {
            rows.clear();
            if (!work.run({n, work.pattern})) {
                fprintf(stderr, "bench-cub: %s at %u: wrong result\n", work.name, n);
                status = 1;
                continue;
            }
            for (const auto &[calls, times] : rows)
                printf("%s,%u,cub,\"%s\",%d,%.3f,%.3f,%.3f\n", work.name, n, device.name, calls,
                       times[times.size() / 2], times.front(), times.back());
            fflush(stdout);
        }
    }
    return status;
}
