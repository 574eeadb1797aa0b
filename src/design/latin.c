// Anneals Morris and Mitchell's criterion, the sum over pairs of distance^-16, by exchanging two
// points' cells along one axis.
#include "design/design.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

static const double TRIALS_PER_VALUE = 150;
static const double MOST_WORK = 2e8; // in coordinates compared
// The share by which an exchange may at first worsen its two points' crowding.
static const double FIRST_TOLERANCE = 0.5;
enum { POLL_TRIALS = 256 };

typedef struct {
  size_t count, width;
  double *cells;      // one axis after another
  double *squares[2]; // squared distances from the two points of a trial
} hypercube;

static void measure_from(const hypercube *cube, size_t point, double *restrict squares) {
  for (size_t i = 0; i < cube->count; i++)
    squares[i] = 0;
  for (size_t j = 0; j < cube->width; j++) {
    const double *restrict axis = cube->cells + j * cube->count;
    for (size_t i = 0; i < cube->count; i++)
      squares[i] += (axis[i] - axis[point]) * (axis[i] - axis[point]);
  }
}

static inline double crowding(double square) {
  square *= square;
  square *= square;
  return 1 / (square * square);
}

// Returns the point that was nearest to `a`.
static size_t try_exchange(hypercube *cube, size_t a, size_t b, double *axis, double tolerance) {
  double *from_a = cube->squares[0];
  double *from_b = cube->squares[1];
  measure_from(cube, a, from_a);
  measure_from(cube, b, from_b);
  from_a[a] = from_a[b] = from_b[a] = from_b[b] = INFINITY;
  double before = 0;
  double after = 0;
  size_t nearest = a;
  for (size_t i = 0; i < cube->count; i++) {
    const double change = (axis[b] - axis[a]) * (axis[b] + axis[a] - 2 * axis[i]);
    before += crowding(from_a[i]) + crowding(from_b[i]);
    after += crowding(from_a[i] + change) + crowding(from_b[i] - change);
    nearest = from_a[i] < from_a[nearest] ? i : nearest;
  }
  if (after < before * (1 + tolerance)) {
    const double held = axis[a];
    axis[a] = axis[b];
    axis[b] = held;
  }
  return nearest;
}

static nf_status spread(nf_task *task, hypercube *cube, nf_random *random) {
  const double values = (double)cube->count * (double)cube->width;
  const double work = (double)cube->count * (double)(cube->width + 4);
  const size_t trials = (size_t)fmin(TRIALS_PER_VALUE * values, MOST_WORK / work);
  size_t point = 0;
  for (size_t trial = 0; trial < trials; trial++) {
    const double done = (double)trial / (double)trials;
    if (trial % POLL_TRIALS == 0)
      NF_TRY(nf_task_poll(task, "Latin hypercube", done));
    const size_t other = (point + 1 + nf_random_below(random, cube->count - 1)) % cube->count;
    double *axis = cube->cells + nf_random_below(random, cube->width) * cube->count;
    // Stepping to the nearest neighbour leads toward the closest pairs.
    point = try_exchange(cube, point, other, axis, FIRST_TOLERANCE * (1 - done));
    if (nf_random_below(random, 3) == 0)
      point = nf_random_below(random, cube->count);
  }
  return NF_OK;
}

nf_status nf_latin_fill(nf_task *task, nf_array *points, uint64_t seed) {
  const size_t count = points->rows;
  const size_t width = points->columns;
  double *cells = nf_memory_zeroed(count, (width + 2) * sizeof *cells);
  if (!cells)
    return NF_NO_MEMORY;
  hypercube cube = {count, width, cells, {cells + width * count, cells + (width + 1) * count}};
  nf_random random = nf_random_start(seed, "design.latin", 0);
  for (double *axis = cells; axis < cube.squares[0]; axis += count)
    for (size_t i = 0; i < count; i++) {
      const size_t place = nf_random_below(&random, i + 1);
      axis[i] = axis[place];
      axis[place] = (double)i;
    }
  const nf_status status = count > 2 && width > 1 ? spread(task, &cube, &random) : NF_OK;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < width; j++)
      points->numbers[i * width + j] = (cells[j * count + i] + 0.5) / (double)count;
  free(cells);
  return status;
}
