#include "twosample/minority.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "twosample/sweep.h"

#include <string.h>

// Coordinates to compare between polls at worst, were nothing pruned.
static const double MOST_CHUNK_WORK = 3e8;

typedef struct {
  nf_task *task;
  const nf_pool *pool;
  const nf_kl *kl;
  size_t size;       // of the smaller sample
  uint32_t *members; // NF_BATCH_LANES × size: the smaller sample's positions in each lane
  size_t first_lane;
  _Atomic int64_t sums[NF_BATCH_LANES];
  double *scratch; // `scratch_size` for each worker
  size_t scratch_size;
  // For a small benchmark:
  nf_boxes boxes;
  int tier;           // of the boxes that are an item of work
  size_t box_count;   // in that tier
  int64_t base_total; // over the pool
} search;

static bool is_trial_rarer(const nf_pool *pool) {
  return pool->sizes.trial < pool->sizes.benchmark;
}

static void list_members(search *own, const nf_label_row *labels) {
  const uint64_t flip = is_trial_rarer(own->pool) ? 0 : UINT64_MAX;
  size_t listed[NF_BATCH_LANES] = {0};
  for (size_t position = 0; position < own->pool->count; position++)
    for (size_t word = 0; word < NF_BATCH_WORDS; word++)
      for (uint64_t bits = labels[position].words[word] ^ flip; bits; bits &= bits - 1) {
        const size_t lane = word * 64 + (size_t)__builtin_ctzll(bits);
        own->members[lane * own->size + listed[lane]++] = (uint32_t)position;
      }
}

static int64_t sum_bases(const search *own, const uint32_t *members) {
  int64_t sum = 0;
  for (size_t i = 0; i < own->size; i++)
    sum += own->kl->bases[members[i]];
  return sum;
}

static nf_status search_trial_lane(nf_task *task, search *own, size_t lane, double *scratch) {
  const nf_pool *pool = own->pool;
  const size_t dimension = pool->space.dimension;
  const uint32_t *members = own->members + lane * own->size;
  double *reach = scratch, *points = scratch + own->size;
  for (size_t i = 0; i < own->size; i++)
    memcpy(points + i * dimension, nf_pool_point(pool, members[i]), dimension * sizeof *points);
  const nf_knn_request request = {.k = own->kl->k, .by_position = true};
  NF_TRY(nf_points_reach(task, &pool->space, points, own->size, &request, reach));
  int64_t sum = sum_bases(own, members), ticks[NF_BOX_POINTS];
  for (size_t at = 0; at < own->size; at += NF_BOX_POINTS) {
    const size_t count = nf_size_min(NF_BOX_POINTS, own->size - at);
    NF_KERNEL_PICK(task->level, nf_ticks_measure)(reach + at, count, dimension, ticks);
    for (size_t i = 0; i < count; i++)
      sum -= ticks[i];
  }
  own->sums[lane] = sum;
  return NF_OK;
}

static nf_status search_trial_lanes(void *context, size_t begin, size_t end, int worker) {
  search *own = context;
  nf_task serial = nf_task_serial(own->task);
  for (size_t item = begin; item < end; item++)
    NF_TRY(search_trial_lane(&serial, own, own->first_lane + item,
                             own->scratch + worker * own->scratch_size));
  return NF_OK;
}

static nf_status sweep_boxes(void *context, size_t begin, size_t end, int worker) {
  search *own = context;
  for (size_t item = begin; item < end; item++) {
    const size_t lane = own->first_lane + item / own->box_count, box = item % own->box_count;
    const nf_sweep sweep = {own->pool,   own->kl->k,
                            &own->boxes, own->members + lane * own->size,
                            own->size,   own->scratch + worker * own->scratch_size};
    own->sums[lane] += NF_KERNEL_PICK(own->task->level, nf_sweep_box)(&sweep, own->tier, box);
    if (box == 0)
      own->sums[lane] += sum_bases(own, sweep.members) - own->base_total;
  }
  return NF_OK;
}

static double work_per_query(const search *own) {
  return (double)own->size * (double)(own->pool->space.dimension + own->kl->k);
}

static nf_status search_lanes(search *own, size_t lanes) {
  if (!is_trial_rarer(own->pool))
    return nf_parallel_for(own->task, "searching", lanes * own->box_count, 1, sweep_boxes, own);
  if ((double)own->size * work_per_query(own) <= 10 * MOST_CHUNK_WORK)
    return nf_parallel_for(own->task, "searching", lanes, 1, search_trial_lanes, own);
  for (size_t lane = own->first_lane; lane < own->first_lane + lanes; lane++)
    NF_TRY(search_trial_lane(own->task, own, lane, own->scratch));
  return NF_OK;
}

static nf_status prepare_sweeps(search *own) {
  const nf_pool *pool = own->pool;
  own->tier = NF_BOX_TIERS - 1;
  while (own->tier > 0 && (double)nf_box_points(own->tier) * work_per_query(own) > MOST_CHUNK_WORK)
    own->tier--;
  own->box_count = nf_size_blocks(pool->count, nf_box_points(own->tier));
  for (size_t position = 0; position < pool->count; position++)
    own->base_total += own->kl->bases[position];
  return nf_boxes_build(pool, &own->boxes);
}

static nf_status search_round(search *own, const nf_round *round, int64_t *sums) {
  if (!is_trial_rarer(own->pool))
    NF_TRY(prepare_sweeps(own));
  for (size_t batch = 0; batch < round->batches; batch++) {
    const size_t first = batch * NF_BATCH_LANES;
    const size_t end = nf_size_min(round->end - first, NF_BATCH_LANES);
    own->first_lane = batch ? 0 : round->begin;
    list_members(own, round->labels + batch * round->points);
    NF_TRY(search_lanes(own, end - own->first_lane));
    for (size_t lane = own->first_lane; lane < end; lane++)
      sums[first + lane] += atomic_exchange(&own->sums[lane], 0);
  }
  return NF_OK;
}

nf_status nf_minority_round(nf_task *task, const nf_kl *kl, const nf_round *round, int64_t *sums) {
  const nf_pool *pool = kl->pool;
  search own = {task, pool, kl, .size = nf_size_min(pool->sizes.benchmark, pool->sizes.trial)};
  own.scratch_size = is_trial_rarer(pool) ? nf_sweep_stride(own.size) * (pool->space.dimension + 1)
                                          : nf_sweep_scratch(pool, kl->k, own.size);
  own.members = nf_memory_new(NF_BATCH_LANES * own.size, sizeof *own.members);
  own.scratch = nf_memory_zeroed(task->threads * own.scratch_size, sizeof *own.scratch);
  const nf_status status =
      own.members && own.scratch ? search_round(&own, round, sums) : NF_NO_MEMORY;
  free(own.members);
  free(own.scratch);
  nf_boxes_free(&own.boxes);
  return status;
}
