# The benchmark's load generator. It shares no code with the daemon that it measures.
file(GLOB sources CONFIGURE_DEPENDS generator/*.c)
add_executable(headcount-bench ${sources})
target_link_libraries(headcount-bench PRIVATE PkgConfig::hiredis PkgConfig::libmariadb)
set_target_properties(headcount-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The database server loads this, and has no sanitizers.
add_library(headcount-bench-delays MODULE delays.c)
target_compile_options(headcount-bench-delays PRIVATE -fno-sanitize=all)
target_link_options(headcount-bench-delays PRIVATE -fno-sanitize=all)
target_link_libraries(headcount-bench-delays PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(headcount-bench-delays PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(headcount-bench headcount-bench-delays)
