// Comes first in the files that tests spend their time in, so that a debug build is quick too.
#pragma once

#if !defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC optimize("O2,inline")
#endif
