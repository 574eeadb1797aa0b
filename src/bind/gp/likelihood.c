// The likelihood of a process, which is Vecchia's if the process has a field `conditioning`.
#include "gp/likelihood.h"
#include "bind/gp/module.h"

#include <string.h>

static nf_likelihood check_likelihood(lua_State *L, int table, nf_conditioning *conditioning) {
  nf_likelihood likelihood = {.process = nf_lua_check_process(L, table),
                              .is_profiled = nf_lua_field_boolean(L, table, "is_profiled")};
  const nf_array *rows = nf_lua_field_array(L, table, "conditioning", NF_INTEGER);
  if (!rows)
    return likelihood;
  luaL_argcheck(L, nf_array_size(rows) > 0, table, "conditionals expected");
  for (size_t i = 0; i < nf_array_size(rows); i++)
    luaL_argcheck(L, rows->integers[i] < (int64_t)likelihood.process.sites.count, table,
                  "no such site");
  *conditioning = (nf_conditioning){rows->rows, rows->columns, rows->integers};
  likelihood.conditioning = conditioning;
  return likelihood;
}

static nf_status differentiate(nf_task *task, nf_likelihood *likelihood, double *gradient) {
  NF_TRY(nf_likelihood_open(likelihood));
  NF_TRY(nf_likelihood_evaluate(task, likelihood, likelihood->process.parameters));
  NF_TRY(nf_likelihood_differentiate(task, likelihood));
  memcpy(gradient, likelihood->gradient,
         nf_process_parameter_count(&likelihood->process) * sizeof(double));
  return NF_OK;
}

// likelihood(who, process)
static int value_and_gradient(lua_State *L) {
  nf_conditioning conditioning;
  nf_likelihood likelihood = check_likelihood(L, 2, &conditioning);
  const nf_array *gradient =
      nf_lua_new_vector(L, NF_NUMBER, nf_process_parameter_count(&likelihood.process));
  nf_lua_call call;
  const nf_status status =
      differentiate(nf_lua_begin(L, &call, luaL_checkstring(L, 1)), &likelihood, gradient->numbers);
  nf_likelihood_close(&likelihood);
  nf_lua_end(&call, status);
  lua_pushnumber(L, likelihood.value);
  lua_insert(L, -2);
  return 2;
}

nf_search nf_lua_check_search(lua_State *L, int table, size_t count) {
  luaL_checktype(L, table, LUA_TTABLE);
  return (nf_search){.freedoms = (const nf_freedom *)nf_lua_field_numbers(
                         L, table, "freedoms", count * sizeof(nf_freedom) / sizeof(double)),
                     .tolerance = nf_lua_field_number(L, table, "tolerance"),
                     .rival = nf_lua_field_number(L, table, "rival"),
                     .most_steps = (size_t)nf_lua_field_integer(L, table, "steps")};
}

// maximize(who, process, search)
static int maximize(lua_State *L) {
  nf_conditioning conditioning;
  nf_likelihood likelihood = check_likelihood(L, 2, &conditioning);
  const size_t count = nf_process_parameter_count(&likelihood.process);
  nf_search search = nf_lua_check_search(L, 3, count);
  lua_newtable(L);
  double *parameters = nf_lua_set_numbers(L, "parameters", count, 0);
  memcpy(parameters, likelihood.process.parameters, count * sizeof(double));
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, luaL_checkstring(L, 1));
  nf_status status = nf_likelihood_open(&likelihood);
  if (status == NF_OK)
    status = nf_likelihood_maximize(task, &likelihood, &search, parameters);
  nf_likelihood_close(&likelihood);
  nf_lua_end(&call, status);
  nf_lua_set_number(L, "reached", search.reached);
  nf_lua_set_number(L, "scale", likelihood.scale);
  nf_lua_set_number(L, "evaluations", (double)search.evaluations);
  return 1;
}

const luaL_Reg nf_lua_likelihood_functions[] = {
    {"likelihood", value_and_gradient}, {"maximize", maximize}, {NULL, NULL}};
