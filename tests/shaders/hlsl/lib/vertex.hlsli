struct Vertex { float4 position : SV_Position; float2 a : A; nointerpolation uint b : B; };
static const float2 corners[3] = { -1, -1, 3, -1, -1, 3 };
