#include "twosample/statistic.h"

static nf_status keep_farthest(void *context, const nf_knn_block *block, int worker) {
  (void)worker;
  double *reach = context;
  for (size_t i = 0; i < block->count; i++)
    reach[block->query[i]] = block->distance[(i + 1) * block->k - 1];
  return NF_OK;
}

nf_status nf_points_reach(nf_task *task, const nf_space *space, const double *points, size_t count,
                          const nf_knn_request *request, double *reach) {
  nf_tree *tree = NULL;
  NF_TRY(nf_tree_build(task, space, points, count, &tree));
  const nf_status status = nf_tree_knn_stream(task, tree, request, keep_farthest, reach);
  nf_tree_free(tree);
  return status;
}

nf_status nf_samples_reach(nf_task *task, const nf_samples *samples, const double *queries,
                           size_t query_count, double *to_benchmark, double *to_trial) {
  const nf_space *space = &samples->space;
  const nf_sizes sizes = samples->sizes;
  nf_knn_request request = {.k = samples->k, .queries = queries, .query_count = query_count};
  NF_TRY(nf_points_reach(task, space, samples->trial, sizes.trial, &request, to_trial));
  if (!queries) {
    request.queries = samples->trial;
    request.query_count = sizes.trial;
  }
  return nf_points_reach(task, space, samples->benchmark, sizes.benchmark, &request, to_benchmark);
}

static nf_status check_reach(nf_task *task, double reach, size_t row, size_t k, const char *whose) {
  if (reach == 0)
    return nf_task_fail(task, NF_INVALID,
                        "trial point %zu coincides with %zu or more %s points, so its neighbour "
                        "distance is zero; merge identical rows or raise k",
                        row + 1, k, whose);
  if (isinf(reach))
    return nf_task_fail(task, NF_INVALID,
                        "the distance from trial point %zu to the %s points overflows; rescale "
                        "the data",
                        row + 1, whose);
  return NF_OK;
}

nf_status nf_statistic_of_reach(nf_task *task, const nf_samples *samples,
                                const double *to_benchmark, const double *to_trial,
                                double *log_ratios, double *statistic) {
  const size_t count = samples->sizes.trial;
  long double sum = 0;
  for (size_t i = 0; i < count; i++) {
    const double ratio = to_benchmark[i] / to_trial[i];
    if (isnormal(ratio)) {
      log_ratios[i] = log(ratio);
      continue;
    }
    NF_TRY(check_reach(task, to_benchmark[i], i, samples->k, "benchmark"));
    NF_TRY(check_reach(task, to_trial[i], i, samples->k, "other trial"));
    log_ratios[i] = log(to_benchmark[i]) - log(to_trial[i]);
  }
  for (size_t i = 0; i < count; i++)
    sum += log_ratios[i];
  *statistic = nf_statistic_of_mean(samples->sizes,
                                    (double)(sum * samples->space.dimension / (long double)count));
  return NF_OK;
}
