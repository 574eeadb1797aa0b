#include "gp/variogram.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { CHUNK_ROWS = 64, STRIP = 256, CELLS = 4096 };

typedef struct {
  const nf_space *space;
  const double *points, *values, *edges;
  size_t count, bins;
  // For each of CELLS equal steps up to the last edge, how many edges lie safely below it.
  const size_t *guesses;
  double *sums; // by chunk; the first of bins + 2 rows and the last are for pairs outside
} variogram_job;

static void square_distances(const variogram_job *job, size_t row, size_t count,
                             const double *others, double *restrict squares) {
  const nf_space *space = job->space;
  const size_t dimension = space->dimension;
  memset(squares, 0, count * sizeof *squares);
  for (size_t axis = 0; axis < dimension; axis++) {
    const double from = job->points[row * dimension + axis];
    for (size_t j = 0; j < count; j++) {
      const double step = nf_space_step(space, axis, from, others[j * dimension + axis]);
      squares[j] += step * step;
    }
  }
}

static nf_status add_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const variogram_job *job = context;
  double *restrict sums = job->sums + begin / CHUNK_ROWS * (job->bins + 2) * NF_VARIOGRAM_SUMS;
  const double per_cell = CELLS / job->edges[job->bins];
  const double reach = job->edges[job->bins] * (1 + 1e-9);
  double squares[STRIP];
  for (size_t i = begin; i < end; i++)
    for (size_t first = i + 1; first < job->count; first += STRIP) {
      const size_t count = nf_size_min(STRIP, job->count - first);
      square_distances(job, i, count, job->points + first * job->space->dimension, squares);
      // Most pairs are beyond the last edge, and are passed over without a branch.
      size_t near[STRIP], kept = 0;
      for (size_t j = 0; j < count; j++) {
        near[kept] = j;
        kept += squares[j] <= reach * reach;
      }
      for (size_t k = 0; k < kept; k++) {
        const size_t j = near[k];
        const double distance = sqrt(squares[j]), cell = distance * per_cell;
        size_t bin = job->guesses[(int)(cell < CELLS ? cell : CELLS)];
        while (bin <= job->bins && job->edges[bin] < distance)
          bin++;
        const double change = job->values[i] - job->values[first + j];
        double *sum = sums + bin * NF_VARIOGRAM_SUMS;
        sum[0] += 1;
        sum[1] += distance;
        sum[2] += change * change;
      }
    }
  return NF_OK;
}

nf_status nf_variogram_sum(nf_task *task, const nf_space *space, const double *points,
                           const double *values, size_t count, const double *edges, size_t bins,
                           double *sums) {
  size_t guesses[CELLS + 1];
  for (size_t cell = 0, below = 0; cell <= CELLS; cell++) {
    while (below < bins && edges[below] < ((double)cell - 0.5) / CELLS * edges[bins])
      below++;
    guesses[cell] = below;
  }
  const size_t chunks = nf_size_blocks(count, CHUNK_ROWS), width = (bins + 2) * NF_VARIOGRAM_SUMS;
  variogram_job job = {space, points, values,  edges,
                       count, bins,   guesses, nf_memory_zeroed(chunks * width, sizeof(double))};
  if (!job.sums)
    return NF_NO_MEMORY;
  const nf_status status = nf_parallel_for(task, "pairing", count, CHUNK_ROWS, add_rows, &job);
  memset(sums, 0, bins * NF_VARIOGRAM_SUMS * sizeof *sums);
  for (size_t chunk = 0; chunk < chunks; chunk++)
    for (size_t i = 0; i < bins * NF_VARIOGRAM_SUMS; i++)
      sums[i] += job.sums[chunk * width + NF_VARIOGRAM_SUMS + i];
  free(job.sums);
  return status;
}
