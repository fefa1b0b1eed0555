AC_INIT([simtlab], [0.1.0])
AC_CONFIG_SRCDIR([sim/simtlab.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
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
SIMTLAB_OPTIONAL([zstd], [ZSTD], [libzstd], [traces and the viewer])
# giflib has no pkg-config file of its own.
AC_CHECK_LIB([gif], [GifQuantizeBuffer], [:], [
  AS_IF([test "$with_sdl" = yes], [AC_MSG_ERROR([--with-sdl needs giflib])], [with_sdl=no])])
SIMTLAB_OPTIONAL([sdl], [SDL], [sdl2 >= 2.0.18 SDL2_ttf >= 2.0.18 SDL2_image fontconfig], [the viewer], [ and giflib])
AM_CONDITIONAL([HAVE_VIEWER], [test "$have_sdl$have_zstd" = yesyes])

AM_PATH_PYTHON([3.8], [], [PYTHON=:; left_out="$left_out
  the end-to-end tests and make bench (need python3)"])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != :])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_CONFIG_FILES([Makefile simtlab.pc])
AC_OUTPUT
AS_IF([test -n "$left_out"], [AC_MSG_NOTICE([left out of this build:$left_out])])
