// Small kriging systems, one in each vector lane, so that even the factorisation is vectorised.
#ifndef NF_GP_BATCH_H
#define NF_GP_BATCH_H

#include "gp/local.h"
#include "gp/strip.h"

// One thread's means to work on systems of `size` points: neighbours, and then their target.
typedef struct {
  const nf_process *process;
  nf_strip *strip;
  size_t size;
  double *scratch; // nf_batch_scratch numbers, aligned for any vector
} nf_batch;

size_t nf_batch_scratch(const nf_process *process, size_t size);

// Adds the conditionals [begin, end) to `sums`, and to its arrays unless `traces` is NULL.
NF_KERNEL_DECLARE(void, nf_batch_likelihood,
                  (const nf_batch *batch, const nf_conditioning *conditioning, size_t begin,
                   size_t end, nf_likelihood_sums *sums));

// Writes the means and variances of a block of queries.
NF_KERNEL_DECLARE(void, nf_batch_predict,
                  (const nf_batch *batch, const nf_local_request *request,
                   const nf_knn_block *block, const nf_prediction *result));

#endif
