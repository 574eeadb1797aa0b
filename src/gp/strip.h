// The one place where a covariance is evaluated: on a strip of pairs of points, in vector lanes.
#ifndef NF_GP_STRIP_H
#define NF_GP_STRIP_H

#include "gp/covariance.h"

enum { NF_STRIP = 128, NF_MOST_LANES = 8 };

// One thread's scratch. Arrays hold NF_STRIP numbers for each of their items.
typedef struct {
  const nf_covariance *covariance;
  const double *parameters;
  double *scales; // by axis, one number: 1 / length
  double *from;   // by axis, NF_MOST_LANES numbers: the first point of the pairs in each lane
  double *values; // the covariance
  double *terms;  // by term, its part of the covariance
  double *rates;  // by factor, -(d log factor / dr) / r
  double *bends;  // by factor, d log factor / d log power
  double *slopes; // by parameter, the derivative of the covariance
} nf_strip;

// A strip for each of `count` workers, released by one free(). NULL if memory runs out.
nf_strip *nf_strips_new(const nf_covariance *covariance, const double *parameters, size_t count);

// Makes a row-major point, or a site, the first point of every pair.
void nf_strip_from_point(nf_strip *strip, const double *point);
void nf_strip_from_site(nf_strip *strip, const nf_sites *sites, size_t site);

// Pairs `from` with `count` <= NF_STRIP points, whose axis a starts at to[a * stride], and fills
// `values`; `nf_strip_slopes` fills `slopes` too. Both round `count` up to whole vectors.
NF_KERNEL_DECLARE(void, nf_strip_values,
                  (nf_strip * strip, const double *to, size_t stride, size_t count));
NF_KERNEL_DECLARE(void, nf_strip_slopes,
                  (nf_strip * strip, const double *to, size_t stride, size_t count));

// The covariance of `from` with the sites from `first` on, into row[first ...].
NF_KERNEL_DECLARE(void, nf_strip_row,
                  (nf_strip * strip, const nf_sites *sites, size_t first, double *row));

// The derivative of the covariance of `point` with each site, for each column of the point:
// a dimension × sites matrix. It is 0 at the cusp of a rough shape.
NF_KERNEL_DECLARE(void, nf_strip_gradient,
                  (nf_strip * strip, const nf_sites *sites, const double *point, double *matrix));

// Adds the share of one row, from its diagonal on, to the results of nf_covariance_contract.
NF_KERNEL_DECLARE(void, nf_strip_contract,
                  (nf_strip * strip, const nf_sites *sites, size_t row, const double *weights,
                   double *traces, const double *vector, double *products));

#endif
