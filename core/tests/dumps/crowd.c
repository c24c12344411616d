long step(long);

long euclid(long a, long b) {
  while (b) {
    long rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

long crowd(long *p) {
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6];
  long x = step(a);
  return ((((((x ^ a) * b) ^ c) * d) ^ e) * f) ^ g;
}
