// The prompt's line editor, on libedit.
#include "bind/common/bind.h"

#include <histedit.h>
#include <stdio.h>

enum { REMEMBERED_LINES = 1000 };

typedef struct {
  EditLine *line;
  History *history;
  // Set while a line is being read.
  lua_State *state;
  const char *sign;
} editor;

static void release_editor(void *object) {
  editor *self = object;
  if (self->line)
    el_end(self->line);
  if (self->history)
    history_end(self->history);
}

static const nf_lua_handle_type EDITOR = {"nearfield.editor", sizeof(editor), release_editor};

static editor *editor_of(EditLine *line) {
  void *self = NULL;
  el_get(line, EL_CLIENTDATA, &self);
  return self;
}

static const char *sign_of(EditLine *line) {
  return editor_of(line)->sign;
}

static int call_completer(lua_State *L) {
  EditLine *line = lua_touserdata(L, 2);
  const LineInfo *typed = el_line(line);
  lua_pushvalue(L, 1);
  lua_pushlstring(L, typed->buffer, (size_t)(typed->cursor - typed->buffer));
  lua_call(L, 1, 2);
  el_insertstr(line, luaL_checkstring(L, -2));
  return 1;
}

// No Lua error may unwind through libedit.
static unsigned char on_tab(EditLine *line, int key) {
  (void)key;
  lua_State *L = editor_of(line)->state;
  lua_pushcfunction(L, call_completer);
  lua_pushvalue(L, 3); // read_line's completer
  lua_pushlightuserdata(L, line);
  const bool failed = lua_pcall(L, 2, 1, 0) != LUA_OK;
  const bool has_printed = lua_toboolean(L, -1);
  lua_pop(L, 1);
  if (failed)
    return CC_ERROR;
  return has_printed ? CC_REDISPLAY : CC_REFRESH;
}

static int open_editor(lua_State *L) {
  const char *history_file = luaL_optstring(L, 1, NULL);
  editor *self = nf_lua_new_handle(L, &EDITOR);
  self->history = history_init();
  self->line = el_init("nearfield", stdin, stdout, stderr);
  if (!self->history || !self->line)
    nf_lua_fail(L, "cannot start the line editor");

  HistEvent event;
  history(self->history, &event, H_SETSIZE, REMEMBERED_LINES);
  history(self->history, &event, H_SETUNIQUE, 1);
  if (history_file)
    history(self->history, &event, H_LOAD, history_file);

  el_set(self->line, EL_CLIENTDATA, self);
  el_set(self->line, EL_PROMPT, sign_of);
  el_set(self->line, EL_EDITOR, "emacs");
  el_set(self->line, EL_SIGNAL, 1);
  el_set(self->line, EL_HIST, history, self->history);
  // el_set would copy these names and never free them.
  el_wset(self->line, EL_ADDFN, L"complete", L"Complete a name", on_tab);
  static const char *const KEYS[][2] = {
      {"^I", "complete"},           {"^R", "em-inc-search-prev"}, {"^W", "ed-delete-prev-word"},
      {"\\e[1~", "ed-move-to-beg"}, {"\\e[4~", "ed-move-to-end"}, {"\\e[3~", "ed-delete-next-char"},
      {"\\e[1;5D", "ed-prev-word"}, {"\\e[1;5C", "em-next-word"}};
  for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++)
    el_set(self->line, EL_BIND, KEYS[i][0], KEYS[i][1], NULL);
  el_source(self->line, NULL);
  return 1;
}

static int read_line(lua_State *L) {
  editor *self = nf_lua_check_handle(L, 1, &EDITOR);
  self->sign = luaL_checkstring(L, 2);
  luaL_checktype(L, 3, LUA_TFUNCTION);
  self->state = L;
  int count;
  const char *text = el_gets(self->line, &count);
  lua_pushstring(L, count > 0 ? text : NULL);
  return 1;
}

static int remember(lua_State *L) {
  const editor *self = nf_lua_check_handle(L, 1, &EDITOR);
  const char *text = luaL_checkstring(L, 2), *history_file = luaL_optstring(L, 3, NULL);
  HistEvent event;
  history(self->history, &event, H_ENTER, text);
  if (history_file)
    history(self->history, &event, H_SAVE, history_file);
  return 0;
}

NF_LUA_MODULE(editor) {
  static const luaL_Reg functions[] = {
      {"open", open_editor}, {"read", read_line}, {"remember", remember}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
