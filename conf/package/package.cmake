# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(docs share/doc/headcount)

function(install_compressed file folder)
  get_filename_component(name ${file} NAME)
  add_custom_command(OUTPUT ${name}.gz DEPENDS ${file} VERBATIM
                     COMMAND gzip -9n < ${file} > ${name}.gz)
  target_sources(headcount PRIVATE ${name}.gz)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.gz DESTINATION ${folder})
endfunction()

install(TARGETS headcount DESTINATION bin)
install_compressed(${PROJECT_SOURCE_DIR}/docs/headcount.1 share/man/man1)
install(FILES conf/completion.bash DESTINATION share/bash-completion/completions RENAME headcount)
# The layout is the repository's, so that links between the pages work.
install(FILES README.md DESTINATION ${docs})
install(DIRECTORY docs DESTINATION ${docs} PATTERN headcount.1 EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES conf/headcount.conf conf/alerts.yml DESTINATION ${docs}/conf)
install(CODE "set(source \"${PROJECT_SOURCE_DIR}\")\nset(build \"${PROJECT_BINARY_DIR}\")")
install(SCRIPT ${here}/install_service.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "headcount maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION "\
A daemon that takes requests for tickets, stock or codes from a Redis list, and
decides them in batched MariaDB or MySQL transactions.")
# Debian asks for a changelog in every package.
set(changes ${PROJECT_SOURCE_DIR}/docs/changelog.md)
add_custom_command(OUTPUT changelog DEPENDS ${changes} ${here}/changelog.sh VERBATIM
                   COMMAND sh ${here}/changelog.sh ${PROJECT_VERSION} ${CPACK_PACKAGE_CONTACT}
                           < ${changes} > changelog)
install_compressed(${PROJECT_BINARY_DIR}/changelog ${docs})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Either server may be on another machine. The last three are all that `headcount sandbox` needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "mariadb-server, redis-server, mariadb-server-core, mariadb-client-core, redis-tools")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${here}/conffiles ${here}/postinst ${here}/prerm ${here}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
