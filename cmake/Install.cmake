# The layout under the prefix is fixed, so that the program finds its modules wherever it is moved.
install(DIRECTORY lua/nearfield DESTINATION "${NEARFIELD_INSTALL_LUA}" FILES_MATCHING PATTERN "*.lua")
install(DIRECTORY examples DESTINATION share/nearfield USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs DESTINATION share/doc/nearfield)
install(FILES README.md NOTICE DESTINATION share/doc/nearfield)
# Where Debian looks for it.
install(FILES NOTICE DESTINATION share/doc/nearfield RENAME copyright)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME nearfield)
install(FILES packaging/completion.zsh DESTINATION share/zsh/vendor-completions RENAME _nearfield)

# nf_install_generated(NAME FOLDER) installs what packaging/generate.lua prints for NAME. That runs on
# installing, so that editing a Lua file never calls for a build.
function(nf_install_generated name folder)
  set(file "${PROJECT_BINARY_DIR}/${name}")
  install(CODE "
    file(REMOVE [[${file}]])
    execute_process(
      COMMAND [[$<TARGET_FILE:nearfield>]] [[${PROJECT_SOURCE_DIR}/packaging/generate.lua]] ${name}
      OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${file}" DESTINATION "${folder}")
endfunction()

nf_install_generated(nearfield.1 share/man/man1)
nf_install_generated(nearfield.lua share/nearfield/annotations)
