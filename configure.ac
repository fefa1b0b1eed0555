AC_INIT([simtlab], [0.1.0])
AC_CONFIG_SRCDIR([sim/simtlab.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
AS_CASE([$prefix], [*[[\"\`\\\@%:@]]*],
  [AC_MSG_ERROR([make cannot take the characters in this prefix; install elsewhere and move the folder, which works])])
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# The vector handlers' loops are a few turns long. Clang unrolls them by itself, and rejects GCC's flag for it.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[return __clang__;]])], [PEEL_LOOPS=], [PEEL_LOOPS=-fpeel-loops])
AC_SUBST([PEEL_LOOPS])

PKG_CHECK_MODULES([YAML], [yaml-0.1])
PKG_CHECK_MODULES([JANSSON], [jansson])

# SIMTLAB_OPTIONAL(option, PREFIX, modules, what is left out without it, [what else that needs])
AC_DEFUN([SIMTLAB_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])], [], [with_$1=check])
  have_$1=no
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [
    AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $3])])])])
  AS_IF([test "$have_$1" = yes], [AC_DEFINE([HAVE_$2], [1])], [left_out="$left_out
  $4 (needs $3$5)"])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])])

SIMTLAB_OPTIONAL([cmocka], [CMOCKA], [cmocka], [the unit tests])
SIMTLAB_OPTIONAL([zstd], [ZSTD], [libzstd], [traces, the viewer, record, validate and programs that CUDA 13 has compressed])
SIMTLAB_OPTIONAL([lz4], [LZ4], [liblz4], [programs that CUDA 12 has compressed])
SIMTLAB_OPTIONAL([libelf], [LIBELF], [libelf], [the register counts of embedded machine code])
AS_IF([test "$host_cpu" != x86_64], [with_redirect=no])
SIMTLAB_OPTIONAL([redirect], [REDIRECT], [libelf capstone], [programs with the static CUDA runtime], [, on x86-64])
# giflib has no pkg-config file of its own.
AC_CHECK_LIB([gif], [GifQuantizeBuffer], [:], [
  AS_IF([test "$with_sdl" = yes], [AC_MSG_ERROR([--with-sdl needs giflib])], [with_sdl=no])])
SIMTLAB_OPTIONAL([sdl], [SDL], [sdl2 >= 2.0.18 SDL2_ttf >= 2.0.18 SDL2_image fontconfig], [the viewer], [ and giflib])
AM_CONDITIONAL([HAVE_VIEWER], [test "$have_sdl$have_zstd" = yesyes])
SIMTLAB_OPTIONAL([libdw], [LIBDW], [libdw libelf], [the debugger])
SIMTLAB_OPTIONAL([libedit], [LIBEDIT], [libedit], [the debugger])
AM_CONDITIONAL([HAVE_DEBUGGER], [test "$have_libdw$have_libedit" = yesyes])

# Clang reads only the bitcode of its own release and older ones, so the two are tried together.
AC_ARG_WITH([clang], [AS_HELP_STRING([--without-clang], [leave out what needs clang and libclc])])
AC_ARG_VAR([CLANG], [clang 19, which compiles CUDA and OpenCL C])
AC_ARG_VAR([LIBCLC], [libclc's file nvptx64--nvidiacl.bc])
AC_PATH_PROGS([CLANG], [clang-19 clang], [false])
: "${LIBCLC:=$($PKG_CONFIG --silence-errors --variable=libexecdir libclc)/nvptx64--nvidiacl.bc}"
have_clang=no
AS_IF([test "$with_clang" != no && echo 'kernel void k(global float *x) { *x = exp(*x); }' |
       "$CLANG" -x cl -target nvptx64-nvidia-nvcl -march=sm_90 -Xclang -mlink-builtin-bitcode -Xclang "$LIBCLC" \
         -S -o /dev/null - 2>&AS_MESSAGE_LOG_FD], [
  have_clang=yes
  AC_DEFINE([HAVE_CLANG], [1])
  AC_DEFINE_UNQUOTED([CLANG_PATH], ["$CLANG"])
  AC_DEFINE_UNQUOTED([LIBCLC_PATH], ["$LIBCLC"])],
  [test "$with_clang" = yes], [AC_MSG_ERROR([--with-clang needs clang 19 and libclc 19])],
  [left_out="$left_out
  OpenCL, cuBLAS and compiling CUDA without nvcc (need clang 19 and libclc 19)"])
AM_CONDITIONAL([HAVE_CLANG], [test "$have_clang" = yes])
AS_IF([test "$have_clang" = yes], [], [test "$with_opencl" = yes], [AC_MSG_ERROR([--with-opencl needs clang])],
  [with_opencl=no])
SIMTLAB_OPTIONAL([opencl], [OPENCL], [OpenCL], [the OpenCL driver], [ with its headers, and clang])

# LLVM is not linked: the JIT loads it, by the name under which it will stay, when a kernel is hot.
AC_ARG_WITH([jit], [AS_HELP_STRING([--without-jit], [leave out the JIT])])
AC_ARG_VAR([LLVM_CONFIG], [llvm-config of LLVM 19, for the JIT])
AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-19 llvm-config], [false])
have_jit=no
AS_IF([test "$with_jit" != no && test "$host_cpu" = x86_64 && "$LLVM_CONFIG" --version | grep -q '^19\.' &&
       test -f "$("$LLVM_CONFIG" --includedir)/llvm-c/LLJIT.h"], [
  have_jit=yes
  llvm_library=$(realpath "$("$LLVM_CONFIG" --link-shared --libfiles)")
  AC_SUBST([LLVM_CPPFLAGS], ["-isystem $("$LLVM_CONFIG" --includedir) -DLLVM_LIBRARY='\"$llvm_library\"'"])],
  [test "$with_jit" = yes], [AC_MSG_ERROR([--with-jit needs x86-64 and LLVM 19 with its headers])],
  [left_out="$left_out
  the JIT (needs x86-64 and LLVM 19 with its headers)"])
AM_CONDITIONAL([HAVE_JIT], [test "$have_jit" = yes])
AM_CONDITIONAL([HAVE_HOST_LISTING], [test "$have_jit$have_redirect$have_libdw" = yesyesyes])

AM_PATH_PYTHON([3.8], [], [PYTHON=:; left_out="$left_out
  the end-to-end tests and make bench (need python3)"])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != :])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_CONFIG_FILES([Makefile simtlab.pc])
AC_OUTPUT
AS_IF([test -n "$left_out"], [AC_MSG_NOTICE([left out of this build:$left_out])])
