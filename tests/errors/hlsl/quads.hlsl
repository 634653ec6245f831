RWStructuredBuffer<float> slopes;

[shader("compute")] [numthreads(6, 1, 1)]
void row(uint i : SV_GroupIndex) { slopes[i] = ddx(slopes[i]); }

[shader("compute")] [numthreads(4, 3, 1)]
void tile(uint i : SV_GroupIndex) { slopes[i] = ddy(slopes[i]); }
