// An input of a pixel shader, read at each vertex of its triangle. Lavapipe cannot run that.
//~ skip opengl: it has no inputs by vertex
//~ contains fragment: OpDecorate %mark PerVertexKHR
//~ contains optimized fragment: $a = OpAccessChain _ %mark %uint_0 & $b = OpAccessChain _ %mark %uint_1
//~   & $c = OpAccessChain _ %mark %uint_2 & $x = OpLoad _ $a & $y = OpLoad _ $b & $z = OpLoad _ $c
//~   & OpCompositeConstruct _ $x $y $z $x

struct Corner { float4 position : SV_Position; nointerpolation float mark : MARK; };

[shader("vertex")]
Corner vertex(uint id : SV_VertexID) {
    Corner corner = { id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1, 10 + id };
    return corner;
}

[shader("pixel")]
float4 pixel(Corner corner) : SV_Target {
    return float4(GetAttributeAtVertex(corner.mark, 0), GetAttributeAtVertex(corner.mark, 1),
        GetAttributeAtVertex(corner.mark, 2), corner.mark);
}
