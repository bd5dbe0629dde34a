cmake_minimum_required(VERSION 3.16)
project(litter_bringup NONE)

find_package(ament_cmake REQUIRED)

get_filename_component(repository "${PROJECT_SOURCE_DIR}/../.." REALPATH)
install(DIRECTORY "${repository}/launch" "${repository}/config" DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(launch_files "${repository}/tests/bringup" TIMEOUT 1200)
endif()

ament_package()
