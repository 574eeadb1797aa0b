#include "gp/covariance.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/strip.h"

#include <string.h>

enum { CHUNK_PAIRS = 1 << 16, MOST_CONTRACTION_CHUNKS = 16 };

// The same for places a whole number of periods apart, to the last bit.
static double angle_of(const nf_axis *axis, const double *point) {
  const double rest = fmod(point[axis->column], axis->period);
  return 2 * M_PI * ((rest < 0 ? rest + axis->period : rest) / axis->period);
}

double nf_axis_place(const nf_axis *axis, const double *point) {
  if (axis->period == 0)
    return point[axis->column];
  const double angle = angle_of(axis, point);
  return axis->period / (2 * M_PI) * (axis->is_sine ? sin(angle) : cos(angle));
}

double nf_axis_slope(const nf_axis *axis, const double *point) {
  if (axis->period == 0)
    return 1;
  return axis->is_sine ? cos(angle_of(axis, point)) : -sin(angle_of(axis, point));
}

nf_sites nf_sites_embed(const nf_covariance *covariance, const double *points, size_t count,
                        double *storage) {
  const size_t stride = count + NF_SITES_PADDING;
  for (size_t a = 0; a < covariance->axis_count; a++)
    for (size_t i = 0; i < stride; i++)
      storage[a * stride + i] =
          i < count ? nf_axis_place(&covariance->axes[a], points + i * covariance->dimension) : 0;
  return (nf_sites){count, stride, storage};
}

double nf_covariance_sill(const nf_covariance *covariance, const double *parameters) {
  double sill = 0;
  for (size_t t = 0; t < covariance->term_count; t++)
    sill += parameters[covariance->terms[t].variance];
  return sill;
}

nf_strip *nf_strips_new(const nf_covariance *covariance, const double *parameters, size_t count) {
  const size_t axes = covariance->axis_count, factors = covariance->factor_count;
  const size_t arrays = 1 + covariance->term_count + 2 * factors + covariance->parameter_count;
  const size_t each = 2 * axes * NF_MOST_LANES + arrays * NF_STRIP;
  const size_t header = nf_size_blocks(count * sizeof(nf_strip), NF_ALIGNMENT) * NF_ALIGNMENT;
  nf_strip *strips = nf_memory_new(header / sizeof(double) + count * each, sizeof(double));
  for (size_t worker = 0; strips && worker < count; worker++) {
    nf_strip *strip = &strips[worker];
    *strip = (nf_strip){.covariance = covariance, .parameters = parameters};
    strip->scales = (double *)strips + header / sizeof(double) + worker * each;
    strip->from = strip->scales + axes * NF_MOST_LANES;
    strip->values = strip->from + axes * NF_MOST_LANES;
    strip->terms = strip->values + NF_STRIP;
    strip->rates = strip->terms + covariance->term_count * NF_STRIP;
    strip->bends = strip->rates + factors * NF_STRIP;
    strip->slopes = strip->bends + factors * NF_STRIP;
    for (size_t a = 0; a < axes; a++)
      strip->scales[a] = 1 / parameters[covariance->axes[a].length];
  }
  return strips;
}

static void set_from(nf_strip *strip, size_t axis, double place) {
  for (size_t lane = 0; lane < NF_MOST_LANES; lane++)
    strip->from[axis * NF_MOST_LANES + lane] = place;
}

void nf_strip_from_point(nf_strip *strip, const double *point) {
  for (size_t a = 0; a < strip->covariance->axis_count; a++)
    set_from(strip, a, nf_axis_place(&strip->covariance->axes[a], point));
}

void nf_strip_from_site(nf_strip *strip, const nf_sites *sites, size_t site) {
  for (size_t a = 0; a < strip->covariance->axis_count; a++)
    set_from(strip, a, sites->values[a * sites->stride + site]);
}

typedef struct {
  nf_level level;
  nf_strip *strips;
  const nf_sites *sites;
  const double *queries; // NULL for the sites' own upper triangle
  double *matrix;
} matrix_job;

static nf_status fill_rows(void *context, size_t begin, size_t end, int worker) {
  const matrix_job *job = context;
  nf_strip *strip = &job->strips[worker];
  for (size_t i = begin; i < end; i++) {
    if (job->queries)
      nf_strip_from_point(strip, job->queries + i * strip->covariance->dimension);
    else
      nf_strip_from_site(strip, job->sites, i);
    NF_KERNEL_PICK(job->level, nf_strip_row)
    (strip, job->sites, job->queries ? 0 : i, job->matrix + i * job->sites->count);
  }
  return NF_OK;
}

nf_status nf_covariance_cross(nf_task *task, const nf_covariance *covariance,
                              const double *parameters, const nf_sites *sites,
                              const double *queries, size_t count, double *matrix) {
  matrix_job job = {task->level, nf_strips_new(covariance, parameters, (size_t)task->threads),
                    sites, queries, matrix};
  if (!job.strips)
    return NF_NO_MEMORY;
  const nf_status status =
      nf_parallel_for(task, NULL, count, CHUNK_PAIRS / (sites->count + 1), fill_rows, &job);
  free(job.strips);
  return status;
}

nf_status nf_covariance_matrix(nf_task *task, const nf_covariance *covariance,
                               const double *parameters, const nf_sites *sites, double *matrix) {
  return nf_covariance_cross(task, covariance, parameters, sites, NULL, sites->count, matrix);
}

typedef struct {
  nf_level level;
  nf_strip *strips;
  const nf_sites *sites;
  const double *weights, *vector;
  size_t grain, width;
  double *sums; // for each chunk, its traces and then its products
} contraction_job;

static nf_status contract_rows(void *context, size_t begin, size_t end, int worker) {
  const contraction_job *job = context;
  nf_strip *strip = &job->strips[worker];
  double *traces = job->sums + begin / job->grain * job->width;
  for (size_t i = begin; i < end; i++)
    NF_KERNEL_PICK(job->level, nf_strip_contract)
  (strip, job->sites, i, job->weights + i * job->sites->count, traces, job->vector,
   traces + strip->covariance->parameter_count);
  return NF_OK;
}

nf_status nf_covariance_contract(nf_task *task, const nf_covariance *covariance,
                                 const double *parameters, const nf_sites *sites,
                                 const double *weights, double *traces, const double *vector,
                                 double *products) {
  const size_t n = sites->count, count = covariance->parameter_count;
  contraction_job job = {.level = task->level,
                         .strips = nf_strips_new(covariance, parameters, (size_t)task->threads),
                         .sites = sites,
                         .weights = weights,
                         .vector = vector,
                         .grain =
                             nf_size_max(CHUNK_PAIRS / (n + 1), n / MOST_CONTRACTION_CHUNKS + 1),
                         .width = count * (vector ? n + 1 : 1)};
  const size_t chunks = nf_size_blocks(n, job.grain);
  job.sums = nf_memory_zeroed(nf_size_max(chunks, 1) * job.width, sizeof(double));
  const nf_status status = job.strips && job.sums
                               ? nf_parallel_for(task, NULL, n, job.grain, contract_rows, &job)
                               : NF_NO_MEMORY;
  if (status == NF_OK) {
    for (size_t chunk = 1; chunk < chunks; chunk++)
      for (size_t i = 0; i < job.width; i++)
        job.sums[i] += job.sums[chunk * job.width + i];
    memcpy(traces, job.sums, count * sizeof *traces);
    if (vector)
      memcpy(products, job.sums + count, count * n * sizeof *products);
  }
  free(job.strips);
  free(job.sums);
  return status;
}
