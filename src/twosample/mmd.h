// The squared maximum mean discrepancy w'Kw, where w is 1/N_T at trial points and -1/N_B at the
// others. With K(x, y) = |x| + |y| - |x - y| it is the energy distance.
//
// A small pool uses K itself. A large one uses Nyström's approximation through landmarks, which
// gives each point a few features whose products add up to about K; or, where the kernel is too
// narrow for that, K between points that are close in the tree's order. Nothing of these is stored:
// a round makes them anew for a tile of points at a time. A periodic axis becomes a circle in a
// plane, on which both kernels stay positive definite.
#ifndef NF_TWOSAMPLE_MMD_H
#define NF_TWOSAMPLE_MMD_H

#include "twosample/null.h"

enum {
  NF_MMD_MOST_EXACT = 2048, // pooled points
  NF_MMD_MOST_RANK = 128,
  NF_MMD_TILE = 64,  // points, whose labels in a lane make a word
  NF_MMD_PANEL = 16, // features that are added up together
};

// Never changes once built, and must not outlive its pool.
typedef struct {
  const nf_pool *pool;
  double width;     // of the Gaussian kernel, in units; 0 for the energy distance
  double unit;      // the median distance between pooled points
  size_t dimension; // with two axes for each periodic one
  size_t tiles;     // of the pool's points; those of the candidates for landmarks follow
  double *axes;     // for each tile, (dimension + 1) × NF_MMD_TILE in units; the last axis is |x|
  double largest, typical; // the greatest and the mean K(x, x)
  size_t band;             // of earlier tiles that each is paired with, where K itself is used
  size_t rank;             // 0 where K itself is used
  size_t landmarks[NF_MMD_MOST_RANK]; // their places in the tiles
  double *factor;                     // of their K, lower triangular, NF_MMD_MOST_RANK wide
} nf_mmd;

// Fills a zeroed discrepancy, which must be freed even on failure.
nf_status nf_mmd_build(nf_task *task, const nf_pool *pool, double width, nf_mmd *mmd);
void nf_mmd_free(nf_mmd *mmd);

// The values are the same for any threads and range, and within the tolerance on any vector level.
nf_measure nf_mmd_measure(const nf_mmd *mmd);
double nf_mmd_tolerance(const nf_mmd *mmd);

// ---- Kernels ----

// Values at the points of one tile.
typedef struct {
  double at[NF_MMD_TILE];
} nf_mmd_row;

typedef struct {
  float of[NF_MMD_PANEL];
} nf_mmd_panel;

static inline double *nf_mmd_coordinate(const nf_mmd *mmd, size_t place, size_t axis) {
  const size_t tile = place / NF_MMD_TILE;
  return mmd->axes + (tile * (mmd->dimension + 1) + axis) * NF_MMD_TILE + place % NF_MMD_TILE;
}

// K between the point at `place` and those of a tile.
NF_KERNEL_DECLARE(void, nf_mmd_compare,
                  (const nf_mmd *mmd, size_t place, size_t tile, nf_mmd_row *row));

// Fills features[index] for a tile, given the features before it.
NF_KERNEL_DECLARE(void, nf_mmd_feature,
                  (const nf_mmd *mmd, size_t index, size_t tile, nf_mmd_row *features));

// Turns the labels of up to NF_MMD_TILE points in a batch into a word for each lane.
NF_KERNEL_DECLARE(void, nf_mmd_transpose,
                  (const nf_label_row *labels, size_t count, uint64_t *words));

// Adds Σ (label - the trial sample's share) × rows[f] over a tile's points to sums[lane].of[f].
NF_KERNEL_DECLARE(void, nf_mmd_add_panel,
                  (const nf_mmd *mmd, size_t tile, const nf_mmd_row *rows, const uint64_t *words,
                   size_t lanes, nf_mmd_panel *sums));

#endif
