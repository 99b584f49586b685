install(TARGETS gpubench EXPORT gpubenchTargets DESTINATION bin)

# The program finds what is shipped with it in share/gpubench, in the build folder as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gpubench)
foreach(folder configs schema scripts/gnuplot)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/gpubench/${name}
       SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/gpubench)
endforeach()

install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)

# The manual page and the completion are templates, filled in from the program's own tables.
add_executable(fill-template packaging/fill_template.c)
target_link_libraries(fill-template PRIVATE bench)
set(filled gpubench.1 gpubench.bash)
foreach(name IN LISTS filled)
  set(template ${PROJECT_SOURCE_DIR}/packaging/${name}.in)
  add_custom_command(OUTPUT ${name} COMMAND fill-template ${template} ${name}
                     DEPENDS fill-template ${template} VERBATIM)
endforeach()
add_custom_target(manual ALL DEPENDS ${filled})
install(FILES ${PROJECT_BINARY_DIR}/gpubench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/gpubench.bash DESTINATION share/bash-completion/completions
        RENAME gpubench)
