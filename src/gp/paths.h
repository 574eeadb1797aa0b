// Draws of the prior as functions: sums of waves whose frequencies come from the spectrum of the
// covariance. Each path has its own amplitudes. A batch of paths shares its frequencies, and so
// their error in the variance, which averages out over the batches as fast as that of the paths.
#ifndef NF_GP_PATHS_H
#define NF_GP_PATHS_H

#include "gp/covariance.h"

#include <stdint.h>

enum { NF_WAVES_BATCH = 32 };

// Describes memory and never owns it.
typedef struct {
  size_t count, paths; // `count` is a multiple of NF_SITES_PADDING
  size_t first;        // how many earlier paths of the same seed are left out
  uint64_t seed;
  double nugget;        // the variance of white noise, which is a fixed function of the place
  const double *origin; // a point near the data, where every phase is 0
  double *frequencies;  // batches × axes × count
  double *amplitudes;   // paths × 2 count: of the cosines, and then of the sines
} nf_waves;

static inline size_t nf_waves_batches(size_t paths) {
  return (paths + NF_WAVES_BATCH - 1) / NF_WAVES_BATCH;
}

// The batch that begins at this path.
nf_waves nf_waves_batch(const nf_covariance *covariance, const nf_waves *waves, size_t path);

// Fills the frequencies and amplitudes. What data leave uncertain lies at wavelengths near their
// spacing (one for each column), far out in the spectrum, so such waves are drawn more often and
// given smaller amplitudes.
nf_status nf_waves_draw(nf_task *task, const nf_covariance *covariance, const double *parameters,
                        const double *spacings, const nf_waves *waves);

// Adds the paths at row-major queries to `values` (queries × paths) and, unless it is NULL, to
// `gradients` (queries × paths × dimension).
nf_status nf_waves_add(nf_task *task, const nf_covariance *covariance, const nf_waves *waves,
                       const double *queries, size_t count, double *values, double *gradients);

// Writes the cosines and then the sines of every wave of one batch at a point.
NF_KERNEL_DECLARE(void, nf_waves_basis,
                  (const nf_covariance *covariance, const nf_waves *waves, const double *point,
                   double *basis));

#endif
