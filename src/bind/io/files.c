#include "bind/io/files.h"

#include "base/numbers.h"

#include <string.h>

static void release_input(void *input) {
  nf_input_release(input);
}

static void release_output(void *output) {
  nf_output_release(output);
}

static const nf_lua_handle_type INPUT = {"nearfield.input", sizeof(nf_input), release_input};
static const nf_lua_handle_type OUTPUT = {"nearfield.output", sizeof(nf_output), release_output};

nf_input *nf_lua_check_input(lua_State *L, int index) {
  return nf_lua_check_handle(L, index, &INPUT);
}

nf_output *nf_lua_check_output(lua_State *L, int index) {
  nf_output *output = nf_lua_check_handle(L, index, &OUTPUT);
  luaL_argcheck(L, output->is_open, index, "the file is already written");
  return output;
}

nf_task *nf_lua_begin_on_file(lua_State *L, nf_lua_call *call) {
  lua_getiuservalue(L, 1, 1);
  const char *label = lua_tostring(L, -1);
  lua_pop(L, 1);
  return nf_lua_begin(L, call, label);
}

size_t nf_lua_check_size(lua_State *L, int index, size_t most) {
  const lua_Integer value = luaL_checkinteger(L, index);
  luaL_argcheck(L, value >= 0 && (size_t)value <= most, index, "out of range");
  return (size_t)value;
}

void *nf_lua_new_scratch(lua_State *L, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    nf_lua_fail(L, "not enough memory");
  return memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
}

// Turns the arguments (path, label) into (handle, path), and returns the handle's object.
static void *new_file(lua_State *L, const nf_lua_handle_type *type) {
  size_t length = 0;
  const char *path = luaL_checklstring(L, 1, &length);
  if (strlen(path) != length)
    nf_lua_fail(L, "%s: the path has a zero byte", luaL_checkstring(L, 2));
  luaL_checkstring(L, 2);
  lua_settop(L, 2);
  void *object = nf_lua_new_handle(L, type);
  lua_insert(L, 1);
  lua_setiuservalue(L, 1, 1);
  return object;
}

static int open_input(lua_State *L) {
  nf_input *input = new_file(L, &INPUT);
  nf_lua_call call;
  const nf_status status = nf_input_open(nf_lua_begin_on_file(L, &call), input, lua_tostring(L, 2));
  if (status != NF_OK)
    nf_input_release(input);
  nf_lua_end(&call, status);
  lua_settop(L, 1);
  return 1;
}

static int input_size(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)nf_lua_check_input(L, 1)->size);
  return 1;
}

static int input_bytes(lua_State *L) {
  const nf_input *input = nf_lua_check_input(L, 1);
  const size_t offset = nf_size_min(nf_lua_check_size(L, 2, SIZE_MAX), input->size);
  const size_t count = nf_size_min(nf_lua_check_size(L, 3, SIZE_MAX), input->size - offset);
  luaL_Buffer buffer;
  char *bytes = luaL_buffinitsize(L, &buffer, count);
  nf_lua_call call;
  if (count > 0)
    nf_lua_end(&call, nf_input_copy(nf_lua_begin_on_file(L, &call), input, offset, count, bytes));
  luaL_pushresultsize(&buffer, count);
  return 1;
}

static int recode(lua_State *L) {
  nf_input *input = nf_lua_check_input(L, 1);
  const char *encoding = luaL_checkstring(L, 2);
  nf_lua_call call;
  nf_lua_end(&call, nf_input_recode(nf_lua_begin_on_file(L, &call), input, encoding));
  return 0;
}

static int create_output(lua_State *L) {
  nf_output *output = new_file(L, &OUTPUT);
  nf_lua_call call;
  nf_lua_end(&call, nf_output_open(nf_lua_begin_on_file(L, &call), output, lua_tostring(L, 2)));
  lua_settop(L, 1);
  return 1;
}

static int put(lua_State *L) {
  nf_output *output = nf_lua_check_output(L, 1);
  const nf_array *array = nf_lua_test_array(L, 2);
  size_t count = array ? nf_array_size(array) * nf_type_size(array->type) : 0;
  const void *bytes = array ? array->data : luaL_checklstring(L, 2, &count);
  nf_lua_call call;
  nf_lua_end(&call, nf_output_put(nf_lua_begin_on_file(L, &call), output, bytes, count));
  return 0;
}

static int commit(lua_State *L) {
  nf_output *output = nf_lua_check_output(L, 1);
  nf_lua_call call;
  nf_lua_end(&call, nf_output_commit(nf_lua_begin_on_file(L, &call), output));
  return 0;
}

NF_LUA_MODULE(io) {
  static const luaL_Reg functions[] = {
      {"open", open_input},      {"size", input_size}, {"bytes", input_bytes}, {"recode", recode},
      {"create", create_output}, {"put", put},         {"commit", commit},     {NULL, NULL}};
  luaL_newlib(L, functions);
  luaL_setfuncs(L, nf_lua_csv_functions, 0);
  luaL_setfuncs(L, nf_lua_binary_functions, 0);
  luaL_setfuncs(L, nf_lua_json_functions, 0);
  luaL_setfuncs(L, nf_lua_folder_functions, 0);
  return 1;
}
