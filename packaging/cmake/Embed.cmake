# Writes OUTPUT, which defines the sources() that HEADER declares in NAMESPACE, from FILES.
# Bytes, not literals: MSVC limits a literal's length.
set(arrays "")
set(entries "")
foreach(name IN LISTS FILES)
  string(MAKE_C_IDENTIFIER ${name} identifier)
  file(READ ${name} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
  string(APPEND arrays "constexpr char ${identifier}[] = {${bytes}};\n")
  string(APPEND entries "{\"${name}\", {${identifier}, sizeof ${identifier}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"
namespace ${NAMESPACE} {
namespace {
${arrays}constexpr SourceFile files[] = {${entries}};
}
std::span<const SourceFile> sources() { return files; }
}
")
