/* The reference: one pass over the whole data set, in one process. */
#include "summary.h"

void check_summary(uint32_t n, const summary *found)
{
    summary want = {.least = UINT32_MAX};
    for (uint32_t i = 0; i < n; i++) {
        uint32_t latency = latency_of(i);
        want.total += latency;
        want.least = latency < want.least ? latency : want.least;
        want.most = latency > want.most ? latency : want.most;
        if (latency / BIN_WIDTH < BINS)
            want.bins[latency / BIN_WIDTH]++;
    }
    if (found->total != want.total || found->least != want.least || found->most != want.most)
        fail("the total, the least or the most differs from one process's");
    for (int bin = 0; bin < BINS; bin++)
        if (found->bins[bin] != want.bins[bin])
            fail("bin %d holds %u, and should hold %u", bin, found->bins[bin], want.bins[bin]);
    printf("Checked: the total, the range and all %d bins match one process's\n", BINS);
}
