include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/backpressure")

install(TARGETS backpressure)
install(TARGETS backpressure_bounded_map backpressure_checks backpressure_checker backpressure_common
        EXPORT backpressure
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY common/include/ checker/include/ fixed_workers/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT backpressure NAMESPACE backpressure:: FILE backpressure-targets.cmake
        DESTINATION "${package_dir}")

write_basic_package_version_file(backpressure-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/backpressure-config.cmake
              "${PROJECT_BINARY_DIR}/backpressure-config-version.cmake"
        DESTINATION "${package_dir}")

set(CPACK_GENERATOR TGZ)
include(CPack)
