// The statistics beside KL. Each is a handle whose user value is its pool.
#include "bind/twosample/pool.h"
#include "twosample/henze.h"
#include "twosample/mmd.h"
#include "twosample/scan.h"

typedef struct {
  nf_measure measure;
  double tolerance;
  nf_henze henze;
  nf_mmd mmd;
  nf_scan scan;
} statistic;

static void release_statistic(void *object) {
  statistic *own = object;
  nf_mmd_free(&own->mmd);
  nf_scan_free(&own->scan);
}

static const nf_lua_handle_type STATISTIC = {"nearfield.statistic", sizeof(statistic),
                                             release_statistic};

typedef struct {
  statistic *own;
  const nf_pool *pool;
  const char *name;
} receiver;

// The first argument, whose pool must still be open.
static receiver check_statistic(lua_State *L) {
  receiver self = {.own = nf_lua_check_handle(L, 1, &STATISTIC)};
  lua_getiuservalue(L, 1, 1);
  self.pool = nf_lua_check_pool(L, lua_gettop(L), &self.name);
  lua_pop(L, 1);
  return self;
}

static int observed(lua_State *L) {
  const receiver self = check_statistic(L);
  double values[NF_SCAN_SIDES];
  nf_lua_call call;
  nf_lua_end(&call, nf_null_observe(nf_lua_begin(L, &call, self.name), self.pool, self.own->measure,
                                    values));
  for (size_t i = 0; i < self.own->measure.width; i++)
    lua_pushnumber(L, values[i]);
  return (int)self.own->measure.width;
}

static int null(lua_State *L) {
  const receiver self = check_statistic(L);
  return nf_lua_push_null(L, self.name, self.pool, self.own->measure);
}

static int tolerance(lua_State *L) {
  lua_pushnumber(L, check_statistic(L).own->tolerance);
  return 1;
}

static int length(lua_State *L) {
  lua_pushnumber(L, check_statistic(L).own->mmd.unit);
  return 1;
}

static int sizes(lua_State *L) {
  const nf_scan *scan = &check_statistic(L).own->scan;
  lua_newtable(L);
  for (size_t i = 0; i < scan->size_count; i++) {
    lua_pushinteger(L, (lua_Integer)scan->sizes[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

// Argument `index` as a number from 1 to `most`.
static size_t check_up_to(lua_State *L, int index, size_t most) {
  const lua_Integer number = luaL_checkinteger(L, index);
  luaL_argcheck(L, number >= 1 && (size_t)number <= most, index, "out of range");
  return (size_t)number;
}

static int balls(lua_State *L) {
  const nf_scan *scan = &check_statistic(L).own->scan;
  const size_t scale = check_up_to(L, 2, scan->size_count) - 1;
  const size_t count = nf_scan_ball_count(scan, scale);
  nf_scan_balls listed;
  listed.centers = nf_lua_new_vector(L, NF_INTEGER, count)->integers;
  listed.trial_counts = nf_lua_new_vector(L, NF_INTEGER, count)->integers;
  for (int side = 0; side < NF_SCAN_SIDES; side++)
    listed.scores[side] = nf_lua_new_vector(L, NF_NUMBER, count)->numbers;
  nf_scan_list_balls(scan, scale, &listed);
  return 2 + NF_SCAN_SIDES;
}

static int members(lua_State *L) {
  const receiver self = check_statistic(L);
  const size_t row = check_up_to(L, 2, self.pool->count),
               size = check_up_to(L, 3, self.pool->count);
  int64_t *rows = nf_lua_new_vector(L, NF_INTEGER, size)->integers;
  nf_lua_call call;
  nf_lua_end(&call,
             nf_scan_list_members(nf_lua_begin(L, &call, self.name), self.pool, row, size, rows));
  return 1;
}

// Pushes an empty statistic of the pool in the first argument.
static receiver new_statistic(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"observed", observed}, {"null", null},   {"tolerance", tolerance}, {"length", length},
      {"sizes", sizes},       {"balls", balls}, {"members", members},     {NULL, NULL}};
  receiver self = {0};
  self.pool = nf_lua_check_pool(L, 1, &self.name);
  self.own = nf_lua_new_handle(L, &STATISTIC);
  nf_lua_set_methods(L, methods);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  return self;
}

int nf_lua_new_henze(lua_State *L) {
  const receiver self = new_statistic(L);
  self.own->henze = (nf_henze){self.pool, check_up_to(L, 2, self.pool->length)};
  self.own->measure = nf_henze_measure(&self.own->henze);
  return 1;
}

int nf_lua_new_mmd(lua_State *L) {
  const double width = luaL_checknumber(L, 2);
  luaL_argcheck(L, width == 0 || (width >= 1e-6 && width <= 10), 2, "out of range");
  const receiver self = new_statistic(L);
  nf_mmd *mmd = &self.own->mmd;
  nf_lua_call call;
  nf_lua_end(&call, nf_mmd_build(nf_lua_begin(L, &call, self.name), self.pool, width, mmd));
  self.own->measure = nf_mmd_measure(mmd);
  self.own->tolerance = nf_mmd_tolerance(mmd);
  nf_lua_note_memory(L, self.pool->count * (mmd->dimension + 1) * sizeof(double));
  return 1;
}

int nf_lua_new_scan(lua_State *L) {
  const receiver self = new_statistic(L);
  nf_lua_call call;
  nf_lua_end(&call, nf_scan_build(nf_lua_begin(L, &call, self.name), self.pool, &self.own->scan));
  self.own->measure = nf_scan_measure(&self.own->scan);
  nf_lua_note_memory(L, nf_scan_bytes(&self.own->scan));
  return 1;
}
