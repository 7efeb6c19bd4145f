pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_subdirectory(simulator)

# Each unit/test_*.c is a program. The other C files there are shared by them.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_support EXCLUDE REGEX "/test_[^/]*$")
foreach(source IN LISTS unit_tests)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source} ${unit_support})
    target_link_libraries(${name} PRIVATE headcount_tools memory_store PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(fuzz)
