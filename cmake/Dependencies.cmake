# Finds a package, or stops and names the system package that provides it.
macro(suiro_require package debian_name)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "suiro needs ${package}, which was not found. "
                        "On Debian or Ubuntu: sudo apt-get install ${debian_name}")
  endif()
endmacro()

# The same, for a library that comes without a CMake package. Its path is left in suiro_<library>.
macro(suiro_require_library library debian_name)
  find_library(suiro_${library} ${library})
  if(NOT suiro_${library})
    message(FATAL_ERROR "suiro needs ${library}, which was not found. "
                        "On Debian or Ubuntu: sudo apt-get install ${debian_name}")
  endif()
endmacro()

find_package(Threads REQUIRED)
suiro_require(fmt libfmt-dev)
suiro_require(hwy libhwy-dev)
suiro_require(Eigen3 libeigen3-dev NO_MODULE)
suiro_require(ZLIB zlib1g-dev)
suiro_require(Snappy libsnappy-dev)
suiro_require(PNG libpng-dev)
suiro_require(JPEG libjpeg-dev)
suiro_require(GIF libgif-dev)
suiro_require_library(re2 libre2-dev)
suiro_require_library(farmhash libfarmhash-dev)
suiro_require(Protobuf "libprotobuf-dev protobuf-compiler")
if(NOT TARGET protobuf::protoc)
  message(FATAL_ERROR "suiro needs protoc, which was not found. "
                      "On Debian or Ubuntu: sudo apt-get install protobuf-compiler")
endif()
