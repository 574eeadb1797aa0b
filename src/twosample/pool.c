#include "twosample/pool.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

typedef struct {
  nf_task *task;
  nf_pool *pool;
  size_t found;   // neighbours for each point
  int64_t *ticks; // `stride` for each worker
  size_t stride;
  uint8_t *is_trial;      // by position
  atomic_uint coincident; // the lowest row that has k copies, or NF_NO_ROW
} list_builder;

static void observe_list(const list_builder *builder, size_t position, const uint32_t *neighbors,
                         const double *distances) {
  const nf_pool *pool = builder->pool;
  // How many entries come before each sample's k-th.
  size_t trials = 0, before_trial = 0, before_benchmark = 0;
  for (size_t i = 0; i < builder->found; i++) {
    trials += builder->is_trial[neighbors[i]];
    before_trial += trials < pool->k;
    before_benchmark += i + 1 - trials < pool->k;
    if (i % 16 == 15 && before_trial <= i && before_benchmark <= i)
      break;
  }
  const size_t row = pool->rows[position] - pool->sizes.benchmark;
  pool->to_benchmark[row] = before_benchmark < builder->found ? distances[before_benchmark] : NAN;
  pool->to_trial[row] = before_trial < builder->found ? distances[before_trial] : NAN;
}

static void keep_list(const list_builder *builder, size_t position, const uint32_t *neighbors,
                      const double *distances, int64_t *ticks) {
  const nf_pool *pool = builder->pool;
  const nf_level level = builder->task->level;
  const size_t length = pool->plan.length, steps = builder->found - pool->k;
  NF_KERNEL_PICK(level, nf_ticks_measure)
  (distances + pool->k - 1, steps + 1, pool->space.dimension, ticks);
  pool->bases[position] = ticks[0];
  pool->is_listed[position] = length > 0 && ticks[steps] - ticks[0] <= UINT32_MAX;
  memcpy(pool->neighbors + position * length, neighbors, length * sizeof *neighbors);
  NF_KERNEL_PICK(level, nf_ticks_tabulate)(ticks, steps, pool->tables + position * pool->segments);
}

static void lower_to(atomic_uint *lowest, uint32_t row) {
  unsigned seen = atomic_load(lowest);
  while (row < seen && !atomic_compare_exchange_weak(lowest, &seen, row)) {
  }
}

static nf_status keep_lists(void *context, const nf_knn_block *block, int worker) {
  list_builder *builder = context;
  for (size_t i = 0; i < block->count; i++) {
    const size_t position = block->query[i];
    const uint32_t *neighbors = block->index + i * block->k;
    const double *distances = block->distance + i * block->k;
    if (distances[builder->pool->k - 1] == 0)
      lower_to(&builder->coincident, builder->pool->rows[position]);
    keep_list(builder, position, neighbors, distances, builder->ticks + worker * builder->stride);
    if (builder->is_trial[position])
      observe_list(builder, position, neighbors, distances);
  }
  return NF_OK;
}

static nf_status refuse_copies(nf_task *task, const nf_pool *pool, size_t row) {
  const bool is_trial = row >= pool->sizes.benchmark;
  return nf_task_fail(task, NF_INVALID,
                      "%s point %zu coincides with %zu or more other points, so its neighbour "
                      "distance can be zero; merge identical rows or raise k",
                      is_trial ? "trial" : "benchmark",
                      row + 1 - (is_trial ? pool->sizes.benchmark : 0), pool->k);
}

static nf_status find_lists(nf_task *task, nf_pool *pool) {
  const size_t found = nf_size_max(pool->plan.length, pool->k);
  list_builder builder = {task, pool, found, .stride = found + NF_ALIGNMENT,
                          .coincident = NF_NO_ROW};
  builder.ticks = nf_memory_new(task->threads * builder.stride, sizeof *builder.ticks);
  builder.is_trial = nf_memory_new(pool->count, 1);
  nf_status status = NF_NO_MEMORY;
  if (builder.ticks && builder.is_trial) {
    for (size_t position = 0; position < pool->count; position++)
      builder.is_trial[position] = pool->rows[position] >= pool->sizes.benchmark;
    const nf_knn_request request = {.k = found, .by_position = true};
    status = nf_tree_knn_stream(task, pool->tree, &request, keep_lists, &builder);
  }
  free(builder.ticks);
  free(builder.is_trial);
  if (status == NF_OK && builder.coincident != NF_NO_ROW)
    return refuse_copies(task, pool, builder.coincident);
  return status;
}

// Builds the tree, and leaves the points in its order. Returns their largest magnitude in *largest.
static nf_status arrange_points(nf_task *task, const nf_samples *samples, nf_pool *pool,
                                double *largest) {
  const size_t dimension = samples->space.dimension, first = samples->sizes.benchmark;
  memcpy(pool->points, samples->benchmark, first * dimension * sizeof(double));
  memcpy(pool->points + first * dimension, samples->trial,
         samples->sizes.trial * dimension * sizeof(double));
  NF_TRY(nf_tree_build(task, &samples->space, pool->points, pool->count, &pool->tree));
  pool->space = *nf_tree_space(pool->tree);
  pool->rows = nf_tree_order(pool->tree);
  const double *periods = samples->space.periods;
  double most = 0;
  for (size_t position = 0; position < pool->count; position++) {
    const size_t row = pool->rows[position];
    const double *from = row < first ? samples->benchmark + row * dimension
                                     : samples->trial + (row - first) * dimension;
    pool->positions[row] = (uint32_t)position;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double x =
          periods && periods[axis] ? nf_period_wrap(from[axis], periods[axis]) : from[axis];
      pool->points[position * dimension + axis] = x;
      most = fabs(x) > most ? fabs(x) : most;
    }
  }
  *largest = most;
  return NF_OK;
}

static bool allocate(nf_pool *pool, size_t dimension) {
  const size_t count = pool->count;
  pool->positions = nf_memory_new(count, sizeof *pool->positions);
  pool->points = nf_memory_new(count * dimension, sizeof *pool->points);
  pool->neighbors = nf_memory_new(count * pool->plan.length, sizeof *pool->neighbors);
  pool->tables = nf_memory_new(count * pool->segments, sizeof *pool->tables);
  pool->bases = nf_memory_new(count, sizeof *pool->bases);
  pool->is_listed = nf_memory_new(count, sizeof *pool->is_listed);
  pool->to_benchmark = nf_memory_new(pool->sizes.trial, sizeof *pool->to_benchmark);
  pool->to_trial = nf_memory_new(pool->sizes.trial, sizeof *pool->to_trial);
  return pool->positions && pool->points && pool->neighbors && pool->tables && pool->bases &&
         pool->is_listed && pool->to_benchmark && pool->to_trial;
}

// Whether the square of every distance that a permutation may need is an ordinary double.
static bool has_ordinary_squares(const nf_pool *pool, double largest) {
  const double least_ticks = log(1e-100) * (double)pool->space.dimension / NF_TICK;
  for (size_t position = 0; position < pool->count; position++)
    if ((double)pool->bases[position] < least_ticks)
      return false;
  return largest < 1e100;
}

nf_status nf_pool_build(nf_task *task, const nf_samples *samples, const nf_plan_request *request,
                        nf_pool *pool) {
  pool->sizes = samples->sizes;
  pool->count = samples->sizes.benchmark + samples->sizes.trial;
  pool->k = samples->k;
  pool->plan = nf_plan_choose(samples, request);
  if (pool->plan.length > 0)
    pool->segments = nf_size_blocks(pool->plan.length - pool->k, NF_SEGMENT_STEPS);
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
  if (pool->plan.method == NF_METHOD_SEARCH && !has_ordinary_squares(pool, largest))
    pool->plan.method = NF_METHOD_WALK;
  return NF_OK;
}

void nf_pool_free(nf_pool *pool) {
  nf_tree_free(pool->tree);
  free(pool->positions);
  free(pool->points);
  free(pool->neighbors);
  free(pool->tables);
  free(pool->bases);
  free(pool->is_listed);
  free(pool->to_benchmark);
  free(pool->to_trial);
  *pool = (nf_pool){0};
}

size_t nf_pool_bytes(const nf_pool *pool) {
  const size_t list = pool->plan.length * sizeof(uint32_t) + pool->segments * sizeof(nf_tick_table);
  return nf_tree_bytes(pool->tree) +
         pool->count * (list + (pool->space.dimension + 3) * sizeof(double));
}
