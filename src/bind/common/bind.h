// What every binding shares: errors, engine calls, arrays, handles and option fields.
// Anything here may raise a Lua error, so a binding holds no bare malloc'd memory: results and
// scratch are arrays, and engine structs live in handles that are made before they are filled.
#ifndef NF_BIND_H
#define NF_BIND_H

#include "base/array.h"
#include "base/task.h"

#include <lauxlib.h>
#include <lua.h>

// Opens the definition of the module nearfield.native.NAME.
#define NF_LUA_MODULE(name)                                                                        \
  __attribute__((visibility("default"))) int luaopen_nearfield_native_##name(lua_State *L)

// Raises a printf-style message at the user's line.
__attribute__((noreturn, format(printf, 2, 3))) void nf_lua_fail(lua_State *L, const char *format,
                                                                 ...);

// ---- Engine calls ----

typedef struct {
  nf_task task;
  lua_State *state, *main_state;
  const char *name;
  double next_report;
  bool reported;
} nf_lua_call;

// Prepares a task with the current threads and vector level, which Ctrl-C cancels and which shows
// progress. `name` is the public function, such as "nf.knn", and starts each error message.
//   nf_lua_call call;
//   nf_lua_end(&call, nf_thing_do(nf_lua_begin(L, &call, "nf.thing"), ...));
nf_task *nf_lua_begin(lua_State *L, nf_lua_call *call, const char *name);

// Clears the progress bar, and raises an error unless `status` is NF_OK.
void nf_lua_end(nf_lua_call *call, nf_status status);

// The vector level of this Lua state.
nf_level nf_lua_level(lua_State *L);
void nf_lua_set_level(lua_State *L, nf_level level);

// ---- Arrays ----

// Push an array whose values are not yet set.
nf_array *nf_lua_new_vector(lua_State *L, nf_type type, size_t rows);
nf_array *nf_lua_new_matrix(lua_State *L, nf_type type, size_t rows, size_t columns);
nf_array *nf_lua_new_like(lua_State *L, nf_type type, const nf_array *shape);

// Pushes a read-only array over memory that the value at `owner` keeps alive and never moves.
void nf_lua_push_view(lua_State *L, int owner, nf_array view);
bool nf_lua_is_view(const nf_array *array);

// The array at `index`, or NULL.
nf_array *nf_lua_test_array(lua_State *L, int index);

// The array at `index`, of any type.
nf_array *nf_lua_check_any_array(lua_State *L, int index);

// The array at `index` as `type`. One of another type is replaced on the stack by a converted copy.
nf_array *nf_lua_check_array(lua_State *L, int index, nf_type type);

// The same, but NULL for nil or a missing argument.
nf_array *nf_lua_opt_array(lua_State *L, int index, nf_type type);

// ---- Handles ----

typedef struct {
  const char *name; // such as "nearfield.tree"
  size_t size;
  void (*release)(void *object); // must accept a zeroed object
} nf_lua_handle_type;

// Pushes a zeroed object with one user value. It is released by __gc, __close or :close().
void *nf_lua_new_handle(lua_State *L, const nf_lua_handle_type *type);

// The object at `index`, which may come from another module. Raises if it is closed.
void *nf_lua_check_handle(lua_State *L, int index, const nf_lua_handle_type *type);

// Tells the collector that a handle has taken `bytes` that it cannot see.
void nf_lua_note_memory(lua_State *L, size_t bytes);

// ---- Fields of a table that Lua has checked against a schema ----

double nf_lua_field_number(lua_State *L, int table, const char *key);
lua_Integer nf_lua_field_integer(lua_State *L, int table, const char *key);
bool nf_lua_field_boolean(lua_State *L, int table, const char *key);

// The position of the field's text in `choices`, which ends with NULL.
int nf_lua_field_choice(lua_State *L, int table, const char *key, const char *const choices[]);

// The field as an array of `type`, or NULL for nil. Leaves one value on the stack to keep it alive.
nf_array *nf_lua_field_array(lua_State *L, int table, const char *key, nf_type type);

#endif
