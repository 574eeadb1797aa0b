#include "graph/curves.h"

#include "base/memory.h"
#include "base/numbers.h"

enum { AHEAD = 16 };

// A path laid out in one piece, from its first vertex as the origin. A loop has that vertex again
// at the end: a whole period away, if the loop goes round a periodic axis.
typedef struct {
  _Alignas(NF_ALIGNMENT) double *x; // (links + 1) × dimension, then two scratch vectors
  size_t capacity;
  size_t links, dimension;
  bool closed;
} polyline;

typedef struct {
  const nf_lists *paths;
  const uint8_t *closed;
  const nf_places *places;
  size_t span;
  const nf_curve_measures *measures; // or else the two below
  double *positions, *tangents;
  polyline *lines; // one for each worker
} measuring;

static inline double *vertex(const polyline *line, size_t v) {
  return line->x + v * line->dimension;
}

static bool lay_out(const measuring *job, size_t c, polyline *line) {
  const nf_space *space = &job->places->space;
  const uint32_t *path = nf_lists_row(job->paths, c);
  const size_t size = nf_lists_size(job->paths, c);
  double *x = nf_memory_grow(line->x, &line->capacity, (size + 3) * space->dimension, sizeof *x);
  if (!x)
    return false;
  *line = (polyline){x, line->capacity, size - !job->closed[c], space->dimension, job->closed[c]};
  const double *first = nf_place(job->places, path[0]);
  for (size_t v = 0; v <= line->links; v++) {
    const double *place = v < size ? nf_place(job->places, path[v]) : first;
    if (v + AHEAD < size)
      __builtin_prefetch(nf_place(job->places, path[v + AHEAD]));
    for (size_t axis = 0; axis < line->dimension; axis++, x++) {
      *x = place[axis] - first[axis];
      const double period = space->periods ? space->periods[axis] : 0;
      const double jump = v > 0 && period != 0 ? *x - vertex(line, v - 1)[axis] : 0;
      if (fabs(jump) > period / 2)
        *x -= period * rint(jump / period);
    }
  }
  return true;
}

static inline double distance(const polyline *line, size_t from, size_t to) {
  double square = 0;
  for (size_t axis = 0; axis < line->dimension; axis++) {
    const double step = vertex(line, to)[axis] - vertex(line, from)[axis];
    square += step * step;
  }
  return sqrt(square);
}

static double normalize(double *vector, size_t dimension) {
  double square = 0;
  for (size_t axis = 0; axis < dimension; axis++)
    square += vector[axis] * vector[axis];
  const double length = sqrt(square);
  for (size_t axis = 0; length > 0 && axis < dimension; axis++)
    vector[axis] /= length;
  return length;
}

// Writes the unit vector from one vertex to another, and returns their distance.
static double chord(const polyline *line, size_t from, size_t to, double *unit) {
  for (size_t axis = 0; axis < line->dimension; axis++)
    unit[axis] = vertex(line, to)[axis] - vertex(line, from)[axis];
  return normalize(unit, line->dimension);
}

static void tangent(const polyline *line, size_t v, size_t span, double *unit) {
  const size_t links = line->links;
  if (!line->closed) {
    chord(line, v > span ? v - span : 0, nf_size_min(v + span, links), unit);
    return;
  }
  span = nf_size_min(span, nf_size_max(links / 4, 1));
  const double *from = vertex(line, (v + links - span) % links);
  const double *to = vertex(line, (v + span) % links);
  const double laps = (v < span) + (v + span >= links);
  for (size_t axis = 0; axis < line->dimension; axis++)
    unit[axis] = to[axis] - from[axis] + laps * vertex(line, links)[axis];
  normalize(unit, line->dimension);
}

// Between unit vectors, and accurate for small angles too.
static double angle(const double *a, const double *b, size_t dimension) {
  double square = 0;
  for (size_t axis = 0; axis < dimension; axis++)
    square += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  // Chords along a straight run differ by rounding alone, and there the sine is the angle.
  if (square < 1e-16)
    return sqrt(square);
  return 2 * asin(square < 4 ? sqrt(square) / 2 : 1);
}

static double curvature(const polyline *line, size_t span) {
  const size_t links = line->links;
  const size_t chords = nf_size_max(links / span, nf_size_min(links, line->closed ? 8 : 2));
  double *before = vertex(line, links + 1);
  double *after = vertex(line, links + 2);
  double turned = 0;
  double covered = 0;
  double length_before = 0;
  size_t from = 0;
  // A loop takes its first chord again, to count the turn where it closes.
  for (size_t i = 1; i <= chords + line->closed; i++) {
    const size_t to = (i > chords ? 1 : i) * links / chords;
    const double length = chord(line, from, to, after);
    from = to == links ? 0 : to;
    if (length == 0)
      continue;
    if (length_before > 0) {
      turned += angle(before, after, line->dimension);
      covered += (length_before + length) / 2;
    }
    double *spare = before;
    before = after;
    after = spare;
    length_before = length;
  }
  return covered > 0 ? turned / covered : 0;
}

static void measure_curve(const measuring *job, size_t c, const polyline *line) {
  const nf_curve_measures *out = job->measures;
  const size_t size = nf_lists_size(job->paths, c);
  const size_t row = c * line->dimension;
  const size_t last = line->closed ? 0 : line->links;
  double length = 0;
  for (size_t v = 0; v < line->links; v++)
    length += distance(line, v, v + 1);
  out->length[c] = length;
  out->curvature[c] = curvature(line, job->span);
  const double *first = nf_place(job->places, *nf_lists_row(job->paths, c));
  for (size_t axis = 0; axis < line->dimension; axis++) {
    double sum = 0;
    for (size_t v = 0; v < size; v++)
      sum += vertex(line, v)[axis];
    out->centroid[row + axis] = first[axis] + sum / (double)size;
  }
  chord(line, 0, last, out->direction + row);
  tangent(line, 0, job->span, out->start_tangent + row);
  tangent(line, last, job->span, out->finish_tangent + row);
}

static void write_vertices(const measuring *job, size_t c, const polyline *line) {
  const double *first = nf_place(job->places, *nf_lists_row(job->paths, c));
  const double *periods = job->places->space.periods;
  for (size_t v = 0; v < nf_lists_size(job->paths, c); v++) {
    const size_t row = (job->paths->offsets[c] + v) * line->dimension;
    const double *place = nf_place(job->places, nf_lists_row(job->paths, c)[v]);
    for (size_t axis = 0; axis < line->dimension; axis++) {
      const double period = periods ? periods[axis] : 0;
      const double moved = first[axis] + vertex(line, v)[axis] - place[axis];
      job->positions[row + axis] = place[axis] + (period != 0 ? period * rint(moved / period) : 0);
    }
    tangent(line, v, job->span, job->tangents + row);
  }
}

static nf_status visit_curves(void *context, size_t begin, size_t end, int worker) {
  const measuring *job = context;
  polyline *line = &job->lines[worker];
  for (size_t c = begin; c < end; c++) {
    if (!lay_out(job, c, line))
      return NF_NO_MEMORY;
    (job->measures ? measure_curve : write_vertices)(job, c, line);
  }
  return NF_OK;
}

static nf_status visit_all(nf_task *task, measuring *job) {
  for (size_t c = 0; c < job->paths->count; c++)
    if (nf_lists_size(job->paths, c) == 0)
      return nf_task_fail(task, NF_INVALID, "curve %zu has no vertices", c + 1);
  job->lines = nf_memory_zeroed((size_t)task->threads, sizeof *job->lines);
  if (!job->lines)
    return NF_NO_MEMORY;
  const nf_status status = nf_parallel_for(task, NULL, job->paths->count,
                                           nf_curves_grain(job->paths), visit_curves, job);
  for (int worker = 0; worker < task->threads; worker++)
    free(job->lines[worker].x);
  free(job->lines);
  return status;
}

nf_status nf_curves_measure(nf_task *task, const nf_lists *paths, const uint8_t *closed,
                            const nf_places *places, size_t span, const nf_curve_measures *out) {
  return visit_all(task, &(measuring){paths, closed, places, span, out, NULL, NULL, NULL});
}

nf_status nf_curves_vertices(nf_task *task, const nf_lists *paths, const uint8_t *closed,
                             const nf_places *places, size_t span, double *positions,
                             double *tangents) {
  measuring job = {.paths = paths, .closed = closed, .places = places, .span = span};
  job.positions = positions;
  job.tangents = tangents;
  return visit_all(task, &job);
}
