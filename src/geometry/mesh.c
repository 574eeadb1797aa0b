// Bowyer and Watson's insertion: each point replaces the simplices whose spheres hold it.
#include "geometry/mesh.h"

#include "base/memory.h"
#include "geometry/predicates.h"

#include <string.h>

// Compiled once for each dimension `d`, so that the loops over corners unroll.
#define SPECIALIZED static inline __attribute__((always_inline))

enum { MOST_SIMPLICES = 1 << 30, POINTS_BETWEEN_POLLS = 1 << 10 };

// A simplex to be made: a face of the cavity, with the new point at `apex`.
typedef struct {
  uint32_t corners[4], outside;
  int apex;
} face;

typedef struct {
  uint64_t key;
  uint32_t side, stamp;
} ridge;

typedef struct {
  nf_task *task;
  nf_mesh mesh;
  double *points;  // in the order of insertion
  uint32_t *marks; // for each simplex: twice the last point tested, plus 1 if it was inside
  uint32_t *vacant, latest;
  face *faces;
  ridge *ridges;
  size_t mark_capacity, vacant_count, vacant_capacity, face_count, face_capacity, ridge_capacity;
} builder;

SPECIALIZED uint32_t *corners_of(int d, const builder *b, uint32_t simplex) {
  return b->mesh.simplices + (size_t)simplex * 2 * (size_t)(d + 1);
}

SPECIALIZED const double *place_of(int d, const builder *b, uint32_t point) {
  return b->points + (size_t)point * (size_t)d;
}

SPECIALIZED int far_corner(int d, const uint32_t *corners) {
  int found = -1;
  for (int i = 0; i <= d; i++)
    found = corners[i] == NF_FAR ? i : found;
  return found;
}

SPECIALIZED int orientation_with(int d, const builder *b, const uint32_t *corners, int replaced,
                                 uint32_t point) {
  const double *places[4];
  for (int i = 0; i <= d; i++)
    places[i] = place_of(d, b, i == replaced ? point : corners[i]);
  return nf_orientation(d, places);
}

SPECIALIZED bool sphere_holds(int d, const builder *b, uint32_t simplex, uint32_t point) {
  const uint32_t *corners = corners_of(d, b, simplex);
  const int far = far_corner(d, corners);
  if (far >= 0) {
    const int side = orientation_with(d, b, corners, far, point);
    if (side != 0)
      return side > 0;
    corners = corners_of(d, b, corners[d + 1 + far] >> 2);
  }
  const double *places[4];
  for (int i = 0; i <= d; i++)
    places[i] = place_of(d, b, corners[i]);
  return nf_in_sphere(d, places, place_of(d, b, point)) > 0;
}

// Walks to a simplex that holds the point, or to one outside the hull that faces it.
SPECIALIZED uint32_t locate(int d, const builder *b, uint32_t point) {
  uint32_t simplex = b->latest;
  const uint32_t *corners = corners_of(d, b, simplex);
  const int far = far_corner(d, corners);
  if (far >= 0)
    simplex = corners[d + 1 + far] >> 2;
  for (int entry = -1;;) {
    corners = corners_of(d, b, simplex);
    if (entry >= 0 && corners[entry] == NF_FAR)
      return simplex;
    int exit = 0;
    while (exit <= d && (exit == entry || orientation_with(d, b, corners, exit, point) >= 0))
      exit++;
    if (exit > d)
      return simplex;
    simplex = corners[d + 1 + exit] >> 2;
    entry = (int)(corners[d + 1 + exit] & 3);
  }
}

#define RESERVE(items, capacity, needed)                                                           \
  do {                                                                                             \
    if ((needed) > (capacity)) {                                                                   \
      void *grown = nf_memory_grow(items, &(capacity), needed, sizeof *(items));                   \
      if (!grown)                                                                                  \
        return NF_NO_MEMORY;                                                                       \
      (items) = grown;                                                                             \
    }                                                                                              \
  } while (0)

// Adds the simplices of the cavity to the vacant ones, and lists its faces.
SPECIALIZED nf_status dig(int d, builder *b, uint32_t start, uint32_t point) {
  const uint32_t outside = 2 * point, inside = outside + 1;
  RESERVE(b->vacant, b->vacant_capacity, b->vacant_count + 1);
  size_t next = b->vacant_count;
  b->vacant[b->vacant_count++] = start;
  b->marks[start] = inside;
  for (b->face_count = 0; next < b->vacant_count; next++) {
    RESERVE(b->vacant, b->vacant_capacity, b->vacant_count + 4);
    RESERVE(b->faces, b->face_capacity, b->face_count + 4);
    const uint32_t *corners = corners_of(d, b, b->vacant[next]);
    for (int i = 0; i <= d; i++) {
      const uint32_t other = corners[d + 1 + i] >> 2;
      if (b->marks[other] == inside)
        continue;
      if (b->marks[other] != outside && sphere_holds(d, b, other, point)) {
        b->marks[other] = inside;
        b->vacant[b->vacant_count++] = other;
        continue;
      }
      b->marks[other] = outside;
      face *made = &b->faces[b->face_count++];
      memcpy(made->corners, corners, sizeof made->corners);
      made->corners[i] = point;
      made->outside = corners[d + 1 + i];
      made->apex = i;
    }
  }
  return NF_OK;
}

SPECIALIZED void join(int d, builder *b, uint32_t side, uint32_t other) {
  corners_of(d, b, side >> 2)[d + 1 + (side & 3)] = other;
  corners_of(d, b, other >> 2)[d + 1 + (other & 3)] = side;
}

// Two new simplices meet at each ridge of the cavity. The first waits in a hash table.
SPECIALIZED void meet(int d, builder *b, const face *made, uint32_t side, int bits) {
  uint32_t low = UINT32_MAX, high = 0;
  for (int i = 0; i <= d; i++) {
    const bool shared = i != made->apex && i != (int)(side & 3);
    low = shared && made->corners[i] < low ? made->corners[i] : low;
    high = shared && made->corners[i] > high ? made->corners[i] : high;
  }
  const uint64_t key = (uint64_t)low << 32 | high;
  const uint32_t stamp = made->corners[made->apex];
  size_t slot = key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
  while (b->ridges[slot].stamp == stamp && b->ridges[slot].key != key)
    slot = (slot + 1) & (((size_t)1 << bits) - 1);
  if (b->ridges[slot].stamp == stamp)
    join(d, b, side, b->ridges[slot].side);
  else
    b->ridges[slot] = (ridge){key, side, stamp};
}

static nf_status make_room(builder *b, size_t simplices, size_t ridges) {
  if (simplices > MOST_SIMPLICES)
    return nf_task_fail(b->task, NF_INVALID, "the triangulation needs over 2^30 simplices");
  const size_t width = 2 * (size_t)(b->mesh.dimension + 1);
  RESERVE(b->mesh.simplices, b->mesh.capacity, simplices * width);
  RESERVE(b->marks, b->mark_capacity, simplices);
  if (ridges > b->ridge_capacity) {
    free(b->ridges);
    b->ridge_capacity = ridges;
    b->ridges = nf_memory_zeroed(ridges, sizeof *b->ridges);
  }
  return b->ridges ? NF_OK : NF_NO_MEMORY;
}

SPECIALIZED nf_status fill(int d, builder *b) {
  const int bits = 68 - __builtin_clzll(b->face_count);
  NF_TRY(make_room(b, b->mesh.count + b->face_count, (size_t)1 << bits));
  for (const face *made = b->faces; made < b->faces + b->face_count; made++) {
    b->latest = b->vacant_count > 0 ? b->vacant[--b->vacant_count] : (uint32_t)b->mesh.count++;
    b->marks[b->latest] = 0;
    memcpy(corners_of(d, b, b->latest), made->corners, (size_t)(d + 1) * sizeof(uint32_t));
    join(d, b, b->latest << 2 | (uint32_t)made->apex, made->outside);
    for (int i = 1; i <= d; i++)
      meet(d, b, made, b->latest << 2 | (uint32_t)(made->apex + i) % (uint32_t)(d + 1), bits);
  }
  return NF_OK;
}

SPECIALIZED nf_status insert_points(int d, builder *b, size_t count) {
  for (uint32_t point = (uint32_t)d + 1; point < count; point++) {
    if (point % POINTS_BETWEEN_POLLS == 0)
      NF_TRY(nf_task_poll(b->task, "triangulating", (double)point / (double)count));
    const uint32_t start = locate(d, b, point);
    // Only a repeated point is in no sphere.
    if (!sphere_holds(d, b, start, point))
      continue;
    NF_TRY(dig(d, b, start, point));
    NF_TRY(fill(d, b));
  }
  return NF_OK;
}

// One simplex of the first points, and one outside each of its faces.
static nf_status start_mesh(builder *b) {
  const int d = b->mesh.dimension;
  uint32_t first[4] = {0, 1, 2, 3};
  const double *places[4] = {0};
  for (int i = 0; i <= d; i++)
    places[i] = place_of(d, b, (uint32_t)i);
  if (nf_exact_sign(d, d, places, places[d]) < 0) {
    first[0] = 1;
    first[1] = 0;
  }
  NF_TRY(make_room(b, 5, 1));
  memcpy(corners_of(d, b, 0), first, (size_t)(d + 1) * sizeof *first);
  b->marks[0] = 0;
  b->mesh.count = 1;
  RESERVE(b->faces, b->face_capacity, 4);
  for (int i = 0; i <= d; i++) {
    face *made = &b->faces[b->face_count++];
    *made = (face){.outside = (uint32_t)i, .apex = (i + 1) % (d + 1)};
    memcpy(made->corners, first, sizeof first);
    made->corners[i] = first[made->apex];
    made->corners[made->apex] = NF_FAR;
  }
  return d == 2 ? fill(2, b) : fill(3, b);
}

// Moves the corners of the flat to the front.
static void lead_with(const nf_flat *flat, uint32_t *order) {
  for (size_t i = 0; i <= flat->rank; i++) {
    size_t at = i;
    while (order[at] != flat->corners[i])
      at++;
    memmove(order + i + 1, order + i, (at - i) * sizeof *order);
    order[i] = flat->corners[i];
  }
}

static void rename_corners(nf_mesh *mesh, const uint32_t *names) {
  for (size_t simplex = 0; simplex < mesh->count; simplex++) {
    uint32_t *corners = nf_mesh_corners(mesh, simplex);
    for (int i = 0; i <= mesh->dimension; i++)
      corners[i] = corners[i] == NF_FAR ? NF_FAR : names[corners[i]];
  }
}

static nf_status triangulate(builder *b, const double *points, size_t count, const nf_flat *flat,
                             uint32_t *order) {
  const size_t d = flat->rank;
  NF_TRY(nf_mesh_order(b->task, points, count, d, order));
  lead_with(flat, order);
  for (size_t i = 0; i < count; i++)
    for (size_t axis = 0; axis < d; axis++)
      b->points[i * d + axis] = points[order[i] * d + axis];
  NF_TRY(make_room(b, (d == 2 ? 2 : 7) * count + 64, 1));
  nf_memory_advise(b->mesh.simplices, b->mesh.capacity * sizeof *b->mesh.simplices);
  NF_TRY(start_mesh(b));
  NF_TRY(d == 2 ? insert_points(2, b, count) : insert_points(3, b, count));
  for (size_t i = 0; i < b->vacant_count; i++)
    memset(nf_mesh_corners(&b->mesh, b->vacant[i]), 0xFF, (d + 1) * sizeof(uint32_t));
  rename_corners(&b->mesh, order);
  return NF_OK;
}

nf_status nf_mesh_build(nf_task *task, const double *points, size_t count, const nf_flat *flat,
                        nf_mesh *mesh) {
  builder b = {.task = task, .mesh.dimension = (int)flat->rank};
  b.points = nf_memory_new(count, flat->rank * sizeof *b.points);
  uint32_t *order = nf_memory_new(count, sizeof *order);
  const nf_status status =
      b.points && order ? triangulate(&b, points, count, flat, order) : NF_NO_MEMORY;
  *mesh = b.mesh;
  free(order);
  free(b.points);
  free(b.marks);
  free(b.vacant);
  free(b.faces);
  free(b.ridges);
  return status;
}

nf_status nf_mesh_of_plane(nf_task *task, const double *points, size_t count, nf_mesh *mesh) {
  *mesh = (nf_mesh){.dimension = 2};
  nf_sites sites = {0};
  nf_flat flat = {0};
  nf_status status =
      nf_sites_find(task, &(nf_places){{.dimension = 2}, points}, count, NF_EXACT_BITS, &sites);
  if (status == NF_OK && sites.space.dimension == 2)
    status = nf_flat_find(task, sites.points, sites.count, 2, sites.slack, &flat);
  if (status == NF_OK && flat.rank == 2)
    status = nf_mesh_build(task, sites.points, sites.count, &flat, mesh);
  if (status == NF_OK && sites.count < count)
    rename_corners(mesh, sites.rows);
  nf_flat_free(&flat);
  nf_sites_free(&sites);
  return status;
}
