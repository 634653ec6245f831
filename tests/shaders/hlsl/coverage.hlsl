// What only some devices have, and lavapipe lacks.
//~ skip opengl: it has neither
//~ option target: vulkan1.3
//~ contains: BuiltIn FullyCoveredEXT
//~ contains: OpExecutionMode _ MaximallyReconvergesKHR & OpExecutionMode _ RequireFullQuadsKHR

#if __SPIRV_MAJOR_VERSION__ == 1 && defined(__SPIRV_MINOR_VERSION__)
[shader("pixel")] [WaveOpsIncludeHelperLanes]
float4 pixel(uint inner : SV_InnerCoverage) : SV_Target { return inner; }
#endif
