cmake_minimum_required(VERSION 3.16)
project(litter_bringup NONE)

find_package(ament_cmake REQUIRED)

get_filename_component(repository "${PROJECT_SOURCE_DIR}/../.." REALPATH)
install(DIRECTORY "${repository}/launch" "${repository}/config" DESTINATION share/${PROJECT_NAME})

# Every package's tests use the simulator or the nodes, so they run here, above all of them.
if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # CMake would take the system's Python, which lacks litter's libraries.
  find_program(LITTER_PYTHON python3 PATHS "${repository}/.venv/bin" NO_DEFAULT_PATH)
  find_program(LITTER_PYTHON python3)
  foreach(folder perception lab ros cli bringup)
    ament_add_pytest_test(${folder} "${repository}/tests/${folder}"
      PYTHON_EXECUTABLE "${LITTER_PYTHON}" TIMEOUT 3600)
  endforeach()
endif()

ament_package()
