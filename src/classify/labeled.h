// Labelled sites, and where a classifier's predictions go. These describe memory and never own it.
#ifndef NF_CLASSIFY_LABELED_H
#define NF_CLASSIFY_LABELED_H

#include "gp/covariance.h"

#include <stdint.h>

// Each class has a latent function with the same covariance, under a softmax. With one function,
// for the second of two classes, the first has a latent of 0: that is the logistic link.
typedef struct {
  const nf_covariance *covariance;
  nf_sites sites;
  size_t functions;
  const int64_t *labels; // by site: the function of its class, or -1 for the first of two classes
} nf_labeled;

// Row-major queries, and three results of queries × functions. The last two may both be NULL.
typedef struct {
  const double *queries;
  size_t count;
  double *probabilities, *mean, *variance;
} nf_class_request;

#endif
