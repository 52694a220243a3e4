# A script: writes the bytes of the file IN to OUT, as the elements of a C++ array.
file(READ "${IN}" digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," elements "${digits}")
file(WRITE "${OUT}" "${elements}\n")
