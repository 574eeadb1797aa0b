#include "gp/paths.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/sort.h"
#include "gp/dense.h"

#include <cblas.h>

enum { BLOCK = 64 };

typedef struct {
  nf_level level;
  const nf_covariance *covariance;
  const nf_waves *waves;
  const double *queries;
  double *values, *gradients, *scratch;
  size_t width; // of each worker's scratch
} paths_job;

nf_waves nf_waves_batch(const nf_covariance *covariance, const nf_waves *waves, size_t path) {
  nf_waves batch = *waves;
  batch.paths = nf_size_min(NF_WAVES_BATCH, waves->paths - path);
  batch.first += path;
  batch.frequencies += path / NF_WAVES_BATCH * covariance->axis_count * waves->count;
  batch.amplitudes += path * 2 * waves->count;
  return batch;
}

static void add_nugget(const paths_job *job, const double *query, double *values) {
  uint64_t key = 0;
  for (size_t a = 0; a < job->covariance->axis_count; a++) {
    key = (key ^ nf_key_of_number(nf_axis_place(&job->covariance->axes[a], query))) *
          UINT64_C(0x9e3779b97f4a7c15);
    key ^= key >> 29;
  }
  nf_random random = nf_random_start(job->waves->seed, "gp.nugget", key);
  for (size_t path = 0; path < job->waves->first; path++)
    (void)nf_random_normal(&random);
  for (size_t path = 0; path < job->waves->paths; path++)
    values[path] += sqrt(job->waves->nugget) * nf_random_normal(&random);
}

static void add_gradients(const nf_covariance *covariance, const nf_waves *batch,
                          const double *query, const double *basis, double *restrict slopes,
                          double *gradients) {
  const size_t count = batch->count, dimension = covariance->dimension;
  memset(slopes, 0, dimension * 2 * count * sizeof *slopes);
  for (size_t a = 0; a < covariance->axis_count; a++) {
    const double chain = nf_axis_slope(&covariance->axes[a], query);
    const double *frequencies = batch->frequencies + a * count;
    double *row = slopes + covariance->axes[a].column * 2 * count;
    for (size_t w = 0; w < count; w++) {
      row[w] -= chain * frequencies[w] * basis[count + w];
      row[count + w] += chain * frequencies[w] * basis[w];
    }
  }
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)batch->paths, (int)dimension,
              (int)(2 * count), 1, batch->amplitudes, (int)(2 * count), slopes, (int)(2 * count), 1,
              gradients, (int)dimension);
}

static nf_status add_block(void *context, size_t begin, size_t end, int worker) {
  const paths_job *job = context;
  const size_t width = 2 * job->waves->count, paths = job->waves->paths;
  const size_t dimension = job->covariance->dimension;
  double *slopes = job->scratch + (size_t)worker * job->width, *bases = slopes + dimension * width;
  for (size_t q = begin; q < end && job->waves->nugget > 0; q++)
    add_nugget(job, job->queries + q * dimension, job->values + q * paths);
  for (size_t path = 0; path < paths; path += NF_WAVES_BATCH) {
    const nf_waves batch = nf_waves_batch(job->covariance, job->waves, path);
    for (size_t q = begin; q < end; q++) {
      const double *query = job->queries + q * dimension;
      double *basis = bases + (q - begin) * width;
      NF_KERNEL_PICK(job->level, nf_waves_basis)(job->covariance, &batch, query, basis);
      if (job->gradients)
        add_gradients(job->covariance, &batch, query, basis, slopes,
                      job->gradients + (q * paths + path) * dimension);
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)(end - begin), (int)batch.paths,
                (int)width, 1, bases, (int)width, batch.amplitudes, (int)width, 1,
                job->values + begin * paths + path, (int)paths);
  }
  return NF_OK;
}

nf_status nf_waves_add(nf_task *task, const nf_covariance *covariance, const nf_waves *waves,
                       const double *queries, size_t count, double *values, double *gradients) {
  const size_t width = (nf_size_min(count, BLOCK) + covariance->dimension) * 2 * waves->count;
  paths_job job = {task->level,
                   covariance,
                   waves,
                   queries,
                   values,
                   gradients,
                   nf_memory_new((size_t)task->threads * width, sizeof(double)),
                   width};
  const nf_status status =
      job.scratch ? nf_blas_for(task, "drawing", count, BLOCK, add_block, &job) : NF_NO_MEMORY;
  free(job.scratch);
  return status;
}
