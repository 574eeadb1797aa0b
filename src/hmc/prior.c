#include "hmc/prior.h"

#include <math.h>

double nf_prior_density(const nf_prior *prior, const double *logarithms, double weight,
                        double *gradient) {
  double density = 0;
  for (size_t a = 0; a < prior->count; a++) {
    const nf_freedom *freedom = &prior->freedoms[a];
    if (!(freedom->least < freedom->most))
      continue;
    const size_t parent = (size_t)prior->descents[a].parent;
    const double offset = logarithms[a] - log(freedom->center);
    double slope = 0;
    if (parent > 0) {
      const double power = prior->descents[a].power;
      const double log_ratio = power * (offset - logarithms[parent - 1]), ratio = exp(log_ratio);
      density += 0.5 * (log_ratio - ratio);
      slope = 0.5 * power * (1 - ratio);
    } else {
      slope = -offset * (offset < 0 ? freedom->precision_below : freedom->precision_above);
      density += 0.5 * slope * offset;
    }
    if (gradient)
      gradient[a] += weight * slope;
    if (gradient && parent > 0)
      gradient[parent - 1] -= weight * slope;
  }
  return density;
}
