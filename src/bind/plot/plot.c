// nearfield.native.plot: scales, paths, bitmaps and the gnuplot process.
#include "bind/common/bind.h"
#include "plot/bitmap.h"
#include "plot/gnuplot.h"
#include "plot/scale.h"

enum { LONGEST_SIDE = 20000 };

static void release_bitmap(void *bitmap) {
  nf_bitmap_free(bitmap);
}

static void release_gnuplot(void *run) {
  nf_gnuplot_free(run);
}

static const nf_lua_handle_type BITMAP = {"nearfield.bitmap", sizeof(nf_bitmap), release_bitmap};
static const nf_lua_handle_type GNUPLOT = {"nearfield.gnuplot", sizeof(nf_gnuplot),
                                           release_gnuplot};

static nf_scale check_scale(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  return (nf_scale){nf_lua_field_number(L, index, "low"), nf_lua_field_number(L, index, "high"),
                    nf_lua_field_number(L, index, "length"), nf_lua_field_boolean(L, index, "log")};
}

static const nf_array *check_vertices(lua_State *L, int index) {
  const nf_array *vertices = nf_lua_check_array(L, index, NF_NUMBER);
  luaL_argcheck(L, vertices->columns == 2, index, "two columns expected");
  return vertices;
}

// The values of an optional array, which must have one for each vertex.
static const void *per_vertex(lua_State *L, const nf_array *values, const nf_array *vertices) {
  if (values && nf_array_size(values) != vertices->rows)
    nf_lua_fail(L, "nf.plot: %zu values for %zu vertices", nf_array_size(values), vertices->rows);
  return values ? values->data : NULL;
}

static int extent(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 1, NF_NUMBER);
  const double floor = lua_toboolean(L, 2) ? 0 : -INFINITY;
  const size_t column = (size_t)luaL_optinteger(L, 3, 0);
  luaL_argcheck(L, column <= values->columns, 3, "no such column");
  const nf_extent found =
      column ? nf_scale_extent(values->numbers + column - 1, values->rows, values->columns, floor)
             : nf_scale_extent(values->numbers, nf_array_size(values), 1, floor);
  lua_pushnumber(L, found.low);
  lua_pushnumber(L, found.high);
  return 2;
}

static int place(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 1, NF_NUMBER);
  const bool saturate = lua_toboolean(L, 2);
  luaL_argcheck(L, values->columns + 2 == (size_t)lua_gettop(L), 1, "one scale for each column");
  nf_array *places = nf_lua_new_like(L, NF_NUMBER, values);
  for (size_t j = 0; j < values->columns; j++)
    nf_scale_place(check_scale(L, 3 + (int)j), values->numbers + j, values->rows, values->columns,
                   saturate, places->numbers + j);
  return 1;
}

static int shade(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 1, NF_NUMBER);
  const nf_scale scale = check_scale(L, 2);
  const nf_array *palette = nf_lua_check_array(L, 3, NF_INTEGER);
  const int64_t missing = luaL_checkinteger(L, 4);
  luaL_argcheck(L, nf_array_size(palette) > 0, 3, "no colours");
  nf_scale_shade(scale, values, palette, missing, nf_lua_new_like(L, NF_INTEGER, values)->integers);
  return 1;
}

static int trace(lua_State *L) {
  static const char *const WAYS[] = {"open", "closed", "filled", NULL};
  const nf_array *vertices = check_vertices(L, 1);
  const nf_trace how = (nf_trace)luaL_checkoption(L, 2, NULL, WAYS);
  const nf_shapes shapes = {
      vertices->data, per_vertex(L, nf_lua_opt_array(L, 3, NF_INTEGER), vertices),
      per_vertex(L, nf_lua_opt_array(L, 4, NF_INTEGER), vertices), vertices->rows};
  const size_t length = nf_paths_trace(&shapes, how, NULL, NULL);
  nf_array *path = nf_lua_new_matrix(L, NF_NUMBER, length, 2);
  nf_paths_trace(&shapes, how, path->data, nf_lua_new_vector(L, NF_INTEGER, length)->integers);
  return 2;
}

static int thin(lua_State *L) {
  const nf_array *vertices = check_vertices(L, 1);
  const double step = luaL_checknumber(L, 2);
  const int64_t *colors = per_vertex(L, nf_lua_opt_array(L, 3, NF_INTEGER), vertices);
  nf_array *keep = nf_lua_new_vector(L, NF_BOOLEAN, vertices->rows);
  nf_paths_thin(vertices->data, colors, vertices->rows, step, keep->booleans);
  return 1;
}

static int new_bitmap(lua_State *L) {
  const lua_Integer width = luaL_checkinteger(L, 1);
  const lua_Integer height = luaL_checkinteger(L, 2);
  luaL_argcheck(L, width > 0 && width <= LONGEST_SIDE, 1, "out of range");
  luaL_argcheck(L, height > 0 && height <= LONGEST_SIDE, 2, "out of range");
  const nf_array *colors = nf_lua_opt_array(L, 3, NF_INTEGER);
  const size_t count = (size_t)(width * height);
  luaL_argcheck(L, !colors || nf_array_size(colors) == count, 3, "one colour for each pixel");
  nf_bitmap *bitmap = nf_lua_new_handle(L, &BITMAP);
  nf_lua_call call;
  nf_lua_begin(L, &call, "nf.plot");
  nf_lua_end(&call, nf_bitmap_init(bitmap, (int)width, (int)height));
  nf_lua_note_memory(L, count * sizeof(nf_pixel));
  if (colors)
    nf_bitmap_set(bitmap, colors->integers);
  return 1;
}

static int paint(lua_State *L) {
  static const char *const SHAPES[] = {"circle", "square", "triangle", "diamond", "cross",
                                       "plus",   "ring",   "line",     "area",    NULL};
  const nf_array *vertices = check_vertices(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  nf_drawing drawing = {.shape = (nf_shape)nf_lua_field_choice(L, 3, "shape", SHAPES),
                        .vertices = vertices->data,
                        .count = vertices->rows,
                        .color = nf_lua_field_integer(L, 3, "color"),
                        .size = nf_lua_field_number(L, 3, "size"),
                        .opacity = nf_lua_field_number(L, 3, "opacity"),
                        .zoom = luaL_checknumber(L, 4)};
  drawing.colors = per_vertex(L, nf_lua_field_array(L, 3, "colors", NF_INTEGER), vertices);
  drawing.sizes = per_vertex(L, nf_lua_field_array(L, 3, "sizes", NF_NUMBER), vertices);
  nf_bitmap *bitmap = nf_lua_check_handle(L, 1, &BITMAP);
  nf_lua_call call;
  nf_lua_end(&call, nf_bitmap_paint(nf_lua_begin(L, &call, "nf.plot"), bitmap, &drawing));
  return 0;
}

static int pixels(lua_State *L) {
  const nf_bitmap *bitmap = nf_lua_check_handle(L, 1, &BITMAP);
  const size_t size = 4 * (size_t)bitmap->width * (size_t)bitmap->height;
  luaL_Buffer buffer;
  nf_bitmap_export(bitmap, (uint8_t *)luaL_buffinitsize(L, &buffer, size));
  luaL_pushresultsize(&buffer, size);
  return 1;
}

static void push_contents(lua_State *L, FILE *file) {
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  luaL_Buffer buffer;
  if (size < 0 || fseek(file, 0, SEEK_SET) != 0 ||
      fread(luaL_buffinitsize(L, &buffer, (size_t)size), 1, (size_t)size, file) != (size_t)size)
    nf_lua_fail(L, "nf.plot: cannot read what gnuplot wrote");
  luaL_pushresultsize(&buffer, (size_t)size);
}

static int gnuplot(lua_State *L) {
  size_t length = 0;
  const char *script = luaL_checklstring(L, 1, &length);
  nf_gnuplot *run = nf_lua_new_handle(L, &GNUPLOT);
  lua_toclose(L, -1);
  nf_lua_call call;
  nf_lua_end(&call, nf_gnuplot_run(nf_lua_begin(L, &call, "nf.plot"), script, length, run));
  if (!run->installed)
    return 0;
  push_contents(L, run->picture);
  push_contents(L, run->messages);
  lua_pushinteger(L, run->exit_code);
  lua_pushinteger(L, run->signal);
  return 4;
}

NF_LUA_MODULE(plot) {
  static const luaL_Reg FUNCTIONS[] = {{"extent", extent},   {"place", place},
                                       {"shade", shade},     {"trace", trace},
                                       {"thin", thin},       {"bitmap", new_bitmap},
                                       {"paint", paint},     {"pixels", pixels},
                                       {"gnuplot", gnuplot}, {NULL, NULL}};
  luaL_newlib(L, FUNCTIONS);
  return 1;
}
