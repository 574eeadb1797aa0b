// The prior of positive parameters, as a density of their logarithms.
#ifndef NF_HMC_PRIOR_H
#define NF_HMC_PRIOR_H

#include "gp/search.h"

// Neal's hierarchy: (parameter / (its centre × its parent))^power is chi-squared with one degree of
// freedom. A parameter without a parent has the two half normals of its nf_freedom.
typedef struct {
  double parent; // its position counted from 1, or 0 for none
  double power;
} nf_descent;

// Describes memory and never owns it.
typedef struct {
  size_t count;
  const nf_freedom *freedoms;
  const nf_descent *descents;
} nf_prior;

// The log density, up to a constant. Adds `weight` times its gradient to `gradient` unless NULL.
double nf_prior_density(const nf_prior *prior, const double *logarithms, double weight,
                        double *gradient);

#endif
