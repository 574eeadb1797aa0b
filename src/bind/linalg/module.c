#include "bind/common/bind.h"
#include "linalg/linalg.h"

static nf_array *check_finite(lua_State *L, int index, const char *who) {
  nf_array *array = nf_lua_check_array(L, index, NF_NUMBER);
  if (nf_array_find_nonfinite(array) < nf_array_size(array))
    nf_lua_fail(L, "%s: the values must be finite", who);
  luaL_argcheck(L, !nf_lua_is_view(array), index, "a writable array expected");
  return array;
}

static int multiply(lua_State *L) {
  const nf_array *a = nf_lua_check_array(L, 1, NF_NUMBER);
  const nf_array *b = nf_lua_check_array(L, 2, NF_NUMBER);
  if (a->columns != b->rows)
    nf_lua_fail(L, "array:dot: %zu columns cannot be multiplied by %zu rows", a->columns, b->rows);
  nf_array *product = nf_lua_new_like(
      L, NF_NUMBER, &(nf_array){.is_matrix = b->is_matrix, .rows = a->rows, .columns = b->columns});
  nf_lua_call call;
  nf_lua_end(&call, nf_matrix_multiply(nf_lua_begin(L, &call, "array:dot"), a, b, product));
  return 1;
}

static int eigen(lua_State *L) {
  nf_array *matrix = check_finite(L, 1, "array:eigen");
  luaL_argcheck(L, matrix->rows == matrix->columns, 1, "a square matrix expected");
  nf_array *values = nf_lua_new_vector(L, NF_NUMBER, matrix->rows);
  nf_lua_call call;
  nf_lua_end(&call,
             nf_matrix_eigen(nf_lua_begin(L, &call, "array:eigen"), matrix, values->numbers));
  return 1;
}

static int solve(lua_State *L) {
  nf_array *a = check_finite(L, 1, "array:solve");
  nf_array *b = check_finite(L, 2, "array:solve");
  if (nf_array_size(a) == 0 || b->rows == 0)
    nf_lua_fail(L, "array:solve: the system is empty");
  luaL_argcheck(L, b->columns >= a->columns && b->columns >= a->rows, 2, "longer rows expected");
  nf_lua_call call;
  nf_lua_end(&call, nf_matrix_solve(nf_lua_begin(L, &call, "array:solve"), a, b));
  return 0;
}

static int describe_blas(lua_State *L) {
  char text[256];
  nf_blas_describe(text, sizeof text);
  lua_pushstring(L, text);
  return 1;
}

NF_LUA_MODULE(linalg) {
  static const luaL_Reg functions[] = {{"multiply", multiply},
                                       {"eigen", eigen},
                                       {"solve", solve},
                                       {"blas", describe_blas},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
