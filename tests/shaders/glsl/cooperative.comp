//~ skip opengl: it has no cooperative matrices
//~ contains: OpCooperativeMatrixMulAddKHR
//~ contains: OpMemoryModel Logical Vulkan
//~ count 2: OpCooperativeMatrixLoadKHR
#version 460
#extension GL_KHR_cooperative_matrix : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint SIZE = 8;
layout(binding = 0) readonly buffer Given { float16_t given[]; };
layout(binding = 1) writeonly buffer Results { float results[]; };
#define Sum coopmat<float, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseAccumulator>

void main() {
    coopmat<float16_t, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseB> b;
    coopMatLoad(a, given, 0, SIZE, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, given, SIZE * SIZE, SIZE, gl_CooperativeMatrixLayoutColumnMajor);
    Sum sum = coopMatMulAdd(a, b, Sum(1)) * 2.0;
    for (int i = 0; i < sum.length(); i++) sum[i] += 1.0;
    coopMatStore(sum, results, 0, SIZE, gl_CooperativeMatrixLayoutRowMajor);
}
