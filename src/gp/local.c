#include "gp/local.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/batch.h"

#include <string.h>

enum { CHUNK_CONDITIONALS = 256 };

size_t nf_batch_scratch(const nf_process *process, size_t size) {
  const size_t rows = 4 + process->covariance->axis_count + process->trend.count;
  return NF_MOST_LANES *
         (rows * size + size * (size + 1) / 2 + 2 * nf_process_parameter_count(process));
}

typedef struct {
  nf_task *task;
  const nf_process *process;
  size_t size;
  nf_strip *strips;
  double *scratch;
} workshop;

static bool open_workshop(workshop *shop) {
  const size_t workers = (size_t)shop->task->threads;
  shop->strips = nf_strips_new(shop->process->covariance, shop->process->parameters, workers);
  shop->scratch =
      nf_memory_new(workers * nf_batch_scratch(shop->process, shop->size), sizeof(double));
  return shop->strips && shop->scratch;
}

static void close_workshop(workshop *shop) {
  free(shop->strips);
  free(shop->scratch);
}

static nf_batch batch_of(const workshop *shop, int worker) {
  return (nf_batch){shop->process, &shop->strips[worker], shop->size,
                    shop->scratch + (size_t)worker * nf_batch_scratch(shop->process, shop->size)};
}

typedef struct {
  workshop shop;
  const nf_conditioning *conditioning;
  size_t count, width; // parameters whose derivatives are wanted, and sums in each chunk
  double *totals;
} likelihood_job;

static nf_status add_conditionals(void *context, size_t begin, size_t end, int worker) {
  const likelihood_job *job = context;
  const nf_batch batch = batch_of(&job->shop, worker);
  const size_t count = job->count;
  double *totals = job->totals + begin / CHUNK_CONDITIONALS * job->width, *arrays = totals + 2;
  nf_likelihood_sums sums = {.traces = count > 0 ? arrays : NULL,
                             .fits = arrays + count,
                             .curvature = arrays + 2 * count,
                             .steady = arrays + (2 + count) * count};
  NF_KERNEL_PICK(job->shop.task->level, nf_batch_likelihood)
  (&batch, job->conditioning, begin, end, &sums);
  totals[0] = sums.log_determinant;
  totals[1] = sums.square;
  return NF_OK;
}

static void gather_sums(const likelihood_job *job, size_t chunks, nf_likelihood_sums *sums) {
  const size_t count = job->count;
  for (size_t chunk = 1; chunk < chunks; chunk++)
    for (size_t i = 0; i < job->width; i++)
      job->totals[i] += job->totals[chunk * job->width + i];
  const double *arrays = job->totals + 2;
  sums->count = (double)job->conditioning->count;
  sums->log_determinant = job->totals[0];
  sums->square = job->totals[1];
  for (size_t a = 0; a < count; a++) {
    sums->traces[a] = arrays[a];
    sums->fits[a] = arrays[count + a];
    for (size_t b = 0; b < count; b++) {
      const size_t lower = nf_size_max(a, b) * count + nf_size_min(a, b);
      sums->curvature[a * count + b] = arrays[2 * count + lower];
      sums->steady[a * count + b] = arrays[(2 + count) * count + lower];
    }
  }
}

nf_status nf_local_likelihood(nf_task *task, const nf_process *process,
                              const nf_conditioning *conditioning, bool derivatives,
                              nf_likelihood_sums *sums) {
  const size_t count = derivatives ? nf_process_parameter_count(process) : 0;
  const size_t chunks = nf_size_blocks(conditioning->count, CHUNK_CONDITIONALS);
  likelihood_job job = {.shop = {.task = task, .process = process, .size = conditioning->size},
                        .conditioning = conditioning,
                        .count = count,
                        .width = 2 + 2 * count * (count + 1)};
  job.totals = nf_memory_zeroed(chunks * job.width, sizeof(double));
  const nf_status status = open_workshop(&job.shop) && job.totals
                               ? nf_parallel_for(task, NULL, conditioning->count,
                                                 CHUNK_CONDITIONALS, add_conditionals, &job)
                               : NF_NO_MEMORY;
  if (status == NF_OK)
    gather_sums(&job, chunks, sums);
  close_workshop(&job.shop);
  free(job.totals);
  return status;
}

typedef struct {
  workshop shop;
  const nf_local_request *request;
  const nf_prediction *result;
} prediction_job;

// Gradients are rarely wanted in bulk, so each query gets the exact posterior of its neighbours.
static nf_status predict_alone(const prediction_job *job, const uint32_t *neighbors, size_t query,
                               double *scratch) {
  const nf_process *whole = job->shop.process;
  const nf_prediction *result = job->result;
  const size_t n = job->request->neighbors, sets = job->request->sets, p = whole->trend.count;
  const size_t dimension = whole->covariance->dimension;
  double *points = scratch, *noise = points + n * dimension, *weights = noise + n;
  const nf_solution solution = {sets, weights, weights + sets * n};
  double *factor = solution.coefficients + sets * p;
  nf_posterior posterior = {factor, factor + n * n, factor + n * n + p * n, 0};
  for (size_t i = 0; i < n; i++) {
    memcpy(points + i * dimension, whole->points + neighbors[i] * dimension,
           dimension * sizeof(double));
    noise[i] = whole->known_noise ? whole->known_noise[neighbors[i]] : 0;
    for (size_t s = 0; s < sets; s++)
      weights[s * n + i] = job->request->values[neighbors[i] * sets + s];
  }
  nf_process near = *whole;
  near.sites = nf_sites_embed(whole->covariance, points, n, posterior.triangle + p * p);
  near.points = points;
  near.known_noise = noise;
  posterior.jitter =
      nf_posterior_least_jitter(n + 1, nf_covariance_sill(whole->covariance, whole->parameters));
  nf_task serial = nf_task_serial(job->shop.task);
  if (nf_posterior_condition(&serial, &near, NULL, 0, &posterior) != NF_OK)
    return nf_task_fail(job->shop.task, serial.status, "%s", serial.message);
  NF_TRY(nf_posterior_solve(&serial, &near, &posterior, &solution, NULL));
  const nf_prediction own = {
      result->mean + query * sets, result->variance ? result->variance + query : NULL,
      result->mean_gradient + query * sets * dimension,
      result->variance_gradient ? result->variance_gradient + query * dimension : NULL};
  return nf_posterior_predict(&serial, &near, &posterior, &solution,
                              job->request->queries + query * dimension, 1, &own);
}

static nf_status predict_each_alone(const prediction_job *job, const nf_knn_block *block) {
  const nf_process *process = job->shop.process;
  const size_t n = block->k, p = process->trend.count;
  double *scratch = nf_memory_new((n + p) * (job->request->sets + n + p) +
                                      n * (process->covariance->dimension + 1) +
                                      process->covariance->axis_count * (n + NF_SITES_PADDING),
                                  sizeof(double));
  nf_status status = scratch ? NF_OK : NF_NO_MEMORY;
  for (size_t at = 0; at < block->count && status == NF_OK; at++)
    status = predict_alone(job, block->index + at * n, block->query[at], scratch);
  free(scratch);
  return status;
}

// Steps of the golden ratio fall in with no period that the order of the queries may have.
static bool is_answered(const nf_local_request *request, uint32_t query) {
  return (uint32_t)(query * 0x9e3779b9U) < request->share * 0x1p32;
}

static nf_status predict_block(void *context, const nf_knn_block *block, int worker) {
  enum { POLLED_QUERIES = 32 };
  const prediction_job *job = context;
  const nf_batch batch = batch_of(&job->shop, worker);
  const size_t k = block->k, sets = job->request->sets;
  uint32_t queries[POLLED_QUERIES], *index = nf_memory_new(POLLED_QUERIES * k, sizeof *index);
  nf_status status = index ? NF_OK : NF_NO_MEMORY;
  for (size_t at = 0; at < block->count && status == NF_OK;) {
    nf_knn_block part = {.k = k, .query = queries, .index = index};
    for (; at < block->count && part.count < POLLED_QUERIES; at++) {
      const uint32_t query = block->query[at];
      if (is_answered(job->request, query)) {
        memcpy(index + part.count * k, block->index + at * k, k * sizeof *index);
        queries[part.count++] = query;
        continue;
      }
      for (size_t s = 0; s < sets; s++)
        job->result->mean[query * sets + s] = NAN;
      if (job->result->variance)
        job->result->variance[query] = NAN;
    }
    if (job->result->mean_gradient)
      status = predict_each_alone(job, &part);
    else
      NF_KERNEL_PICK(job->shop.task->level, nf_batch_predict)
    (&batch, job->request, &part, job->result);
    status = status == NF_OK ? nf_task_poll(job->shop.task, NULL, 0) : status;
  }
  free(index);
  return status;
}

nf_status nf_local_predict(nf_task *task, const nf_process *process,
                           const nf_local_request *request, const nf_prediction *result) {
  const nf_knn_request search = {request->neighbors, request->places, request->count, false};
  NF_TRY(nf_knn_check(task, request->tree, &search));
  prediction_job job = {
      {.task = task, .process = process, .size = request->neighbors + 1}, request, result};
  const nf_status status =
      open_workshop(&job.shop)
          ? nf_tree_knn_stream(task, request->tree, &search, predict_block, &job)
          : NF_NO_MEMORY;
  close_workshop(&job.shop);
  return status;
}
