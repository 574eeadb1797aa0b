#include "twosample/henze.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "twosample/counts.h"

enum { CHUNK_ENTRIES = 1 << 15 };

typedef struct {
  const nf_henze *henze;
  const nf_round *round;
  nf_level level;
  uint64_t *unlike; // workers × batches × lanes
} counter;

static nf_status count_points(void *context, size_t begin, size_t end, int worker) {
  const counter *own = context;
  const nf_pool *pool = own->henze->pool;
  const nf_count_lists lists = {pool->neighbors + begin * pool->length, end - begin, pool->length};
  for (size_t batch = 0; batch < own->round->batches; batch++) {
    const nf_label_row *labels = own->round->labels + batch * pool->count;
    uint64_t *unlike = own->unlike + (worker * own->round->batches + batch) * NF_BATCH_LANES;
    NF_KERNEL_PICK(own->level, nf_count_unlike)
    (labels, labels + begin, lists, own->henze->k, unlike);
  }
  return NF_OK;
}

static nf_status henze_of_round(nf_task *task, const void *object, const nf_round *round,
                                double *shares) {
  const nf_henze *henze = object;
  const size_t lanes = round->batches * NF_BATCH_LANES;
  counter own = {henze, round, task->level,
                 nf_memory_zeroed(task->threads * lanes, sizeof *own.unlike)};
  if (!own.unlike)
    return NF_NO_MEMORY;
  const nf_status status = nf_parallel_for(
      task, "counting", round->points, nf_size_blocks(CHUNK_ENTRIES, henze->k), count_points, &own);
  const size_t pairs = round->points * henze->k;
  for (size_t lane = round->begin; lane < round->end; lane++) {
    uint64_t alike = pairs;
    for (int worker = 0; worker < task->threads; worker++)
      alike -= own.unlike[worker * lanes + lane];
    shares[lane - round->begin] = (double)alike / (double)pairs;
  }
  free(own.unlike);
  return status;
}

nf_measure nf_henze_measure(const nf_henze *henze) {
  return (nf_measure){henze_of_round, henze, 1};
}
