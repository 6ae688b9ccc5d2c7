find_package(GTest REQUIRED)

# Each folder of unit/ tests the library of the same name: unit/types makes types_test.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test goral_${folder} GTest::gtest_main)
  target_compile_definitions(${folder}_test PRIVATE GORAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests spend their time in the libraries, so optimizing them would only slow the build.
  target_compile_options(${folder}_test PRIVATE -O0)
endforeach()

# The meanings of ops are only in the descriptions, so their test reads those.
target_link_libraries(backends_test goral_gen goral_link)
list(JOIN GORAL_TARGET_FOLDERS "\",\"" target_folders)
target_compile_definitions(backends_test PRIVATE GORAL_TARGET_FOLDERS="${target_folders}")

# Only fuzz/run builds these, since they need Clang's libFuzzer.
foreach(fuzzer go_source description)
  add_executable(fuzz_${fuzzer} EXCLUDE_FROM_ALL fuzz/${fuzzer}.cpp)
  target_link_options(fuzz_${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_go_source goral_types)
target_link_libraries(fuzz_description goral_gen -Wl,--wrap=exit)
target_compile_definitions(fuzz_description PRIVATE GORAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
