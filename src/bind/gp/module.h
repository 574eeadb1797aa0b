// The parts of nearfield.native.gp. Each function takes the public name first, then a process.
#ifndef NF_BIND_GP_MODULE_H
#define NF_BIND_GP_MODULE_H

#include "bind/gp/covariance.h"
#include "gp/posterior.h"
#include "gp/search.h"

// These leave values on the stack, so optional arguments need lua_settop first.
nf_process nf_lua_check_process(lua_State *L, int table);
nf_posterior nf_lua_check_posterior(lua_State *L, int table, const nf_process *process);

// A field that holds exactly `size` numbers.
double *nf_lua_field_numbers(lua_State *L, int table, const char *key, size_t size);

// Sets a field of the table on top of the stack to a new matrix, or a vector if `columns` is 0.
double *nf_lua_set_numbers(lua_State *L, const char *key, size_t rows, size_t columns);
void nf_lua_set_number(lua_State *L, const char *key, double value);

// The search that a table describes, over `count` parameters.
nf_search nf_lua_check_search(lua_State *L, int table, size_t count);

// A matrix of points in the space of a covariance.
const nf_array *nf_lua_check_points(lua_State *L, int index, const nf_covariance *covariance);

// Pushes a table of the results that the table `wanted` asks for, and returns where they go.
nf_prediction nf_lua_new_prediction(lua_State *L, int wanted, size_t queries, size_t sets,
                                    size_t dimension);

extern const luaL_Reg nf_lua_process_functions[], nf_lua_exact_functions[],
    nf_lua_likelihood_functions[], nf_lua_large_functions[], nf_lua_classify_functions[],
    nf_lua_sampler_functions[];

#endif
