cmake_minimum_required(VERSION 3.20)
project(firesteel VERSION 0.1.0 LANGUAGES C)

option(FIRESTEEL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FIRESTEEL_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(FIRESTEEL_FUZZ "Build the libFuzzer targets, with the sanitizers" OFF)
option(FIRESTEEL_LIBRARY "Build and install libfiresteel, shared and static" OFF)
option(FIRESTEEL_STATIC_LIBRARIES "Link the libraries into the command, which then starts sooner" ON)
option(FIRESTEEL_TESTS "Build the unit tests" ON)
option(FIRESTEEL_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1 -ftree-vectorize")
set(CMAKE_C_FLAGS_DEBUG "-Og -g -DFIRESTEEL_ASSERTS")

add_compile_definitions(_GNU_SOURCE FIRESTEEL_VERSION="${PROJECT_VERSION}")
# Spark rounds every floating-point operation, so a multiplication and an addition are never fused.
# Plain char is unsigned on ARM Linux unless it is asked for.
add_compile_options(-ffp-contract=off -fsigned-char -fno-math-errno -fno-strict-aliasing -Wall -Wextra -Wshadow
                    -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
                    -Werror=implicit-function-declaration)
# Loops that are to be vectorised join conditions with & and |, which do not branch. Only Clang warns of that.
add_compile_options(-Wno-bitwise-instead-of-logical -Wno-bitwise-conditional-parentheses)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-fvect-cost-model=dynamic)
endif()
# Reruns tell one build from another by its id.
add_link_options(-Wl,--build-id)
if(FIRESTEEL_WERROR)
  add_compile_options(-Werror)
endif()
if(FIRESTEEL_SANITIZE OR FIRESTEEL_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(FIRESTEEL_SANITIZE)
endif()
if(FIRESTEEL_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
  add_compile_definitions(FIRESTEEL_SANITIZE)
endif()
if(FIRESTEEL_FUZZ)
  # Clang's pointer check also refuses NULL + 0, which slicing an absent Str computes.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
set(ENGINE_PACKAGES sqlite3 libzstd liblz4 zlib libdeflate libbrotlidec libpcre2-8 libutf8proc jansson libxxhash
                    libnghttp2 libprotobuf-c)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET ${ENGINE_PACKAGES})
# Loaded when first used, so only their headers are needed here.
pkg_check_modules(LAZY_LIBRARIES REQUIRED libcrypto libcurl>=7.86 icu-uc)
pkg_check_modules(XML REQUIRED libxml-2.0)

file(GLOB_RECURSE ENGINE_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER ENGINE_SOURCES EXCLUDE REGEX "/src/(cli/|cluster/ray_worker)")

list(TRANSFORM XML_INCLUDE_DIRS PREPEND -isystem)
file(GLOB XML_USERS CONFIGURE_DEPENDS src/io/xml/*.c src/record/xml/path.c)
set_source_files_properties(${XML_USERS} PROPERTIES COMPILE_OPTIONS "${XML_INCLUDE_DIRS}")

# Nothing reads the floating-point flags. GCC vectorises a choice between two computed doubles only if it is told so.
file(GLOB_RECURSE LANE_USERS CONFIGURE_DEPENDS src/value/*.c src/function/lanes/*.c src/function/math/*.c
     src/function/cast/*.c src/function/datetime/*.c src/function/logic/*.c src/function/hash/*.c)
set_source_files_properties(${LANE_USERS} PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

find_program(PROTOC_C protoc-c REQUIRED)
file(GLOB PROTOS CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/src/connect/wire src/connect/wire/*.proto)
list(TRANSFORM PROTOS REPLACE "(.*)\\.proto" "${CMAKE_BINARY_DIR}/wire/\\1.pb-c.c" OUTPUT_VARIABLE WIRE_SOURCES)
list(TRANSFORM WIRE_SOURCES REPLACE "c$" "h" OUTPUT_VARIABLE WIRE_HEADERS)
list(TRANSFORM PROTOS PREPEND ${CMAKE_SOURCE_DIR}/src/connect/wire/)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/wire)
add_custom_command(OUTPUT ${WIRE_SOURCES} ${WIRE_HEADERS} DEPENDS ${PROTOS}
                   COMMAND ${PROTOC_C} -I ${CMAKE_SOURCE_DIR}/src/connect/wire --c_out ${CMAKE_BINARY_DIR}/wire ${PROTOS})
file(GLOB_RECURSE CONNECT_SOURCES CONFIGURE_DEPENDS src/connect/*.c)
set_source_files_properties(${CONNECT_SOURCES} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_BINARY_DIR}/wire)

file(GLOB API_USERS CONFIGURE_DEPENDS src/api/*.c tests/unit/api_test.c)
set_source_files_properties(${API_USERS} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_SOURCE_DIR}/include)

add_library(engine STATIC ${ENGINE_SOURCES} ${WIRE_SOURCES})
# Ray's workers load these objects too. With no interposition, the linker makes the command of them what PIE would be.
set_target_properties(engine PROPERTIES OUTPUT_NAME firesteel POSITION_INDEPENDENT_CODE ON)
target_compile_options(engine PRIVATE -fno-semantic-interposition)
target_include_directories(engine PUBLIC src)
target_link_libraries(engine PUBLIC PkgConfig::LIBRARIES Threads::Threads bz2 m ${CMAKE_DL_LIBS})

# The report's page is built in by the assembler, which the compiler's list of dependencies does not cover.
file(GLOB REPORT_PARTS src/report/*.html src/report/*.css src/report/*.js)
set_source_files_properties(src/report/report.c PROPERTIES OBJECT_DEPENDS "${REPORT_PARTS}")

file(GLOB_RECURSE COMMAND_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
if(COMMAND_SOURCES)
  add_executable(firesteel ${COMMAND_SOURCES})
  target_link_libraries(firesteel PRIVATE engine)
  if(FIRESTEEL_STATIC_LIBRARIES)
    # Loading them takes a quarter of the time of `SELECT 1`. The system need not have an archive of each.
    foreach(name ${LIBRARIES_LIBRARIES} brotlicommon bz2)
      find_library(ARCHIVE_OF_${name} NAMES lib${name}.a ${name} HINTS ${LIBRARIES_LIBRARY_DIRS} REQUIRED)
      target_link_libraries(firesteel PRIVATE ${ARCHIVE_OF_${name}})
    endforeach()
    target_link_options(firesteel PRIVATE -Wl,--as-needed)
  endif()
  # The command finds the Python package in share/firesteel, beside itself in a build and above itself once installed.
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share)
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/python ${CMAKE_BINARY_DIR}/share/firesteel SYMBOLIC)
  if(SKBUILD)
    set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
    set(DATA_PREFIX ${SKBUILD_DATA_DIR}/)
  endif()
  add_library(firesteel-ray MODULE src/cluster/ray_worker.c)
  target_link_libraries(firesteel-ray PRIVATE engine)
  target_link_options(firesteel-ray PRIVATE -Wl,--as-needed,--version-script=${CMAKE_SOURCE_DIR}/cmake/ray_worker.map)
  install(TARGETS firesteel-ray OPTIONAL DESTINATION ${DATA_PREFIX}lib/firesteel)
  install(TARGETS firesteel OPTIONAL)
  install(DIRECTORY python/firesteel DESTINATION ${DATA_PREFIX}share/firesteel PATTERN __pycache__ EXCLUDE)
endif()

foreach(program pairs library)
  add_executable(bench_${program} EXCLUDE_FROM_ALL bench/${program}.c)
  target_include_directories(bench_${program} PRIVATE include)
  target_compile_options(bench_${program} PRIVATE -O3)
  target_link_libraries(bench_${program} PRIVATE engine)
endforeach()
add_library(bench_lock_counter MODULE EXCLUDE_FROM_ALL bench/lock_counter.c)
target_link_libraries(bench_lock_counter PRIVATE ${CMAKE_DL_LIBS})

if(FIRESTEEL_LIBRARY)
  include(cmake/library.cmake)
endif()

if(FIRESTEEL_TESTS)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  add_custom_target(unit_tests)
  file(GLOB_RECURSE UNIT_TESTS CONFIGURE_DEPENDS tests/unit/*_test.c)
  foreach(source ${UNIT_TESTS})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
    target_link_libraries(${name} PRIVATE engine PkgConfig::CMOCKA)
    add_dependencies(unit_tests ${name})
  endforeach()
endif()

if(FIRESTEEL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
