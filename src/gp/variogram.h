// The empirical variogram.
#ifndef NF_GP_VARIOGRAM_H
#define NF_GP_VARIOGRAM_H

#include "base/task.h"
#include "neighbors/metric.h"

enum { NF_VARIOGRAM_SUMS = 3 };

// For each bin (edges[b], edges[b + 1]], writes the number of pairs of points that far apart, the
// sum of their distances, and the sum of the squared differences of their values. O(count²).
nf_status nf_variogram_sum(nf_task *task, const nf_space *space, const double *points,
                           const double *values, size_t count, const double *edges, size_t bins,
                           double *sums);

#endif
