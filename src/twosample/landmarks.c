// Prepares a discrepancy: its unit of length, its coordinates and its landmarks. All three are
// chosen blind to the labels.
#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "twosample/mmd.h"

enum { MEDIAN_POINTS = 64, CANDIDATE_TILES = 16, CANDIDATES = CANDIDATE_TILES * NF_MMD_TILE };

// A candidate is passed over if the landmarks before it leave less than this share of its K(x, x).
static const double LEAST_RESIDUAL = 1e-4;
// A kernel up to this width is kept to a band if the landmarks would miss most of it. A wider one
// reaches far beyond any band.
static const double NARROW_WIDTH = 0.2;
enum { BAND_TILES = 4 };
// In units. It keeps the sums of a wild outlier finite in single precision.
static const double FARTHEST = 1e15;

// The periodic axes of a point, relative to the origin, become circles through it.
static void embed(const nf_mmd *mmd, size_t position, size_t place) {
  const nf_pool *pool = mmd->pool;
  const double *origin = nf_pool_point(pool, pool->tree_positions[0]);
  const double *point = nf_pool_point(pool, position);
  double square = 0;
  for (size_t axis = 0, to = 0; axis < pool->space.dimension; axis++) {
    const double radius = pool->space.periods ? pool->space.periods[axis] / (2 * M_PI) : 0;
    double steps[2] = {nf_space_step(&pool->space, axis, origin[axis], point[axis]), 0};
    if (radius > 0) {
      steps[1] = radius * (1 - cos(steps[0] / radius));
      steps[0] = radius * sin(steps[0] / radius);
    }
    for (int i = 0; i < (radius > 0 ? 2 : 1); i++) {
      const double x = nf_number_max(-FARTHEST, nf_number_min(steps[i] / mmd->unit, FARTHEST));
      *nf_mmd_coordinate(mmd, place, to++) = x;
      square += x * x;
    }
  }
  *nf_mmd_coordinate(mmd, place, mmd->dimension) = sqrt(square);
}

// The median of the distances above zero among a random few of the points.
static nf_status choose_unit(nf_task *task, nf_mmd *mmd) {
  const nf_pool *pool = mmd->pool;
  double distances[MEDIAN_POINTS * MEDIAN_POINTS / 2] = {1};
  nf_keyed order[MEDIAN_POINTS * MEDIAN_POINTS / 2] = {0};
  size_t count = 0;
  for (size_t i = 0; i < nf_size_min(pool->count, MEDIAN_POINTS); i++)
    for (size_t j = 0; j < i; j++) {
      const double distance =
          nf_space_distance(&pool->space, nf_pool_point(pool, pool->tree_positions[i]),
                            nf_pool_point(pool, pool->tree_positions[j]));
      if (distance > 0) {
        order[count] = (nf_keyed){nf_key_of_number(distance), (int64_t)count};
        distances[count++] = distance;
      }
    }
  NF_TRY(nf_keyed_sort(task, order, count));
  mmd->unit = distances[order[count / 2].item];
  return NF_OK;
}

static double diagonal(const nf_mmd *mmd, size_t place) {
  return mmd->width ? 1 : 2 * *nf_mmd_coordinate(mmd, place, mmd->dimension);
}

// A Cholesky factorization of the candidates' K that skips those which add little.
static void choose_landmarks(nf_level level, nf_mmd *mmd, nf_mmd_row *features) {
  for (size_t tile = 0; tile < CANDIDATE_TILES; tile++) {
    for (size_t index = 0; index < mmd->rank; index++)
      NF_KERNEL_PICK(level, nf_mmd_feature)(mmd, index, mmd->tiles + tile, features);
    for (size_t slot = 0; slot < NF_MMD_TILE; slot++) {
      const size_t place = (mmd->tiles + tile) * NF_MMD_TILE + slot;
      double *factor = mmd->factor + mmd->rank * NF_MMD_MOST_RANK, residual = diagonal(mmd, place);
      for (size_t index = 0; index < mmd->rank; index++) {
        factor[index] = features[index].at[slot];
        residual -= factor[index] * factor[index];
      }
      if (residual <= LEAST_RESIDUAL * diagonal(mmd, place))
        continue;
      factor[mmd->rank] = sqrt(residual);
      mmd->landmarks[mmd->rank] = place;
      NF_KERNEL_PICK(level, nf_mmd_feature)(mmd, mmd->rank++, mmd->tiles + tile, features);
      if (mmd->rank == NF_MMD_MOST_RANK)
        return;
    }
  }
}

// The share of a Gaussian K(x, x) that the landmarks explain, among the last candidates.
static double explained_share(nf_level level, const nf_mmd *mmd, nf_mmd_row *features) {
  double sum = 0;
  for (size_t index = 0; index < mmd->rank; index++) {
    NF_KERNEL_PICK(level, nf_mmd_feature)(mmd, index, mmd->tiles + CANDIDATE_TILES - 1, features);
    for (size_t slot = 0; slot < NF_MMD_TILE; slot++)
      sum += features[index].at[slot] * features[index].at[slot];
  }
  return sum / NF_MMD_TILE;
}

static nf_status approximate(nf_task *task, nf_mmd *mmd) {
  for (size_t i = 0; i < CANDIDATES; i++)
    embed(mmd, mmd->pool->tree_positions[i], mmd->tiles * NF_MMD_TILE + i);
  mmd->factor = nf_memory_new((size_t)NF_MMD_MOST_RANK * NF_MMD_MOST_RANK, sizeof *mmd->factor);
  nf_mmd_row *features = nf_memory_new(NF_MMD_MOST_RANK, sizeof *features);
  const bool is_ready = mmd->factor && features;
  mmd->band = BAND_TILES;
  if (is_ready) {
    choose_landmarks(task->level, mmd, features);
    if (mmd->width > 0 && mmd->width <= NARROW_WIDTH &&
        explained_share(task->level, mmd, features) < 0.5)
      mmd->rank = 0;
  }
  free(features);
  return is_ready ? NF_OK : NF_NO_MEMORY;
}

nf_status nf_mmd_build(nf_task *task, const nf_pool *pool, double width, nf_mmd *mmd) {
  *mmd = (nf_mmd){.pool = pool,
                  .width = width,
                  .dimension = pool->space.dimension,
                  .largest = 1,
                  .tiles = nf_size_blocks(pool->count, NF_MMD_TILE)};
  for (size_t axis = 0; pool->space.periods && axis < pool->space.dimension; axis++)
    mmd->dimension += pool->space.periods[axis] > 0;
  mmd->band = mmd->tiles;
  const bool is_exact = pool->count <= NF_MMD_MOST_EXACT;
  const size_t places = mmd->tiles * NF_MMD_TILE + (is_exact ? 0 : CANDIDATES);
  mmd->axes = nf_memory_zeroed(places * (mmd->dimension + 1), sizeof *mmd->axes);
  if (!mmd->axes)
    return NF_NO_MEMORY;
  NF_TRY(choose_unit(task, mmd));
  for (size_t position = 0; position < pool->count; position++) {
    embed(mmd, position, position);
    mmd->largest = nf_number_max(mmd->largest, diagonal(mmd, position));
    mmd->typical += diagonal(mmd, position) / (double)pool->count;
  }
  return is_exact ? NF_OK : approximate(task, mmd);
}

void nf_mmd_free(nf_mmd *mmd) {
  free(mmd->axes);
  free(mmd->factor);
  *mmd = (nf_mmd){0};
}
