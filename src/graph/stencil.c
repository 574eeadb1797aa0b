// A radius graph on a grid: one list of offsets serves every cell, through a table of the objects.
#include "base/memory.h"
#include "graph/grid.h"
#include "neighbors/tree.h"

#include <string.h>

// Past these, the search tree does as well.
enum { MOST_AXES = 12, MOST_OFFSETS = 1024, MOST_CELLS_PER_OBJECT = 32 };

static const uint32_t ON_THE_RIM = UINT32_MAX;

typedef struct {
  int32_t along[MOST_AXES];
  ptrdiff_t jump; // through the table
  uint32_t rank;  // for sorting
} offset;

typedef struct {
  const double *cells;
  size_t dimension;
  int64_t lines[MOST_AXES], stride[MOST_AXES], reach[MOST_AXES];
  bool closed[MOST_AXES];
  size_t table_size;
  uint32_t *table;  // the object in each cell, or NF_NO_OBJECT
  uint32_t *places; // of each object in the table, if the whole stencil fits round it
  bool full;
  size_t size;
  offset *offsets;
} stencil;

static bool measure_axes(stencil *grid, const nf_space *space, const int64_t *sizes, size_t count) {
  double cell_count = 1;
  // The table runs the way that the rows do, so that both are read in order.
  const bool first_is_fastest = count > 1 && grid->cells[0] != grid->cells[grid->dimension];
  for (size_t turn = 0; turn < grid->dimension; turn++) {
    const size_t axis = first_is_fastest ? turn : grid->dimension - 1 - turn;
    const double period = space->periods ? space->periods[axis] : 0;
    const double lines = (double)sizes[axis];
    if (period != 0 && period != lines)
      return false;
    grid->stride[axis] = (int64_t)cell_count;
    cell_count *= lines;
    if (cell_count > fmin((double)MOST_CELLS_PER_OBJECT * (double)count, ON_THE_RIM))
      return false;
    grid->lines[axis] = (int64_t)lines;
    grid->closed[axis] = period != 0;
  }
  grid->table_size = (size_t)cell_count;
  grid->full = grid->table_size == count;
  return true;
}

static nf_status enter_objects(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const stencil grid = *(const stencil *)context;
  for (size_t object = begin; object < end; object++) {
    int64_t place = 0;
    bool fits = true;
    bool exists = true;
    for (size_t axis = 0; axis < grid.dimension; axis++) {
      const int64_t line = (int64_t)grid.cells[object * grid.dimension + axis];
      place += line * grid.stride[axis];
      exists &= (uint64_t)line < (uint64_t)grid.lines[axis];
      fits &= (line >= grid.reach[axis]) & (line + grid.reach[axis] < grid.lines[axis]);
    }
    if (exists)
      __atomic_store_n(&grid.table[place], (uint32_t)object, __ATOMIC_RELAXED);
    grid.places[object] = fits ? (uint32_t)place : ON_THE_RIM;
  }
  return NF_OK;
}

// False if two objects share a cell or one is in none, and also if the task has failed.
static bool fill_table(nf_task *task, stencil *grid, size_t count) {
  memset(grid->table, 0xFF, grid->table_size * sizeof *grid->table);
  if (nf_parallel_for(task, NULL, count, (size_t)4 * NF_ROW_GRAIN, enter_objects, grid) != NF_OK)
    return false;
  size_t filled = 0;
  for (size_t cell = 0; cell < grid->table_size; cell++)
    filled += grid->table[cell] != NF_NO_OBJECT;
  return filled == count;
}

// Completes `partial` from `axis` on, within a squared length of `budget`. False past the limit.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_AXES
static bool list_offsets(stencil *grid, offset partial, size_t axis, double budget) {
  if (axis == grid->dimension) {
    const bool is_centre = memcmp(partial.along, (offset){0}.along, sizeof partial.along) == 0;
    if (!is_centre && grid->size == MOST_OFFSETS)
      return false;
    if (!is_centre)
      grid->offsets[grid->size++] = partial;
    return true;
  }
  // Round a ring, each other line is reached once, the short way.
  const int64_t others = grid->lines[axis] - 1;
  const int64_t behind = grid->closed[axis] ? others / 2 : others;
  const int64_t ahead = grid->closed[axis] ? others - behind : others;
  const int64_t low = -(int64_t)fmin(sqrt(budget), (double)behind);
  const int64_t high = (int64_t)fmin(sqrt(budget), (double)ahead);
  grid->reach[axis] = high > grid->reach[axis] ? high : grid->reach[axis];
  for (int64_t along = low; along <= high; along++) {
    offset next = partial;
    next.along[axis] = (int32_t)along;
    next.jump += along * grid->stride[axis];
    if (!list_offsets(grid, next, axis + 1, fmax(0, budget - (double)(along * along))))
      return false;
  }
  return true;
}

static uint32_t object_at(const stencil *grid, size_t object, const offset *step) {
  int64_t place = 0;
  for (size_t axis = 0; axis < grid->dimension; axis++) {
    const int64_t lines = grid->lines[axis];
    int64_t line = (int64_t)grid->cells[object * grid->dimension + axis] + step->along[axis];
    if (line < 0 || line >= lines) {
      if (!grid->closed[axis])
        return NF_NO_OBJECT;
      line += line < 0 ? lines : -lines;
    }
    place += line * grid->stride[axis];
  }
  return grid->table[place];
}

static int compare_ranks(const void *a, const void *b) {
  const uint32_t x = ((const offset *)a)->rank;
  const uint32_t y = ((const offset *)b)->rank;
  return (x > y) - (x < y);
}

// Whichever way a file runs through its grid, what is sorted round one cell is sorted round most.
static void order_offsets(stencil *grid, size_t count) {
  for (size_t object = count / 2; object < count; object++) {
    bool inside = grid->places[object] != ON_THE_RIM;
    for (size_t s = 0; inside && s < grid->size; s++) {
      grid->offsets[s].rank = grid->table[grid->places[object] + grid->offsets[s].jump];
      inside = grid->offsets[s].rank != NF_NO_OBJECT;
    }
    if (inside) {
      qsort(grid->offsets, grid->size, sizeof *grid->offsets, compare_ranks);
      return;
    }
  }
}

static size_t link_rim_cell(const stencil *grid, size_t object, uint32_t *items) {
  size_t found = 0;
  for (size_t s = 0; s < grid->size; s++) {
    const uint32_t other = object_at(grid, object, &grid->offsets[s]);
    if (items && other != NF_NO_OBJECT)
      items[found] = other;
    found += other != NF_NO_OBJECT;
  }
  if (items)
    nf_items_sort(items, found);
  return found;
}

static inline size_t link_cell(const void *context, size_t object, uint32_t *restrict items) {
  const stencil *grid = context;
  if (grid->places[object] == ON_THE_RIM)
    return link_rim_cell(grid, object, items);
  const size_t size = grid->size;
  if (grid->full && !items)
    return size;
  const uint32_t *centre = grid->table + grid->places[object];
  size_t found = 0;
  uint32_t previous = 0;
  size_t falls = 0;
#pragma GCC unroll 4
  for (size_t s = 0; s < size; s++) {
    const uint32_t other = centre[grid->offsets[s].jump];
    if (!grid->full && other == NF_NO_OBJECT)
      continue;
    if (items)
      items[found] = other;
    found++;
    falls += other < previous;
    previous = other;
  }
  if (items && falls > 0)
    nf_items_sort(items, found);
  return found;
}

static size_t link_cells(const void *context, size_t begin, size_t end, size_t first,
                         const nf_lists *lists) {
  const stencil grid = *(const stencil *)context;
  return nf_lists_make_rows(link_cell, &grid, begin, end, first, lists);
}

nf_status nf_graph_grid(nf_task *task, const nf_places *cells, const int64_t *lines, size_t count,
                        double radius, nf_lists *graph) {
  stencil grid = {.cells = cells->points, .dimension = cells->space.dimension};
  if (grid.dimension > MOST_AXES || !(radius >= 0) ||
      !measure_axes(&grid, &cells->space, lines, count))
    return nf_graph_radius(task, cells, count, radius, graph);
  grid.table = nf_memory_new(grid.table_size, sizeof *grid.table);
  grid.places = nf_memory_new(count, sizeof *grid.places);
  grid.offsets = nf_memory_new(MOST_OFFSETS, sizeof *grid.offsets);
  const double reach = radius * (1 + NF_RADIUS_TOLERANCE);
  nf_status status = NF_NO_MEMORY;
  if (grid.table && grid.places && grid.offsets) {
    if (list_offsets(&grid, (offset){0}, 0, reach * reach) && fill_table(task, &grid, count)) {
      order_offsets(&grid, count);
      status = nf_lists_build_chunks(task, count, count, link_cells, &grid, graph);
      graph->symmetric = true;
    } else {
      status = nf_graph_radius(task, cells, count, radius, graph);
    }
  }
  free(grid.table);
  free(grid.places);
  free(grid.offsets);
  return status;
}
