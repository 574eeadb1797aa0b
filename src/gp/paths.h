// Draws of the prior as functions: sums of waves whose frequencies come from the spectrum of the
// covariance. All paths share the frequencies, and have their own amplitudes.
#ifndef NF_GP_PATHS_H
#define NF_GP_PATHS_H

#include "gp/covariance.h"

#include <stdint.h>

// Describes memory and never owns it.
typedef struct {
  size_t count, paths; // `count` is a multiple of NF_SITES_PADDING
  size_t first;        // how many earlier paths of the same seed are left out
  uint64_t seed;
  double nugget;        // the variance of white noise, which is a fixed function of the place
  const double *origin; // a point near the data, where every phase is 0
  double *frequencies;  // axes × count
  double *amplitudes;   // paths × 2 count: of the cosines, and then of the sines
} nf_waves;

// Fills the frequencies and amplitudes. What data leave uncertain lies at wavelengths near their
// spacing (one for each column), far out in the spectrum, so such waves are drawn more often and
// given smaller amplitudes.
nf_status nf_waves_draw(nf_task *task, const nf_covariance *covariance, const double *parameters,
                        const double *spacings, const nf_waves *waves);

// Adds the paths at row-major queries to `values` (queries × paths) and, unless it is NULL, to
// `gradients` (queries × paths × dimension).
nf_status nf_waves_add(nf_task *task, const nf_covariance *covariance, const nf_waves *waves,
                       const double *queries, size_t count, double *values, double *gradients);

// Writes the cosines and then the sines of every wave at a point.
NF_KERNEL_DECLARE(void, nf_waves_basis,
                  (const nf_covariance *covariance, const nf_waves *waves, const double *point,
                   double *basis));

#endif
