use super::{check, check_source, program};
use sim_core::compile::{Options, compile, quoted_includes};
use sim_core::source::{Source, SourceFile};

#[test]
fn macros_expand_once_and_paste() {
    let prelude = "#define SQUARE(x) x * x
        #define JOIN(a, b) a##b
        #define EXPANDED_JOIN(a, b) JOIN(a, b)
        #define TWO 2
        #define TEXT(x) #x
        #define SUM(first, ...) sum(first, ## __VA_ARGS__)
        #define APPLY SQUARE
        #define UNROLLED _Pragma(\"unroll TWO\") for
        #define BOTH(a, b) \\
            PUT(a);   /* a comment
            over two lines */ \\
            PUT(b)
        __device__ int sum(int a, int b = 0, int c = 0) { return a + b + c; }
        const int loop = 4, xTWO = 5, x2 = 6;
        #define loop (loop + 1)";
    let body = "PUT(SQUARE(1 + 2)); PUT(JOIN(x, TWO)); PUT(EXPANDED_JOIN(x, TWO)); PUT(JOIN(, 7)); PUT(sizeof(TEXT(a  +  \"b\"))); PUT(SUM(1)); PUT(SUM(1, 2, 3));
        PUT(APPLY(3)); PUT(loop); UNROLLED (int i = 0; i < one; ++i) { BOTH(sum(1, 2), SQUARE(SQUARE(2))); }";
    check(prelude, body, &[5, 5, 6, 7, 8, 1, 6, 9, 5, 3, 16]);
}

#[test]
fn conditions_pick_one_branch() {
    let body = "
        #define LEVEL 2
        #if LEVEL > 2 || defined(ABSENT) || __has_include(<absent.h>)
        #if 1 / 0
        it's not code
        #endif
        #elif defined LEVEL && __CUDA_ARCH__ == 900 && !UNKNOWN
        PUT(1);
        #elif 1
        PUT(2);
        #else
        #error never
        #endif
        #undef LEVEL
        #ifndef LEVEL
        PUT(3);
        #endif";
    check("", body, &[1, 3]);
}

#[test]
fn quoted_includes_come_from_the_source() {
    let mut source =
        program("#include \"a.h\"\n#include \"lib/b.h\"\n#include <vector>\n#include \"a.h\"", "PUT(A + B);");
    assert_eq!(quoted_includes(&source.files[0].text), ["a.h", "lib/b.h", "a.h"]);
    let file = |name: &str, text: &str| SourceFile { name: name.into(), text: text.into() };
    source
        .files
        .push(file("a.h", "#pragma once\n#ifdef A\n#error twice\n#endif\n#define A 1\n#include \"lib/b.h\""));
    source.files.push(file("lib/b.h", "#ifndef B\n#define B 2\n#endif"));
    check_source(&source, &[3.0]);
}

#[test]
fn line_endings_and_odd_spaces_change_nothing() {
    let clean = "#define TWICE(x) \\\n  (2 * (x))\n// plain\n__global__ void test(int* out) {\n  *out = TWICE(threadIdx.x);\n}\n";
    let build = |text: &str| compile(&Source::single("test.cu", text), "test", &Options::default()).unwrap();
    let pasted =
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(' ', "\u{a0}").replace("plain", "é 加 🙂"));
    assert_eq!(build(&pasted), build(clean));
    assert_eq!(build(&clean.replace('\n', "\r")), build(clean));
}
