// Sums are kept in single precision within a chunk, and as integers across chunks, where the order
// must not matter.
#include "twosample/mmd.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { CHUNK_TILES = 32, TILE_PANELS = NF_MMD_TILE / NF_MMD_PANEL };

typedef struct {
  const nf_mmd *mmd;
  const nf_round *round;
  nf_level level;
  size_t lanes, panels; // in use; for each lane
  size_t width;         // the totals for each lane
  double quantum;       // what they count
  uint64_t *words;      // tiles × batches × NF_BATCH_LANES
  // For each worker:
  nf_mmd_row *rows;   // panels × NF_MMD_PANEL
  nf_mmd_panel *sums; // panels × lanes
  int64_t *totals;    // lanes × width
} adder;

static uint64_t *words_of(const adder *own, size_t tile) {
  return own->words + tile * own->round->batches * NF_BATCH_LANES;
}

static nf_status transpose_tiles(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const adder *own = context;
  const nf_round *round = own->round;
  for (size_t tile = begin; tile < end; tile++)
    for (size_t batch = 0; batch < round->batches; batch++)
      NF_KERNEL_PICK(own->level, nf_mmd_transpose)
  (round->labels + batch * round->points + tile * NF_MMD_TILE, round->points - tile * NF_MMD_TILE,
   words_of(own, tile) + batch * NF_BATCH_LANES);
  return NF_OK;
}

static void add_panel(const adder *own, size_t tile, const nf_mmd_row *rows, nf_mmd_panel *sums) {
  NF_KERNEL_PICK(own->level, nf_mmd_add_panel)
  (own->mmd, tile, rows, words_of(own, tile) + own->round->begin, own->lanes, sums);
}

// The terms of the quadratic form between a panel of points and the band that ends with their tile.
static void add_pairs(const adder *own, size_t panel, int worker) {
  const nf_pool *pool = own->mmd->pool;
  const size_t first = panel * NF_MMD_PANEL, last_tile = panel / TILE_PANELS;
  const size_t count = nf_size_min(pool->count - first, NF_MMD_PANEL);
  nf_mmd_row *rows = own->rows + (size_t)worker * NF_MMD_PANEL;
  nf_mmd_panel *sums = own->sums + worker * own->lanes;
  memset(rows, 0, NF_MMD_PANEL * sizeof *rows);
  memset(sums, 0, own->lanes * sizeof *sums);
  for (size_t tile = last_tile - nf_size_min(last_tile, own->mmd->band); tile <= last_tile;
       tile++) {
    for (size_t i = 0; i < count; i++) {
      NF_KERNEL_PICK(own->level, nf_mmd_compare)(own->mmd, first + i, tile, &rows[i]);
      // Pairs within a tile come up twice, and the others once.
      for (size_t slot = 0; tile == last_tile && slot < NF_MMD_TILE; slot++)
        rows[i].at[slot] /= 2;
    }
    add_panel(own, tile, rows, sums);
  }
  const double share = (double)pool->sizes.trial / (double)pool->count;
  const double weights[] = {-2 * share / own->quantum, 2 * (1 - share) / own->quantum};
  const uint64_t *words = words_of(own, last_tile) + own->round->begin;
  for (size_t lane = 0; lane < own->lanes; lane++) {
    const uint64_t labels = words[lane] >> first % NF_MMD_TILE;
    double total = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < NF_MMD_PANEL; i++)
      total += weights[labels >> i & 1] * sums[lane].of[i];
    own->totals[worker * own->lanes + lane] += (int64_t)total;
  }
}

static nf_status add_bands(void *context, size_t begin, size_t end, int worker) {
  for (size_t panel = begin; panel < end; panel++)
    add_pairs(context, panel, worker);
  return NF_OK;
}

static nf_status add_features(void *context, size_t begin, size_t end, int worker) {
  const adder *own = context;
  nf_mmd_row *features = own->rows + worker * own->width;
  nf_mmd_panel *sums = own->sums + worker * own->panels * own->lanes;
  memset(sums, 0, own->panels * own->lanes * sizeof *sums);
  for (size_t tile = begin; tile < end; tile++) {
    for (size_t index = 0; index < own->mmd->rank; index++)
      NF_KERNEL_PICK(own->level, nf_mmd_feature)(own->mmd, index, tile, features);
    for (size_t panel = 0; panel < own->panels; panel++)
      add_panel(own, tile, features + panel * NF_MMD_PANEL, sums + panel * own->lanes);
  }
  const double scale = 1 / own->quantum;
  int64_t *totals = own->totals + worker * own->lanes * own->width;
  for (size_t lane = 0; lane < own->lanes; lane++)
    for (size_t panel = 0; panel < own->panels; panel++)
      for (size_t i = 0; i < NF_MMD_PANEL; i++)
        *totals++ += (int64_t)(sums[panel * own->lanes + lane].of[i] * scale);
  return NF_OK;
}

// w is this times (label - the trial sample's share).
static double weight_of(const nf_pool *pool) {
  return 1 / (double)pool->sizes.benchmark + 1 / (double)pool->sizes.trial;
}

static double unit_of(const nf_mmd *mmd) {
  return mmd->width ? 1 : mmd->unit;
}

static nf_status add_round(nf_task *task, adder *own, double *values) {
  const nf_mmd *mmd = own->mmd;
  NF_TRY(nf_parallel_for(task, NULL, mmd->tiles, CHUNK_TILES, transpose_tiles, own));
  const size_t panels = nf_size_blocks(mmd->pool->count, NF_MMD_PANEL);
  if (mmd->rank)
    NF_TRY(nf_parallel_for(task, "kernel sums", mmd->tiles, CHUNK_TILES, add_features, own));
  else
    NF_TRY(nf_parallel_for(task, "kernel sums", panels, TILE_PANELS, add_bands, own));
  const double weight = weight_of(mmd->pool);
  for (size_t lane = 0; lane < own->lanes; lane++) {
    double form = 0;
    for (size_t i = 0; i < own->width; i++) {
      int64_t total = 0;
      for (int worker = 0; worker < task->threads; worker++)
        total += own->totals[(worker * own->lanes + lane) * own->width + i];
      const double sum = (double)total * own->quantum;
      form += mmd->rank ? sum * sum : sum;
    }
    values[lane] = form * weight * weight * unit_of(mmd);
  }
  return NF_OK;
}

static nf_status mmd_of_round(nf_task *task, const void *object, const nf_round *round,
                              double *values) {
  const nf_mmd *mmd = object;
  const double pairs = (double)(mmd->pool->count * (2 * mmd->band + 1) * NF_MMD_TILE);
  adder own = {mmd,
               round,
               task->level,
               round->end - round->begin,
               .panels = 1,
               .width = 1,
               .quantum = mmd->largest * pairs * 0x1p-62};
  if (mmd->rank) {
    own.panels = nf_size_blocks(mmd->rank, NF_MMD_PANEL);
    own.width = own.panels * NF_MMD_PANEL;
    own.quantum = sqrt(mmd->largest) * 0x1p-30;
  }
  const size_t panels = task->threads * own.panels;
  own.words = nf_memory_new(mmd->tiles * round->batches * NF_BATCH_LANES, sizeof *own.words);
  own.rows = nf_memory_zeroed(panels * NF_MMD_PANEL, sizeof *own.rows);
  own.sums = nf_memory_new(panels * own.lanes, sizeof *own.sums);
  own.totals = nf_memory_zeroed(task->threads * own.lanes * own.width, sizeof *own.totals);
  const nf_status status = own.words && own.rows && own.sums && own.totals
                               ? add_round(task, &own, values)
                               : NF_NO_MEMORY;
  free(own.words);
  free(own.rows);
  free(own.sums);
  free(own.totals);
  return status;
}

nf_measure nf_mmd_measure(const nf_mmd *mmd) {
  return (nf_measure){mmd_of_round, mmd, 1};
}

double nf_mmd_tolerance(const nf_mmd *mmd) {
  return 1e-5 * mmd->typical * weight_of(mmd->pool) * unit_of(mmd);
}
