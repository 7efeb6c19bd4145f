cmake_minimum_required(VERSION 3.18)
project(headcount VERSION 4.0.0 LANGUAGES C
        DESCRIPTION "Hands out limited things and never one too many")

option(HEADCOUNT_TESTS "Build the tests and the benchmark" OFF)
option(HEADCOUNT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HEADCOUNT_WERROR "Treat warnings as errors" ${HEADCOUNT_TESTS})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE HEADCOUNT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wno-missing-field-initializers -fstack-protector-strong
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/src/=)
if(HEADCOUNT_WERROR)
  add_compile_options(-Werror)
endif()
if(HEADCOUNT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(package libuv libmariadb hiredis libcjson inih libutf8proc libxxhash libsystemd
                libmicrohttpd nettle libqrencode)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
pkg_check_modules(redis_tls QUIET IMPORTED_TARGET hiredis_ssl openssl)
if(redis_tls_FOUND)
  add_compile_definitions(HEADCOUNT_REDIS_TLS)
  set(REDIS_TLS_LIBRARIES PkgConfig::redis_tls)
endif()
# These two ship no pkg-config file.
find_library(CSV_LIBRARY csv REQUIRED)
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)

# A layer is a folder of src, and a library of that name. The engine's layers link no tool.
function(add_layer folder)
  cmake_path(GET folder FILENAME layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
  add_library(headcount_${layer} STATIC ${sources})
  target_include_directories(headcount_${layer} PUBLIC src src/engine)
  target_link_libraries(headcount_${layer} PUBLIC ${ARGN})
endfunction()

function(embed_files layer name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  list(JOIN files "|" joined)
  set(output ${PROJECT_BINARY_DIR}/embedded_${name}.c)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} src/embed.cmake VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} -DFILES=${joined}
                             -P ${PROJECT_SOURCE_DIR}/src/embed.cmake)
  target_sources(headcount_${layer} PRIVATE ${output})
endfunction()

add_layer(base PkgConfig::inih PkgConfig::libutf8proc PkgConfig::libxxhash PkgConfig::nettle
          PkgConfig::libcjson m)
target_include_directories(headcount_base SYSTEM PUBLIC ${UTHASH_INCLUDE_DIR})
add_layer(engine/rules headcount_base)
add_layer(engine/protocol headcount_rules)
add_layer(engine/store headcount_protocol PkgConfig::libmariadb PkgConfig::libuv)
add_layer(engine/queue headcount_protocol PkgConfig::hiredis ${REDIS_TLS_LIBRARIES} PkgConfig::libuv)
add_layer(engine/worker headcount_store headcount_queue PkgConfig::libsystemd PkgConfig::libmicrohttpd)
add_layer(tools headcount_worker Threads::Threads ${CSV_LIBRARY} PkgConfig::libqrencode)
target_include_directories(headcount_tools PUBLIC src/tools)
embed_files(store MIGRATION_FILES sql/[0-9]*.sql)
embed_files(store VIEW_FILES sql/views.sql)
embed_files(queue LUA_FILES src/engine/queue/lua/*.lua)
set(pages src/tools/pages)
embed_files(tools PAGE_FILES "${pages}/*.html;${pages}/*.css;${pages}/*.js;${pages}/*.svg")

add_executable(headcount src/main.c)
target_link_libraries(headcount PRIVATE headcount_tools)
include(conf/package/package.cmake)

if(HEADCOUNT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(.dev/bench bench)
endif()
