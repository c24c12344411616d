// An LZ77 compressor with hash chains and lazy matching. It needs no headers, so it compiles for any target.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;

enum { WINDOW = 1 << 15, HASH_BITS = 13, SHORTEST = 4, LONGEST = 258 };

struct packer {
  u16 head[1 << HASH_BITS], previous[WINDOW];
  u32 counts[256], effort, literals, matches;
  u8 *out, *end;
};

struct match {
  u32 length, distance;
};

int flush(struct packer *p);

static u32 hash(const u8 *at) {
  u32 word = at[0] | at[1] << 8 | at[2] << 16 | (u32)at[3] << 24;
  return word * 2654435761u >> (32 - HASH_BITS);
}

static u32 insert(struct packer *p, const u8 *in, u32 at) {
  u32 slot = hash(in + at), earlier = p->head[slot];
  p->previous[at % WINDOW] = earlier;
  p->head[slot] = at;
  return earlier;
}

static inline __attribute__((always_inline)) struct match longest(struct packer *p, const u8 *in, u32 at, u32 size) {
  struct match best = {0, 0};
  u32 limit = size - at < LONGEST ? size - at : LONGEST, candidate = insert(p, in, at);
  for (u32 tries = p->effort; tries && candidate && at - candidate < WINDOW; tries--) {
    if (in[candidate + best.length] == in[at + best.length]) {
      u32 length = 0;
      while (length < limit && in[candidate + length] == in[at + length]) length++;
      if (length > best.length) best = (struct match){length, at - candidate};
      if (length == limit) break;
    }
    candidate = p->previous[candidate % WINDOW];
  }
  return best;
}

static inline __attribute__((always_inline)) int put(struct packer *p, u32 number) {
  do {
    if (p->out == p->end && flush(p)) return -1;
    *p->out++ = (number & 127) | (number > 127 ? 128 : 0);
    number >>= 7;
  } while (number);
  return 0;
}

static inline __attribute__((always_inline)) int put_literals(struct packer *p, const u8 *from, u32 count) {
  if (put(p, count)) return -1;
  for (u32 i = 0; i < count; i++) {
    if (p->out == p->end && flush(p)) return -1;
    p->counts[from[i]]++;
    *p->out++ = from[i];
  }
  p->literals += count;
  return 0;
}

int pack(struct packer *p, const u8 *in, u32 size) {
  u32 at = 0, written = 0, low = 1, high = 0;
  while (at + SHORTEST < size) {
    struct match found = longest(p, in, at, size);
    if (found.length < SHORTEST) {
      at += 1 + ((at - written) >> 6);
      continue;
    }
    while (found.length < 32 && at + SHORTEST + 1 < size) {
      struct match next = longest(p, in, at + 1, size);
      if (next.length <= found.length) break;
      found = next;
      at++;
    }
    if (put_literals(p, in + written, at - written)) return -1;
    if (put(p, found.length - SHORTEST) || put(p, found.distance)) return -1;
    for (u32 i = 2; i < found.length && at + i + SHORTEST < size; i++) insert(p, in, at + i);
    written = at += found.length;
    p->matches++;
  }
  if (put_literals(p, in + written, size - written)) return -1;
  for (u32 i = 0; i < size; i++) {
    low = (low + in[i]) % 65521;
    high = (high + low) % 65521;
  }
  return put(p, high << 16 | low);
}
