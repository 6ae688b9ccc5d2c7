goral_library(goral_cache cache goral_ssa)
goral_library(goral_load load goral_cache goral_types goral_runtime goral_ssa)

# The frame of ssa.html becomes a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/driver/report/page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
goral_library(goral_report report goral_ssagen goral_ipo goral_opt)

# Linked statically, since each shared library delays the start.
set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)
goral_library(goral_profile profile goral_ipo ZLIB::ZLIB)

goral_library(goral_compile compile goral_cache goral_report goral_ssagen goral_ipo goral_opt goral_backends)
goral_library(goral_command command goral_load goral_compile goral_profile)
target_compile_definitions(goral_command PRIVATE GORAL_VERSION="${PROJECT_VERSION}")

add_executable(goral command/main.cpp)
target_link_libraries(goral goral_command)

find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
goral_library(goral_fetch fetch goral_load CURL::libcurl OpenSSL::Crypto ${ZIP_LIBRARY})
add_executable(goral-fetch fetch/main.cpp)
target_link_libraries(goral-fetch goral_fetch)
add_dependencies(goral goral-fetch)

set_target_properties(goral goral-fetch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS goral goral-fetch)
