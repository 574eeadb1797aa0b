#include "plot/paths.h"

#include <string.h>

typedef struct {
  size_t begin, end;
} span;

typedef struct {
  const nf_vertex *source;
  nf_vertex *steps;
  int64_t *rows;
  size_t count;
} route;

static void add_step(route *path, nf_vertex step, size_t row) {
  if (path->steps) {
    path->steps[path->count] = step;
    path->rows[path->count] = (int64_t)row + 1;
  }
  path->count++;
}

static void visit(route *path, size_t row) {
  add_step(path, path->source[row], row);
}

static bool same_label(const int64_t *labels, size_t a, size_t b) {
  return !labels || labels[a] == labels[b];
}

// The first ring at or after `begin`, which is empty if there is none.
static span next_ring(const nf_shapes *shapes, size_t begin) {
  while (begin < shapes->count && nf_vertex_is_gap(shapes->vertices[begin]))
    begin++;
  size_t end = begin;
  while (end < shapes->count && !nf_vertex_is_gap(shapes->vertices[end]) &&
         same_label(shapes->ids, begin, end) && same_label(shapes->rings, begin, end))
    end++;
  return (span){begin, end};
}

static bool is_clockwise(const nf_vertex *vertices, span ring) {
  const nf_vertex origin = vertices[ring.begin];
  double area = 0;
  for (size_t i = ring.begin + 1; i + 1 < ring.end; i++)
    area += (vertices[i].x - origin.x) * (vertices[i + 1].y - origin.y) -
            (vertices[i + 1].x - origin.x) * (vertices[i].y - origin.y);
  return area < 0;
}

static void visit_ring(route *path, span ring, bool backwards, bool closed) {
  visit(path, ring.begin);
  for (size_t i = 1; i < ring.end - ring.begin; i++)
    visit(path, backwards ? ring.end - i : ring.begin + i);
  if (closed)
    visit(path, ring.begin);
}

// Goes out to each hole and back along the same line, which adds no area. Returns the shape's end.
static size_t visit_holes(route *path, const nf_shapes *shapes, span outline) {
  const bool clockwise = is_clockwise(shapes->vertices, outline);
  for (size_t end = outline.end;;) {
    const span hole = next_ring(shapes, end);
    if (hole.begin == hole.end || !same_label(shapes->ids, outline.begin, hole.begin))
      return end;
    visit_ring(path, hole, is_clockwise(shapes->vertices, hole) == clockwise, true);
    visit(path, outline.begin);
    end = hole.end;
  }
}

size_t nf_paths_trace(const nf_shapes *shapes, nf_trace how, nf_vertex *path, int64_t *rows) {
  route made = {.source = shapes->vertices};
  made.steps = path;
  made.rows = rows;
  const bool has_holes = how == NF_TRACE_FILLED && (shapes->ids || shapes->rings);
  for (span ring = next_ring(shapes, 0); ring.begin < ring.end;) {
    visit_ring(&made, ring, false, how != NF_TRACE_OPEN);
    const size_t end = has_holes ? visit_holes(&made, shapes, ring) : ring.end;
    add_step(&made, (nf_vertex){NAN, NAN}, ring.begin);
    ring = next_ring(shapes, end);
  }
  return made.count;
}

void nf_paths_thin(const nf_vertex *vertices, const int64_t *colors, size_t count, double step,
                   uint8_t *keep) {
  memset(keep, 0, count);
  for (size_t first = 0, next = 0; first < count; first = next) {
    size_t lowest = first;
    size_t highest = first;
    for (next = first + 1; next < count && !nf_vertex_is_gap(vertices[first]); next++) {
      const nf_vertex vertex = vertices[next];
      if (nf_vertex_is_gap(vertex) || fabs(vertex.x - vertices[first].x) > step ||
          !same_label(colors, first, next))
        break;
      lowest = vertex.y < vertices[lowest].y ? next : lowest;
      highest = vertex.y > vertices[highest].y ? next : highest;
    }
    keep[first] = keep[lowest] = keep[highest] = keep[next - 1] = 1;
  }
}
