#include "plot/bitmap.h"

#include "base/memory.h"

#include <string.h>

enum { POLL_EVERY = 256 };
static const float ROOT_HALF = 0.70710678F;

// Pixels [begin, end) along one side.
typedef struct {
  int begin, end;
} span;

static inline float least(float a, float b) {
  return a < b ? a : b;
}

static inline float greatest(float a, float b) {
  return a > b ? a : b;
}

// NaN gives `low`, so the result is always safe to make an index of.
static inline float clamp(float value, float low, float high) {
  return least(greatest(value, low), high);
}

// The pixels whose centres lie between two places.
static inline span pixels_between(float low, float high, int size) {
  return (span){(int)clamp(low + 0.5F, 0, (float)size), (int)clamp(high + 0.5F, 0, (float)size)};
}

static inline nf_pixel pixel_of(int64_t color) {
  return (nf_pixel){(float)(color >> 16 & 255), (float)(color >> 8 & 255), (float)(color & 255),
                    255};
}

// One vertex of a drawing, in pixels.
typedef struct {
  float x, y, radius, opacity;
  nf_pixel color;
} pen;

static inline pen pen_at(const nf_drawing *drawing, size_t i) {
  const double size = drawing->sizes ? drawing->sizes[i] : drawing->size;
  return (pen){(float)(drawing->vertices[i].x * drawing->zoom),
               (float)(drawing->vertices[i].y * drawing->zoom), (float)(size * drawing->zoom / 2),
               (float)drawing->opacity,
               pixel_of(drawing->colors ? drawing->colors[i] : drawing->color)};
}

static inline void blend(nf_bitmap *bitmap, int x, int y, const pen *ink, float cover) {
  nf_pixel *pixel = &bitmap->pixels[(size_t)y * (size_t)bitmap->width + (size_t)x];
  *pixel += (ink->color - *pixel) * (clamp(cover, 0, 1) * ink->opacity);
}

static inline float outside_plus(float x, float y, float radius) {
  return greatest(least(fabsf(x), fabsf(y)) - radius / 4, greatest(fabsf(x), fabsf(y)) - radius);
}

// How far a place lies outside a marker that is centred on the origin.
static inline float outside_marker(nf_shape shape, float x, float y, float radius) {
  switch (shape) {
  case NF_SHAPE_SQUARE:
    return greatest(fabsf(x), fabsf(y)) - radius;
  case NF_SHAPE_TRIANGLE:
    return greatest(0.866F * fabsf(x) + y / 2, -y) - radius / 2;
  case NF_SHAPE_DIAMOND:
    return (fabsf(x) + fabsf(y) - radius) * ROOT_HALF;
  case NF_SHAPE_CROSS:
    return outside_plus((x + y) * ROOT_HALF, (x - y) * ROOT_HALF, radius);
  case NF_SHAPE_PLUS:
    return outside_plus(x, y, radius);
  case NF_SHAPE_RING:
    return fabsf(sqrtf(x * x + y * y) - 0.8F * radius) - 0.2F * radius;
  default:
    return sqrtf(x * x + y * y) - radius;
  }
}

static void paint_marker(nf_bitmap *bitmap, nf_shape shape, pen at) {
  const float reach = at.radius + 0.5F;
  const span rows = pixels_between(at.y - reach, at.y + reach, bitmap->height);
  const span columns = pixels_between(at.x - reach, at.x + reach, bitmap->width);
  for (int y = rows.begin; y < rows.end; y++)
    for (int x = columns.begin; x < columns.end; x++)
      blend(bitmap, x, y, &at,
            0.5F -
                outside_marker(shape, (float)x + 0.5F - at.x, (float)y + 0.5F - at.y, at.radius));
}

// Visits, in each row, only the pixels that the line's width can reach.
static void paint_segment(nf_bitmap *bitmap, pen from, pen to) {
  const float dx = to.x - from.x;
  const float dy = to.y - from.y;
  const float per_square = 1 / greatest(dx * dx + dy * dy, 1e-12F);
  const float per_rise = 1 / (fabsf(dy) > 1e-6F ? dy : 1e-6F);
  const float reach = to.radius + 0.5F;
  const span rows =
      pixels_between(least(from.y, to.y) - reach, greatest(from.y, to.y) + reach, bitmap->height);
  for (int y = rows.begin; y < rows.end; y++) {
    const float up = (float)y + 0.5F - from.y;
    const float enter = from.x + dx * clamp((up - reach) * per_rise, 0, 1);
    const float leave = from.x + dx * clamp((up + reach) * per_rise, 0, 1);
    const span columns =
        pixels_between(least(enter, leave) - reach, greatest(enter, leave) + reach, bitmap->width);
    for (int x = columns.begin; x < columns.end; x++) {
      const float right = (float)x + 0.5F - from.x;
      const float along = clamp((right * dx + up * dy) * per_square, 0, 1);
      const float gap = outside_marker(NF_SHAPE_CIRCLE, right - along * dx, up - along * dy, 0);
      blend(bitmap, x, y, &to, reach - gap);
    }
  }
}

// An area in the making. Summed along a row, `changes` gives the winding number of each pixel.
typedef struct {
  float *changes; // rows of width + 2
  span rows, columns;
} area;

static void add_edge(const nf_bitmap *bitmap, area *shape, pen from, pen to) {
  const float sign = to.y > from.y ? 1 : -1;
  const float slope = (to.x - from.x) / (to.y - from.y);
  const span rows = pixels_between(least(from.y, to.y), greatest(from.y, to.y), bitmap->height);
  for (int y = rows.begin; y < rows.end; y++) {
    const float x = clamp(from.x + slope * ((float)y + 0.5F - from.y), 0, (float)bitmap->width);
    const int column = (int)x;
    float *change = &shape->changes[(size_t)y * (size_t)(bitmap->width + 2) + (size_t)column];
    change[0] += sign * ((float)column + 1 - x);
    change[1] += sign * (x - (float)column);
    shape->columns.begin = column < shape->columns.begin ? column : shape->columns.begin;
    shape->columns.end = column + 2 > shape->columns.end ? column + 2 : shape->columns.end;
    shape->rows.begin = y < shape->rows.begin ? y : shape->rows.begin;
    shape->rows.end = y + 1 > shape->rows.end ? y + 1 : shape->rows.end;
  }
}

// Paints the area and leaves it empty for the next.
static void finish_area(nf_bitmap *bitmap, area *shape, pen ink) {
  for (int y = shape->rows.begin; y < shape->rows.end; y++) {
    float *changes = &shape->changes[(size_t)y * (size_t)(bitmap->width + 2)];
    float winding = 0;
    for (int x = shape->columns.begin; x < shape->columns.end; x++) {
      winding += changes[x];
      changes[x] = 0;
      if (x < bitmap->width)
        blend(bitmap, x, y, &ink, fabsf(winding));
    }
  }
  shape->rows = (span){bitmap->height, 0};
  shape->columns = (span){bitmap->width, 0};
}

static void paint_vertex(nf_bitmap *bitmap, const nf_drawing *drawing, size_t i, area *shape) {
  const pen here = pen_at(drawing, i);
  if (drawing->shape < NF_SHAPE_LINE) {
    paint_marker(bitmap, drawing->shape, here);
    return;
  }
  const bool is_last = i + 1 == drawing->count || nf_vertex_is_gap(drawing->vertices[i + 1]);
  if (drawing->shape == NF_SHAPE_LINE && !is_last)
    paint_segment(bitmap, here, pen_at(drawing, i + 1));
  else if (drawing->shape == NF_SHAPE_AREA && !is_last)
    add_edge(bitmap, shape, here, pen_at(drawing, i + 1));
  else if (drawing->shape == NF_SHAPE_AREA)
    finish_area(bitmap, shape, here);
}

nf_status nf_bitmap_paint(nf_task *task, nf_bitmap *bitmap, const nf_drawing *drawing) {
  const size_t rows = drawing->shape == NF_SHAPE_AREA ? (size_t)bitmap->height : 1;
  area shape = {nf_memory_zeroed(rows * (size_t)(bitmap->width + 2), sizeof(float)),
                {bitmap->height, 0},
                {bitmap->width, 0}};
  nf_status status = shape.changes ? NF_OK : NF_NO_MEMORY;
  for (size_t i = 0; i < drawing->count && status == NF_OK; i++) {
    if (!nf_vertex_is_gap(drawing->vertices[i]))
      paint_vertex(bitmap, drawing, i, &shape);
    if (i % POLL_EVERY == 0)
      status = nf_task_poll(task, "drawing", (double)i / (double)drawing->count);
  }
  free(shape.changes);
  return status;
}

static size_t pixel_count(const nf_bitmap *bitmap) {
  return (size_t)bitmap->width * (size_t)bitmap->height;
}

nf_status nf_bitmap_init(nf_bitmap *bitmap, int width, int height) {
  *bitmap = (nf_bitmap){width, height, NULL};
  bitmap->pixels = nf_memory_zeroed(pixel_count(bitmap), sizeof(nf_pixel));
  return bitmap->pixels ? NF_OK : NF_NO_MEMORY;
}

void nf_bitmap_free(nf_bitmap *bitmap) {
  free(bitmap->pixels);
  bitmap->pixels = NULL;
}

void nf_bitmap_set(nf_bitmap *bitmap, const int64_t *colors) {
  for (size_t i = 0; i < pixel_count(bitmap); i++)
    bitmap->pixels[i] = colors[i] < 0 ? (nf_pixel){0} : pixel_of(colors[i]);
}

void nf_bitmap_export(const nf_bitmap *bitmap, uint8_t *bytes) {
  const size_t count = pixel_count(bitmap);
  memset(bytes, 0, 4 * count);
  for (size_t i = 0; i < count; i++) {
    const float alpha = bitmap->pixels[i][3];
    if (alpha < 0.5F)
      continue;
    nf_pixel plain = bitmap->pixels[i] * (255 / alpha);
    plain[3] = alpha;
    for (int channel = 0; channel < 4; channel++)
      bytes[4 * i + (size_t)channel] = (uint8_t)clamp(plain[channel] + 0.5F, 0, 255);
  }
}
