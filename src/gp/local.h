// Kriging on a few neighbours at a time, for data too large for one matrix.
#ifndef NF_GP_LOCAL_H
#define NF_GP_LOCAL_H

#include "gp/likelihood.h"
#include "neighbors/tree.h"

// Vecchia's log-likelihood of values that have no trend left in them. Fills the three numbers of
// `sums`, and with `derivatives` its arrays. O(size³) for each conditional.
nf_status nf_local_likelihood(nf_task *task, const nf_process *process,
                              const nf_conditioning *conditioning, bool derivatives,
                              nf_likelihood_sums *sums);

typedef struct {
  const nf_tree *tree;  // of the sites, scaled so that near means alike
  size_t neighbors;     // of each query
  const double *places; // the queries, scaled as the tree's points; NULL leaves each site out
  const double *queries;
  size_t count;
  const double *values; // sites × sets, less the process's offset
  size_t sets;
  double share; // of the queries to answer, evenly spread; the others get NaN
} nf_local_request;

// Predicts each query from its nearest sites, estimating the trend from them.
nf_status nf_local_predict(nf_task *task, const nf_process *process,
                           const nf_local_request *request, const nf_prediction *result);

#endif
