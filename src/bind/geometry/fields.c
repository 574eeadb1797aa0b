// Each function on a field takes the public name, the sampling and the values.
#include "bind/geometry/module.h"
#include "geometry/fit.h"

enum { WHO = 1, SAMPLING, VALUES, PASSES };

static void release_lattice(void *lattice) {
  nf_lattice_free(lattice);
}

static const nf_lua_handle_type LATTICE = {"nearfield.lattice", sizeof(nf_lattice),
                                           release_lattice};

const nf_lattice *nf_lua_check_lattice(lua_State *L, int index, size_t count, size_t dimension) {
  const nf_lattice *lattice = nf_lua_check_handle(L, index, &LATTICE);
  luaL_argcheck(L, lattice->count == count && lattice->dimension == dimension, index,
                "a lattice of other objects");
  return lattice;
}

static const nf_grid_axis *check_axes(lua_State *L, int grid, const nf_array *cells) {
  nf_grid_axis *axes = lua_newuserdatauv(L, cells->columns * sizeof *axes, 0);
  lua_getfield(L, grid, "axes");
  for (size_t j = 0; j < cells->columns; j++) {
    lua_geti(L, -1, (lua_Integer)j + 1);
    const int axis = lua_gettop(L);
    axes[j] = (nf_grid_axis){.lines = (size_t)nf_lua_field_integer(L, axis, "lines"),
                             .step = nf_lua_field_number(L, axis, "step"),
                             .period = nf_lua_field_number(L, axis, "period"),
                             .even = nf_lua_field_boolean(L, axis, "even")};
    lua_pop(L, 1);
    const double lines = (double)axes[j].lines;
    bool fits = true;
    for (size_t i = j; i < nf_array_size(cells); i += cells->columns)
      fits &= (cells->numbers[i] >= 0) & (cells->numbers[i] < lines);
    luaL_argcheck(L, fits, grid, "a cell is off the grid");
  }
  return axes;
}

static int new_lattice(lua_State *L) {
  const char *who = luaL_checkstring(L, WHO);
  size_t count = SIZE_MAX;
  const nf_places cells = nf_lua_check_places(L, 2, &count);
  const size_t dimension = cells.space.dimension;
  const nf_grid_axis *axes = check_axes(L, 2, nf_lua_check_any_array(L, -2));
  nf_lattice *lattice = nf_lua_new_handle(L, &LATTICE);
  nf_lua_call call;
  nf_lua_end(&call, nf_lattice_build(nf_lua_begin(L, &call, who), axes, cells.points, count,
                                     dimension, lattice));
  nf_lua_note_memory(L, count * 2 * dimension * sizeof *lattice->sides);
  lua_pushinteger(L, (lua_Integer)lattice->copies);
  return 2;
}

typedef struct {
  const char *who;
  size_t count;
  const nf_lattice *lattice; // NULL for scattered points
  nf_scatter scatter;
} field;

static field check_field(lua_State *L) {
  field f = {.who = luaL_checkstring(L, WHO), .count = SIZE_MAX};
  f.scatter.places = nf_lua_check_places(L, SAMPLING, &f.count);
  f.scatter.values = nf_lua_check_values(L, VALUES, f.count);
  const size_t dimension = f.scatter.places.space.dimension;
  if (lua_getfield(L, SAMPLING, "lattice") != LUA_TNIL) {
    f.lattice = nf_lua_check_lattice(L, lua_gettop(L), f.count, dimension);
    return f;
  }
  lua_getfield(L, SAMPLING, "tree");
  f.scatter.tree = nf_lua_check_tree(L, lua_gettop(L));
  luaL_argcheck(L,
                nf_tree_count(f.scatter.tree) == f.count &&
                    nf_tree_space(f.scatter.tree)->dimension == dimension,
                SAMPLING, "a tree of other objects");
  return f;
}

static int gradients(lua_State *L) {
  const field f = check_field(L);
  const nf_places *places = &f.scatter.places;
  double *found = nf_lua_new_matrix(L, NF_NUMBER, f.count, places->space.dimension)->numbers;
  size_t lonely = 0;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, f.who);
  nf_lua_end(&call, f.lattice ? nf_lattice_gradients(task, f.lattice, places, f.scatter.values,
                                                     found, &lonely)
                              : nf_scatter_gradients(task, &f.scatter, found));
  lua_pushinteger(L, (lua_Integer)lonely);
  return 2;
}

static int residuals(lua_State *L) {
  const field f = check_field(L);
  double *found = nf_lua_new_vector(L, NF_NUMBER, f.count)->numbers;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, f.who);
  nf_lua_end(&call, f.lattice ? nf_lattice_residuals(task, f.lattice, f.scatter.values, found)
                              : nf_scatter_residuals(task, &f.scatter, found));
  return 1;
}

static int survey(lua_State *L) {
  const field f = check_field(L);
  const nf_array *passes = nf_lua_check_range(L, PASSES, 1, f.count);
  luaL_argcheck(L, passes->columns == 3, PASSES, "three columns expected");
  double *found = nf_lua_new_matrix(L, NF_NUMBER, passes->rows, NF_SURVEY_COLUMNS)->numbers;
  for (size_t i = 0; f.lattice && i < passes->rows; i++) {
    double *row = found + NF_SURVEY_COLUMNS * i;
    const int64_t *way = passes->integers + 3 * i;
    row[NF_DIP] = way[1] == way[2] ? 0 : nf_lattice_dip(f.lattice, f.scatter.values, way[0] - 1);
    row[NF_RISE] = INFINITY;
    row[NF_ROUNDNESS] = 0;
  }
  nf_lua_call call;
  if (!f.lattice)
    nf_lua_end(&call, nf_scatter_survey(nf_lua_begin(L, &call, f.who), &f.scatter, passes->integers,
                                        passes->rows, found));
  return 1;
}

static int settle(lua_State *L) {
  const field f = check_field(L);
  const nf_array *passes = nf_lua_check_range(L, PASSES, 1, f.count);
  luaL_argcheck(L, passes->columns == 3, PASSES, "three columns expected");
  luaL_argcheck(L, !f.lattice, SAMPLING, "scattered points expected");
  const size_t width = f.scatter.places.space.dimension + 2;
  double *found = nf_lua_new_matrix(L, NF_NUMBER, passes->rows, width)->numbers;
  nf_lua_call call;
  nf_lua_end(&call, nf_scatter_settle(nf_lua_begin(L, &call, f.who), &f.scatter, passes->integers,
                                      passes->rows, found));
  return 1;
}

const luaL_Reg nf_lua_field_functions[] = {{"lattice", new_lattice}, {"gradients", gradients},
                                           {"residuals", residuals}, {"survey", survey},
                                           {"settle", settle},       {NULL, NULL}};
