//! Writes random CUDA kernels that have one right answer: no signed overflow, no races, and no
//! floating-point product that could be fused inexactly.

pub const THREADS: u32 = 48;
/// Each thread of two blocks writes only its own 64 words.
pub const BUFFER_WORDS: u32 = 2 * THREADS * 64;

const PRELUDE: &str = "
struct Pair { unsigned a; unsigned char bytes[4]; unsigned long long wide; };
__constant__ unsigned TABLE[8] = {3, 1, 4, 1, 5, 9, 2, 6};
__device__ void order(unsigned& a, unsigned& b) { if (a > b) { unsigned kept = a; a = b; b = kept; } }
__device__ unsigned clamped(unsigned x, unsigned most) { if (x > most) return most; if (x & 1) return x / 2; return x; }
__global__ void random(const unsigned* in, unsigned* out, int n, int m) {
  __shared__ uint4 quads[48 * 4];
  int t = threadIdx.x, id = blockIdx.x * blockDim.x + t;
  unsigned* mine = out + id * 64;
  unsigned* tile = (unsigned*)quads + t * 16;
  for (int k = 0; k < 16; ++k) tile[k] = in[id + k];
  unsigned u0 = in[id], u1 = in[id + 1] & 15, u2 = t, u3 = n, u4 = blockIdx.x, u5 = 7, a[8] = {1, 2}, r[24];
  for (int k = 0; k < 24; ++k) r[k] = in[id * 2 + k];
  unsigned long long w0 = u0 * 0x100000001b3ull, w1 = m;
  float f0 = u1, f1 = 0.5f;
  double d0 = t;
  bool b0 = u0 & 4, b1 = false;
  Pair p = {u0, {1, 2, 3, 4}, w0}, q = {};
";

const EPILOGUE: &str = "
  unsigned total = u5;
  for (int k = 0; k < 24; ++k) total = total * 31 + r[k];
  for (int k = 0; k < 8; ++k) total = total * 31 + a[k] + tile[k] * 3 + tile[k + 8];
  ((uint4*)mine)[8] = make_uint4(u0 ^ u4, u1, u2, u3);
  ((unsigned long long*)mine)[18] = w0 + 3 * w1 + p.wide + 5 * q.wide;
  mine[38] = total + p.a + 3 * q.a + p.bytes[1] + 256 * q.bytes[2] + b0 + 2 * b1;
  mine[39] = (int)f0 + 3 * (int)(f1 * 256) + 7 * (int)d0;
}
";

/// In a pattern, `$U`, `$W`, `$F` and `$B` are expressions, `$I` is a small signed index, `$S` is a block,
/// `$u` is something to assign to, `$c` and `$s` are constants, and `$i` is the innermost counter.
const WORDS: &[&str] = &[
    "($U + $U)",
    "($U - $U)",
    "($U * $U)",
    "($U * $c + $U)",
    "($U ^ $U)",
    "($U & $U | $U)",
    "($U & $c)",
    "(~$U)",
    "(-$U)",
    "($U << $s)",
    "($U >> $s)",
    "($U << ($U & 31))",
    "(unsigned)((int)$U >> $s)",
    "($U / ($U | 1))",
    "($U % ($c | 1))",
    "($U / ($c | 1))",
    "(unsigned)((int)$U / ($s + 1))",
    "(unsigned)((int)$U % ($s + 1))",
    "($U % ($U % 9 + 1))",
    "(unsigned)((int)$U / ((int)($U & 255) - 300))",
    "($B ? $U : $U)",
    "min($U, $U)",
    "(unsigned)max((int)$U, (int)$U)",
    "(unsigned)$B",
    "(unsigned)$W",
    "(unsigned)($W >> 32)",
    "(unsigned)(int)$F",
    "(unsigned)(signed char)$U",
    "(unsigned)(unsigned short)$U",
    "(unsigned)(short)$U",
    "(unsigned)__popc($U)",
    "__umulhi($U, $U)",
    "clamped($U, $U)",
    "in[$U & 1023]",
    "in[id + $I]",
    "in[$I * n + t]",
    "in[(t + $I) * m + $I]",
    "in[threadIdx.x + $I * m + u4 % 2]",
    "TABLE[$U & 7]",
    "(unsigned)((const signed char*)in)[id + $I]",
    "((const uint2*)in)[t + $I].y",
    "(unsigned)$I",
    "(unsigned)($I - 9) / 4",
];
const WORD_LEAVES: &[&str] =
    &["$u", "$u", "u0", "u1", "u2", "u3", "$c", "(unsigned)n", "blockIdx.x", "(unsigned)$i"];
const PLACES: &[&str] = &[
    "u0",
    "u1",
    "u2",
    "u3",
    "u4",
    "u5",
    "a[$s & 7]",
    "a[$i & 7]",
    "r[$s % 24]",
    "r[$s % 24]",
    "tile[$s & 15]",
    "tile[$i & 15]",
    "tile[u1 & 15]",
    "mine[$s]",
    "mine[$s & 3]",
    "mine[$i & 31]",
    "out[id * 64 + (u2 & 3)]",
    "p.a",
    "q.a",
];
const WIDES: &[&str] = &[
    "($W + $W)",
    "($W - $W)",
    "($W * $W)",
    "($W * $c + $W)",
    "($W ^ $W)",
    "($W & $c)",
    "($W << ($s * 2))",
    "($W >> ($U & 63))",
    "(unsigned long long)((long long)$W >> ($s * 2))",
    "($W / ($W | 1))",
    "($W % ($c | 1))",
    "($B ? $W : $W)",
    "max($W, $W)",
    "(unsigned long long)((long long)$W / ($s + 2))",
    "(unsigned long long)((long long)$W % ((long long)($W >> 9) + 2))",
    "(unsigned long long)((long long)(int)$U * (int)$U)",
    "((unsigned long long)$U * $U)",
    "(unsigned long long)(int)$U",
];
const WIDE_LEAVES: &[&str] = &["w0", "w1", "p.wide", "(unsigned long long)$u", "0x123456789abcdefull"];
const FLOATS: &[&str] = &[
    "($F + $F)",
    "($F - $F)",
    "(-$F)",
    "fabsf($F)",
    "($F * 0.5f + $F)",
    "($F - $F * 2.0f)",
    "fminf($F, $F)",
    "($B ? $F : $F)",
    "($F / (1.0f + fabsf($F)))",
    "sqrtf(fabsf($F))",
    "__fmul_rn($F, 0.3f)",
    "(float)(d0 / 3.0 + $F)",
];
const FLOAT_LEAVES: &[&str] = &["f0", "f1", "(float)($u & 1023)", "1.25f"];
const TESTS: &[&str] = &[
    "($U < $U)",
    "((int)$U >= (int)$U)",
    "($U % 3 == 0)",
    "(($U & $c) != 0)",
    "($W > $W)",
    "((long long)$W <= (long long)$W)",
    "($F < $F)",
    "!($F >= $F)",
    "($B && $B)",
    "($B || $B)",
    "($B != $B)",
    "($B & $B)",
    "!$B",
    "($I > $s)",
    "($s >= $I)",
];
const TEST_LEAVES: &[&str] = &["b0", "b1", "(t < $s)", "(n > $s)", "($i == 2)", "(bool)(u0 >> $s & 1)"];
const INDICES: &[&str] = &["$i", "$s", "($i + $s)", "(2 * $i + 1)", "(m + $i)"];
const ASSIGNMENTS: &[&str] = &[
    "$u = $U;",
    "$u += $U;",
    "$u ^= $U;",
    "$u += $U;",
    "w0 = $W;",
    "w1 += $W;",
    "f0 = fminf($F, 1e6f);",
    "f1 += $F / 4096;",
    "d0 = d0 * 0.5 + $F;",
    "b0 = $B;",
    "b1 = b1 != $B;",
    "order(u0, u1);",
    "order(r[$s % 24], u2);",
    "q = p; p.wide = $W;",
    "p.bytes[$s & 3] = $U;",
    "{ unsigned kept = u2; u2 = u3; u3 = u4; u4 = kept; }",
    "a[u2 & 7] += $U;",
    "atomicAdd(&mine[$s], $U);",
    "quads[t * 4 + ($i & 3)] = make_uint4($U, u1, $c, $U);",
    "u5 += tile[0] + tile[1] * tile[2] - tile[3];",
    "tile[4] += u0; tile[5] = tile[4] ^ tile[6]; tile[6] = u1; tile[7] += tile[5];",
    "*($B ? mine + 2 : tile + 1) += $U;",
    "if ($B) mine[5] = in[t] * 3; else mine[5] = in[t] + $U;",
];
const BRANCHES: &[&str] = &[
    "if ($B) $S",
    "if ($B) $S",
    "if ($B) $S else $S",
    "if ($B && $U % 16 == 0) { mine[40] = $U; return; }",
    "switch ($U % 5) { case 0: $S case 1: $S break; case 3: $S break; default: $S }",
];
const LOOPS: &[&str] = &[
    "for (int $i = 0; $i < 4; ++$i) $S",
    "for (int $i = 0; $i < n; ++$i) $S",
    "for (int $i = t % 4; $i <= t / 2; $i += 3) $S",
    "for (int $i = n; $i > t % 8; --$i) $S",
    "for (int $i = 16; $i > 0; $i /= 2) $S",
    "for (int $i = t; $i < t + 3; $i++) $S",
    "\n#pragma unroll 3\nfor (int $i = m; $i != n; ++$i) $S",
    "for (unsigned $i = 1; $i < t; $i++) $S",
    "for (int $i = 0; $i < m + 2 && $B; ++$i) $S",
    "{ int $i = 0; do { $S if ($B) continue; $S } while (++$i < t % 5); }",
    "for (int $i = 0; $i < 6; ++$i) { $S if ($B) break; $S }",
    "for (int $i = n; $i >= 0; $i -= 2) $S",
    "for (int $i = 0; $i < n; ++$i) { tile[3] += $U; mine[7] ^= in[$i]; }",
    "for (int $i = 0; $i < t; ++$i) { u0 += mine[1]; if ($B) mine[1] = $U; tile[2] *= 3; }",
];

struct Generator {
    state: u64,
    text: String,
    statements: u32,
    /// The numbers of the loops that are open, and how many there have been.
    counters: Vec<u32>,
    loops: u32,
}

pub fn generate(seed: u64, statements: u32) -> String {
    let mut generator =
        Generator { state: seed, text: PRELUDE.into(), statements, counters: Vec::new(), loops: 0 };
    while generator.statements > 0 {
        generator.statement();
    }
    generator.text + EPILOGUE
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn statement(&mut self) {
        self.statements = self.statements.saturating_sub(1);
        match self.below(10) {
            0 | 1 if self.statements > 0 => self.one_of(BRANCHES, 2),
            2 | 3 if self.statements > 0 && self.counters.len() < 2 => {
                self.loops += 1;
                self.counters.push(self.loops);
                self.one_of(LOOPS, 1);
                self.counters.pop();
            }
            _ => self.one_of(ASSIGNMENTS, 3),
        }
        self.text.push('\n');
    }

    fn one_of(&mut self, patterns: &[&str], depth: u32) {
        let mut pieces = patterns[self.below(patterns.len())].split('$');
        self.text.push_str(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            self.fill(hole, depth);
            self.text.push_str(rest);
        }
    }

    fn fill(&mut self, hole: &str, depth: u32) {
        let is_leaf = depth == 0 || self.below(4) == 0;
        let patterns = match hole {
            "U" => [WORDS, WORD_LEAVES],
            "W" => [WIDES, WIDE_LEAVES],
            "F" => [FLOATS, FLOAT_LEAVES],
            "B" => [TESTS, TEST_LEAVES],
            "I" => [INDICES; 2],
            "u" => [PLACES; 2],
            "S" => {
                self.text.push_str("{\n");
                (0..=self.below(3)).for_each(|_| self.statement());
                return self.text.push('}');
            }
            _ => {
                let word = match hole {
                    "i" => self.counters.last().map_or("m".into(), |counter| format!("i{counter}")),
                    "s" => self.below(32).to_string(),
                    _ => format!(
                        "{}u",
                        [0, 1, 2, 7, 16, 255, 1000, 1 << 31, 0x9e37_79b9, u32::MAX][self.below(10)]
                    ),
                };
                return self.text.push_str(&word);
            }
        };
        self.one_of(patterns[usize::from(is_leaf)], depth.saturating_sub(1));
    }
}
