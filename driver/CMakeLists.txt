goral_library(goral_cache cache goral_ssa)
find_package(nlohmann_json REQUIRED)
goral_library(goral_load load goral_cache goral_types goral_runtime goral_ssa nlohmann_json::nlohmann_json)

# The frame of ssa.html becomes a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/driver/report/page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
goral_library(goral_report report goral_ssagen goral_ipo goral_opt)

# Linked statically, since each shared library delays the start.
set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)
goral_library(goral_profile profile goral_ipo ZLIB::ZLIB)

goral_library(goral_assembly assembly goral_load goral_ssagen)
goral_library(goral_compile compile goral_cache goral_report goral_ssagen goral_path goral_link)

find_package(CLI11 REQUIRED)
find_library(SODIUM_LIBRARY libsodium.a REQUIRED)
goral_library(goral_command command goral_load goral_assembly goral_compile goral_profile ${SODIUM_LIBRARY})
target_link_libraries(goral_command PRIVATE CLI11::CLI11)
# Each includes a large library, and seldom changes.
set_source_files_properties(command/flags.cpp command/json.cpp command/cache_program.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(goral_load PUBLIC GORAL_VERSION="${PROJECT_VERSION}")

add_executable(goral command/main.cpp own_fmt.cpp)
set_source_files_properties(own_fmt.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fkeep-inline-functions>)
target_link_libraries(goral goral_command)
target_link_options(goral PRIVATE -static-libstdc++ -static-libgcc -Wl,--as-needed)
set_target_properties(goral PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Linking the command makes GOROOT's tools only if their source has changed. The target `tools` also makes them
# again for a newer compiler.
set(make_tools -DBUILD=${PROJECT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/tools/make.cmake)
add_custom_command(TARGET goral POST_BUILD COMMAND ${CMAKE_COMMAND} ${make_tools} VERBATIM)
add_custom_target(tools ALL COMMAND ${CMAKE_COMMAND} -DFOLLOW_COMPILER=ON ${make_tools} DEPENDS goral VERBATIM)

install(TARGETS goral)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/goral DESTINATION libexec USE_SOURCE_PERMISSIONS)
