# Turns the table in core/io/formats.cmake into C++, and into the lists that napari and the installers need.
# No program runs for that, so it also works in a cross build.

# parfocal_format(name keywords...) adds a row. Only the name, which the help and the messages show, is required.
#   READER id            The sources in core/io/id/ define is_id(), which tests a file's first bytes, and open_id().
#   WEAK_SIGNATURE       The test may also accept other formats by chance, so it runs after all others.
#   THROUGH_FIJI         Files with its endings go straight to the Bio-Formats of the user's Fiji.
#   ENDINGS ...            Dialogs, batches and napari take these, and the installers offer to open them with Parfocal.
#   RARE_ENDINGS ...     The same, but the installers leave them out.
#   SIDE_FILES ...       Only dialogs take these: they lead to an image, but a batch must not count them as one.
#   GENERAL_PURPOSE      The format is not one of microscopy, so napari and the installers leave it to other programs.
#   WELCOME word         The welcome page names it by this word.
#   MIME type [comment]  Linux desktops offer to open this type. With a comment, it is defined for the first ending.
macro(parfocal_format name)
  cmake_parse_arguments(format "WEAK_SIGNATURE;GENERAL_PURPOSE;THROUGH_FIJI" "READER;WELCOME" "ENDINGS;RARE_ENDINGS;SIDE_FILES;MIME" ${ARGN})
  if(format_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "The format ${name} has unknown keywords: ${format_UNPARSED_ARGUMENTS}")
  endif()
  parfocal_add_format_row(${name})
  if(NOT format_GENERAL_PURPOSE)
    list(APPEND format_napari_endings ${format_ENDINGS} ${format_RARE_ENDINGS})
    list(APPEND format_installer_endings ${format_ENDINGS})
  endif()
  list(POP_FRONT format_MIME mime_type mime_comment)
  list(APPEND format_mime_types ${mime_type})
  if(mime_comment)
    list(GET format_ENDINGS 0 ending)
    string(APPEND format_mime_definitions
      "  <mime-type type=\"${mime_type}\"><comment>${mime_comment}</comment><glob pattern=\"*${ending}\"/></mime-type>\n")
  endif()
endmacro()

# Appends the C++ for the format that parfocal_format() has just parsed.
macro(parfocal_add_format_row name)
  set(row ".name = \"${name}\", .welcome_name = \"${format_WELCOME}\"")
  set(endings ${format_ENDINGS} ${format_RARE_ENDINGS})
  set(side_files ${format_SIDE_FILES})
  foreach(field IN ITEMS endings side_files)
    list(TRANSFORM ${field} REPLACE ".+" "\"\\0\"")
    list(JOIN ${field} ", " quoted)
    string(APPEND row ", .${field} = {${quoted}}")
  endforeach()
  if(format_READER)
    list(APPEND format_readers ${format_READER})
    string(APPEND format_declarations "bool is_${format_READER}(const InputFile& file);\n"
      "SourcePtr open_${format_READER}(const InputPtr& file, const Series& series);\n")
    string(APPEND row ", .recognises = is_${format_READER}, .open = open_${format_READER}")
  endif()
  if(format_WEAK_SIGNATURE)
    string(APPEND row ", .weak_signature = true")
  endif()
    if(format_THROUGH_FIJI)
    string(APPEND row ", .through_fiji = true")
  endif()
  string(APPEND format_rows "        {${row}},\n")
endmacro()

# Compiles the table into `target` as formats(), and caches the lists for the templates and for packaging/python.
function(parfocal_publish_formats target)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/format_table.cpp.in format_table.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/format_table.cpp)
  list(TRANSFORM format_napari_endings REPLACE ".+" "\"*\\0\"")
  list(JOIN format_napari_endings ", " patterns)
  set(PARFOCAL_NAPARI_PATTERNS "${patterns}" CACHE INTERNAL "For napari.yaml")
  set(PARFOCAL_INSTALLER_ENDINGS "${format_installer_endings}" CACHE INTERNAL "For packaging/python")
  set(PARFOCAL_MIME_TYPES "${format_mime_types}" CACHE INTERNAL "For parfocal.desktop")
  # A cache entry cannot hold line breaks.
  set_property(GLOBAL PROPERTY PARFOCAL_MIME_DEFINITIONS "${format_mime_definitions}")
endfunction()
