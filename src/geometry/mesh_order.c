#include "base/memory.h"
#include "base/random.h"
#include "base/sort.h"
#include "geometry/mesh.h"
#include "neighbors/tree.h"

// The tree orders runs of this many points, however they cluster. A Z curve orders each run.
enum { RUN = 64, CELL_BITS = 3, RUNS_IN_CHUNK = 256, ROUNDS = 8, BITS_IN_ROUND = 3 };

typedef struct {
  const double *points;
  size_t dimension;
  const uint32_t *rows;
  nf_keyed *entries;
} touring;

static void key_run(const touring *job, size_t begin, size_t size, nf_random *random) {
  const size_t dimension = job->dimension;
  double points[RUN * 3] = {0}, box[6];
  for (size_t i = 0; i < size; i++)
    for (size_t axis = 0; axis < dimension; axis++)
      points[i * dimension + axis] = job->points[job->rows[begin + i] * dimension + axis];
  nf_box_find(points, size, dimension, box);
  for (size_t i = 0; i < size; i++) {
    uint64_t cell = 0;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double width = 1.001 * (box[dimension + axis] - box[axis]) + 1;
      const int line = (int)((points[i * dimension + axis] - box[axis]) / width * (1 << CELL_BITS));
      for (size_t bit = 0; bit < CELL_BITS; bit++)
        cell |= (uint64_t)(line >> bit & 1) << (bit * dimension + axis);
    }
    const int rarity = __builtin_ctzll(nf_random_bits(random) | 1ULL << ROUNDS * BITS_IN_ROUND);
    const uint64_t round = (uint64_t)(ROUNDS - rarity / BITS_IN_ROUND);
    const uint64_t key = round << 40 | begin / RUN << 3 * CELL_BITS | cell;
    job->entries[begin + i] = (nf_keyed){key, job->rows[begin + i]};
  }
}

static nf_status key_runs(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  nf_random random = nf_random_start(0, "mesh.rounds", begin);
  for (; begin < end; begin += RUN)
    key_run(context, begin, end - begin < RUN ? end - begin : RUN, &random);
  return NF_OK;
}

nf_status nf_mesh_order(nf_task *task, const double *points, size_t count, size_t dimension,
                        uint32_t *order) {
  nf_tree *tree = NULL;
  NF_TRY(nf_tree_build(task, &(nf_space){.dimension = dimension}, points, count, &tree));
  touring job = {points, dimension, nf_tree_order(tree), nf_memory_new(count, sizeof(nf_keyed))};
  nf_status status = NF_NO_MEMORY;
  if (job.entries)
    status = nf_parallel_for(task, NULL, count, RUN * RUNS_IN_CHUNK, key_runs, &job);
  nf_tree_free(tree);
  if (status == NF_OK)
    status = nf_keyed_sort(task, job.entries, count);
  for (size_t i = 0; status == NF_OK && i < count; i++)
    order[i] = (uint32_t)job.entries[i].item;
  free(job.entries);
  return status;
}
