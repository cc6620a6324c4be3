# Each test_NAME.py runs the built command line under pytest, as the test cli_NAME.

# The python3 that comes first on the PATH is often not the one that has the system's packages.
if(NOT SHOAL_TEST_PYTHON)
  foreach(candidate python3 /usr/bin/python3)
    execute_process(COMMAND ${candidate} -c "import numpy, pytest, sys; print(sys.executable, end='')"
                    OUTPUT_VARIABLE python RESULT_VARIABLE failed ERROR_QUIET)
    if(NOT failed)
      set(SHOAL_TEST_PYTHON ${python} CACHE FILEPATH "A Python that has NumPy and pytest")
      break()
    endif()
  endforeach()
endif()
# With none found the tests are still added, and fail with Python's own message.
if(NOT SHOAL_TEST_PYTHON)
  set(SHOAL_TEST_PYTHON python3)
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS tests)
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "^test" "cli" name ${name})
  shoal_add_test(${name} "${SHOAL_TEST_PYTHON};-B;-m;pytest;-q;-p;no:cacheprovider;${source}" cli
                 SHOAL_PROGRAM=$<TARGET_FILE:shoal-cli> PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
                 "SHOAL_BACKENDS=${built_backends}")
endforeach()

if(TARGET example-summary)
  set_property(TEST cli_examples APPEND PROPERTY ENVIRONMENT SHOAL_MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
