# CPack reads this once for each kind of package. Only the archive carries libraries.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build} WarpAtlas libraries /)
endif()
set(CPACK_MONOLITHIC_INSTALL ON)
