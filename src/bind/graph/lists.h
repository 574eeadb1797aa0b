// Lists and positions as arguments and results. Other bindings may use this too: link nf_graph.
#ifndef NF_BIND_GRAPH_LISTS_H
#define NF_BIND_GRAPH_LISTS_H

#include "bind/neighbors/space.h"
#include "graph/graph.h"

static inline void nf_lua_release_lists(void *object) {
  nf_lists_free(object);
}

static inline const nf_lua_handle_type *nf_lua_lists_type(void) {
  static const nf_lua_handle_type type = {"nearfield.lists", sizeof(nf_lists),
                                          nf_lua_release_lists};
  return &type;
}

// Pushes a handle for the engine to fill.
static inline nf_lists *nf_lua_new_lists(lua_State *L) {
  return nf_lua_new_handle(L, nf_lua_lists_type());
}

// Ends the call that filled `lists`, and tells the collector of their memory.
static inline void nf_lua_end_lists(nf_lua_call *call, nf_status status, const nf_lists *lists) {
  nf_lua_end(call, status);
  nf_lua_note_memory(call->state, lists->count * sizeof *lists->offsets +
                                      nf_lists_total(lists) * sizeof *lists->items);
}

static inline const nf_lists *nf_lua_check_lists(lua_State *L, int index) {
  return nf_lua_check_handle(L, index, nf_lua_lists_type());
}

static inline const nf_lists *nf_lua_check_graph(lua_State *L, int index) {
  const nf_lists *graph = nf_lua_check_lists(L, index);
  luaL_argcheck(L, graph->count == graph->range, index, "a graph expected");
  return graph;
}

// The array at `index`, which must hold exactly `size` values.
static inline nf_array *nf_lua_check_sized(lua_State *L, int index, nf_type type, size_t size) {
  nf_array *array = nf_lua_check_array(L, index, type);
  luaL_argcheck(L, nf_array_size(array) == size, index, "an array of another size expected");
  return array;
}

// Reads a table of `points`, `metric` and `periods`, which must have `*count` rows unless that is
// SIZE_MAX. Leaves two values on the stack to keep them alive.
static inline nf_places nf_lua_check_places(lua_State *L, int table, size_t *count) {
  luaL_checktype(L, table, LUA_TTABLE);
  const nf_array *points = nf_lua_field_array(L, table, "points", NF_NUMBER);
  if (!points || points->columns == 0 || points->rows > NF_MOST_OBJECTS ||
      (*count != SIZE_MAX && points->rows != *count))
    nf_lua_fail(L, "'points' must have one row for each object, and fewer than 2^31 rows");
  *count = points->rows;
  return (nf_places){nf_lua_check_space(L, table, points->columns), points->numbers};
}

#endif
