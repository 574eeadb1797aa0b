// A scan of label counts in balls of many sizes. A ball is the pooled points nearest to one of
// them, its centre. Large balls overlap much, so their centres are thinned.
#ifndef NF_TWOSAMPLE_SCAN_H
#define NF_TWOSAMPLE_SCAN_H

#include "twosample/null.h"

enum { NF_SCAN_MOST_SIZES = 22, NF_SCAN_MOST_TIERS = 11 };

typedef enum { NF_EXCESS, NF_DEFICIT, NF_SCAN_SIDES } nf_scan_side;

// The centres at the positions first + i × step, whose balls have the scan's first `sizes` sizes.
typedef struct {
  size_t first, step, count;
  size_t sizes, length; // the largest of those
  uint32_t *lists;      // count × length positions, nearest first
} nf_scan_tier;

// Never changes once built, and must not outlive its pool.
typedef struct {
  const nf_pool *pool;
  size_t size_count, sizes[NF_SCAN_MOST_SIZES]; // rising, up to half the pool; maybe none
  // A ball's score by its size and trial count: -log(hypergeometric tail) - log(pool / size).
  double *scores[NF_SCAN_MOST_SIZES][NF_SCAN_SIDES];
  size_t tier_count;
  nf_scan_tier tiers[NF_SCAN_MOST_TIERS];
} nf_scan;

// Fills a zeroed scan, which must be freed even on failure.
nf_status nf_scan_build(nf_task *task, const nf_pool *pool, nf_scan *scan);
void nf_scan_free(nf_scan *scan);
size_t nf_scan_bytes(const nf_scan *scan);

// The greatest score of any ball, on each side. Without balls, both are 0.
nf_measure nf_scan_measure(const nf_scan *scan);

// ---- The balls as observed. `scale` indexes the sizes, and rows are pooled rows from 1. ----

size_t nf_scan_ball_count(const nf_scan *scan, size_t scale);

// Each array has nf_scan_ball_count values.
typedef struct {
  int64_t *centers, *trial_counts;
  double *scores[NF_SCAN_SIDES];
} nf_scan_balls;

void nf_scan_list_balls(const nf_scan *scan, size_t scale, const nf_scan_balls *balls);

// The rows in a ball of any size around any row, nearest first.
nf_status nf_scan_list_members(nf_task *task, const nf_pool *pool, size_t row, size_t size,
                               int64_t *rows);

#endif
