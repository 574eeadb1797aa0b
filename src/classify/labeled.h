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
  double constant;       // added to every covariance, so that a class may be rare everywhere
} nf_labeled;

// The prior variance of a latent.
static inline double nf_labeled_sill(const nf_labeled *data, const double *parameters) {
  return data->constant + nf_covariance_sill(data->covariance, parameters);
}

// As nf_covariance_matrix, with the constant.
static inline nf_status nf_labeled_matrix(nf_task *task, const nf_labeled *data,
                                          const double *parameters, double *matrix) {
  const size_t n = data->sites.count;
  NF_TRY(nf_covariance_matrix(task, data->covariance, parameters, &data->sites, matrix));
  for (size_t i = 0; i < n; i++)
    for (size_t j = i; j < n; j++)
      matrix[i * n + j] += data->constant;
  return NF_OK;
}

// Row-major queries, and three results of queries × functions. The last two may both be NULL.
typedef struct {
  const double *queries;
  size_t count;
  double *probabilities, *mean, *variance;
} nf_class_request;

#endif
