// A Monte Carlo link: uncoded BPSK, Alamouti's code on two antennas, independent Rayleigh fading.
// Usage: alamouti SNR1 SNR2 BITS SEED, with each branch's mean signal-to-noise ratio in dB.
#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// SplitMix64, by Steele, Lea and Flood.
static uint64_t next_bits(uint64_t *state) {
  uint64_t bits = *state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

// A circular complex Gaussian of mean power 1, by the polar method.
static double complex next_gaussian(uint64_t *state) {
  for (;;) {
    uint64_t bits = next_bits(state);
    double x = ((double)(bits >> 32) + 0.5) * 0x1p-31 - 1;
    double y = ((double)(bits & UINT32_MAX) + 0.5) * 0x1p-31 - 1;
    double square = x * x + y * y;
    if (square < 1)
      return (x + y * I) * sqrt(-log(square) / square);
  }
}

// Sends two bits over one state of the channel, and counts those received wrongly.
static int send_block(double gain1, double gain2, uint64_t *state) {
  uint64_t bits = next_bits(state);
  double first = bits & 1 ? 1 : -1;
  double second = bits & 2 ? 1 : -1;
  double complex h1 = gain1 * next_gaussian(state);
  double complex h2 = gain2 * next_gaussian(state);
  double complex early = h1 * first + h2 * second + next_gaussian(state);
  double complex late = h2 * first - h1 * second + next_gaussian(state);
  return (creal(conj(h1) * early + h2 * conj(late)) * first <= 0) +
         (creal(conj(h2) * early - h1 * conj(late)) * second <= 0);
}

int main(int count, char **arguments) {
  int64_t blocks = count == 5 ? strtoll(arguments[3], NULL, 10) / 2 : 0;
  if (blocks < 1) {
    (void)fputs("usage: alamouti SNR1 SNR2 BITS SEED\n", stderr);
    return 2;
  }
  double gain1 = pow(10, strtod(arguments[1], NULL) / 20);
  double gain2 = pow(10, strtod(arguments[2], NULL) / 20);
  uint64_t state = strtoull(arguments[4], NULL, 10);
  state = next_bits(&state);
  double errors = 0;
  double squares = 0;
  for (int64_t block = 0; block < blocks; block++) {
    int wrong = send_block(gain1, gain2, &state);
    errors += wrong;
    squares += wrong * wrong;
  }
  // The two bits of a block fade together, so the spread of the count is measured by block.
  printf("{\"bits\": %" PRId64 ", \"errors\": %.0f, \"sd\": %.6g}\n", 2 * blocks, errors,
         sqrt(squares - errors * errors / (double)blocks));
  return 0;
}
