# A program as an application writes it: its own EGL and OpenGL calls, and the shared library.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_executable(test_gl_host adoption.c host.c)
target_link_libraries(test_gl_host PRIVATE test_support shoal::shoal OpenGL::OpenGL OpenGL::EGL
                                           Threads::Threads)
shoal_add_opengl_tests(test_gl_host)
