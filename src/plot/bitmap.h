// Paints layers that have too many marks to be worth a vector each.
#ifndef NF_PLOT_BITMAP_H
#define NF_PLOT_BITMAP_H

#include "base/task.h"
#include "plot/paths.h"

// Red, green, blue and alpha from 0 to 255, with the colours multiplied by the opacity.
typedef float nf_pixel __attribute__((vector_size(16)));

// Row 0 is at the bottom.
typedef struct {
  int width, height;
  nf_pixel *pixels;
} nf_bitmap;

typedef enum {
  NF_SHAPE_CIRCLE,
  NF_SHAPE_SQUARE,
  NF_SHAPE_TRIANGLE,
  NF_SHAPE_DIAMOND,
  NF_SHAPE_CROSS,
  NF_SHAPE_PLUS,
  NF_SHAPE_RING,
  NF_SHAPE_LINE,
  NF_SHAPE_AREA,
} nf_shape;

// A marker at each vertex, or a line or an area for each path. A size is the diameter of a marker
// or the width of a line. Colours are 0xRRGGBB.
typedef struct {
  nf_shape shape;
  const nf_vertex *vertices;
  size_t count;
  const int64_t *colors; // one for each vertex, or NULL for `color`
  const double *sizes;   // one for each vertex, or NULL for `size`
  int64_t color;
  double size, opacity;
  double zoom; // pixels in a unit of the vertices and sizes
} nf_drawing;

// Makes a clear bitmap. Release it with nf_bitmap_free, which also accepts a zeroed one.
nf_status nf_bitmap_init(nf_bitmap *bitmap, int width, int height);
void nf_bitmap_free(nf_bitmap *bitmap);

// Paints over what is there, with smoothed edges, in time proportional to the pixels touched.
nf_status nf_bitmap_paint(nf_task *task, nf_bitmap *bitmap, const nf_drawing *drawing);

// Sets every pixel from width × height colours. A negative one is clear.
void nf_bitmap_set(nf_bitmap *bitmap, const int64_t *colors);

// Writes red, green, blue and alpha bytes for each pixel.
void nf_bitmap_export(const nf_bitmap *bitmap, uint8_t *bytes);

#endif
