# Modules take Lua's symbols from the program that loads them, so only its headers are used here.
nf_add_engine(bind nf_base)
target_include_directories(nf_bind SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
