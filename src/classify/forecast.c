// Predictions under Laplace's approximation: the latents' normal law, and the link's mean under it.
#include "classify/laplace.h"

#include "base/memory.h"
#include "base/normal.h"
#include "classify/single.h"
#include "gp/dense.h"

#include <cblas.h>
#include <string.h>

enum { MOST_QUERIES = 64, MOST_CELLS = 1 << 22 };

// The mean of the logistic function of a normal value, to about 1e-9. The trapezoid rule runs over
// whichever of the normal and the logistic law is the narrower.
static double logistic_mean(double mean, double sd) {
  double sum = 0, total = 0;
  const bool is_narrow = sd < 1.8;
  for (int k = is_narrow ? -16 : -36; k <= (is_narrow ? 16 : 36); k++) {
    const double t = k * (is_narrow ? 0.45 : 0.7);
    const double weight = is_narrow ? exp(-t * t / 2) : 1 / (1 + cosh(t));
    sum += weight * (is_narrow ? 1 / (1 + exp(-mean - sd * t)) : nf_normal_cdf((mean + t) / sd));
    total += weight;
  }
  return sum / total;
}

typedef struct {
  nf_task *task;
  const nf_laplace *laplace;
  const nf_class_request *request;
  size_t grain, samples, doubles, floats; // the last two are one worker's scratch
  double *double_scratch;
  float *normals, *float_scratch;
} forecast_job;

typedef struct {
  nf_task serial;
  double *cross, *images;  // queries × n; and for each function, the same times E U⁻¹
  double *mean, *variance; // queries × functions; the latter before the coupling
  double *covariance;      // functions × functions
  float *root, *latents;   // functions × functions, and functions × samples
} block;

// Averages the softmax at one query, and completes its variances.
static nf_status average_softmax(const forecast_job *job, block *own, size_t query,
                                 double *probabilities) {
  const size_t n = job->laplace->data.sites.count, functions = job->laplace->data.functions;
  const size_t samples = job->samples;
  double *variance = own->variance + query * functions;
  cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)functions, (int)n, 1,
              own->images + query * n, (int)(job->grain * n), 0, own->covariance, (int)functions);
  for (size_t c = 0; c < functions; c++) {
    variance[c] += own->covariance[c * (functions + 1)];
    own->covariance[c * (functions + 1)] = variance[c] * (1 + 1e-10) + 1e-30;
  }
  bool is_definite = false;
  NF_TRY(nf_dense_factor(&own->serial, own->covariance, functions, &is_definite));
  if (!is_definite)
    return nf_task_fail(job->task, NF_FAILED, "the latents' covariance is not positive definite");
  for (size_t c = 0; c < functions; c++) {
    for (size_t k = 0; k < functions; k++)
      own->root[c * functions + k] = k <= c ? (float)own->covariance[k * functions + c] : 0;
    for (size_t s = 0; s < samples; s++)
      own->latents[c * samples + s] = (float)own->mean[query * functions + c];
  }
  NF_KERNEL_PICK(own->serial.level, nf_single_multiply)
  (&(nf_product){functions, samples, functions, own->root, job->normals, own->latents,
                 .down = functions, .along = 1, .b_stride = samples, .c_stride = samples,
                 .scale = 1, .adds = true});
  NF_KERNEL_PICK(own->serial.level, nf_single_softmax)
  (own->latents, functions, samples, samples, NULL);
  for (size_t c = 0; c < functions; c++)
    probabilities[c] = nf_single_sum(own->latents + c * samples, samples, false) / (double)samples;
  return NF_OK;
}

static nf_status find_moments(const forecast_job *job, block *own, const double *queries,
                              size_t count) {
  const nf_laplace *laplace = job->laplace;
  const nf_labeled *data = &laplace->data;
  const size_t n = data->sites.count, functions = data->functions;
  const double sill = nf_labeled_sill(data, laplace->parameters);
  NF_TRY(nf_covariance_cross(&own->serial, data->covariance, laplace->parameters, &data->sites,
                             queries, count, own->cross));
  for (size_t at = 0; at < count * n; at++)
    own->cross[at] += data->constant;
  for (size_t c = 0; c < functions; c++) {
    double *images = own->images + c * job->grain * n;
    NF_TRY(nf_task_poll(job->task, NULL, 0));
    NF_TRY(nf_symmetric_multiply(&own->serial, laplace->precisions + c * n * n, n, own->cross,
                                 count, images));
    for (size_t q = 0; q < count; q++) {
      const double *cross = own->cross + q * n;
      own->mean[q * functions + c] = nf_dense_dot(cross, laplace->weights + c * n, n);
      own->variance[q * functions + c] = fmax(sill - nf_dense_dot(cross, images + q * n, n), 0);
    }
    if (nf_laplace_is_softmax(laplace))
      NF_TRY(nf_dense_whiten(&own->serial, laplace->coupling, n, images, count));
  }
  return NF_OK;
}

static nf_status forecast(void *context, size_t begin, size_t end, int worker) {
  const forecast_job *job = context;
  const nf_class_request *request = job->request;
  const nf_labeled *data = &job->laplace->data;
  const size_t functions = data->functions, size = job->grain * data->sites.count;
  block own = {.serial = nf_task_serial(job->task),
               .cross = job->double_scratch + (size_t)worker * job->doubles,
               .latents = job->float_scratch + (size_t)worker * job->floats};
  own.images = own.cross + size;
  own.mean = own.images + functions * size;
  own.variance = own.mean + job->grain * functions;
  own.covariance = own.variance + job->grain * functions;
  own.root = own.latents + functions * job->samples;
  NF_TRY(
      find_moments(job, &own, request->queries + begin * data->covariance->dimension, end - begin));
  for (size_t q = 0; q < end - begin; q++) {
    double *probabilities = request->probabilities + (begin + q) * functions;
    if (functions == 1)
      *probabilities = logistic_mean(own.mean[q], sqrt(own.variance[q]));
    else
      NF_TRY(average_softmax(job, &own, q, probabilities));
  }
  if (request->mean) {
    const size_t bytes = (end - begin) * functions * sizeof(double);
    memcpy(request->mean + begin * functions, own.mean, bytes);
    memcpy(request->variance + begin * functions, own.variance, bytes);
  }
  return NF_OK;
}

nf_status nf_laplace_predict(nf_task *task, const nf_laplace *laplace,
                             const nf_normal_design *normals, const nf_class_request *request) {
  const size_t n = laplace->data.sites.count, functions = laplace->data.functions;
  const size_t grain = nf_size_min(MOST_QUERIES, MOST_CELLS / (n * functions) + 1);
  forecast_job job = {task,
                      laplace,
                      request,
                      grain,
                      normals->count,
                      .doubles = grain * (n + functions * (n + 2)) + functions * functions,
                      .floats = functions * (normals->count + functions)};
  job.double_scratch = nf_memory_new((size_t)task->threads * job.doubles, sizeof(double));
  job.normals = nf_memory_new(((size_t)task->threads + 1) * job.floats, sizeof(float));
  nf_status status = NF_NO_MEMORY;
  if (job.double_scratch && job.normals) {
    job.float_scratch = job.normals + job.floats;
    for (size_t at = 0; at < functions * normals->count; at++)
      job.normals[at] = (float)normals->values[at];
    status = nf_blas_for(task, "predicting", request->count, grain, forecast, &job);
  }
  free(job.double_scratch);
  free(job.normals);
  return status;
}
