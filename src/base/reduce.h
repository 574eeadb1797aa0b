// Sums, extremes and quantiles of arrays. A NaN among the values gives NaN.
#ifndef NF_BASE_REDUCE_H
#define NF_BASE_REDUCE_H

#include "base/array.h"
#include "base/numbers.h"
#include "base/task.h"

// NF_SQUARES sums the squared distances from a centre, which has one value for each result.
typedef enum { NF_SUM, NF_SQUARES, NF_LEAST, NF_GREATEST } nf_reduction;

static inline double nf_reduction_start(nf_reduction reduction) {
  return reduction == NF_LEAST ? INFINITY : (reduction == NF_GREATEST ? -INFINITY : 0);
}

static inline double nf_reduction_step(nf_reduction reduction, double total, double value,
                                       double centre) {
  if (reduction == NF_LEAST)
    return nf_number_min(total, value);
  if (reduction == NF_GREATEST)
    return nf_number_max(total, value);
  return total + (reduction == NF_SUM ? value : (value - centre) * (value - centre));
}

typedef struct {
  nf_reduction reduction;
  const nf_array *values;
  const double *centres; // NULL stands for zeros
  double *results;
} nf_reduce_job;

// One result for each column. Sums are blocked, so their error grows far slower than the rows.
nf_status nf_reduce_columns(nf_task *task, const nf_reduce_job *job);

// One result for each row.
nf_status nf_reduce_rows(nf_task *task, const nf_reduce_job *job);

// One row of results for each label from 1 to `groups`. Rows labelled 0 are left out.
// The values must be numbers, and no label may be outside 0 .. groups.
nf_status nf_reduce_groups(nf_task *task, const nf_reduce_job *job, const int64_t *labels,
                           size_t groups);

// The position, from 1, of the first least or greatest of `count` > 0 values, or of the first NaN.
size_t nf_extreme_position(nf_reduction reduction, const double *values, size_t count);

// The same for one long run, on vector lanes and all threads.
nf_status nf_extreme_find(nf_task *task, nf_reduction reduction, const double *values, size_t count,
                          size_t *position);

// The quantile at `share` in [0, 1], interpolated between order statistics. Reorders the values.
double nf_quantile(double *values, size_t count, double share);

// Takes values[i] into totals[i], for `rows` successive rows of `width` values.
NF_KERNEL_DECLARE(void, nf_reduce_block,
                  (nf_reduction reduction, const double *values, size_t rows, size_t width,
                   const double *centres, double *totals));

// The position, from 1, of the first value that equals `wanted` or is NaN. There must be one.
NF_KERNEL_DECLARE(size_t, nf_reduce_find, (const double *values, size_t count, double wanted));

#endif
