// Marching squares and triangles. Side s of a cell runs anticlockwise from corner s to the next.
#include "base/memory.h"
#include "geometry/edges.h"
#include "geometry/outlines.h"

enum { GRAIN = 1 << 14 };

typedef struct {
  const nf_lattice *lattice; // a square is named by its lower left corner
  nf_mesh mesh;
  const nf_places *places;
  const double *values, *levels;
  size_t level_count;
  int sides;
  uint32_t *bands;   // how many levels are at or below each object
  nf_lists crossed;  // the cells that each level crosses
  uint32_t *entered; // for each cell: 16 times the last level there, plus a bit for each side
  nf_outlines *outlines;
} tracer;

typedef struct {
  uint32_t cell;
  int side;
} door;

// False if the cell lacks a corner.
static inline bool read_corners(const tracer *t, uint32_t cell, uint32_t corners[4]) {
  if (!t->lattice) {
    for (int i = 0; i < 4; i++)
      corners[i] = nf_mesh_corners(&t->mesh, cell)[i % 3];
    return nf_triangle_is_real(corners);
  }
  const uint32_t *sides = t->lattice->sides;
  corners[0] = cell;
  if (cell >= NF_HOLE || t->lattice->is_copy[cell])
    return false;
  corners[1] = sides[4 * (size_t)cell + 1];
  corners[3] = sides[4 * (size_t)cell + 3];
  corners[2] = corners[1] < NF_HOLE ? sides[4 * (size_t)corners[1] + 3] : NF_HOLE;
  return corners[2] < NF_HOLE && corners[3] < NF_HOLE;
}

// Goes to the other cell on a side, if there is one.
static inline bool go_through(const tracer *t, door *at, uint32_t corners[4]) {
  if (t->lattice) {
    const bool after = at->side == 1 || at->side == 2;
    *at = (door){nf_lattice_side(t->lattice, at->cell, at->side % 2 == 0, after), at->side ^ 2};
  } else {
    const uint32_t across = nf_mesh_across(&t->mesh, at->cell)[(at->side + 2) % 3];
    *at = (door){across >> 2, (int)((across & 3) + 1) % 3};
  }
  return read_corners(t, at->cell, corners);
}

static inline int next_side(const tracer *t, int side) {
  return side + 1 < t->sides ? side + 1 : 0;
}

// A bit for each corner that is at or above the level, and one more for the first again.
static inline unsigned high_corners(const tracer *t, const uint32_t *corners, uint32_t level) {
  unsigned high = 0;
  for (int i = 0; i < 4; i++)
    high |= (unsigned)(t->bands[corners[i]] > level) << i;
  return high | (high & 1) << 4;
}

// At a saddle, the mean of the corners says which two are joined.
static inline int exit_side(const tracer *t, const uint32_t *corners, uint32_t level, int entry) {
  const unsigned high = high_corners(t, corners, level);
  const unsigned exits = ~high & high >> 1 & ((1U << t->sides) - 1);
  if ((exits & (exits - 1)) == 0)
    return __builtin_ctz(exits);
  double mean = 0;
  for (int i = 0; i < 4; i++)
    mean += t->values[corners[i]] / 4;
  return (entry + (mean >= t->levels[level] ? 1 : 3)) % 4;
}

static inline nf_status add_crossing(const tracer *t, uint32_t high, uint32_t low, double level) {
  const double share = (t->values[high] - level) / (t->values[high] - t->values[low]);
  const double *from = nf_place(t->places, high), *to = nf_place(t->places, low);
  const nf_space *space = &t->places->space;
  return nf_outlines_add(t->outlines, from[0] + share * nf_space_step(space, 0, from[0], to[0]),
                         from[1] + share * nf_space_step(space, 1, from[1], to[1]));
}

// False if the level has been through this side before.
static inline bool enter(const tracer *t, door at, uint32_t level) {
  uint32_t *mark = &t->entered[at.cell];
  const uint32_t known = *mark >> 4 == level ? *mark : level << 4;
  *mark = known | 1U << at.side;
  return *mark != known;
}

static nf_status follow(const tracer *t, door at, uint32_t level) {
  uint32_t corners[4] = {0};
  read_corners(t, at.cell, corners);
  NF_TRY(add_crossing(t, corners[at.side], corners[next_side(t, at.side)], t->levels[level]));
  bool is_inside = false;
  do {
    at.side = exit_side(t, corners, level, at.side);
    NF_TRY(add_crossing(t, corners[next_side(t, at.side)], corners[at.side], t->levels[level]));
    is_inside = go_through(t, &at, corners);
  } while (is_inside && enter(t, at, level));
  return nf_outlines_end(t->outlines, (nf_path){.owner = level + 1, .closed = is_inside});
}

// Follows the paths that come in from outside or, once those are done, the loops.
static nf_status trace_level(const tracer *t, uint32_t level, bool loops) {
  const uint32_t *cells = nf_lists_row(&t->crossed, level);
  for (size_t i = 0; i < nf_lists_size(&t->crossed, level); i++) {
    uint32_t corners[4] = {0};
    read_corners(t, cells[i], corners);
    const unsigned high = high_corners(t, corners, level);
    for (unsigned doors = high & ~high >> 1 & ((1U << t->sides) - 1); doors; doors &= doors - 1) {
      const door at = {cells[i], __builtin_ctz(doors)};
      door back = at;
      if ((loops || !go_through(t, &back, corners)) && enter(t, at, level))
        NF_TRY(follow(t, at, level));
    }
  }
  return NF_OK;
}

static nf_status find_bands(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const tracer t = *(const tracer *)context;
  size_t band = 0;
  for (size_t i = begin; i < end; i++) {
    while (band < t.level_count && t.levels[band] <= t.values[i])
      band++;
    while (band > 0 && t.levels[band - 1] > t.values[i])
      band--;
    t.bands[i] = (uint32_t)band;
  }
  return NF_OK;
}

static nf_status list_crossed(nf_task *task, tracer *t, size_t cells) {
  nf_edges pairs = {0};
  nf_status status = NF_OK;
  const uint32_t *bands = t->bands;
  for (uint32_t cell = 0; status == NF_OK && cell < cells; cell++) {
    uint32_t corners[4], low = UINT32_MAX, high = 0;
    if (!read_corners(t, cell, corners))
      continue;
    const uint32_t first = bands[corners[0]];
    if (first == bands[corners[1]] && first == bands[corners[2]] && first == bands[corners[3]])
      continue;
    for (int i = 0; i < 4; i++) {
      low = bands[corners[i]] < low ? bands[corners[i]] : low;
      high = bands[corners[i]] > high ? bands[corners[i]] : high;
    }
    for (; status == NF_OK && low < high; low++)
      status = nf_edges_add(&pairs, low, cell);
  }
  if (status == NF_OK)
    status =
        nf_lists_from_pairs(task, t->level_count, cells, pairs.pairs, pairs.count, &t->crossed);
  free(pairs.pairs);
  return status;
}

static nf_status trace(nf_task *task, tracer *t, size_t count) {
  if (!t->lattice) {
    NF_TRY(nf_mesh_of_plane(task, t->places->points, count, &t->mesh));
    NF_TRY(nf_mesh_peel(&t->mesh, t->places->points, count));
  }
  const size_t cells = t->lattice ? count : t->mesh.count;
  t->bands = nf_memory_new(count, sizeof *t->bands);
  t->entered = nf_memory_zeroed(cells, sizeof *t->entered);
  if (!t->bands || !t->entered)
    return NF_NO_MEMORY;
  NF_TRY(nf_parallel_for(task, NULL, count, GRAIN, find_bands, t));
  NF_TRY(list_crossed(task, t, cells));
  for (uint32_t level = 0; level < t->level_count; level++) {
    NF_TRY(nf_task_poll(task, "tracing contours", (double)level / (double)t->level_count));
    NF_TRY(trace_level(t, level, false));
    NF_TRY(trace_level(t, level, true));
  }
  return NF_OK;
}

nf_status nf_contours_trace(nf_task *task, const nf_lattice *lattice, const nf_places *places,
                            size_t count, const double *values, const double *levels,
                            size_t level_count, nf_outlines *outlines) {
  const nf_places plain = {{.dimension = 2}, places->points};
  tracer t = {.lattice = lattice,
              .places = lattice ? places : &plain,
              .values = values,
              .levels = levels,
              .level_count = level_count,
              .sides = lattice ? 4 : 3,
              .outlines = outlines};
  const nf_status status = trace(task, &t, count);
  free(t.mesh.simplices);
  free(t.bands);
  free(t.entered);
  nf_lists_free(&t.crossed);
  return status;
}
