// The standard normal distribution.
#ifndef NF_BASE_NORMAL_H
#define NF_BASE_NORMAL_H

#include <stddef.h>

// Φ(x), with full relative accuracy in the lower tail.
double nf_normal_cdf(double x);

// Φ⁻¹(p) to about 1e-16: infinite at 0 and 1, NaN outside them.
double nf_normal_quantile(double p);

// nf_normal_quantile of `count` values. `quantiles` may be `p` itself.
void nf_normal_quantiles(const double *p, double *quantiles, size_t count);

#endif
