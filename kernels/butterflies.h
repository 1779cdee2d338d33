// Small discrete Fourier transforms on values in registers, in the subset that OpenCL C and C++ share.
// dftN(v) replaces v[0..N) by its forward transform. There is no include guard, since the CPU backend compiles this
// once for each instruction set. Whoever includes it first includes roots.h and defines:
//   real, splat(float)             a float or a SIMD vector of them
//   cplx, make_cplx(re, im)        with members x and y, and operators + and -
//   INLINE, UNROLL, TABLE

INLINE cplx times(cplx a, cplx b) { return make_cplx(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE cplx times_conjugate(cplx a, cplx b) { return make_cplx(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y); }
INLINE cplx scaled(cplx a, float factor) { return make_cplx(a.x * splat(factor), a.y * splat(factor)); }
INLINE cplx minus_i(cplx a, cplx b) { return make_cplx(a.x + b.y, a.y - b.x); }  // a - i b
INLINE cplx plus_i(cplx a, cplx b) { return make_cplx(a.x - b.y, a.y + b.x); }   // a + i b

// a (c - i s). The tests fold away, as c and s are constants.
INLINE cplx turned(cplx a, float c, float s) {
    if (s == 0.0F) return scaled(a, c);
    if (c == 0.0F) return make_cplx(a.y * splat(s), a.x * splat(-s));
    return times_conjugate(a, make_cplx(splat(c), splat(s)));
}

// Turns a forward transform into the unscaled inverse. It only renames registers.
#define REVERSE(v, N)                         \
    UNROLL                                    \
    for (int low = 1; 2 * low < (N); ++low) { \
        const cplx other = (v)[low];          \
        (v)[low] = (v)[(N) - low];            \
        (v)[(N) - low] = other;               \
    }

INLINE void dft1(cplx* v) { (void)v; }

INLINE void dft2(cplx* v) {
    const cplx first = v[0];
    v[0] = first + v[1];
    v[1] = first - v[1];
}

INLINE void dft4(cplx* v) {
    const cplx even_sum = v[0] + v[2];
    const cplx even_difference = v[0] - v[2];
    const cplx odd_sum = v[1] + v[3];
    const cplx odd_difference = v[1] - v[3];
    v[0] = even_sum + odd_sum;
    v[1] = minus_i(even_difference, odd_difference);
    v[2] = even_sum - odd_sum;
    v[3] = plus_i(even_difference, odd_difference);
}

// An odd prime, from the sums and differences of mirrored inputs. ROOTS is the multiple of N that has a table.
#define PRIME_DFT(N, ROOTS)                                                     \
    INLINE void dft##N(cplx* v) {                                               \
        const cplx first = v[0];                                                \
        cplx sum[(N) / 2];                                                      \
        cplx difference[(N) / 2];                                               \
        UNROLL                                                                  \
        for (int j = 1; j <= (N) / 2; ++j) {                                    \
            sum[j - 1] = v[j] + v[(N) - j];                                     \
            difference[j - 1] = v[j] - v[(N) - j];                              \
            v[0] = v[0] + sum[j - 1];                                           \
        }                                                                       \
        UNROLL                                                                  \
        for (int k = 1; k <= (N) / 2; ++k) {                                    \
            cplx even = first;                                                  \
            cplx odd = first;                                                   \
            UNROLL                                                              \
            for (int j = 1; j <= (N) / 2; ++j) {                                \
                const int root = j * k % (N) * ((ROOTS) / (N));                 \
                const cplx term = scaled(difference[j - 1], kSin##ROOTS[root]); \
                even = even + scaled(sum[j - 1], kCos##ROOTS[root]);            \
                odd = j == 1 ? term : odd + term;                               \
            }                                                                   \
            v[k] = minus_i(even, odd);                                          \
            v[(N) - k] = plus_i(even, odd);                                     \
        }                                                                       \
    }

// N = A B with no common factor: the prime-factor index maps need no twiddles.
#define COPRIME_DFT(N, A, B)                                                        \
    INLINE void dft##N(cplx* v) {                                                   \
        cplx rows[N];                                                               \
        UNROLL                                                                      \
        for (int b = 0; b < (B); ++b) {                                             \
            cplx column[A];                                                         \
            UNROLL                                                                  \
            for (int a = 0; a < (A); ++a) column[a] = v[((B) * a + (A) * b) % (N)]; \
            dft##A(column);                                                         \
            UNROLL                                                                  \
            for (int a = 0; a < (A); ++a) rows[a * (B) + b] = column[a];            \
        }                                                                           \
        UNROLL                                                                      \
        for (int row = 0; row < (N); row += (B)) dft##B(rows + row);                \
        UNROLL                                                                      \
        for (int k = 0; k < (N); ++k) v[k] = rows[k % (A) * (B) + k % (B)];         \
    }

// N = A B, a prime power: one Cooley-Tukey step.
#define POWER_DFT(N, A, B, ROOTS)                                                            \
    INLINE void dft##N(cplx* v) {                                                            \
        cplx rows[N];                                                                        \
        UNROLL                                                                               \
        for (int b = 0; b < (B); ++b) {                                                      \
            cplx column[A];                                                                  \
            UNROLL                                                                           \
            for (int a = 0; a < (A); ++a) column[a] = v[(B) * a + b];                        \
            dft##A(column);                                                                  \
            UNROLL                                                                           \
            for (int a = 0; a < (A); ++a) {                                                  \
                const int root = a * b * ((ROOTS) / (N));                                    \
                rows[a * (B) + b] = turned(column[a], kCos##ROOTS[root], kSin##ROOTS[root]); \
            }                                                                                \
        }                                                                                    \
        UNROLL                                                                               \
        for (int row = 0; row < (N); row += (B)) dft##B(rows + row);                         \
        UNROLL                                                                               \
        for (int k = 0; k < (N); ++k) v[k] = rows[k % (A) * (B) + k / (A)];                  \
    }

PRIME_DFT(3, 27)
PRIME_DFT(5, 25)
PRIME_DFT(7, 7)
PRIME_DFT(11, 11)
PRIME_DFT(13, 13)
POWER_DFT(8, 4, 2, 32)
POWER_DFT(9, 3, 3, 27)
POWER_DFT(16, 4, 4, 32)
POWER_DFT(25, 5, 5, 25)
POWER_DFT(27, 3, 9, 27)
POWER_DFT(32, 4, 8, 32)
COPRIME_DFT(6, 2, 3)
COPRIME_DFT(10, 2, 5)
COPRIME_DFT(12, 4, 3)
COPRIME_DFT(14, 2, 7)
COPRIME_DFT(15, 3, 5)
COPRIME_DFT(18, 2, 9)
COPRIME_DFT(20, 4, 5)
COPRIME_DFT(21, 3, 7)
COPRIME_DFT(22, 2, 11)
COPRIME_DFT(24, 8, 3)
COPRIME_DFT(26, 2, 13)
COPRIME_DFT(28, 4, 7)
COPRIME_DFT(30, 6, 5)
