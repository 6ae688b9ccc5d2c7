# Writes to OUTPUT a C++ file that defines EmbeddedFiles() with the text of FILES, named relative to ROOT.
# Those of the folders TARGETS are named as if these lay in rules/.
set(entries "")
foreach(file ${FILES})
  file(READ ${file} text)
  file(RELATIVE_PATH name ${ROOT} ${file})
  foreach(folder ${TARGETS})
    cmake_path(IS_PREFIX folder ${file} is_inside)
    if(is_inside)
      file(RELATIVE_PATH name ${folder}/.. ${file})
      string(PREPEND name rules/)
    endif()
  endforeach()
  string(APPEND entries "{\"${name}\", R\"embedded_file(${text})embedded_file\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/embedded.h\"
using namespace std::literals;
std::span<const goral::EmbeddedFile> goral::EmbeddedFiles() {
static constexpr EmbeddedFile kFiles[] = {${entries}{}};
return std::span(kFiles).first(std::size(kFiles) - 1);
}
")
