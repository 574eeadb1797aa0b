#include "base/elementwise.h"
#include "bind/base/module.h"

typedef union {
  double number;
  int64_t integer;
  uint8_t boolean;
} scalar;

// An array, a list, or a single value kept in `storage`.
static nf_array check_operand(lua_State *L, int index, scalar *storage, const char *who) {
  nf_array operand = {.rows = 1, .columns = 1, .data = storage};
  const int kind = lua_type(L, index);
  if (kind == LUA_TBOOLEAN) {
    operand.type = NF_BOOLEAN;
    storage->boolean = (uint8_t)lua_toboolean(L, index);
  } else if (lua_isinteger(L, index)) {
    operand.type = NF_INTEGER;
    storage->integer = lua_tointeger(L, index);
  } else if (kind == LUA_TNUMBER) {
    storage->number = lua_tonumber(L, index);
  } else if (kind == LUA_TTABLE) {
    operand = *nf_lua_convert_list(L, index, who);
  } else {
    const nf_array *array = nf_lua_test_array(L, index);
    if (!array)
      nf_lua_fail(L, "%s: expected a number, a list or an array, not a %s value", who,
                  lua_typename(L, kind == LUA_TNONE ? LUA_TNIL : kind));
    operand = *array;
  }
  return operand;
}

static int apply(lua_State *L) {
  const nf_operation operation = (nf_operation)lua_tointeger(L, lua_upvalueindex(1));
  const char *who = lua_tostring(L, lua_upvalueindex(2));
  scalar storage[NF_MOST_OPERANDS];
  nf_array operands[NF_MOST_OPERANDS];
  for (int i = 0; i < nf_operation_describe(operation)->operands; i++)
    operands[i] = check_operand(L, i + 1, &storage[i], who);
  nf_lua_call call;
  nf_task *task = nf_lua_begin(L, &call, who);
  nf_array planned;
  nf_lua_end(&call, nf_elementwise_plan(task, operation, operands, &planned));
  nf_array *result = nf_lua_new_like(L, planned.type, &planned);
  nf_lua_end(&call, nf_elementwise_apply(task, operation, operands, result));
  return 1;
}

void nf_lua_add_elementwise(lua_State *L) {
  lua_createtable(L, 0, NF_OPERATION_COUNT);
  for (int operation = 0; operation < NF_OPERATION_COUNT; operation++) {
    const char *name = nf_operation_describe((nf_operation)operation)->name;
    lua_pushinteger(L, operation);
    lua_pushfstring(L, "array:%s", name);
    lua_pushcclosure(L, apply, 2);
    lua_setfield(L, -2, name);
  }
  lua_setfield(L, -2, "elementwise");
}
