// Predictions averaged over the sampler's draws. Each thread factorises one draw, and then the
// threads share the queries, so that every query adds its draws in the same order.
#include "classify/latents.h"

#include "base/memory.h"
#include "classify/single.h"

#include <string.h>

enum { WIDTH = 64, PAIRS = 4 };

// One thread's draw, and its scratch for a chunk of WIDTH queries.
typedef struct {
  nf_factor32 factor;
  float *whitened, *normals; // functions × size, and PAIRS × functions
  float *cross, *sd;         // size × WIDTH, and WIDTH
  float *mean, *work, *sums; // functions × WIDTH
  double *row, *embedded;
} desk;

typedef struct {
  nf_task *task;
  const nf_labeled *data;
  const nf_latent_draws *draws;
  const nf_class_request *request;
  desk *desks;
  size_t first, count; // the draws on the desks
} average_job;

static bool open_desk(desk *own, const nf_labeled *data) {
  const size_t size = nf_size_blocks(data->sites.count, NF_BLOCK) * NF_BLOCK;
  const size_t stride = nf_single_stride(size), functions = data->functions;
  const size_t row = nf_size_max(nf_size_max(size, WIDTH), PAIRS * functions);
  float *storage = nf_memory_zeroed(stride + size * (stride + functions + WIDTH) + WIDTH +
                                        functions * (3 * WIDTH + PAIRS),
                                    sizeof(float));
  own->factor = (nf_factor32){size, stride, 0, storage};
  own->row = nf_memory_new(row + data->covariance->axis_count * (WIDTH + NF_SITES_PADDING),
                           sizeof(double));
  if (!storage || !own->row)
    return false;
  own->embedded = own->row + row;
  own->whitened = storage + (size + 1) * stride;
  own->cross = own->whitened + functions * size;
  own->sd = own->cross + size * WIDTH;
  own->mean = own->sd + WIDTH;
  own->work = own->mean + functions * WIDTH;
  own->sums = own->work + functions * WIDTH;
  own->normals = own->sums + functions * WIDTH;
  return true;
}

static nf_strip *strip_of(const average_job *job, size_t draw) {
  const nf_covariance *covariance = job->data->covariance;
  return nf_strips_new(covariance, job->draws->parameters + draw * covariance->parameter_count, 1);
}

static nf_status prepare_draw(void *context, size_t begin, size_t end, int worker) {
  (void)end, (void)worker;
  const average_job *job = context;
  desk *own = &job->desks[begin];
  const size_t draw = job->first + begin, n = job->data->sites.count;
  const size_t functions = job->data->functions;
  nf_strip *strip = strip_of(job, draw);
  if (!strip)
    return NF_NO_MEMORY;
  const bool is_definite =
      NF_KERNEL_PICK(job->task->level, nf_single_factor)(&own->factor, strip, job->data, own->row);
  free(strip);
  for (size_t c = 0; c < functions; c++)
    for (size_t i = 0; i < n; i++)
      own->whitened[c * own->factor.size + i] =
          (float)job->draws->whitened[(draw * functions + c) * n + i];
  nf_random random = nf_random_start(job->draws->seed, "classify.average", draw);
  nf_random_normals(&random, own->row, PAIRS * functions);
  for (size_t k = 0; k < PAIRS * functions; k++)
    own->normals[k] = (float)own->row[k];
  return is_definite
             ? NF_OK
             : nf_task_fail(job->task, NF_FAILED, "a draw's covariance is not positive definite");
}

// Fills the means and standard deviations of the latents under one draw.
static void condition(const average_job *job, const desk *own, const desk *draw, nf_strip *strip,
                      const nf_sites *queries) {
  const nf_level level = job->task->level;
  const nf_sites *sites = &job->data->sites;
  const size_t size = draw->factor.size, rank = nf_size_min(draw->factor.rank, sites->count);
  const double sill = nf_labeled_sill(job->data, strip->parameters);
  memset(own->row, 0, WIDTH * sizeof(double));
  for (size_t i = 0; i < rank; i++) {
    nf_strip_from_site(strip, sites, i);
    NF_KERNEL_PICK(level, nf_strip_row)(strip, queries, 0, own->row);
    for (size_t q = 0; q < WIDTH; q++)
      own->cross[i * WIDTH + q] =
          (float)((own->row[q] > 1e-12 ? own->row[q] : 0) + job->data->constant);
  }
  NF_KERNEL_PICK(level, nf_single_whiten)(&draw->factor, own->cross, WIDTH, WIDTH);
  NF_KERNEL_PICK(level, nf_single_multiply)
  (&(nf_product){job->data->functions, WIDTH, rank, draw->whitened, own->cross, own->mean,
                 .down = size, .along = 1, .b_stride = WIDTH, .c_stride = WIDTH, .scale = 1});
  float known[WIDTH] = {0};
  for (size_t i = 0; i < rank; i++)
    for (size_t q = 0; q < WIDTH; q++)
      known[q] += own->cross[i * WIDTH + q] * own->cross[i * WIDTH + q];
  for (size_t q = 0; q < WIDTH; q++)
    own->sd[q] = (float)sqrt(fmax(sill * (1 + NF_LATENT_JITTER) - known[q], 0));
}

static void add_draw(const average_job *job, const desk *own, const desk *draw, size_t begin,
                     size_t end) {
  const nf_class_request *request = job->request;
  const size_t functions = job->data->functions;
  const double share = 1 / (double)job->draws->count;
  memset(own->sums, 0, functions * WIDTH * sizeof(float));
  for (size_t pair = 0; pair < PAIRS; pair++)
    NF_KERNEL_PICK(job->task->level, nf_single_add_softmax)
  (own->mean, own->sd, draw->normals + pair * functions, functions, WIDTH, own->work, own->sums);
  for (size_t q = 0; q < end - begin; q++) {
    for (size_t c = 0; c < functions; c++) {
      const size_t at = (begin + q) * functions + c;
      const double mean = own->mean[c * WIDTH + q], sd = own->sd[q];
      request->probabilities[at] += share / (2 * PAIRS) * own->sums[c * WIDTH + q];
      if (request->mean) {
        request->mean[at] += share * mean;
        request->variance[at] += share * (mean * mean + sd * sd);
      }
    }
  }
}

static nf_status add_draws(void *context, size_t begin, size_t end, int worker) {
  const average_job *job = context;
  const nf_covariance *covariance = job->data->covariance;
  const desk *own = &job->desks[worker];
  const nf_sites queries =
      nf_sites_embed(covariance, job->request->queries + begin * covariance->dimension, end - begin,
                     own->embedded);
  for (size_t k = 0; k < job->count; k++) {
    nf_strip *strip = strip_of(job, job->first + k);
    if (!strip)
      return NF_NO_MEMORY;
    condition(job, own, &job->desks[k], strip, &queries);
    free(strip);
    add_draw(job, own, &job->desks[k], begin, end);
  }
  return NF_OK;
}

static nf_status average(average_job *job) {
  const nf_class_request *request = job->request;
  const size_t threads = (size_t)job->task->threads, draws = job->draws->count;
  const size_t cells = request->count * job->data->functions;
  for (size_t k = 0; k < threads; k++)
    if (!open_desk(&job->desks[k], job->data))
      return NF_NO_MEMORY;
  memset(request->probabilities, 0, cells * sizeof(double));
  for (size_t at = 0; request->mean && at < cells; at++)
    request->mean[at] = request->variance[at] = 0;
  for (; cells > 0 && job->first < draws; job->first += threads) {
    job->count = nf_size_min(threads, draws - job->first);
    NF_TRY(nf_task_poll(job->task, "predicting", (double)job->first / (double)draws));
    NF_TRY(nf_parallel_for(job->task, NULL, job->count, 1, prepare_draw, job));
    NF_TRY(nf_parallel_for(job->task, NULL, request->count, WIDTH, add_draws, job));
  }
  for (size_t at = 0; request->mean && at < cells; at++)
    request->variance[at] = fmax(request->variance[at] - request->mean[at] * request->mean[at], 0);
  return NF_OK;
}

nf_status nf_latents_predict(nf_task *task, const nf_labeled *data, const nf_latent_draws *draws,
                             const nf_class_request *request) {
  average_job job = {task, data, draws, request,
                     .desks = nf_memory_zeroed((size_t)task->threads, sizeof(desk))};
  const nf_status status = job.desks ? average(&job) : NF_NO_MEMORY;
  for (int k = 0; job.desks && k < task->threads; k++) {
    free(job.desks[k].factor.values);
    free(job.desks[k].row);
  }
  free(job.desks);
  return status;
}
