//~ run: compute
//~ uniform 0: f32 [1, 4, _, _, 2, 5, _, _, 3, 6, _, _, 1, 2, 3, _, 4, 5, 6, _, 1, 2, _, _, 3, 4, _, _, 5, 6, _, _]
//~ input 1: f32 [1, 4, 2, 5, 3, 6]
//~ expect 2: f32 [321, 654, 321, 654, 41, 52, 63, 22, 28, 49, 64, 321, 654, 2, 6, 4, 4, 25, 7, 8, 1, 2, 4, 5, 36, 9]
//~ expect 3: f32 [1, 3, 5, _, 2, 4, 6, _]

cbuffer Matrices : register(b0) {
    float2x3 by_columns;
    row_major float2x3 by_rows;
#pragma pack_matrix(row_major)
    float3x2 tall;
#pragma pack_matrix(column_major)
};
StructuredBuffer<float2x3> stored : register(t1);
RWStructuredBuffer<float> results : register(u2);
RWStructuredBuffer<float3x2> written : register(u3);

static uint next;
void put(float x) { results[next++] = x; }
void put(float2 v) { put(v.x); put(v.y); }
void put(float3 v) { put(v.xy); put(v.z); }
void put(float2x2 m) { put(m[0]); put(m[1]); }

[numthreads(1, 1, 1)]
void main() {
    float3 v = float3(1, 10, 100);
    put(mul(by_columns, v));
    put(mul(by_rows, v));
    put(mul(v.xy, by_columns));
    put(mul(by_columns, tall));
    put(mul(stored[0], v));
    put(by_columns._m01_m12);
    put(by_rows._21);
    float2x3 squares = by_columns * by_rows;
    put(squares._12_22);
    squares._m00_m10 = float2(7, 8);
    put(transpose(squares)[0]);
    put((float2x2)by_columns);
    put(squares[1][2]);
    float2x2 filled = 9;
    put(filled._12);
    written[0] = tall;
}
