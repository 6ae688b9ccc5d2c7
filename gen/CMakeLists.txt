goral_library(goral_gen . fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
add_executable(goral-gen main.cpp)
target_link_libraries(goral-gen goral_gen)
set_target_properties(goral-gen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The generator runs for a second, and everything waits for it to be built.
target_compile_options(goral_gen PUBLIC -O0)

# Runs `goral-gen KIND rules/generic FOLDER...` when a description changes, to make the files of the list OUTPUTS.
function(goral_generate outputs kind)
  set(generic ${PROJECT_SOURCE_DIR}/rules/generic)
  set(patterns ${generic} ${PROJECT_SOURCE_DIR}/rules/systems ${ARGN})
  list(TRANSFORM patterns APPEND /*)
  file(GLOB descriptions CONFIGURE_DEPENDS ${patterns})
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND goral-gen ${kind} ${generic} ${ARGN} ${PROJECT_BINARY_DIR}/generated
    DEPENDS goral-gen ${descriptions}
    VERBATIM)
  # Descriptions compute with wrapping integers, and need not use all that they name.
  set_source_files_properties(${outputs} PROPERTIES COMPILE_OPTIONS "-fwrapv;-w;-O1")
endfunction()
