/* narrow_bits.h: conversions of 16-bit floats where there is no instruction. `fraction` is 10, or 7 for bfloat16. */
#ifndef SIMTLAB_NARROW_BITS_H
#define SIMTLAB_NARROW_BITS_H

#include <math.h>

#include "../cuda_runtime.h"

#ifdef __cplusplus
#include <limits>

enum __simtlab_rounding { __simtlab_rn, __simtlab_rz, __simtlab_ru, __simtlab_rd };

template <class _To, class _From> SIMTLAB_ANYWHERE _To __simtlab_same_bits(_From from)
{
    return __builtin_bit_cast(_To, from);
}

SIMTLAB_ANYWHERE unsigned short __simtlab_narrow(double value, int fraction, __simtlab_rounding rounding)
{
    const int bias = (1 << (14 - fraction)) - 1;
    const uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction, one = 1,
                   bits = __simtlab_same_bits<uint64_t>(value);
    const unsigned short sign = bits >> 48 & 0x8000;
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    if (value != value)
        return 0x7fff;
    if (value == 0 || exponent == 1024)
        return sign | (value == 0 ? 0 : infinity);
    /* The significand's leading bit adds the last 1 to the exponent's field, and a carry out of it adds another. */
    const int field = exponent + bias - 1, excess = 52 - fraction - (field < 0 ? field : 0);
    const int shift = excess < 60 ? excess : 60;
    const uint64_t significand = (bits & ((one << 52) - 1)) | one << 52, rest = significand & ((one << shift) - 1);
    const uint64_t kept = ((uint64_t)(field < 0 ? 0 : field) << fraction) + (significand >> shift);
    const bool is_nearest = rounding == __simtlab_rn, is_away = rounding == (sign ? __simtlab_rd : __simtlab_ru);
    if (kept >= infinity)
        return sign | (is_nearest || is_away ? infinity : infinity - 1);
    return sign | (kept + (is_nearest ? rest + kept % 2 > one << (shift - 1) : is_away && rest));
}

template <class _Integer> SIMTLAB_ANYWHERE _Integer __simtlab_saturate(float whole)
{
    typedef std::numeric_limits<_Integer> Limits;
    if (whole != whole)
        return 0;
    return whole <= (float)Limits::min()   ? Limits::min()
           : whole >= (float)Limits::max() ? Limits::max()
                                           : (_Integer)whole;
}

/* As a float with the same bits it is too small by a power of two, subnormal or not. */
SIMTLAB_ANYWHERE float __simtlab_widen(unsigned short bits, int fraction)
{
    if (fraction == 7)
        return __simtlab_same_bits<float>((uint32_t)bits << 16);
    const uint32_t moved = (uint32_t)(bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    const bool is_finite = (bits & 0x7c00) != 0x7c00;
    return is_finite ? __simtlab_same_bits<float>(moved) * __simtlab_same_bits<float>((127 + 112) << 23)
                     : __simtlab_same_bits<float>(moved | 0x7f800000);
}
#endif

#endif
