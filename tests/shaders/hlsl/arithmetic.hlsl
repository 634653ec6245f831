//~ run: compute
//~ input 0: i32 [-7, 3, 33, 0]
//~ expect 1: f32 [-1, 1, -1.5, 1.5, -1.5, -1, 0, -3.5, 0.5, -2, 6, 1, 2, -7, 3, 3, 2.5, -7, 1, 0, 3, 33, 5, 5, 5, 3, 4, 9, 1, 2, -1, 2, 1.5, 24, -4, -0.5, 3, 2, 8, 1, 3]
//~ lacks: OpSRem
//~ lacks: OpFMod

StructuredBuffer<int> given : register(t0);
RWStructuredBuffer<float> results : register(u1);

static uint next;
static const int doubled = given[1] * 2;
void put(float x) { results[next++] = x; }

struct Pair { float2 a; int b[2]; };
void split(float x, out int whole, inout float2 sum) { whole = x; sum += x; }
int ticket() { static int count = given[3]; return ++count; }

// What no entry point reaches needs no definition, and need not be supported.
float elsewhere();
float unused() { return elsewhere() + noise(1.0); }

#define SIGNATURE "CBV(b0), \
    UAV(u1)"

[RootSignature(SIGNATURE)]
[numthreads(1, 1, 1)]
void main() {
    int minus7 = given[0], three = given[1];
    put(minus7 % three);
    put(-minus7 % -three);
    put((minus7 - 0.5) % three);
    put(fmod(0.5 - minus7, -three));
    put(fmod(-7.5, 3));
    put(-7 % 3);
    put(1 / 2);
    put(minus7 / 2.0);
    put(1.0 / 2);
    put(minus7 / three);
    put(three << given[2]);
    put(minus7 > 1u);
    put((three > 0) + true);

    float2 cut = int4(minus7, three, 0, 0);
    put(cut.x);
    put(cut.y);
    put(three > 0 ? three : 2.5);
    put(three < 0 ? three : 2.5);
    float2 picked = select(cut < 0, cut, 1);
    put(picked.x);
    put(picked.y);
    put(given[3] && next++);

    Pair flat = { cut, 3, given[2] }, filled = (Pair)5;
    put(flat.b[0]);
    put(flat.b[1]);
    put(filled.a.y);
    put(filled.b[1]);
    put(((float4)filled).w);

    float whole;
    float4 sums = float4(0, 0.5, 0, 5.5);
    split(3.5, whole, sums.yw);
    put(whole);
    put(sums.y);
    put(sums.w);
    put(ticket());
    put(ticket());

    put(sign(minus7 * 0.1));
    put(countbits(three));
    put(f16tof32(f32tof16(three * 0.5)));
    put(ldexp(three, three));
    put(round(minus7 * 0.5));
    put(modf(minus7 * 0.5, whole));
    put(-whole);
    put(doubled / 3);
    put(dot(int2(three, 1), int2(three, -1)));
    put(asfloat(asuint(1.0) | given[3]));
    put(min(three, 1.#INF));
}
