// The observed statistic, read from the pooled lists and completed where they ran out.
#include "base/memory.h"
#include "twosample/pool.h"

#include <string.h>

// For up to this many distances, longer lists are tried before a tree is built for one sample.
enum { MOST_LENGTHENED = 32 };

// The pooled rows [first, first + count) of one sample.
typedef struct {
  size_t first, count;
  size_t rank; // of the wanted neighbour, counting the query itself where it is in the sample
} sample_rows;

static void copy_row(const nf_pool *pool, size_t row, double *to) {
  memcpy(to, nf_pool_point(pool, pool->positions[row]), pool->space.dimension * sizeof *to);
}

static nf_status search_sample(nf_task *task, const nf_pool *pool, sample_rows sample,
                               size_t missing, double *reach) {
  const size_t dimension = pool->space.dimension, trial = pool->sizes.trial;
  double *points = nf_memory_new((sample.count + missing) * dimension + missing, sizeof *points);
  if (!points)
    return NF_NO_MEMORY;
  double *queries = points + sample.count * dimension, *found = queries + missing * dimension;
  for (size_t i = 0; i < sample.count; i++)
    copy_row(pool, sample.first + i, points + i * dimension);
  for (size_t row = 0, query = 0; row < trial; row++)
    if (isnan(reach[row]))
      copy_row(pool, pool->sizes.benchmark + row, queries + dimension * query++);
  const nf_knn_request request = {.k = sample.rank, .queries = queries, .query_count = missing};
  const nf_status status =
      nf_points_reach(task, &pool->space, points, sample.count, &request, found);
  for (size_t row = 0, query = 0; status == NF_OK && row < trial; row++)
    if (isnan(reach[row]))
      reach[row] = found[query++];
  free(points);
  return status;
}

// Reads what it can from pooled lists of twice the length.
static nf_status lengthen_lists(nf_task *task, const nf_kl *kl, sample_rows sample, double *reach) {
  const nf_pool *pool = kl->pool;
  const size_t length = 2 * kl->plan.enough;
  nf_searcher *searcher = nf_searcher_new(pool->tree, task->level, length);
  uint32_t *rows = nf_memory_new(length, sizeof *rows);
  double *distances = nf_memory_new(length, sizeof *distances);
  const bool is_ready = searcher && rows && distances;
  for (size_t row = 0; is_ready && row < pool->sizes.trial; row++) {
    if (!isnan(reach[row]))
      continue;
    const double *query = nf_pool_point(pool, pool->positions[pool->sizes.benchmark + row]);
    const size_t found = nf_searcher_knn(searcher, query, length, NF_NO_ROW, rows, distances);
    for (size_t i = 0, rank = 0; i < found; i++)
      if (pool->rows[pool->tree_positions[rows[i]]] - sample.first < sample.count &&
          ++rank == sample.rank)
        reach[row] = distances[i];
  }
  nf_searcher_free(searcher);
  free(rows);
  free(distances);
  return is_ready ? NF_OK : NF_NO_MEMORY;
}

static size_t count_missing(const double *reach, size_t count) {
  size_t missing = 0;
  for (size_t i = 0; i < count; i++)
    missing += isnan(reach[i]) != 0;
  return missing;
}

static nf_status complete_reach(nf_task *task, const nf_kl *kl, sample_rows sample, double *reach) {
  const nf_pool *pool = kl->pool;
  size_t missing = count_missing(reach, pool->sizes.trial);
  if (missing > 0 && missing <= MOST_LENGTHENED) {
    NF_TRY(lengthen_lists(task, kl, sample, reach));
    missing = count_missing(reach, pool->sizes.trial);
  }
  return missing > 0 ? search_sample(task, pool, sample, missing, reach) : NF_OK;
}

nf_status nf_kl_observe(nf_task *task, const nf_kl *kl, double *log_ratios, double *statistic) {
  const nf_pool *pool = kl->pool;
  const nf_sizes sizes = pool->sizes;
  double *to_benchmark = log_ratios, *to_trial = nf_memory_new(sizes.trial, sizeof *to_trial);
  if (!to_trial)
    return NF_NO_MEMORY;
  memcpy(to_benchmark, kl->to_benchmark, sizes.trial * sizeof *to_benchmark);
  memcpy(to_trial, kl->to_trial, sizes.trial * sizeof *to_trial);
  const sample_rows benchmark = {0, sizes.benchmark, kl->k};
  const sample_rows trial = {sizes.benchmark, sizes.trial, kl->k + 1};
  const nf_samples shape = {.space = pool->space, .sizes = sizes, .k = kl->k};
  nf_status status = complete_reach(task, kl, benchmark, to_benchmark);
  if (status == NF_OK)
    status = complete_reach(task, kl, trial, to_trial);
  if (status == NF_OK)
    status = nf_statistic_of_reach(task, &shape, to_benchmark, to_trial, log_ratios, statistic);
  free(to_trial);
  return status;
}
