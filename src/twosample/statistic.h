// The nearest-neighbour estimate of KL(trial ‖ benchmark), in double precision.
#ifndef NF_TWOSAMPLE_STATISTIC_H
#define NF_TWOSAMPLE_STATISTIC_H

#include "base/task.h"
#include "neighbors/tree.h"

typedef struct {
  size_t benchmark, trial;
} nf_sizes;

// Finite row-major points, with 1 <= k <= sizes.benchmark and k < sizes.trial.
typedef struct {
  nf_space space;
  nf_sizes sizes;
  const double *benchmark, *trial;
  size_t k;
} nf_samples;

// Each query's distance to its k-th neighbour among `count` points. See nf_knn_request.
nf_status nf_points_reach(nf_task *task, const nf_space *space, const double *points, size_t count,
                          const nf_knn_request *request, double *reach);

// Each query's distance to its k-th neighbour in either sample. NULL queries are the trial points,
// which leave themselves out.
nf_status nf_samples_reach(nf_task *task, const nf_samples *samples, const double *queries,
                           size_t query_count, double *to_benchmark, double *to_trial);

// TS, given the mean over the trial points of D log(r_B / r_T).
static inline double nf_statistic_of_mean(nf_sizes sizes, double mean) {
  return mean + log((double)sizes.benchmark / (double)(sizes.trial - 1));
}

// TS and each log(r_B / r_T), from the trial points' distances. NF_INVALID if one is zero or
// infinite. `log_ratios` may be one of the inputs.
nf_status nf_statistic_of_reach(nf_task *task, const nf_samples *samples,
                                const double *to_benchmark, const double *to_trial,
                                double *log_ratios, double *statistic);

#endif
