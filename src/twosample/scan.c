#include "twosample/scan.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "twosample/counts.h"

#include <string.h>

// Every point is a centre up to a size in this range: the largest whose lists fit in the budget.
enum { FULLEST_SIZE = 64, SPARSEST_SIZE = 16, FULL_ENTRIES = 1 << 22 };
enum { LARGEST_SIZE = 1 << (NF_COUNT_PLANES - 1), CHUNK_POINTS = 512 };

static double log_of_sum(double a, double b) {
  return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

// Fills the scores of the trial counts that a ball can have.
static void score_counts(nf_sizes sizes, size_t size, double *excess, double *deficit) {
  const size_t low = size - nf_size_min(size, sizes.benchmark),
               high = nf_size_min(size, sizes.trial);
  deficit[low] = excess[low] = 0; // log chances, up to a constant
  for (size_t count = low; count < high; count++) {
    const double rise = (double)(sizes.trial - count) * (double)(size - count) /
                        ((double)(count + 1) * (double)(sizes.benchmark + count + 1 - size));
    excess[count + 1] = excess[count] + log(rise);
    deficit[count + 1] = log_of_sum(deficit[count], excess[count + 1]);
  }
  for (size_t count = high; count > low; count--)
    excess[count - 1] = log_of_sum(excess[count - 1], excess[count]);
  const double offset = deficit[high] - log((double)(sizes.benchmark + sizes.trial) / (double)size);
  for (size_t count = low; count <= high; count++) {
    excess[count] = offset - excess[count];
    deficit[count] = offset - deficit[count];
  }
}

// 8, 16, 24, 32, 48, 64, 96, …
static size_t next_size(size_t size) {
  const size_t power = (size_t)1 << (63 - __builtin_clzll(size));
  return size + nf_size_max(power / 2, NF_COUNT_STEP);
}

static nf_status choose_sizes(nf_scan *scan) {
  const size_t largest = nf_size_min(scan->pool->count / 2, LARGEST_SIZE);
  for (size_t size = NF_COUNT_STEP; size <= largest; size = next_size(size)) {
    double **scores = scan->scores[scan->size_count];
    scan->sizes[scan->size_count++] = size;
    scores[NF_EXCESS] = nf_memory_zeroed(NF_SCAN_SIDES * (size + 1), sizeof(double));
    if (!scores[NF_EXCESS])
      return NF_NO_MEMORY;
    scores[NF_DEFICIT] = scores[NF_EXCESS] + size + 1;
    score_counts(scan->pool->sizes, size, scores[NF_EXCESS], scores[NF_DEFICIT]);
  }
  return NF_OK;
}

static nf_status search_tier(nf_task *task, const nf_pool *pool, nf_scan_tier *tier) {
  const size_t dimension = pool->space.dimension;
  double *centers = nf_memory_new(tier->count * dimension, sizeof *centers);
  tier->lists = nf_memory_new(tier->count * tier->length, sizeof *tier->lists);
  nf_status status = NF_NO_MEMORY;
  if (centers && tier->lists) {
    for (size_t i = 0; i < tier->count; i++)
      memcpy(centers + i * dimension, nf_pool_point(pool, tier->first + i * tier->step),
             dimension * sizeof *centers);
    const nf_knn_request request = {tier->length, centers, tier->count, .by_position = true};
    status = nf_tree_knn(task, pool->tree, &request, tier->lists, NULL);
  }
  free(centers);
  return status;
}

// Each tier takes every second of the remaining positions, and has balls twice as large as the
// last.
nf_status nf_scan_build(nf_task *task, const nf_pool *pool, nf_scan *scan) {
  scan->pool = pool;
  NF_TRY(choose_sizes(scan));
  size_t full = FULLEST_SIZE;
  while (full > SPARSEST_SIZE && full * pool->count > FULL_ENTRIES)
    full /= 2;
  for (size_t sizes = 0, spacing = 1; sizes < scan->size_count; spacing *= 2) {
    while (sizes < scan->size_count && scan->sizes[sizes] <= full * spacing)
      sizes++;
    const size_t first = spacing - 1, step = sizes < scan->size_count ? 2 * spacing : spacing;
    nf_scan_tier *tier = &scan->tiers[scan->tier_count++];
    *tier = (nf_scan_tier){
        first, step, nf_size_blocks(pool->count - first, step), sizes, scan->sizes[sizes - 1],
        NULL};
    NF_TRY(search_tier(task, pool, tier));
  }
  return NF_OK;
}

void nf_scan_free(nf_scan *scan) {
  for (size_t i = 0; i < scan->size_count; i++)
    free(scan->scores[i][NF_EXCESS]);
  for (size_t i = 0; i < scan->tier_count; i++)
    free(scan->tiers[i].lists);
  *scan = (nf_scan){0};
}

size_t nf_scan_bytes(const nf_scan *scan) {
  size_t entries = 0;
  for (size_t i = 0; i < scan->tier_count; i++)
    entries += scan->tiers[i].count * scan->tiers[i].length;
  return entries * sizeof(uint32_t);
}

typedef struct {
  const nf_scan *scan;
  const nf_round *round;
  nf_level level;
  nf_count_range *ranges; // workers × batches × sizes
} scanner;

static nf_count_range *ranges_of(const scanner *own, int worker, size_t batch) {
  return own->ranges + (worker * own->round->batches + batch) * own->scan->size_count;
}

// How many of a tier's centres come before a position.
static size_t centers_before(const nf_scan_tier *tier, size_t position) {
  return position > tier->first ? nf_size_blocks(position - tier->first, tier->step) : 0;
}

// All tiers go through the same positions together, since their balls share most labels.
static nf_status count_balls(void *context, size_t begin, size_t end, int worker) {
  const scanner *own = context;
  const nf_scan *scan = own->scan;
  for (size_t batch = 0; batch < own->round->batches; batch++)
    for (const nf_scan_tier *tier = scan->tiers; tier < scan->tiers + scan->tier_count; tier++) {
      const size_t first = centers_before(tier, begin);
      const nf_count_lists lists = {tier->lists + first * tier->length,
                                    centers_before(tier, end) - first, tier->length};
      NF_KERNEL_PICK(own->level, nf_count_balls)
      (own->round->labels + batch * own->round->points, lists, scan->sizes, tier->sizes,
       ranges_of(own, worker, batch));
    }
  return NF_OK;
}

static void score_lane(const scanner *own, int workers, size_t lane, double *best) {
  const nf_scan *scan = own->scan;
  best[NF_EXCESS] = best[NF_DEFICIT] = scan->size_count ? -INFINITY : 0;
  for (size_t i = 0; i < scan->size_count; i++) {
    size_t most = 0, inverted = 0;
    for (int worker = 0; worker < workers; worker++) {
      const nf_count_range *range = ranges_of(own, worker, lane / NF_BATCH_LANES) + i;
      most = nf_size_max(most, nf_counts_get(&range->most, lane % NF_BATCH_LANES));
      inverted = nf_size_max(inverted, nf_counts_get(&range->fewest, lane % NF_BATCH_LANES));
    }
    const size_t fewest = (1 << NF_COUNT_PLANES) - 1 - inverted;
    best[NF_EXCESS] = fmax(best[NF_EXCESS], scan->scores[i][NF_EXCESS][most]);
    best[NF_DEFICIT] = fmax(best[NF_DEFICIT], scan->scores[i][NF_DEFICIT][fewest]);
  }
}

static nf_status scan_of_round(nf_task *task, const void *object, const nf_round *round,
                               double *maxima) {
  const nf_scan *scan = object;
  scanner own = {
      scan, round, task->level,
      nf_memory_zeroed(task->threads * round->batches * scan->size_count, sizeof *own.ranges)};
  if (!own.ranges)
    return NF_NO_MEMORY;
  const nf_status status =
      nf_parallel_for(task, "counting", round->points, CHUNK_POINTS, count_balls, &own);
  for (size_t lane = round->begin; status == NF_OK && lane < round->end; lane++)
    score_lane(&own, task->threads, lane, maxima + (lane - round->begin) * NF_SCAN_SIDES);
  free(own.ranges);
  return status;
}

nf_measure nf_scan_measure(const nf_scan *scan) {
  return (nf_measure){scan_of_round, scan, NF_SCAN_SIDES};
}
