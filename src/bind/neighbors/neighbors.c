#include "bind/neighbors/space.h"

#include <string.h>

// Each function takes the name of the public one first.
enum { NAME = 1, POINTS = 2, SPACE, TREE = 2, SIZE, QUERIES };

static int build(lua_State *L) {
  const char *name = luaL_checkstring(L, NAME);
  const nf_array *points = nf_lua_check_array(L, POINTS, NF_NUMBER);
  const nf_space space = nf_lua_check_space(L, SPACE, points->columns);
  nf_tree **tree = nf_lua_new_tree(L);
  nf_lua_call call;
  nf_lua_end(&call, nf_tree_build(nf_lua_begin(L, &call, name), &space, points->numbers,
                                  points->rows, tree));
  nf_lua_note_memory(L, nf_tree_bytes(*tree));
  return 1;
}

// NULL stands for the tree's own points. Sets *count either way.
static const double *check_queries(lua_State *L, const nf_tree *tree, size_t *count) {
  const nf_array *queries = nf_lua_opt_array(L, QUERIES, NF_NUMBER);
  luaL_argcheck(L, !queries || queries->columns == nf_tree_space(tree)->dimension, QUERIES,
                "not the columns of the tree");
  *count = queries ? queries->rows : nf_tree_count(tree);
  return queries ? queries->numbers : NULL;
}

typedef struct {
  int64_t *index;
  double *distance;
} matrices;

static nf_status fill_matrices(void *context, const nf_knn_block *block, int worker) {
  (void)worker;
  const matrices to = *(const matrices *)context;
  const size_t k = block->k;
  for (size_t i = 0; i < block->count; i++) {
    __builtin_prefetch(to.index + block->query[i] * k, 1);
    __builtin_prefetch(to.distance + block->query[i] * k, 1);
  }
  for (size_t i = 0; i < block->count; i++) {
    int64_t *index = to.index + block->query[i] * k;
    for (size_t j = 0; j < k; j++)
      index[j] = (int64_t)block->index[i * k + j] + 1;
    memcpy(to.distance + block->query[i] * k, block->distance + i * k, k * sizeof(double));
  }
  return NF_OK;
}

static int knn(lua_State *L) {
  const char *name = luaL_checkstring(L, NAME);
  const nf_tree *tree = nf_lua_check_tree(L, TREE);
  nf_knn_request request = {.k = (size_t)luaL_checkinteger(L, SIZE)};
  request.queries = check_queries(L, tree, &request.query_count);
  nf_lua_call call;
  nf_lua_end(&call, nf_knn_check(nf_lua_begin(L, &call, name), tree, &request));
  matrices to;
  to.index = nf_lua_new_matrix(L, NF_INTEGER, request.query_count, request.k)->integers;
  to.distance = nf_lua_new_matrix(L, NF_NUMBER, request.query_count, request.k)->numbers;
  nf_lua_end(&call,
             nf_tree_knn_stream(nf_lua_begin(L, &call, name), tree, &request, fill_matrices, &to));
  return 2;
}

static void release_search(void *found) {
  nf_radius_search_free(*(nf_radius_search **)found);
}

static const nf_lua_handle_type SEARCH = {"nearfield.search", sizeof(nf_radius_search *),
                                          release_search};

static int radius(lua_State *L) {
  lua_settop(L, QUERIES);
  const char *name = luaL_checkstring(L, NAME);
  const nf_tree *tree = nf_lua_check_tree(L, TREE);
  nf_radius_request request = {.radius = luaL_checknumber(L, SIZE), .with_distances = true};
  request.queries = check_queries(L, tree, &request.query_count);
  nf_radius_search **found = nf_lua_new_handle(L, &SEARCH);
  lua_toclose(L, -1);
  nf_lua_call call;
  nf_lua_end(&call, nf_radius_search_new(nf_lua_begin(L, &call, name), tree, &request, found));

  const size_t *offsets = nf_radius_search_offsets(*found);
  nf_pair_target target = {0};
  target.numbers = nf_lua_new_vector(L, NF_INTEGER, offsets[request.query_count])->integers;
  target.distance = nf_lua_new_vector(L, NF_NUMBER, offsets[request.query_count])->numbers;
  int64_t *counts = nf_lua_new_vector(L, NF_INTEGER, request.query_count)->integers;
  for (size_t query = 0; query < request.query_count; query++)
    counts[query] = (int64_t)(offsets[query + 1] - offsets[query]);
  nf_lua_end(&call, nf_radius_search_write(nf_lua_begin(L, &call, name), *found, target));
  return 3;
}

NF_LUA_MODULE(neighbors) {
  static const luaL_Reg functions[] = {
      {"build", build}, {"knn", knn}, {"radius", radius}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
