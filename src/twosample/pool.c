#include "twosample/pool.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"

#include <string.h>

typedef struct {
  nf_task *task;
  nf_pool *pool;
  size_t least_k;
  int64_t *ticks; // `stride` for each worker
  size_t stride;
  uint8_t *is_trial;      // by position
  atomic_uint coincident; // the lowest row that has least_k copies, or NF_NO_ROW
} list_builder;

static size_t neighbors_read(const nf_kl *kl) {
  return nf_size_max(kl->plan.length, kl->k);
}

static void observe_list(const list_builder *builder, const nf_kl *kl, size_t position,
                         const uint32_t *neighbors, const double *distances) {
  const size_t found = neighbors_read(kl);
  // How many entries come before each sample's k-th.
  size_t trials = 0, before_trial = 0, before_benchmark = 0;
  for (size_t i = 0; i < found; i++) {
    trials += builder->is_trial[neighbors[i]];
    before_trial += trials < kl->k;
    before_benchmark += i + 1 - trials < kl->k;
    if (i % 16 == 15 && before_trial <= i && before_benchmark <= i)
      break;
  }
  const size_t row = kl->pool->rows[position] - kl->pool->sizes.benchmark;
  kl->to_benchmark[row] = before_benchmark < found ? distances[before_benchmark] : NAN;
  kl->to_trial[row] = before_trial < found ? distances[before_trial] : NAN;
}

static void tabulate_list(nf_level level, const nf_kl *kl, size_t position, const double *distances,
                          int64_t *ticks) {
  const size_t steps = neighbors_read(kl) - kl->k;
  NF_KERNEL_PICK(level, nf_ticks_measure)
  (distances + kl->k - 1, steps + 1, kl->pool->space.dimension, ticks);
  kl->bases[position] = ticks[0];
  kl->is_listed[position] = kl->plan.length > 0 && ticks[steps] - ticks[0] <= UINT32_MAX;
  NF_KERNEL_PICK(level, nf_ticks_tabulate)(ticks, steps, kl->tables + position * kl->segments);
}

static void lower_to(atomic_uint *lowest, uint32_t row) {
  unsigned seen = atomic_load(lowest);
  while (row < seen && !atomic_compare_exchange_weak(lowest, &seen, row)) {
  }
}

static nf_status keep_lists(void *context, const nf_knn_block *block, int worker) {
  list_builder *builder = context;
  const nf_pool *pool = builder->pool;
  for (size_t i = 0; i < block->count; i++) {
    const size_t position = block->query[i];
    const uint32_t *neighbors = block->index + i * block->k;
    const double *distances = block->distance + i * block->k;
    if (distances[builder->least_k - 1] == 0)
      lower_to(&builder->coincident, pool->rows[position]);
    memcpy(pool->neighbors + position * pool->length, neighbors, pool->length * sizeof *neighbors);
    for (const nf_kl *kl = pool->kl; kl < pool->kl + pool->kl_count; kl++) {
      tabulate_list(builder->task->level, kl, position, distances,
                    builder->ticks + worker * builder->stride);
      if (builder->is_trial[position])
        observe_list(builder, kl, position, neighbors, distances);
    }
  }
  return NF_OK;
}

static nf_status refuse_copies(nf_task *task, const nf_pool *pool, size_t row, size_t k) {
  const bool is_trial = row >= pool->sizes.benchmark;
  return nf_task_fail(task, NF_INVALID,
                      "%s point %zu coincides with %zu or more other points, so its neighbour "
                      "distance can be zero; merge identical rows or raise k",
                      is_trial ? "trial" : "benchmark",
                      row + 1 - (is_trial ? pool->sizes.benchmark : 0), k);
}

static nf_status find_lists(nf_task *task, nf_pool *pool) {
  list_builder builder = {task, pool, SIZE_MAX, .coincident = NF_NO_ROW};
  nf_knn_request request = {.k = pool->length, .by_position = true};
  for (size_t i = 0; i < pool->kl_count; i++) {
    request.k = nf_size_max(request.k, pool->kl[i].k);
    builder.least_k = nf_size_min(builder.least_k, pool->kl[i].k);
  }
  builder.stride = request.k + NF_ALIGNMENT;
  builder.ticks = nf_memory_new(task->threads * builder.stride, sizeof *builder.ticks);
  builder.is_trial = nf_memory_new(pool->count, 1);
  nf_status status = NF_NO_MEMORY;
  if (builder.ticks && builder.is_trial) {
    for (size_t position = 0; position < pool->count; position++)
      builder.is_trial[position] = nf_pool_is_trial(pool, position);
    status = nf_tree_knn_stream(task, pool->tree, &request, keep_lists, &builder);
  }
  free(builder.ticks);
  free(builder.is_trial);
  if (status == NF_OK && builder.coincident != NF_NO_ROW)
    return refuse_copies(task, pool, builder.coincident, builder.least_k);
  return status;
}

// Fills the pool's points from the given pooled rows, and returns their largest magnitude.
static double gather_points(const nf_samples *samples, const uint32_t *rows, nf_pool *pool) {
  const size_t dimension = samples->space.dimension, first = samples->sizes.benchmark;
  const double *const sources[] = {samples->benchmark, samples->trial};
  const double *periods = samples->space.periods;
  double largest = 0;
  for (size_t i = 0; i < pool->count; i++) {
    const size_t is_trial = rows[i] >= first;
    const double *from = sources[is_trial] + (rows[i] - is_trial * first) * dimension;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double x =
          periods && periods[axis] ? nf_period_wrap(from[axis], periods[axis]) : from[axis];
      pool->points[i * dimension + axis] = x;
      largest = fabs(x) > largest ? fabs(x) : largest;
    }
  }
  return largest;
}

// Builds the tree, and leaves the points in its order. Returns their largest magnitude in *largest.
static nf_status arrange_points(nf_task *task, const nf_samples *samples, nf_pool *pool,
                                double *largest) {
  uint32_t *shuffled = pool->tree_positions; // the pooled rows, until the positions are known
  nf_random random = nf_random_start(0, "twosample.shuffle", 0);
  for (size_t row = 0; row < pool->count; row++) {
    const size_t other = nf_random_below(&random, row + 1);
    shuffled[row] = other < row ? shuffled[other] : 0;
    shuffled[other] = (uint32_t)row;
  }
  gather_points(samples, shuffled, pool);
  NF_TRY(nf_tree_build(task, &samples->space, pool->points, pool->count, &pool->tree));
  pool->space = *nf_tree_space(pool->tree);
  const uint32_t *order = nf_tree_order(pool->tree);
  for (size_t position = 0; position < pool->count; position++) {
    pool->rows[position] = shuffled[order[position]];
    pool->positions[pool->rows[position]] = (uint32_t)position;
    pool->tree_positions[order[position]] = (uint32_t)position;
  }
  *largest = gather_points(samples, pool->rows, pool);
  return NF_OK;
}

static bool add_kl(nf_pool *pool, nf_samples samples, const nf_plan_request *request, size_t k) {
  samples.k = k;
  nf_kl *kl = &pool->kl[pool->kl_count++];
  *kl = (nf_kl){.pool = pool, .k = k, .plan = nf_plan_choose(&samples, request)};
  pool->length = nf_size_max(pool->length, kl->plan.length);
  kl->segments = nf_size_blocks(neighbors_read(kl) - k, NF_SEGMENT_STEPS);
  kl->tables = nf_memory_new(pool->count * kl->segments, sizeof *kl->tables);
  kl->bases = nf_memory_new(pool->count, sizeof *kl->bases);
  kl->is_listed = nf_memory_new(pool->count, sizeof *kl->is_listed);
  kl->to_benchmark = nf_memory_new(pool->sizes.trial, sizeof *kl->to_benchmark);
  kl->to_trial = nf_memory_new(pool->sizes.trial, sizeof *kl->to_trial);
  return kl->tables && kl->bases && kl->is_listed && kl->to_benchmark && kl->to_trial;
}

static bool allocate(nf_pool *pool, size_t dimension) {
  const size_t count = pool->count;
  pool->rows = nf_memory_new(count, sizeof *pool->rows);
  pool->positions = nf_memory_new(count, sizeof *pool->positions);
  pool->tree_positions = nf_memory_new(count, sizeof *pool->tree_positions);
  pool->points = nf_memory_new(count * dimension, sizeof *pool->points);
  pool->neighbors = nf_memory_new(count * pool->length, sizeof *pool->neighbors);
  return pool->rows && pool->positions && pool->tree_positions && pool->points && pool->neighbors;
}

// Whether the square of every distance that a permutation may need is an ordinary double.
static bool has_ordinary_squares(const nf_kl *kl, double largest) {
  const double least_ticks = log(1e-100) * (double)kl->pool->space.dimension / NF_TICK;
  for (size_t position = 0; position < kl->pool->count; position++)
    if ((double)kl->bases[position] < least_ticks)
      return false;
  return largest < 1e100;
}

nf_status nf_pool_build(nf_task *task, const nf_samples *samples, const nf_pool_request *request,
                        nf_pool *pool) {
  pool->sizes = samples->sizes;
  pool->count = samples->sizes.benchmark + samples->sizes.trial;
  pool->length = request->shortest;
  for (size_t i = 0; i < request->k_count; i++)
    if (!add_kl(pool, *samples, &request->plan, request->ks[i]))
      return NF_NO_MEMORY;
  if (!allocate(pool, samples->space.dimension))
    return NF_NO_MEMORY;
  double largest = 0;
  NF_TRY(arrange_points(task, samples, pool, &largest));
  if (isinf(2 * largest * sqrt((double)pool->space.dimension)))
    return nf_task_fail(task, NF_INVALID,
                        "with values as large as %g, distances may overflow; rescale the data",
                        largest);
  NF_TRY(find_lists(task, pool));
  // A search works on squares. Walks that run off the short lists are slower, but need none.
  for (nf_kl *kl = pool->kl; kl < pool->kl + pool->kl_count; kl++)
    if (kl->plan.method == NF_METHOD_SEARCH && !has_ordinary_squares(kl, largest))
      kl->plan.method = NF_METHOD_WALK;
  return NF_OK;
}

void nf_pool_free(nf_pool *pool) {
  nf_tree_free(pool->tree);
  free(pool->rows);
  free(pool->positions);
  free(pool->tree_positions);
  free(pool->points);
  free(pool->neighbors);
  for (nf_kl *kl = pool->kl; kl < pool->kl + pool->kl_count; kl++) {
    free(kl->tables);
    free(kl->bases);
    free(kl->is_listed);
    free(kl->to_benchmark);
    free(kl->to_trial);
  }
  *pool = (nf_pool){0};
}

size_t nf_pool_bytes(const nf_pool *pool) {
  size_t each = (pool->length + 3) * sizeof(uint32_t) + pool->space.dimension * sizeof(double);
  for (size_t i = 0; i < pool->kl_count; i++)
    each += pool->kl[i].segments * sizeof(nf_tick_table) + 2 * sizeof(double);
  return nf_tree_bytes(pool->tree) + pool->count * each;
}
