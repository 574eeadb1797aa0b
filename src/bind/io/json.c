// Jansson parses JSON and quotes text. Numbers are printed by io/format.h, in their shortest form.
#include "bind/io/files.h"
#include "io/format.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { NULL_ARGUMENT = 2 };

typedef struct {
  json_t *root;
  char *text;
} document;

static void release_document(void *object) {
  document *held = object;
  json_decref(held->root);
  free(held->text);
}

static const nf_lua_handle_type DOCUMENT = {"nearfield.json", sizeof(document), release_document};

// Jansson refuses nesting deeper than 2048, which bounds the recursion.
// NOLINTNEXTLINE(misc-no-recursion)
static void push_value(lua_State *L, json_t *value) {
  luaL_checkstack(L, 4, "JSON is nested too deeply");
  if (json_is_object(value)) {
    lua_createtable(L, 0, (int)json_object_size(value));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
      push_value(L, json_object_iter_value(at));
      lua_setfield(L, -2, json_object_iter_key(at));
    }
  } else if (json_is_array(value)) {
    lua_createtable(L, (int)json_array_size(value), 0);
    for (size_t i = 0; i < json_array_size(value); i++) {
      json_t *item = json_array_get(value, i);
      if (json_is_null(item) && lua_isnil(L, NULL_ARGUMENT))
        lua_pushnumber(L, NAN);
      else
        push_value(L, item);
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
  } else if (json_is_string(value)) {
    lua_pushlstring(L, json_string_value(value), json_string_length(value));
  } else if (json_is_integer(value)) {
    lua_pushinteger(L, json_integer_value(value));
  } else if (json_is_real(value)) {
    lua_pushnumber(L, json_real_value(value));
  } else if (json_is_boolean(value)) {
    lua_pushboolean(L, json_is_true(value));
  } else {
    lua_pushvalue(L, NULL_ARGUMENT);
  }
}

// The keys, in their order, of an object or of the first object in an array.
static void push_keys(lua_State *L, json_t *root) {
  json_t *object = json_is_array(root) ? json_array_get(root, 0) : root;
  lua_newtable(L);
  lua_Integer count = 0;
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
    lua_pushstring(L, json_object_iter_key(at));
    lua_rawseti(L, -2, ++count);
  }
}

static int parse_json(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  lua_settop(L, NULL_ARGUMENT);
  document *held = nf_lua_new_handle(L, &DOCUMENT);
  lua_toclose(L, -1);
  json_error_t error;
  held->root = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
  lua_pushboolean(L, held->root != NULL);
  if (!held->root) {
    lua_pushfstring(L, "line %d, column %d: %s", error.line, error.column, error.text);
    return 2;
  }
  push_value(L, held->root);
  push_keys(L, held->root);
  return 3;
}

static int quote_json(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  document *held = nf_lua_new_handle(L, &DOCUMENT);
  lua_toclose(L, -1);
  held->root = json_stringn(text, length);
  held->text = json_dumps(held->root, JSON_ENCODE_ANY);
  lua_pushstring(L, held->text);
  return 1;
}

static int format_number(lua_State *L) {
  char text[NF_FORMAT_ROOM];
  const char *end = lua_isinteger(L, 1) ? nf_format_integer(text, lua_tointeger(L, 1))
                                        : nf_format_number(text, luaL_checknumber(L, 1));
  lua_pushlstring(L, text, (size_t)(end - text));
  return 1;
}

static int format_json_items(lua_State *L) {
  const nf_array *array = nf_lua_check_any_array(L, 1);
  const size_t begin = nf_lua_check_size(L, 2, nf_array_size(array));
  const size_t count = nf_lua_check_size(L, 3, nf_array_size(array) - begin);
  const char *comma = luaL_checkstring(L, 4);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (size_t i = begin; i < begin + count; i++) {
    if (i > begin)
      luaL_addstring(&buffer, comma);
    if (array->type == NF_NUMBER && !isfinite(array->numbers[i])) {
      luaL_addstring(&buffer, "null");
      continue;
    }
    char *to = luaL_prepbuffsize(&buffer, NF_FORMAT_ROOM);
    luaL_addsize(&buffer, (size_t)(nf_format_item(to, array, i) - to));
  }
  luaL_pushresult(&buffer);
  return 1;
}

const luaL_Reg nf_lua_json_functions[] = {{"parse_json", parse_json},
                                          {"quote_json", quote_json},
                                          {"format_number", format_number},
                                          {"format_json_items", format_json_items},
                                          {NULL, NULL}};
