#include "classify/latents.h"

#include "base/memory.h"
#include "classify/single.h"
#include "gp/dense.h"

#include <lapacke.h>

typedef struct {
  size_t n;
  double *matrix; // followed by 2n of scratch
  lapack_int *pivots;
} order_job;

static nf_status pivot(void *context, size_t begin, size_t end, int worker) {
  (void)begin, (void)end, (void)worker;
  const order_job *job = context;
  const size_t n = job->n;
  for (size_t i = 0; i < n; i++)
    job->matrix[i * (n + 1)] *= 1 + NF_LATENT_JITTER;
  lapack_int rank = 0;
  (void)LAPACKE_dpstrf_work(LAPACK_COL_MAJOR, 'L', (int)n, job->matrix, (int)n, job->pivots, &rank,
                            0, job->matrix + n * n);
  return NF_OK;
}

nf_status nf_latents_order(nf_task *task, const nf_labeled *data, const double *parameters,
                           int64_t *order) {
  const size_t n = data->sites.count;
  order_job job = {n, nf_memory_new(n * (n + 2), sizeof(double)),
                   nf_memory_new(n, sizeof(lapack_int))};
  nf_status status = job.matrix && job.pivots
                         ? nf_labeled_matrix(task, data, parameters, job.matrix)
                         : NF_NO_MEMORY;
  if (status == NF_OK)
    status = nf_blas_for(task, NULL, 1, 1, pivot, &job);
  for (size_t i = 0; status == NF_OK && i < n; i++)
    order[i] = job.pivots[i];
  free(job.matrix);
  free(job.pivots);
  return status;
}
