# Installs the settings and the units. It runs at install time, because only then is the prefix
# known. package.cmake sets `source` and `build`.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
if(prefix MATCHES "^/(usr|usr/local)?$")
  set(settings /etc/headcount)
else()
  set(settings "${prefix}/etc/headcount")
endif()

if(EXISTS "$ENV{DESTDIR}${settings}/headcount.conf")
  message(STATUS "Keeping: $ENV{DESTDIR}${settings}/headcount.conf")
else()
  # What follows leaves the manifest as it was, so uninstalling by it spares the settings.
  set(manifest ${CMAKE_INSTALL_MANIFEST_FILES})
  file(INSTALL "${source}/conf/headcount.conf" DESTINATION "${settings}")
  set(CMAKE_INSTALL_MANIFEST_FILES ${manifest})
endif()

string(RANDOM token)
set(scratch "${build}/units-${token}")

function(install_unit name original description folder)
  file(READ "${source}/systemd/${original}" unit)
  string(REGEX REPLACE "Description=[^\n]*" "Description=${description}" unit "${unit}")
  string(REPLACE /etc/headcount "${folder}" unit "${unit}")
  string(REPLACE =/usr/bin/ "=${prefix}/bin/" unit "${unit}")
  file(WRITE "${scratch}/${name}" "${unit}")
  file(INSTALL "${scratch}/${name}" DESTINATION "${prefix}/lib/systemd/system")
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()

install_unit(headcount.service headcount.service "headcount" "${settings}")
install_unit(headcount@.service headcount.service "headcount queue %i" "${settings}/%i")
install_unit(headcount-console.service headcount-console.service "headcount console" "${settings}")
# After `sudo cmake --install`, the build folder's owner could not remove it.
file(REMOVE_RECURSE "${scratch}")
