// SQLite, with values only ever bound as parameters.
#include "bind/run/module.h"

#include <sqlite3.h>

enum { BUSY_MILLISECONDS = 250, FIRST_VALUE = 3 };

static void release_database(void *object) {
  sqlite3 *database = *(sqlite3 **)object;
  // An unfinished statement may own others, which go when it is reset.
  for (sqlite3_stmt *statement = NULL;
       database && (statement = sqlite3_next_stmt(database, statement));)
    sqlite3_reset(statement);
  for (sqlite3_stmt *statement; database && (statement = sqlite3_next_stmt(database, NULL));)
    sqlite3_finalize(statement);
  sqlite3_close(database);
}

static const nf_lua_handle_type DATABASE = {"nearfield.database", sizeof(sqlite3 *),
                                            release_database};

static int push_failure(lua_State *L, sqlite3 *database) {
  lua_pushnil(L);
  lua_pushstring(L, sqlite3_errmsg(database));
  lua_pushboolean(L, sqlite3_errcode(database) == SQLITE_BUSY);
  return 3;
}

static int open_database(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
  sqlite3 **database = nf_lua_new_handle(L, &DATABASE);
  lua_newtable(L); // prepared statements, by their text
  lua_setiuservalue(L, -2, 1);
  if (sqlite3_open_v2(path, database, flags, NULL) != SQLITE_OK)
    return push_failure(L, *database);
  sqlite3_busy_timeout(*database, BUSY_MILLISECONDS);
  return 1;
}

static sqlite3_stmt *prepare(lua_State *L, sqlite3 *database, const char *text) {
  lua_getiuservalue(L, 1, 1);
  lua_pushvalue(L, 2);
  lua_rawget(L, -2);
  sqlite3_stmt *statement = lua_touserdata(L, -1);
  if (!statement && sqlite3_prepare_v2(database, text, -1, &statement, NULL) == SQLITE_OK) {
    lua_pushlightuserdata(L, statement);
    lua_setfield(L, -3, text);
  }
  lua_pop(L, 2);
  return statement;
}

static void bind_value(lua_State *L, int index, sqlite3_stmt *statement, int place) {
  if (lua_isinteger(L, index)) {
    sqlite3_bind_int64(statement, place, lua_tointeger(L, index));
  } else if (lua_type(L, index) == LUA_TNUMBER) {
    sqlite3_bind_double(statement, place, lua_tonumber(L, index));
  } else if (!lua_isnil(L, index)) {
    size_t length = 0;
    const char *text = luaL_checklstring(L, index, &length);
    sqlite3_bind_text64(statement, place, text, length, SQLITE_STATIC, SQLITE_UTF8);
  }
}

static void push_row(lua_State *L, sqlite3_stmt *statement, int first_name, int columns) {
  lua_createtable(L, 0, columns);
  for (int j = 0; j < columns; j++) {
    const int type = sqlite3_column_type(statement, j);
    if (type == SQLITE_NULL)
      continue;
    lua_pushvalue(L, first_name + j);
    if (type == SQLITE_INTEGER) {
      lua_pushinteger(L, sqlite3_column_int64(statement, j));
    } else if (type == SQLITE_FLOAT) {
      lua_pushnumber(L, sqlite3_column_double(statement, j));
    } else {
      const char *text = (const char *)sqlite3_column_text(statement, j);
      lua_pushlstring(L, text, (size_t)sqlite3_column_bytes(statement, j));
    }
    lua_rawset(L, -3);
  }
}

static int query(lua_State *L) {
  sqlite3 *database = *(sqlite3 **)nf_lua_check_handle(L, 1, &DATABASE);
  sqlite3_stmt *statement = prepare(L, database, luaL_checkstring(L, 2));
  if (!statement)
    return push_failure(L, database);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  const int last_value = lua_gettop(L);
  for (int i = FIRST_VALUE; i <= last_value; i++)
    bind_value(L, i, statement, i - FIRST_VALUE + 1);

  const int columns = sqlite3_column_count(statement);
  luaL_checkstack(L, columns + LUA_MINSTACK, NULL);
  for (int j = 0; j < columns; j++)
    lua_pushstring(L, sqlite3_column_name(statement, j));
  lua_newtable(L);
  for (lua_Integer row = 1; sqlite3_step(statement) == SQLITE_ROW; row++) {
    push_row(L, statement, last_value + 1, columns);
    lua_rawseti(L, -2, row);
  }
  return sqlite3_reset(statement) == SQLITE_OK ? 1 : push_failure(L, database);
}

const luaL_Reg nf_lua_database_functions[] = {
    {"open_database", open_database}, {"query", query}, {NULL, NULL}};
