/* The one use of KISS FFT. It is C++ because only the library's template has double precision. */
#include "cpu/fourier.h"

#include <algorithm>
#include <kissfft.hh>
#include <new>

namespace {

using Z = std::complex<double>;

/* The library's time grows with a length's largest prime factor. */
bool
has_factors_up_to (int64_t n, int64_t largest)
{
  for (int64_t factor = 2; factor <= largest; factor++)
    while (n % factor == 0)
      n /= factor;
  return n == 1;
}

void
transform_directly (Z *rows, int64_t count, int64_t n, bool inverse)
{
  kissfft<double> plan (n, inverse);
  std::vector<Z> result (n);

  for (Z *row = rows; row < rows + count * n; row += n) {
    plan.transform (row, result.data ());
    std::copy (result.begin (), result.end (), row);
  }
}

/* Bluestein's method: the transform is a convolution with a chirp, which any longer transform can
 * compute. */
void
transform_by_chirp (Z *rows, int64_t count, int64_t n, bool inverse)
{
  int64_t m = 2 * n - 1;

  while (!has_factors_up_to (m, 5))
    m++;

  kissfft<double> plan (m, false);
  std::vector<Z> chirp (n), kernel (m), a (m), b (m);
  for (int64_t k = 0; k < n; k++) {
    chirp[k] = std::polar (1.0, (inverse ? M_PI : -M_PI) * double (k * k % (2 * n)) / double (n));
    a[k] = a[(m - k) % m] = std::conj (chirp[k]) / double (m);
  }
  plan.transform (a.data (), kernel.data ());
  for (Z *row = rows; row < rows + count * n; row += n) {
    for (int64_t k = 0; k < m; k++)
      a[k] = k < n ? row[k] * chirp[k] : 0;
    plan.transform (a.data (), b.data ());
    for (int64_t k = 0; k < m; k++)
      b[k] = std::conj (b[k] * kernel[k]);
    plan.transform (b.data (), a.data ());
    for (int64_t k = 0; k < n; k++)
      row[k] = std::conj (a[k]) * chirp[k];
  }
}

}

bool
ts_cpu_transform_rows (void *rows, int64_t count, int64_t length, bool inverse)
{
  try {
    if (length > 1)
      (has_factors_up_to (length, 31) ? transform_directly : transform_by_chirp) (
          static_cast<Z *> (rows), count, length, inverse);
    return true;
  } catch (const std::bad_alloc &) {
    return false;
  }
}
