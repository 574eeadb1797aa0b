// A Gaussian process with its trend, noise and data. These structs describe memory, never own it.
#ifndef NF_GP_PROCESS_H
#define NF_GP_PROCESS_H

#include "gp/covariance.h"

#include <stdint.h>

// Each basis function is the product of two standardised columns, where column -1 stands for 1.
typedef struct {
  size_t count;
  const int64_t *columns;         // count × 2
  const double *centers, *scales; // by column
} nf_trend;

typedef struct {
  const nf_covariance *covariance;
  const double *parameters; // the covariance's, and then the variance of the noise
  nf_trend trend;
  nf_sites sites;
  const double *points;      // the sites, row-major
  const double *values;      // at the sites, less `offset`
  const double *known_noise; // a further variance for each site, or NULL
  double offset;
} nf_process;

// Writes basis function j at `point` to basis[j * stride].
void nf_trend_basis(const nf_trend *trend, const double *point, double *basis, size_t stride);

// Adds the gradient of Σ coefficients[j] * basis function j to `gradient`.
void nf_trend_add_gradient(const nf_trend *trend, const double *point, const double *coefficients,
                           double *gradient);

static inline size_t nf_process_parameter_count(const nf_process *process) {
  return process->covariance->parameter_count + 1;
}

static inline double nf_process_noise(const nf_process *process, size_t site) {
  return process->parameters[process->covariance->parameter_count] +
         (process->known_noise ? process->known_noise[site] : 0);
}

// A basis function is left out when the others explain all but this share of its square.
#define NF_DEPENDENT_SHARE 1e-20

#endif
