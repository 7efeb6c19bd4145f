# Each fuzz_NAME.c is a libFuzzer target. `./dev fuzz` links it with clang's fuzzer; any other build
# links it with replay.c. Either way, CTest runs it over seeds/NAME.
option(HEADCOUNT_FUZZ "Link the fuzz targets with libFuzzer" OFF)

foreach(name IN ITEMS codefile console load request settings)
    add_executable(fuzz_${name} fuzz_${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE headcount_tools)
    if(HEADCOUNT_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${name} PRIVATE replay.c)
    endif()
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
endforeach()
