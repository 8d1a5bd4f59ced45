/* Stands in for the arithmetic in an ESP8266's ROM, which its libgcc leaves out and QEMU lacks. */

static const uint32_t SIGN = 0x80000000, INFINITE = 0x7F800000, QUIET = 0x7FC00000;

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor)
{
    uint64_t rest = 0;
    for (int bit = 0; bit < 32; bit++) {
        rest = rest << 1 | dividend >> 31;
        dividend = dividend << 1 | (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    return dividend;
}

uint32_t __umodsi3(uint32_t dividend, uint32_t divisor)
{
    return dividend - __udivsi3(dividend, divisor) * divisor;
}

static uint32_t size_of(int32_t x)
{
    return x < 0 ? 0 - (uint32_t)x : (uint32_t)x;
}

int32_t __divsi3(int32_t dividend, int32_t divisor)
{
    uint32_t size = __udivsi3(size_of(dividend), size_of(divisor));
    return (int32_t)((dividend < 0) != (divisor < 0) ? 0 - size : size);
}

int64_t __muldi3(int64_t a, int64_t b)
{
    uint64_t sum = 0, term = (uint64_t)a;
    for (uint64_t rest = (uint64_t)b; rest != 0; rest >>= 1, term <<= 1) {
        sum += rest & 1 ? term : 0;
    }
    return (int64_t)sum;
}

/* A float is passed as its bits. Its size is whole(x) * 2^(biased(x) - 150). */
static int biased(uint32_t x)
{
    return x & INFINITE ? (int)(x >> 23 & 0xFF) : 1;
}

static uint64_t whole(uint32_t x)
{
    return (x & 0x7FFFFF) | (x & INFINITE ? 0x800000 : 0);
}

/* The float nearest to size * 2^(exponent - 150). The lowest bit stands for all that were lost. */
static uint32_t nearest(uint32_t sign, uint64_t size, int exponent)
{
    if (size == 0) {
        return sign;
    }
    for (exponent += 2; size >> 25 == 0; exponent--) {
        size <<= 1;
    }
    for (; size >> 26 != 0 || exponent < 1; exponent++) {
        size = size >> 1 | (size & 1);
    }
    uint32_t mantissa = (uint32_t)(size + 1 + (size >> 2 & 1)) >> 2;
    return sign | (exponent >= 255 ? INFINITE : ((uint32_t)(exponent - 1) << 23) + mantissa);
}

uint32_t __floatsisf(int32_t x)
{
    return nearest((uint32_t)x & SIGN, size_of(x), 150);
}

uint32_t __floatunsisf(uint32_t x)
{
    return nearest(0, x, 150);
}

uint32_t __mulsf3(uint32_t a, uint32_t b)
{
    uint32_t sign = (a ^ b) & SIGN, x = a & ~SIGN, y = b & ~SIGN;
    if (x >= INFINITE || y >= INFINITE) {
        return x > INFINITE || y > INFINITE || x == 0 || y == 0 ? QUIET : sign | INFINITE;
    }
    return nearest(sign, whole(a) * whole(b), biased(a) + biased(b) - 150);
}

uint32_t __addsf3(uint32_t a, uint32_t b)
{
    if ((a & ~SIGN) < (b & ~SIGN)) {
        return __addsf3(b, a);
    }
    if ((a & ~SIGN) >= INFINITE) {
        return (a ^ b) == SIGN ? QUIET : a;
    }
    int gap = biased(a) - biased(b);
    if (gap > 32) {
        return a;
    }
    uint64_t size = (a ^ b) & SIGN ? (whole(a) << gap) - whole(b) : (whole(a) << gap) + whole(b);
    return nearest((size == 0 ? a & b : a) & SIGN, size, biased(b));
}

uint32_t __subsf3(uint32_t a, uint32_t b)
{
    return __addsf3(a, b ^ SIGN);
}
