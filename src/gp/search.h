// The search for the peak of a function of positive parameters, within bounds and under a prior.
#ifndef NF_GP_SEARCH_H
#define NF_GP_SEARCH_H

#include "base/task.h"

// `differentiate` refers to the parameters last evaluated, and fills the two arrays: the gradient
// in their logarithms, and a count × count stand-in for minus the Hessian that is not indefinite.
typedef struct {
  size_t count;
  void *self;
  nf_status (*evaluate)(nf_task *task, void *self, const double *parameters, double *value);
  nf_status (*differentiate)(nf_task *task, void *self);
  const double *gradient, *information;
} nf_objective;

// How one parameter may move. Its logarithm has a prior of two half normals, joined at `center`.
typedef struct {
  double least, most; // equal for a fixed one
  double center, precision_below, precision_above;
} nf_freedom;

typedef struct {
  const nf_freedom *freedoms; // by parameter
  double tolerance;           // stop when a step promises to gain less than this
  double rival;               // or when this value is out of reach
  size_t most_steps;
  double reached; // out: the objective plus the log prior
  size_t evaluations;
  bool has_overshot; // out: the peak is the last point differentiated, not the last evaluated
} nf_search;

// Moves `parameters` to a peak.
nf_status nf_search_maximize(nf_task *task, const nf_objective *objective, nf_search *search,
                             double *parameters);

#endif
