# Written by `aid export` for plain C, which replaces any change.
#
#   include(path/to/GIVEN_NAME.cmake)
#   target_link_libraries(my_firmware PRIVATE aid::GIVEN_NAME)

if(NOT TARGET aid::GIVEN_NAME)
  add_library(aid_model_GIVEN_NAME STATIC "${CMAKE_CURRENT_LIST_DIR}/GIVEN_NAME.c")
  add_library(aid::GIVEN_NAME ALIAS aid_model_GIVEN_NAME)
  target_include_directories(aid_model_GIVEN_NAME PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
  # The source is valid C++ too, so a project need not enable C.
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/GIVEN_NAME.c" PROPERTIES LANGUAGE CXX)
  endif()
endif()
