#include "twosample/walk.h"

#include "base/memory.h"
#include "base/numbers.h"

// List entries to walk, over all batches: in a chunk at most, and in a round before threads pay.
enum { CHUNK_STEPS = 1 << 20, THREADED_STEPS = 1 << 16 };

typedef struct {
  const nf_kl *kl;
  const nf_round *round;
  nf_level level;
  nf_tile *batches;        // what the tiles of each batch share
  nf_longer_lists *longer; // for each worker
  nf_batch_sums *sums;     // workers × batches
} round_walk;

static nf_tile describe_batch(const nf_kl *kl, const nf_round *round, size_t batch) {
  const size_t first = batch * NF_BATCH_LANES;
  const size_t end = nf_size_min(round->end - first, NF_BATCH_LANES);
  const nf_label_row none = {{0}};
  nf_label_row used = none;
  for (size_t lane = batch ? 0 : round->begin; lane < end; lane++)
    used.words[lane / 64] |= UINT64_C(1) << lane % 64;
  const bool to_both = kl->plan.method == NF_METHOD_WALK;
  const bool is_trial_rarer = kl->pool->sizes.trial < kl->pool->sizes.benchmark;
  return (nf_tile){.labels = round->labels + batch * round->points,
                   .to_benchmark = to_both || is_trial_rarer ? used : none,
                   .to_trial = to_both || !is_trial_rarer ? used : none};
}

static nf_status walk_points(void *context, size_t begin, size_t end, int worker) {
  const round_walk *walk = context;
  for (size_t at = begin; at < end; at += NF_TILE_POINTS) {
    for (size_t batch = 0; batch < walk->round->batches; batch++) {
      nf_tile tile = walk->batches[batch];
      tile.begin = at;
      tile.end = nf_size_min(at + NF_TILE_POINTS, end);
      tile.longer = &walk->longer[worker];
      tile.sums = &walk->sums[worker * walk->round->batches + batch];
      if (!NF_KERNEL_PICK(walk->level, nf_walk_tile)(walk->kl, &tile))
        return NF_NO_MEMORY;
    }
    nf_longer_forget(&walk->longer[worker]);
  }
  return NF_OK;
}

static size_t points_per_chunk(const nf_kl *kl, const nf_round *round) {
  const size_t steps = kl->plan.enough * round->batches;
  if (round->points * steps <= THREADED_STEPS)
    return round->points;
  return nf_size_min(nf_size_blocks(CHUNK_STEPS, steps), 2 * (size_t)NF_TILE_POINTS);
}

static nf_status run(nf_task *task, round_walk *walk, int64_t *sums) {
  const nf_round *round = walk->round;
  for (size_t batch = 0; batch < round->batches; batch++)
    walk->batches[batch] = describe_batch(walk->kl, round, batch);
  for (int worker = 0; worker < task->threads; worker++)
    walk->longer[worker] = (nf_longer_lists){.kl = walk->kl, .level = task->level};
  const nf_status status = nf_parallel_for(task, "walking", round->points,
                                           points_per_chunk(walk->kl, round), walk_points, walk);
  for (int worker = 0; worker < task->threads; worker++) {
    nf_longer_free(&walk->longer[worker]);
    const nf_batch_sums *own = &walk->sums[worker * round->batches];
    for (size_t lane = round->begin; lane < round->end; lane++)
      sums[lane] += own[lane / NF_BATCH_LANES].ticks[lane % 16][lane % NF_BATCH_LANES / 16];
  }
  return status;
}

nf_status nf_walk_round(nf_task *task, const nf_kl *kl, const nf_round *round, int64_t *sums) {
  round_walk walk = {kl,
                     round,
                     task->level,
                     nf_memory_new(round->batches, sizeof *walk.batches),
                     nf_memory_new(task->threads, sizeof *walk.longer),
                     nf_memory_zeroed(task->threads * round->batches, sizeof *walk.sums)};
  const nf_status status =
      walk.batches && walk.longer && walk.sums ? run(task, &walk, sums) : NF_NO_MEMORY;
  free(walk.batches);
  free(walk.longer);
  free(walk.sums);
  return status;
}
