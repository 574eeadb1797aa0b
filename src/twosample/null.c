#include "twosample/null.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "twosample/minority.h"
#include "twosample/walk.h"

// Rows of labels that are worth a thread.
enum { CHUNK_ROWS = 2048 };

// Hears of each round in order. `done` permutations of the range came before it.
typedef nf_status (*round_sink)(nf_task *task, void *context, const nf_round *round, size_t done);

typedef struct {
  nf_task *task; // the caller's
  nf_sizes sizes;
  nf_permutations range;
  nf_round round;
  uint64_t first_batch; // of the round
  size_t done;
  double shown; // the progress reported so far
} dealer;

static nf_status deal_batches(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const dealer *own = context;
  for (size_t batch = begin; batch < end; batch++)
    nf_deal_batch(own->task->level, own->sizes, own->range.seed, own->first_batch + batch,
                  own->round.labels + batch * own->round.points);
  return NF_OK;
}

// Shows the progress of the whole range in place of that of each step in each round.
static bool watch_range(void *owner, const char *stage, double fraction) {
  dealer *own = owner;
  const double within = stage ? fraction * (double)(own->round.end - own->round.begin) : 0;
  own->shown = fmax(own->shown, ((double)own->done + within) / (double)own->range.count);
  return nf_task_poll(own->task, "permutations", own->shown) == NF_OK;
}

static nf_status deal_rounds(nf_task *task, dealer *own, size_t most_batches, round_sink sink,
                             void *context) {
  nf_round *round = &own->round;
  while (own->done < own->range.count) {
    const uint64_t first = own->range.first + own->done;
    own->first_batch = first / NF_BATCH_LANES;
    round->begin = first % NF_BATCH_LANES;
    round->end =
        nf_size_min(round->begin + own->range.count - own->done, most_batches * NF_BATCH_LANES);
    round->batches = nf_size_blocks(round->end, NF_BATCH_LANES);
    NF_TRY(nf_parallel_for(task, NULL, round->batches, nf_size_blocks(CHUNK_ROWS, round->points),
                           deal_batches, own));
    NF_TRY(sink(task, context, round, own->done));
    own->done += round->end - round->begin;
  }
  return NF_OK;
}

static nf_status deal_range(nf_task *task, nf_sizes sizes, nf_permutations range, round_sink sink,
                            void *context) {
  const size_t points = sizes.benchmark + sizes.trial;
  const size_t needed = nf_size_blocks(range.first % NF_BATCH_LANES + range.count, NF_BATCH_LANES);
  const size_t batches = nf_size_min(needed, nf_plan_round_batches(points));
  dealer own = {task, sizes, range, .round = {.points = points}};
  own.round.labels = nf_memory_new(batches * points, sizeof *own.round.labels);
  if (!own.round.labels)
    return NF_NO_MEMORY;
  nf_task inner = {
      .threads = task->threads, .level = task->level, .watcher = watch_range, .owner = &own};
  const nf_status status = deal_rounds(&inner, &own, batches, sink, context);
  free(own.round.labels);
  return status == NF_OK ? NF_OK : nf_task_fail(task, status, "%s", inner.message);
}

static nf_status kl_of_round(nf_task *task, const void *object, const nf_round *round,
                             double *statistics) {
  const nf_kl *kl = object;
  const nf_sizes sizes = kl->pool->sizes;
  int64_t *sums = nf_memory_zeroed(round->end, sizeof *sums);
  if (!sums)
    return NF_NO_MEMORY;
  nf_status status = NF_OK;
  if (kl->plan.method == NF_METHOD_SEARCH)
    status = nf_minority_round(task, kl, round, sums);
  if (status == NF_OK)
    status = nf_walk_round(task, kl, round, sums);
  const double offset = nf_statistic_of_mean(sizes, 0);
  for (size_t lane = round->begin; lane < round->end; lane++)
    statistics[lane - round->begin] = (double)sums[lane] * NF_TICK / (double)sizes.trial + offset;
  free(sums);
  return status;
}

nf_measure nf_kl_measure(const nf_kl *kl) {
  return (nf_measure){kl_of_round, kl, 1};
}

typedef struct {
  const nf_pool *pool;
  nf_measure measure;
  void *results;
} collector;

static nf_status collect_values(nf_task *task, void *context, const nf_round *round, size_t done) {
  const collector *own = context;
  return own->measure.of_round(task, own->measure.object, round,
                               (double *)own->results + done * own->measure.width);
}

nf_status nf_null_compute(nf_task *task, const nf_pool *pool, nf_measure measure,
                          nf_permutations range, double *values) {
  return deal_range(task, pool->sizes, range, collect_values, &(collector){pool, measure, values});
}

nf_status nf_null_observe(nf_task *task, const nf_pool *pool, nf_measure measure, double *values) {
  const nf_round round = {pool->count, 1, 0, 1,
                          nf_memory_zeroed(pool->count, sizeof(nf_label_row))};
  if (!round.labels)
    return NF_NO_MEMORY;
  for (size_t position = 0; position < pool->count; position++)
    round.labels[position].words[0] = nf_pool_is_trial(pool, position);
  const nf_status status = measure.of_round(task, measure.object, &round, values);
  free(round.labels);
  return status;
}

static nf_status collect_labels(nf_task *task, void *context, const nf_round *round, size_t done) {
  (void)task;
  (void)done;
  const collector *own = context;
  uint8_t *is_trial = own->results;
  for (size_t position = 0; position < round->points; position++)
    is_trial[own->pool->rows[position]] = nf_label_is_trial(&round->labels[position], round->begin);
  return NF_OK;
}

nf_status nf_null_labels(nf_task *task, const nf_pool *pool, uint64_t seed, uint64_t permutation,
                         uint8_t *is_trial) {
  const nf_permutations range = {seed, permutation, 1};
  return deal_range(task, pool->sizes, range, collect_labels,
                    &(collector){.pool = pool, .results = is_trial});
}
