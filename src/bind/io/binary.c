#include "io/binary.h"
#include "bind/io/files.h"

// Reads the field at the top of the stack, and replaces it with a new array for its values.
static nf_binary_field check_field(lua_State *L, const nf_array *shape, size_t stride) {
  static const char *const KINDS[] = {"f", "i", "u", "b", NULL};
  const int table = lua_gettop(L);
  luaL_checktype(L, table, LUA_TTABLE);
  nf_binary_field field = {.kind = KINDS[nf_lua_field_choice(L, table, "kind", KINDS)][0]};
  field.size = (size_t)nf_lua_field_integer(L, table, "size");
  field.offset = (size_t)nf_lua_field_integer(L, table, "offset");
  field.is_swapped = nf_lua_field_boolean(L, table, "is_swapped");
  nf_type type = NF_NUMBER;
  if (!nf_binary_type(field.kind, field.size, &type) || field.offset > stride ||
      field.size > stride - field.offset)
    nf_lua_fail(L, "cannot read values of type %c%zu", field.kind, field.size);
  field.values = nf_lua_new_like(L, type, shape);
  lua_replace(L, table);
  return field;
}

static int unpack(lua_State *L) {
  const nf_input *input = nf_lua_check_input(L, 1);
  const size_t start = nf_lua_check_size(L, 2, input->size);
  const size_t stride = nf_lua_check_size(L, 3, SIZE_MAX);
  luaL_checktype(L, 4, LUA_TTABLE);
  nf_array shape = {.is_matrix = !lua_isnoneornil(L, 6), .rows = nf_lua_check_size(L, 5, SIZE_MAX)};
  shape.columns = shape.is_matrix ? nf_lua_check_size(L, 6, SIZE_MAX) : 1;
  size_t count = 0;
  luaL_argcheck(L,
                stride > 0 && !__builtin_mul_overflow(shape.rows, shape.columns, &count) &&
                    count <= (input->size - start) / stride,
                5, "past the end of the file");
  const size_t field_count = lua_rawlen(L, 4);
  nf_binary_field *fields = nf_lua_new_scratch(L, field_count, sizeof *fields);
  lua_newtable(L);
  for (size_t j = 0; j < field_count; j++) {
    lua_rawgeti(L, 4, (lua_Integer)j + 1);
    fields[j] = check_field(L, &shape, stride);
    lua_rawseti(L, -2, (lua_Integer)j + 1);
  }
  nf_lua_call call;
  nf_lua_end(&call, nf_binary_read(nf_lua_begin_on_file(L, &call), input, start, count, stride,
                                   fields, field_count));
  return 1;
}

static int put_records(lua_State *L) {
  nf_output *output = nf_lua_check_output(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  const size_t count = lua_rawlen(L, 2);
  nf_array *vectors = nf_lua_new_scratch(L, count, sizeof *vectors);
  for (size_t j = 0; j < count; j++) {
    lua_rawgeti(L, 2, (lua_Integer)j + 1);
    vectors[j] = *nf_lua_check_any_array(L, -1);
    luaL_argcheck(L, vectors[j].columns == 1 && vectors[j].rows == vectors[0].rows, 2,
                  "vectors of one length expected");
    lua_pop(L, 1);
  }
  nf_lua_call call;
  nf_lua_end(&call,
             nf_binary_write_records(nf_lua_begin_on_file(L, &call), output, vectors, count));
  return 0;
}

const luaL_Reg nf_lua_binary_functions[] = {
    {"unpack", unpack}, {"put_records", put_records}, {NULL, NULL}};
