// A region is a union of quadrilaterals: grid cells, or the thirds of triangles at their corners.
// Side s of one runs anticlockwise from corner s to the next.
#include "geometry/outlines.h"
#include "geometry/sets.h"

typedef struct {
  const nf_lattice *lattice;
  const double *low, *high;
  nf_mesh mesh; // quadrilateral 4 t + c is at corner c of triangle t
  const double *points;
  size_t count;
  uint32_t *labels, *pieces;
  uint8_t *traced; // a bit for each side
} tiling;

typedef struct {
  uint32_t quad;
  int side;
} border;

// The same side, seen from the next cell. There is none across a seam that a class was cut at.
static inline border across_cell(const tiling *t, border at) {
  const size_t axis = at.side % 2 == 0;
  const bool after = at.side == 1 || at.side == 2;
  const uint32_t other = nf_lattice_side(t->lattice, at.quad, axis, after);
  if (other >= NF_HOLE)
    return (border){NF_NO_OBJECT, 0};
  const size_t first = 2 * (size_t)(after ? at.quad : other) + axis;
  const size_t second = 2 * (size_t)(after ? other : at.quad) + axis;
  const bool touches = fabs(t->low[second] - t->high[first]) < (t->high[first] - t->low[first]) / 2;
  return (border){touches ? other : NF_NO_OBJECT, at.side ^ 2};
}

static inline border across_third(const tiling *t, border at) {
  const uint32_t corner = at.quad & 3, turn = at.side % 2 ? 1 : 2;
  if (at.side == 1 || at.side == 2)
    return (border){at.quad - corner + (corner + turn) % 3, 3 - at.side};
  const uint32_t other = nf_mesh_across(&t->mesh, at.quad >> 2)[(corner + turn) % 3];
  return (border){(other & ~3U) + ((other & 3) + turn) % 3, 3 - at.side};
}

// Moves to the other side, if the same class is there.
static inline __attribute__((always_inline)) bool cross(const tiling *t, border *at) {
  const border other = t->lattice ? across_cell(t, *at) : across_third(t, *at);
  if (other.quad == NF_NO_OBJECT || t->labels[other.quad] != t->labels[at->quad])
    return false;
  *at = other;
  return true;
}

// Where two classes share a triangle, the border between them runs straight.
static double centre_of(const tiling *t, uint32_t triangle, size_t axis) {
  const uint32_t *corners = nf_mesh_corners(&t->mesh, triangle);
  const uint32_t *labels = t->labels + 4 * (size_t)triangle;
  double sum = 0, weights = 0;
  for (int i = 0; i < 3; i++) {
    const double weight = labels[(i + 1) % 3] == labels[(i + 2) % 3] ? 2 : 1;
    sum += weight * t->points[2 * (size_t)corners[i] + axis];
    weights += weight;
  }
  return sum / weights;
}

static double start_of(const tiling *t, border at, size_t axis) {
  if (t->lattice) {
    const bool is_high = axis == 0 ? at.side == 1 || at.side == 2 : at.side >= 2;
    return (is_high ? t->high : t->low)[2 * (size_t)at.quad + axis];
  }
  if (at.side == 2)
    return centre_of(t, at.quad >> 2, axis);
  const uint32_t *corners = nf_mesh_corners(&t->mesh, at.quad >> 2);
  const size_t own = corners[at.quad & 3], other = corners[((at.quad & 3) + (at.side + 1) / 2) % 3];
  return t->points[2 * own + axis] / 2 + t->points[2 * other + axis] / 2;
}

// Whether the boundary is known to go straight on from one side to the next.
static bool runs_straight(const tiling *t, border before, border after) {
  if (t->lattice)
    return before.side == after.side;
  if (after.side == 3)
    return before.side == 0;
  const uint32_t *labels = t->labels + (after.quad & ~3U);
  return after.side == 2 &&
         (labels[0] == labels[1] || labels[1] == labels[2] || labels[0] == labels[2]);
}

static nf_status trace_ring(const tiling *t, border at, nf_outlines *outlines) {
  while (!(t->traced[at.quad] >> at.side & 1)) {
    t->traced[at.quad] |= 1 << at.side;
    border next = at;
    do
      next.side = (next.side + 1) % 4;
    while (cross(t, &next));
    if (!runs_straight(t, at, next))
      NF_TRY(nf_outlines_add(outlines, start_of(t, next, 0), start_of(t, next, 1)));
    at = next;
  }
  return nf_outlines_end(outlines, (nf_path){.owner = t->labels[at.quad],
                                             .piece = nf_sets_root(t->pieces, at.quad),
                                             .closed = true});
}

// Joins the pieces, and marks the inner sides as traced. Each is side 0 or 1 of one quadrilateral.
static void join_pieces(const tiling *shared) {
  const tiling t = *shared;
  for (uint32_t quad = 0; quad < t.count; quad++) {
    uint32_t root = NF_NO_OBJECT;
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
      border at = {quad, side};
      if (!t.labels[quad] || !cross(&t, &at))
        continue;
      t.traced[quad] |= 1 << side;
      t.traced[at.quad] |= 1 << at.side;
      const uint32_t a = root == NF_NO_OBJECT ? nf_sets_root(t.pieces, quad) : root;
      const uint32_t b = nf_sets_root(t.pieces, at.quad);
      root = t.pieces[a > b ? a : b] = a > b ? b : a;
    }
  }
}

static nf_status trace_all(nf_task *task, tiling *t, nf_outlines *outlines) {
  t->pieces = nf_sets_new(t->count);
  t->traced = nf_memory_zeroed(t->count, 1);
  nf_status status = t->labels && t->pieces && t->traced ? NF_OK : NF_NO_MEMORY;
  if (status == NF_OK) {
    join_pieces(t);
    status = nf_task_poll(task, NULL, 0);
  }
  for (uint32_t quad = 0; status == NF_OK && quad < t->count; quad++)
    while (status == NF_OK && t->labels[quad] && t->traced[quad] != 15)
      status = trace_ring(t, (border){quad, __builtin_ctz(~t->traced[quad])}, outlines);
  free(t->labels);
  free(t->pieces);
  free(t->traced);
  return status;
}

nf_status nf_boundaries_on_lattice(nf_task *task, const nf_lattice *lattice, const double *low,
                                   const double *high, const int64_t *labels,
                                   nf_outlines *outlines) {
  tiling t = {.lattice = lattice, .low = low, .high = high, .count = lattice->count};
  t.labels = nf_memory_new(t.count, sizeof *t.labels);
  for (size_t i = 0; t.labels && i < t.count; i++)
    t.labels[i] = lattice->is_copy[i] ? 0 : (uint32_t)labels[i];
  return trace_all(task, &t, outlines);
}

static bool is_covered(const double *points, const double *gaps, const uint32_t *corners) {
  if (!nf_triangle_is_real(corners))
    return false;
  double longest = 0;
  for (int i = 0; i < 3; i++) {
    const double *a = points + 2 * (size_t)corners[i];
    const double *b = points + 2 * (size_t)corners[(i + 1) % 3];
    longest = fmax(longest, hypot(a[0] - b[0], a[1] - b[1]));
  }
  return (longest > gaps[corners[0]]) + (longest > gaps[corners[1]]) +
             (longest > gaps[corners[2]]) <
         2;
}

nf_status nf_boundaries_on_mesh(nf_task *task, const double *points, size_t count,
                                const double *gaps, const int64_t *labels, nf_outlines *outlines) {
  tiling t = {.points = points};
  nf_status status = nf_mesh_of_plane(task, points, count, &t.mesh);
  if (status == NF_OK) {
    t.count = 4 * t.mesh.count;
    t.labels = nf_memory_zeroed(t.count, sizeof *t.labels);
    for (size_t triangle = 0; t.labels && triangle < t.mesh.count; triangle++) {
      const uint32_t *corners = nf_mesh_corners(&t.mesh, triangle);
      for (size_t i = 0, kept = is_covered(points, gaps, corners) ? 3 : 0; i < kept; i++)
        t.labels[4 * triangle + i] = (uint32_t)labels[corners[i]];
    }
    status = trace_all(task, &t, outlines);
  }
  free(t.mesh.simplices);
  return status;
}
