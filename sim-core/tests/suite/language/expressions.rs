use super::{check, program, run};

#[test]
fn operators_bind_as_in_c() {
    let body = "PUT(one + 2 * 3); PUT(one << 2 + 1); PUT(one | 2 & 6 ^ 8); PUT(10 - one - 2); PUT(one < 2 == 1);
        PUT(-one * -3); PUT(!one + ~one); PUT((one, 5)); PUT(one ? 2 : one ? 3 : 4); PUT(one and not 0); PUT(64 >> one >> 2);";
    check("", body, &[7, 8, 11, 7, 1, 3, -2, 5, 2, 1, 8]);
}

#[test]
fn integers_are_promoted_and_cut() {
    let body = "unsigned char a = 200 * one; PUT(a + a); a += 100; PUT(a); signed char s = 200 * one; PUT(s);
        PUT(-one < 1u); PUT(-one < 1ll); PUT(-7 * one / 2); PUT(-7 * one % 2); PUT(-8 * one >> 1); PUT((unsigned)-one >> 28);
        PUT((short)(65535 * one)); PUT((unsigned short)s); PUT((1ll * one << 40) >> 38); PUT((int)(0x100000005ll * one));
        bool b = 256 * one; PUT(b); PUT(b + b);";
    check("", body, &[400, 44, -56, 0, 1, -3, -1, -4, 15, -1, 65480, 4, 5, 1, 2]);
}

#[test]
fn literals_have_their_values_and_types() {
    let body = r"PUT(0x1F); PUT(017); PUT(0b101); PUT(1'000); PUT('a'); PUT('\n'); PUT('\x41'); PUT(.5f); PUT(1e2); PUT(0x1.8p1);
        PUT(sizeof(1L)); PUT(sizeof 1.f); PUT(sizeof(4294967296)); PUT(0xffffffff > 0); PUT(0.1f == 0.1); PUT(1 / 2); PUT(1 / 2.);";
    let expected = [31., 15., 5., 1000., 97., 10., 65., 0.5, 100., 3., 8., 4., 8., 1., 0., 0., 0.5];
    check("", body, &expected);
}

#[test]
fn floats_convert_towards_zero() {
    let body = "float x = 2.75f * one; PUT((int)x); PUT(int(-x)); PUT(static_cast<unsigned char>(x)); int i = 7; i *= x; PUT(i);
        PUT((float)one / 4); PUT(!x); x++; PUT(x); half h = x; h += half(1); PUT(h); PUT(h * 2.0f); PUT((float)(h / half(2)));";
    check("", body, &[2., -2., 2., 19., 0.25, 0., 3.75, 4.75, 9.5, 2.375]);
}

#[test]
fn only_the_side_that_is_needed_runs() {
    let body = "int n = 0; int* none = one ? nullptr : &n;
        PUT(!one && ++n); PUT(one || ++n); PUT(n); PUT(one && ++n); PUT(n); PUT(none && *none); PUT(one ? n++ : n--); PUT(n);
        int a = 1, b = 2; (one ? a : b) = 9; int& r = one ? b : a; r = 8; PUT(a); PUT(b); PUT((one ? 1 : 2.5) / 2); PUT(one ? 1 : 2.5f);";
    check("", body, &[0., 1., 0., 1., 1., 0., 1., 2., 9., 8., 0.5, 1.]);
}

#[test]
fn assignments_and_steps_have_values() {
    let body = "int a, b; a = b = 3 * one; PUT(a++); PUT(++a); PUT(b -= 1); b <<= 3; b >>= 1; b %= 5; b |= 4; b ^= 1; b &= 6; PUT(b);
        int v[2] = {0, 0}, i = 0; v[i++] += 5; PUT(v[0]); PUT(i);";
    check("", body, &[3, 5, 2, 6, 5, 1]);
}

#[test]
fn pointers_step_by_their_elements() {
    let body = "int v[6] = {0, 10, 20, 30, 40, 50}; int* p = v + one; PUT(*p); PUT(p[2]); p += 3; PUT(*--p); PUT(p - v); PUT(p[-one]);
        PUT(p > v); PUT(p != 0); PUT(*(1 + v)); int** pp = &p; **pp = 7; PUT(v[3]); PUT(((char*)(v + 1) - (char*)v));
        int (*rows)[2] = (int (*)[2])v; PUT(rows[2][one]); float f = 1.0f; PUT(*(int*)&f >> 23); PUT(reinterpret_cast<unsigned&>(f) >> 23);
        float3 t[3]; PUT(&t[one + 1] - t);";
    check("", body, &[10, 30, 30, 3, 20, 1, 1, 10, 7, 4, 50, 127, 127, 2]);
}

#[test]
fn control_flow_goes_where_it_should() {
    let body = "int sum = 0; for (int i = 0, j = 10; i < j; ++i, --j) { if (i == one) continue; if (i == 4) break; sum += i; } PUT(sum);
        int n = 0; do { if (++n < 3) continue; } while (n < 2 * one); PUT(n); while (true) if (++n > 4) break; PUT(n);
        if (int half = 4 * one; half > 3) PUT(half * 2); else PUT(0);
        for (int k = 0; k < 5 * one; ++k) switch (k) { case 0: PUT(10); case 1: { PUT(11); break; } default: PUT(19); break; case 3: continue; }
        switch (2) { case 1: PUT(1); case 2: PUT(2); }
        int v[] = {1, 2, 3}; for (int& x : v) x *= 2; for (auto x : v) PUT(x); if (one) return; PUT(0);";
    check("", body, &[5, 2, 5, 8, 10, 11, 11, 19, 19, 2, 2, 4, 6]);
}

#[test]
fn names_settle_what_is_a_cast_or_a_template() {
    let prelude =
        "typedef float real; const int N = 3, M = 5; template <int K> __device__ int size() { return K; }";
    let body = "int half = 8 * one, a = 1, b = 2; PUT((half) - 1); PUT((real) - 1 / 2); half * 2; PUT(a < b > (0)); PUT(N < M && M > (a));
        PUT(size<(N > 2)>()); PUT(size<N + 1>() < 5); real* p = nullptr; PUT(sizeof(*p)); PUT((unsigned)(a) * b);";
    check(prelude, body, &[7., -0.5, 1., 1., 1., 1., 4., 2.]);
}

#[test]
fn printf_formats_its_arguments() {
    let body = r#"const char* name = one ? "warp" : "block"; printf("%d %.1f %s" " %s %c %lld\n", -one, 1.5f, "of", name, 'x', 1ll << 40);"#;
    let machine = run(&program("", body), 0, true).unwrap();
    assert_eq!(machine.printed(), "-1 1.5 of warp x 1099511627776\n");
}

#[test]
fn a_failed_assertion_is_quoted() {
    let error =
        run(&program("", "assert(one > 0); assert(one + 1 == 3 && \"sum\");"), 0, true).err().unwrap();
    assert!(error.contains("one + 1 == 3 && \"sum\""), "{error}");
}

#[test]
fn ndebug_turns_assertions_off() {
    check("#define NDEBUG", "assert(!one); PUT(1);", &[1]);
}
