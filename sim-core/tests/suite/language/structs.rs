use super::check;

#[test]
fn layout_follows_the_abi() {
    let prelude = "struct Mixed { char c; double d; short s; }; struct __align__(16) Wide { float x; }; struct Empty {}; struct Child : Empty { int x; };
        union Bits { float f; unsigned char b[4]; }; struct Tagged { char tag; union { int i; struct { short lo, hi; }; }; };";
    let body = "PUT(sizeof(Mixed)); PUT(sizeof(Wide)); PUT(alignof(float4)); PUT(sizeof(float3)); PUT(sizeof(Empty)); PUT(sizeof(Child)); PUT(sizeof(Tagged));
        Bits u; u.f = one; PUT(u.b[3]); Tagged t; t.i = 0x20001 * one; PUT(t.hi); union { int i; float f; }; f = 2; PUT(i >> 30);";
    check(prelude, body, &[24, 16, 16, 12, 1, 4, 8, 63, 2, 1]);
}

#[test]
fn structs_are_copied_by_value() {
    let prelude =
        "struct Box { int size[2]; float weight; }; __device__ Box grown(Box b) { b.size[1]++; return b; }";
    let body = "Box a = {{1, 2}, 3}, b = a; b.size[0] = 9; PUT(a.size[0]); b = grown(grown(a)); PUT(a.size[1]); PUT(b.size[1]); PUT((one ? b : a).size[1]);
        a = {}; PUT(a.weight); a = Box{4, 5, 6}; PUT(a.weight); float v[8] = {0, 1, 2, 3, 4, 5, 6, 7}; float4 q = reinterpret_cast<float4*>(v)[one]; PUT(q.z);
        *(float4*)v = make_float4(9, 8, 7, 6); PUT(v[3]); uint3 t = threadIdx; dim3 d = blockDim; PUT(t.x + d.z);";
    check(prelude, body, &[1, 2, 4, 4, 0, 6, 6, 6, 1]);
}

#[test]
fn constructors_methods_and_operators_run() {
    let prelude = "class Vec { public: float x = 1, y = x + 1; Vec() = default; __device__ Vec(float x, float y) : x(x), y(y) {} __device__ explicit Vec(float v) : Vec(v, v) {}
            __device__ float sum() const; __device__ Vec& operator+=(const Vec& o) { x += o.x; this->y += o.y; return *this; }
            __device__ Vec operator-() const { return {-x, -y}; } __device__ float& operator[](int i) { return i ? y : x; } __device__ float operator[](int) const { return -1; }
            __device__ friend Vec operator*(float s, Vec v) { return Vec(s * v.x, s * v.y); } __device__ static int axes() { return count; } static constexpr int count = 2; };
        __device__ float Vec::sum() const { return x + y; } __device__ Vec operator+(Vec a, const Vec& b) { return a += b; }
        __device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }";
    let body = "Vec a, b(3, 4), many[2]; PUT(a.sum()); PUT(many[one].y); PUT((2 * -b + Vec(one)).sum()); a[one] = 7; PUT(a.y); const Vec c = a; PUT(c[0]); PUT(Vec::axes() + b.count);
        PUT((make_float3(1, 2, 3) + make_float3(one, one, one)).z);";
    check(prelude, body, &[3, 2, -12, 7, -1, 4, 4]);
}

#[test]
fn conversions_go_through_constructors_and_operators() {
    let prelude = "struct Fixed { int raw; __device__ Fixed(float f) : raw(f * 4) {} __device__ operator float() const { return raw / 4.0f; } };
        __device__ int raw(const Fixed& f) { return f.raw; } struct Flag { int v; __device__ explicit operator bool() const { return v > 1; } };
        template <class T> struct Shared { __device__ operator T*() { __shared__ int bytes[8]; return (T*)bytes; } };
        struct Counted { int copies = 0; Counted() = default; __device__ Counted(const Counted& o) : copies(o.copies + 1) {} __device__ void operator=(int n) { copies = n; } };";
    let body = "Fixed f = 1.3f; PUT(f); PUT(f * 2); PUT(raw(2)); f = 3; PUT(f.raw); PUT(Flag{one} ? 1 : 2); float* s = Shared<float>(); s[1] = 5; PUT(Shared<float>()[one]);
        Counted a, b = a, c(b); PUT(c.copies); c = 7; PUT(c.copies);";
    check(prelude, body, &[1.25, 2.5, 8., 12., 2., 5., 2., 7.]);
}

#[test]
fn bases_references_and_iterators_work() {
    let prelude = "struct A { int a; __device__ A(int a) : a(a) {} __device__ int get() const { return a; } }; struct B { int b = 2; __device__ int get() { return b; } };
        struct C : A, B { int& outside; __device__ C(int& o) : A(7), outside(o) {} __device__ int get() { outside++; return A::get() + B::get(); } };
        __device__ int of(const B* b) { return b->b; }
        struct Range { int at, to; __device__ Range begin() { return *this; } __device__ int end() { return to; } __device__ bool operator!=(int e) { return at != e; }
            __device__ int operator*() { return at; } __device__ void operator++() { ++at; } };";
    let body = "int n = one; C c(n); PUT(c.get()); PUT(n); PUT(of(&c)); A sliced = c; PUT(sliced.get()); for (int i : Range{3, 4 + one}) PUT(i);";
    check(prelude, body, &[9, 2, 2, 7, 3, 4]);
}
