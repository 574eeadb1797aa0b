// Ctrl-C as a Lua error that unwinds the whole recipe.
#ifndef NF_HOST_INTERRUPT_H
#define NF_HOST_INTERRUPT_H

#include <lua.h>

// Lua: protect(body, handler) calls body() and returns "ok", or "error" or "interrupted" followed
// by what handler made of the error. While body runs, Ctrl-C raises an error that no pcall keeps;
// a second Ctrl-C ends the process. Call it on the main state, and do not nest it.
int nf_interrupt_protect(lua_State *L);

// A hook stops only the coroutine that it is set on, so this makes coroutine.resume and
// coroutine.wrap note which one is running.
void nf_interrupt_track_coroutines(lua_State *L);

#endif
