# A layer is one folder and one static library, eddyline_NAME, of all the sources in it or in its FOLDERS.
# Sources in a subfolder named "trilinos" are compiled as C++17, since its headers are not valid C++20.
# A layer that is IN_LIBRARY also becomes part of a shared library.

# The C++ sources of each folder are compiled as one unit, unless CMAKE_UNITY_BUILD is off. Headers take most of the time
# of a build and of clang-tidy, so this halves both. File-local names must differ within a folder.
function(eddyline_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(REPLACE ${CMAKE_CURRENT_SOURCE_DIR} "" folder "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${folder}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

function(eddyline_compile_options target)
  eddyline_group_by_folder(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target}
    PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${EDDYLINE_CXX_OPTIONS}>"
    PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${EDDYLINE_WARNINGS}>"
            "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;${EDDYLINE_CUDA_WARNINGS}>")
endfunction()

function(eddyline_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "IN_LIBRARY" "" "PUBLIC;PRIVATE;FOLDERS;EXCLUDE")
  if(ARG_IN_LIBRARY)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  endif()
  if(NOT ARG_FOLDERS)
    set(ARG_FOLDERS .)
  endif()
  foreach(folder IN LISTS ARG_FOLDERS)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.cu)
    list(APPEND sources ${found})
  endforeach()
  if(NOT EDDYLINE_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  list(REMOVE_ITEM sources ${ARG_EXCLUDE})
  set(adapters ${sources})
  list(FILTER adapters INCLUDE REGEX "(^|/)trilinos/")
  list(REMOVE_ITEM sources ${adapters})

  add_library(eddyline_${name} STATIC ${sources})
  add_library(eddyline::${name} ALIAS eddyline_${name})
  eddyline_compile_options(eddyline_${name})
  target_link_libraries(eddyline_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})

  if(adapters)
    add_library(eddyline_${name}_trilinos OBJECT ${adapters})
    set_target_properties(eddyline_${name}_trilinos PROPERTIES CXX_STANDARD 17)
    eddyline_compile_options(eddyline_${name}_trilinos)
    target_link_libraries(eddyline_${name}_trilinos PRIVATE eddyline::trilinos fmt::fmt)
    target_sources(eddyline_${name} PRIVATE $<TARGET_OBJECTS:eddyline_${name}_trilinos>)
    target_link_libraries(eddyline_${name} PRIVATE $<LINK_ONLY:eddyline::trilinos>)
  endif()
endfunction()
