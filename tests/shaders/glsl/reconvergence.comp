//~ skip opengl: it has no subgroups
//~ run: compute
//~ expect 0: u32 [2, 2, 2, 2, 4, 4, 4, 4]
//~ contains: OpExecutionMode _ MaximallyReconvergesKHR
#version 450
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint results[]; };

// Those that leave in one pass count one another.
uint peers(uint id) {
    for (uint pass = 0; ; pass++) {
        if (id / 2 == pass) return subgroupAdd(1u);
    }
}

void main() [[maximally_reconverges]] {
    uint id = gl_LocalInvocationIndex;
    results[id] = peers(id);
    results[4 + id] = subgroupAdd(1u);
}
