# The Python package's tests, as one pytest run, with the sanitizers' runtime loaded if need be.

set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
if(SHOAL_SANITIZE MATCHES address)
  # The C++ runtime comes early too, as the sanitizer intercepts its exceptions.
  foreach(library libasan.so libstdc++.so)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${library}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload "${path}:")
  endforeach()
  # Python frees little as it exits, so test_lifetimes.py looks for leaks instead.
  list(APPEND environment LD_PRELOAD=${preload} ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc)
endif()
shoal_add_test(python
  "${SHOAL_TEST_PYTHON};-B;-m;pytest;-q;-p;no:cacheprovider;${CMAKE_CURRENT_SOURCE_DIR}" python
  ${environment})
