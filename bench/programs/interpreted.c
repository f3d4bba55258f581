/* Work for interpreters, with no library but printf: a sieve, a sort and a hash table, ROUNDS times. */
int printf(const char *, ...);

enum { SIZE = 2048 };
static unsigned char composite[SIZE];
static unsigned keys[SIZE], table[2 * SIZE], noise = SEED;

static unsigned sieve(void) {
  unsigned primes = 0;
  for (int i = 2; i < SIZE; i++)
    if (!composite[i]) {
      primes++;
      for (int j = i * i; j < SIZE; j += i) composite[j] = 1;
    }
  return primes;
}

static void sort(unsigned *first, int count) {
  if (count < 2) return;
  int below = 0;
  for (int i = 0; i < count; i++)
    if (first[i] <= first[count - 1]) {
      unsigned moved = first[i];
      first[i] = first[below];
      first[below++] = moved;
    }
  sort(first, below - 1);
  sort(first + below, count - below);
}

static unsigned insert(unsigned key, unsigned round) {
  unsigned probes = 0, at = key * 2654435761u >> 20;
  for (; table[at] == round; at = (at + 1) % (2 * SIZE)) probes++;
  table[at] = round;
  return probes;
}

int main(void) {
  unsigned digest = 0;
  for (unsigned round = 1; round <= ROUNDS; round++) {
    for (int i = 0; i < SIZE; i++) keys[i] = noise = noise * 1664525u + 1013904223u;
    sort(keys, SIZE);
    for (int i = 0; i < SIZE; i++) digest = digest * 31 + insert(keys[i], round);
    digest ^= sieve();
  }
  printf("%u\n", digest);
  return 0;
}
