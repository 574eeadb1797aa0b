#include "twosample/mmd.h"

#include "base/numbers.h"
#include "base/simd_math.h"
#include "twosample/lanes.h"

enum {
  ROW_VECTORS = NF_MMD_TILE / NF_F64_LANES,
  PANEL_VECTORS = NF_MMD_PANEL / NF_F32_LANES,
  GROUP_POINTS = 4,
  GROUPS = NF_MMD_TILE / GROUP_POINTS,
  SUBSETS = 1 << GROUP_POINTS,
};

// Beyond this exponent the kernel is far below any rounding error, and is not left to underflow.
static const double LEAST_EXPONENT = -50;

void NF_KERNEL(nf_mmd_compare)(const nf_mmd *mmd, size_t place, size_t tile, nf_mmd_row *row) {
  const double *point = nf_mmd_coordinate(mmd, place, 0);
  const double *axes = nf_mmd_coordinate(mmd, tile * NF_MMD_TILE, 0);
  const size_t norms = mmd->dimension * NF_MMD_TILE;
  const double rate = mmd->width ? -0.5 / (mmd->width * mmd->width) : 0;
  for (size_t i = 0; i < NF_MMD_TILE; i += NF_F64_LANES) {
    nf_f64v square = {0};
    for (size_t axis = 0; axis < norms; axis += NF_MMD_TILE) {
      const nf_f64v step = nf_f64v_load(axes + axis + i) - point[axis];
      square += step * step;
    }
    nf_f64v_store(row->at + i,
                  mmd->width
                      ? nf_f64v_exp(nf_f64v_max(square * rate, nf_f64v_fill(LEAST_EXPONENT)))
                      : nf_f64v_load(axes + norms + i) + point[norms] - nf_f64v_sqrt(square));
  }
}

void NF_KERNEL(nf_mmd_feature)(const nf_mmd *mmd, size_t index, size_t tile, nf_mmd_row *features) {
  enum { TOGETHER = 8 };
  const double *factor = mmd->factor + index * NF_MMD_MOST_RANK, scale = 1 / factor[index];
  NF_KERNEL(nf_mmd_compare)(mmd, mmd->landmarks[index], tile, &features[index]);
  for (size_t first = 0; first < ROW_VECTORS; first += TOGETHER) {
    nf_f64v known[TOGETHER] = {0};
    for (size_t before = 0; before < index; before++) {
#pragma GCC unroll 8
      for (size_t v = 0; v < TOGETHER; v++)
        known[v] = nf_f64v_fma(nf_f64v_load(features[before].at + (first + v) * NF_F64_LANES),
                               nf_f64v_fill(factor[before]), known[v]);
    }
#pragma GCC unroll 8
    for (size_t v = 0; v < TOGETHER; v++) {
      double *values = features[index].at + (first + v) * NF_F64_LANES;
      nf_f64v_store(values, (nf_f64v_load(values) - known[v]) * scale);
    }
  }
}

void NF_KERNEL(nf_mmd_transpose)(const nf_label_row *labels, size_t count, uint64_t *words) {
  for (size_t word = 0; word < NF_BATCH_WORDS; word += NF_SLICE_WORDS) {
    nf_lanes bits[NF_MMD_TILE];
    for (size_t i = 0; i < NF_MMD_TILE; i++)
      bits[i] = i < count ? nf_lanes_load(&labels[i].words[word]) : (nf_lanes){0};
    uint64_t mask = UINT32_MAX;
    for (int shift = 32; shift > 0; shift /= 2, mask ^= mask << shift)
      for (int i = 0; i < NF_MMD_TILE; i = (i + shift + 1) & ~shift)
        nf_lanes_trade(&bits[i], &bits[i + shift], shift, mask);
    for (size_t part = 0; part < NF_SLICE_WORDS; part++)
      for (size_t i = 0; i < NF_MMD_TILE; i++)
        words[(word + part) * 64 + i] = bits[i][part];
  }
}

typedef struct {
  nf_f32v parts[PANEL_VECTORS];
} panel;

NF_INLINE panel add_scaled(panel a, panel b, float scale) {
  for (int v = 0; v < PANEL_VECTORS; v++)
    a.parts[v] += b.parts[v] * scale;
  return a;
}

// What a group of points adds for each subset of them that may be in the trial sample.
NF_INLINE void tabulate(const panel *points, float share, panel *table) {
  table[0] = (panel){0};
  for (int i = 0; i < GROUP_POINTS; i++)
    table[0] = add_scaled(table[0], points[i], -share);
#pragma GCC unroll 16
  for (unsigned subset = 1; subset < SUBSETS; subset++)
    table[subset] = add_scaled(table[subset & (subset - 1)], points[__builtin_ctz(subset)], 1);
}

void NF_KERNEL(nf_mmd_add_panel)(const nf_mmd *mmd, size_t tile, const nf_mmd_row *rows,
                                 const uint64_t *words, size_t lanes, nf_mmd_panel *sums) {
  const nf_pool *pool = mmd->pool;
  const size_t count = nf_size_min(pool->count - tile * NF_MMD_TILE, NF_MMD_TILE);
  nf_mmd_panel by_point[NF_MMD_TILE];
  for (size_t i = 0; i < count; i++)
    for (size_t feature = 0; feature < NF_MMD_PANEL; feature++)
      by_point[i].of[feature] = (float)rows[feature].at[i];
  memset(by_point + count, 0, (NF_MMD_TILE - count) * sizeof *by_point);
  panel tables[GROUPS][SUBSETS];
  for (size_t group = 0; group < GROUPS; group++) {
    panel points[GROUP_POINTS];
    memcpy(points, by_point + group * GROUP_POINTS, sizeof points);
    tabulate(points, (float)((double)pool->sizes.trial / (double)pool->count), tables[group]);
  }
  for (size_t lane = 0; lane < lanes; lane++) {
    const uint64_t word = words[lane];
    panel sum = tables[0][word % SUBSETS];
#pragma GCC unroll 16
    for (size_t group = 1; group < GROUPS; group++)
      sum = add_scaled(sum, tables[group][(word >> GROUP_POINTS * group) % SUBSETS], 1);
    for (size_t v = 0; v < PANEL_VECTORS; v++) {
      float *total = sums[lane].of + v * NF_F32_LANES;
      nf_f32v_store(total, nf_f32v_load(total) + sum.parts[v]);
    }
  }
}
