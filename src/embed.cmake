# Builds text files into the binary: cmake -DNAME=... -DOUTPUT=... -DFILES=a|b -P embed.cmake
# writes `const EmbeddedFile NAME[]`, as src/base/embedded.h describes it.
string(REPLACE "|" ";" FILES "${FILES}")
set(source "#include \"base/embedded.h\"\n\nconst EmbeddedFile ${NAME}[] = {\n")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND source "    {\"${name}\", (const char[]){${bytes} 0}},\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}    {0},\n};\n")
