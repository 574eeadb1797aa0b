// What other bindings need to use trees, metrics and periods. Link with nf_neighbors.
#ifndef NF_BIND_NEIGHBORS_SPACE_H
#define NF_BIND_NEIGHBORS_SPACE_H

#include "bind/common/bind.h"
#include "neighbors/tree.h"

static inline void nf_lua_release_tree(void *object) {
  nf_tree_free(*(nf_tree **)object);
}

static inline const nf_lua_handle_type *nf_lua_tree_type(void) {
  static const nf_lua_handle_type type = {"nearfield.tree", sizeof(nf_tree *), nf_lua_release_tree};
  return &type;
}

// Pushes a handle, and returns the place for nf_tree_build to fill.
static inline nf_tree **nf_lua_new_tree(lua_State *L) {
  return nf_lua_new_handle(L, nf_lua_tree_type());
}

static inline const nf_tree *nf_lua_check_tree(lua_State *L, int index) {
  const nf_tree *tree = *(nf_tree **)nf_lua_check_handle(L, index, nf_lua_tree_type());
  luaL_argcheck(L, tree, index, "the tree was never built");
  return tree;
}

// Reads the fields `metric` and `periods` of a table from nearfield.neighbors.space's `resolve`.
// Leaves one value on the stack, which keeps the periods alive.
static inline nf_space nf_lua_check_space(lua_State *L, int table, size_t dimension) {
  static const char *const metrics[] = {"euclidean", "manhattan", "maximum", NULL};
  luaL_checktype(L, table, LUA_TTABLE);
  const nf_metric metric = (nf_metric)nf_lua_field_choice(L, table, "metric", metrics);
  const nf_array *periods = nf_lua_field_array(L, table, "periods", NF_NUMBER);
  if (periods && nf_array_size(periods) != dimension)
    nf_lua_fail(L, "'periods' must have one value for each of the %zu columns", dimension);
  return (nf_space){dimension, metric, periods ? periods->numbers : NULL};
}

#endif
