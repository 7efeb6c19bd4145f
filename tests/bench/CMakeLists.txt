# The benchmark's load generator. It shares no code with the daemon that it measures.
file(GLOB sources CONFIGURE_DEPENDS generator/*.c)
add_executable(headcount-bench ${sources})
target_link_libraries(headcount-bench PRIVATE PkgConfig::hiredis PkgConfig::libmariadb)
set_target_properties(headcount-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
