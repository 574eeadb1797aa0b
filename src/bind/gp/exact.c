// Exact kriging. A posterior and a solution are tables of arrays, which the collector sees.
#include "bind/gp/module.h"
#include "gp/dense.h"

#include <string.h>

// condition(who, process, earlier_process, earlier_posterior)
static int condition(lua_State *L) {
  lua_settop(L, 4);
  const nf_process process = nf_lua_check_process(L, 2);
  const size_t n = process.sites.count, p = process.trend.count;
  nf_posterior earlier = {0};
  size_t known = 0;
  if (!lua_isnil(L, 3)) {
    const nf_process before = nf_lua_check_process(L, 3);
    earlier = nf_lua_check_posterior(L, 4, &before);
    known = before.sites.count;
    luaL_argcheck(L, known <= n, 3, "fewer sites expected");
  }
  luaL_checkstack(L, 4, "posterior");
  lua_newtable(L);
  nf_posterior posterior = {nf_lua_set_numbers(L, "factor", n, n),
                            nf_lua_set_numbers(L, "basis", p, n),
                            nf_lua_set_numbers(L, "triangle", p, p), earlier.jitter};
  nf_lua_call call;
  nf_lua_end(&call, nf_posterior_condition(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &process,
                                           &earlier, known, &posterior));
  nf_lua_set_number(L, "jitter", posterior.jitter);
  nf_lua_set_number(L, "log_determinant", nf_dense_log_determinant(posterior.factor, n));
  return 1;
}

// solve(who, process, posterior, values), with a row of values for each set
static int solve(lua_State *L) {
  const nf_array *values = nf_lua_check_array(L, 4, NF_NUMBER);
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_posterior posterior = nf_lua_check_posterior(L, 3, &process);
  const size_t n = process.sites.count, sets = nf_array_size(values) / n;
  luaL_argcheck(L, sets > 0 && sets * n == nf_array_size(values), 4, "a value for each site");
  lua_newtable(L);
  const nf_solution solution = {
      sets, nf_lua_set_numbers(L, "weights", sets, n),
      nf_lua_set_numbers(L, "coefficients", sets * process.trend.count, 0)};
  double *squares = nf_lua_set_numbers(L, "squares", sets, 0);
  memcpy(solution.weights, values->numbers, sets * n * sizeof(double));
  nf_lua_call call;
  nf_lua_end(&call, nf_posterior_solve(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &process,
                                       &posterior, &solution, squares));
  return 1;
}

static nf_solution check_solution(lua_State *L, int table, const nf_process *process) {
  const nf_array *weights = nf_lua_field_array(L, table, "weights", NF_NUMBER);
  luaL_argcheck(L, weights && weights->rows > 0 && weights->columns == process->sites.count, table,
                "a solution expected");
  return (nf_solution){
      weights->rows, weights->numbers,
      nf_lua_field_numbers(L, table, "coefficients", weights->rows * process->trend.count)};
}

// predict(who, process, posterior, solution, queries, wanted)
static int predict(lua_State *L) {
  lua_settop(L, 6);
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_posterior posterior = nf_lua_check_posterior(L, 3, &process);
  const nf_solution solution = check_solution(L, 4, &process);
  const nf_array *queries = nf_lua_check_points(L, 5, process.covariance);
  const nf_prediction result =
      nf_lua_new_prediction(L, 6, queries->rows, solution.count, queries->columns);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_posterior_predict(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &process,
                                  &posterior, &solution, queries->numbers, queries->rows, &result));
  return 1;
}

// leave_one_out(who, process, posterior, solution)
static int leave_one_out(lua_State *L) {
  lua_settop(L, 4);
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_posterior posterior = nf_lua_check_posterior(L, 3, &process);
  const nf_solution solution = check_solution(L, 4, &process);
  const nf_array *mean = nf_lua_new_vector(L, NF_NUMBER, process.sites.count);
  const nf_array *variance = nf_lua_new_vector(L, NF_NUMBER, process.sites.count);
  nf_lua_call call;
  nf_lua_end(&call, nf_posterior_leave_one_out(nf_lua_begin(L, &call, luaL_checkstring(L, 1)),
                                               &process, &posterior, solution.weights,
                                               mean->numbers, variance->numbers));
  return 2;
}

// joint(who, process, posterior, queries)
static int joint(lua_State *L) {
  lua_settop(L, 4);
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_posterior posterior = nf_lua_check_posterior(L, 3, &process);
  const nf_array *queries = nf_lua_check_points(L, 4, process.covariance);
  const nf_array *matrix = nf_lua_new_matrix(L, NF_NUMBER, queries->rows, queries->rows);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_posterior_covariance(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &process,
                                     &posterior, queries->numbers, queries->rows, matrix->numbers));
  return 1;
}

// draw(who, process, posterior, queries, normals)
static int draw(lua_State *L) {
  const nf_array *rows = nf_lua_check_array(L, 5, NF_NUMBER);
  const nf_process process = nf_lua_check_process(L, 2);
  const nf_posterior posterior = nf_lua_check_posterior(L, 3, &process);
  const nf_array *queries = nf_lua_check_points(L, 4, process.covariance);
  luaL_argcheck(L, rows->columns == queries->rows && !nf_lua_is_view(rows), 5,
                "a writable column for each query expected");
  nf_lua_call call;
  nf_lua_end(&call,
             nf_posterior_draw(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &process, &posterior,
                               queries->numbers, queries->rows, rows->numbers, rows->rows));
  return 0;
}

const luaL_Reg nf_lua_exact_functions[] = {{"condition", condition},
                                           {"solve", solve},
                                           {"predict", predict},
                                           {"leave_one_out", leave_one_out},
                                           {"joint", joint},
                                           {"draw", draw},
                                           {NULL, NULL}};
