# Written by `aid export`, which replaces any change.

if(ESP_PLATFORM)
  idf_component_register(SRCS GIVEN_SOURCES INCLUDE_DIRS .)
elseif(ZEPHYR_CURRENT_MODULE_DIR)
  zephyr_library()
  zephyr_library_sources(GIVEN_SOURCES)
  zephyr_include_directories(.)
else()
  if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    cmake_minimum_required(VERSION 3.13)
    project(GIVEN_LIBRARY C)
  endif()
  # Each gives the target aid::NAME.
  foreach(aid_name GIVEN_MODELS)
    include("${CMAKE_CURRENT_LIST_DIR}/${aid_name}.cmake")
  endforeach()
endif()
