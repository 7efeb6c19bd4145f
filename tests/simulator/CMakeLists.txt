# The unit tests use the store in memory too.
add_library(memory_store STATIC memory_store.c memory_queries.c)
target_include_directories(memory_store PUBLIC .)
target_link_libraries(memory_store PUBLIC headcount_store)

add_executable(simulator main.c world.c follower.c requests.c rush.c auditor.c)
target_link_libraries(simulator PRIVATE memory_store)
add_test(NAME simulator COMMAND simulator 1 50)
