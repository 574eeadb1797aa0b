#include "bind/twosample/pool.h"

// Where the arguments are, in each function that takes samples.
enum { BENCHMARK = 1, TRIAL, SETTINGS, QUERIES };

static void release_pool(void *pool) {
  nf_pool_free(pool);
}

// Its user value is the name of the public function that made it.
static const nf_lua_handle_type POOL = {"nearfield.pool", sizeof(nf_pool), release_pool};

// Leaves the name on the stack, which keeps it alive.
static const char *push_name(lua_State *L) {
  luaL_checktype(L, SETTINGS, LUA_TTABLE);
  if (lua_getfield(L, SETTINGS, "name") != LUA_TSTRING)
    nf_lua_fail(L, "the settings of a two-sample call need a name");
  return lua_tostring(L, -1);
}

static const nf_array *check_points(lua_State *L, int index, const char *name, size_t dimension) {
  const nf_array *points = nf_lua_check_array(L, index, NF_NUMBER);
  if (points->columns != dimension || dimension == 0)
    nf_lua_fail(L, "%s: all points need the same columns, and at least one (got %zu and %zu)", name,
                dimension, points->columns);
  const size_t bad = nf_array_find_nonfinite(points);
  if (bad < nf_array_size(points))
    nf_lua_fail(L, "%s: row %zu, column %zu is not finite", name, bad / dimension + 1,
                bad % dimension + 1);
  return points;
}

static const double *check_periods(lua_State *L, const char *name, size_t dimension) {
  const nf_array *periods = nf_lua_field_array(L, SETTINGS, "period", NF_NUMBER);
  if (!periods)
    return NULL;
  if (nf_array_size(periods) != dimension)
    nf_lua_fail(L, "%s: 'period' needs a value for each of the %zu columns", name, dimension);
  for (size_t axis = 0; axis < dimension; axis++)
    if (!isfinite(periods->numbers[axis]) || periods->numbers[axis] < 0)
      nf_lua_fail(L, "%s: the period of column %zu must be positive and finite", name, axis + 1);
  return periods->numbers;
}

static size_t check_k(lua_State *L, const char *name, nf_sizes sizes, lua_Integer k) {
  if (k < 1 || (size_t)k > sizes.benchmark || (size_t)k >= sizes.trial)
    nf_lua_fail(L,
                "%s: k = %lld must be at least 1, at most the %zu benchmark points and below the "
                "%zu trial points",
                name, k, sizes.benchmark, sizes.trial);
  return (size_t)k;
}

static nf_samples check_samples(lua_State *L, const char *name) {
  const size_t dimension = nf_lua_check_any_array(L, BENCHMARK)->columns;
  const nf_array *benchmark = check_points(L, BENCHMARK, name, dimension);
  const nf_array *trial = check_points(L, TRIAL, name, dimension);
  const nf_sizes sizes = {benchmark->rows, trial->rows};
  return (nf_samples){{dimension, NF_EUCLIDEAN, check_periods(L, name, dimension)},
                      sizes,
                      benchmark->numbers,
                      trial->numbers,
                      check_k(L, name, sizes, nf_lua_field_integer(L, SETTINGS, "k"))};
}

static double *push_numbers(lua_State *L, size_t count) {
  return nf_lua_new_vector(L, NF_NUMBER, count)->numbers;
}

static int distances(lua_State *L) {
  lua_settop(L, QUERIES);
  const char *name = push_name(L);
  const nf_samples samples = check_samples(L, name);
  const nf_array *queries =
      lua_isnil(L, QUERIES) ? NULL : check_points(L, QUERIES, name, samples.space.dimension);
  const size_t count = queries ? queries->rows : samples.sizes.trial;
  double *to_benchmark = push_numbers(L, count), *to_trial = push_numbers(L, count);
  if (count == 0)
    return 2;
  nf_lua_call call;
  nf_lua_end(&call,
             nf_samples_reach(nf_lua_begin(L, &call, name), &samples,
                              queries ? queries->numbers : NULL, count, to_benchmark, to_trial));
  return 2;
}

// Returns `value`, and then the array on top of the stack.
static int return_statistic(lua_State *L, double value) {
  lua_pushnumber(L, value);
  lua_insert(L, -2);
  return 2;
}

static int statistic(lua_State *L) {
  const char *name = push_name(L);
  const nf_samples samples = check_samples(L, name);
  double *to_trial = push_numbers(L, samples.sizes.trial);
  double *ratios = push_numbers(L, samples.sizes.trial), value = 0;
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, name);
  nf_status status = nf_samples_reach(task, &samples, NULL, 0, ratios, to_trial);
  if (status == NF_OK)
    status = nf_statistic_of_reach(task, &samples, ratios, to_trial, ratios, &value);
  nf_lua_end(&call, status);
  return return_statistic(L, value);
}

const nf_pool *nf_lua_check_pool(lua_State *L, int index, const char **name) {
  const nf_pool *pool = nf_lua_check_handle(L, index, &POOL);
  lua_getiuservalue(L, index, 1);
  *name = lua_tostring(L, -1);
  lua_pop(L, 1);
  return pool;
}

// From Lua's numbering to the engine's.
static uint64_t check_permutation(lua_State *L, int index) {
  const lua_Integer number = luaL_checkinteger(L, index);
  luaL_argcheck(L, number >= 1, index, "permutations are numbered from 1");
  return (uint64_t)number - 1;
}

void nf_lua_set_methods(lua_State *L, const luaL_Reg *methods) {
  lua_getmetatable(L, -1);
  luaL_setfuncs(L, methods, 0);
  lua_pop(L, 1);
}

int nf_lua_push_null(lua_State *L, const char *name, const nf_pool *pool, nf_measure measure) {
  nf_permutations range = {(uint64_t)luaL_checkinteger(L, 2), check_permutation(L, 3), 0};
  const lua_Integer last = luaL_checkinteger(L, 4);
  luaL_argcheck(L, last >= (lua_Integer)range.first, 4, "the range ends before it starts");
  range.count = (size_t)last - range.first;
  double *values = measure.width == 1
                       ? push_numbers(L, range.count)
                       : nf_lua_new_matrix(L, NF_NUMBER, range.count, measure.width)->numbers;
  nf_lua_call call;
  nf_lua_end(&call, nf_null_compute(nf_lua_begin(L, &call, name), pool, measure, range, values));
  return 1;
}

// The KL statistic at the k in an optional argument.
static const nf_kl *check_kl(lua_State *L, const nf_pool *pool, int index) {
  const size_t k = (size_t)luaL_optinteger(L, index, (lua_Integer)pool->kl[0].k);
  const nf_kl *kl = pool->kl;
  while (kl->k != k && kl + 1 < pool->kl + pool->kl_count)
    kl++;
  luaL_argcheck(L, kl->k == k, index, "the pool was not made for this k");
  return kl;
}

static int pool_observed(lua_State *L) {
  const char *name = NULL;
  const nf_kl *kl = check_kl(L, nf_lua_check_pool(L, 1, &name), 2);
  double *ratios = push_numbers(L, kl->pool->sizes.trial), value = 0;
  nf_lua_call call;
  nf_lua_end(&call, nf_kl_observe(nf_lua_begin(L, &call, name), kl, ratios, &value));
  return return_statistic(L, value);
}

static int pool_null(lua_State *L) {
  const char *name = NULL;
  const nf_pool *pool = nf_lua_check_pool(L, 1, &name);
  return nf_lua_push_null(L, name, pool, nf_kl_measure(check_kl(L, pool, 5)));
}

static int pool_labels(lua_State *L) {
  const char *name = NULL;
  const nf_pool *pool = nf_lua_check_pool(L, 1, &name);
  const uint64_t seed = (uint64_t)luaL_checkinteger(L, 2), permutation = check_permutation(L, 3);
  uint8_t *is_trial = nf_lua_new_vector(L, NF_BOOLEAN, pool->count)->booleans;
  nf_lua_call call;
  nf_lua_end(&call,
             nf_null_labels(nf_lua_begin(L, &call, name), pool, seed, permutation, is_trial));
  return 1;
}

static int pool_tolerance(lua_State *L) {
  lua_pushnumber(L, NF_TICK_TOLERANCE);
  return 1;
}

static const char *const METHODS[] = {"cheapest", "walk", "search", NULL};

static int pool_plan(lua_State *L) {
  const nf_pool *pool = nf_lua_check_handle(L, 1, &POOL);
  lua_pushstring(L, METHODS[pool->kl[0].plan.method]);
  lua_pushinteger(L, (lua_Integer)pool->kl[0].plan.length);
  return 2;
}

static bool has_setting(lua_State *L, const char *key) {
  const bool is_there = lua_getfield(L, SETTINGS, key) != LUA_TNIL;
  lua_pop(L, 1);
  return is_there;
}

static size_t size_setting(lua_State *L, const char *key, size_t otherwise) {
  if (!has_setting(L, key))
    return otherwise;
  const lua_Integer value = nf_lua_field_integer(L, SETTINGS, key);
  return value > 0 ? (size_t)value : 0;
}

static nf_pool_request check_request(lua_State *L, const char *name, const nf_samples *samples) {
  nf_pool_request request = {{size_setting(L, "permutations", 1000), NF_METHOD_CHEAPEST,
                              size_setting(L, "longest", SIZE_MAX)},
                             {samples->k},
                             1,
                             size_setting(L, "shortest", 0)};
  if (has_setting(L, "method"))
    request.plan.method = (nf_method)nf_lua_field_choice(L, SETTINGS, "method", METHODS);
  if (request.shortest >= samples->sizes.benchmark + samples->sizes.trial)
    nf_lua_fail(L, "%s: k = %zu must be below the number of pooled points", name, request.shortest);
  const nf_array *others = nf_lua_field_array(L, SETTINGS, "other_ks", NF_INTEGER);
  if (others && others->rows >= NF_MOST_KS)
    nf_lua_fail(L, "%s: the KL statistic takes at most %d values of k", name, NF_MOST_KS);
  for (size_t i = 0; others && i < others->rows; i++)
    request.ks[request.k_count++] = check_k(L, name, samples->sizes, others->integers[i]);
  return request;
}

static int new_pool(lua_State *L) {
  const char *name = push_name(L);
  const nf_samples samples = check_samples(L, name);
  const nf_pool_request request = check_request(L, name, &samples);
  nf_pool *pool = nf_lua_new_handle(L, &POOL);
  lua_pushstring(L, name);
  lua_setiuservalue(L, -2, 1);
  static const luaL_Reg methods[] = {
      {"observed", pool_observed},   {"null", pool_null},       {"labels", pool_labels},
      {"tolerance", pool_tolerance}, {"plan", pool_plan},       {"henze", nf_lua_new_henze},
      {"mmd", nf_lua_new_mmd},       {"scan", nf_lua_new_scan}, {NULL, NULL}};
  nf_lua_set_methods(L, methods);
  nf_lua_call call;
  const nf_status status = nf_pool_build(nf_lua_begin(L, &call, name), &samples, &request, pool);
  if (status != NF_OK)
    nf_pool_free(pool);
  nf_lua_end(&call, status);
  nf_lua_note_memory(L, nf_pool_bytes(pool));
  return 1;
}

static size_t check_size(lua_State *L, int index) {
  const lua_Integer size = luaL_checkinteger(L, index);
  luaL_argcheck(L, size >= 0 && (size_t)size <= NF_TREE_MOST_POINTS, index, "not a sample size");
  return (size_t)size;
}

static int labels(lua_State *L) {
  const nf_sizes sizes = {check_size(L, 1), check_size(L, 2)};
  const uint64_t seed = (uint64_t)luaL_checkinteger(L, 3), permutation = check_permutation(L, 4);
  nf_array *is_trial = nf_lua_new_vector(L, NF_BOOLEAN, sizes.benchmark + sizes.trial);
  nf_deal_single(sizes, seed, permutation, is_trial->booleans);
  return 1;
}

NF_LUA_MODULE(twosample) {
  static const luaL_Reg functions[] = {{"distances", distances},
                                       {"statistic", statistic},
                                       {"pool", new_pool},
                                       {"labels", labels},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
