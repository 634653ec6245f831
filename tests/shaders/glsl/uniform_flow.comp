// Only validated: lavapipe lacks the extension.
//~ skip opengl: it has no subgroups
//~ contains: OpExecutionMode _ SubgroupUniformControlFlowKHR
#version 450
#extension GL_EXT_subgroup_uniform_control_flow : require
void main() [[subgroup_uniform_control_flow]] {}
