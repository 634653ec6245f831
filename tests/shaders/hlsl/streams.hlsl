// Only stream 0 is drawn.
//~ run: draw vertices=1 topology=points
//~ expect color 0: f32 [1, 2, 3, 4]

struct Point { float4 position : SV_Position; [[vk::builtin("PointSize")]] float size : SIZE; };
struct Drawn : Point { nointerpolation int2x2 color : COLOR; };
struct Captured { float4 other : OTHER; };

[shader("vertex")]
Point vertex() { Point made = { 0, 0, 0, 1, 1 }; return made; }

[shader("geometry")] [maxvertexcount(2)]
void geometry(point Point given[1], inout PointStream<Drawn> drawn, inout PointStream<Captured> captured) {
    Drawn made = { given[0], 1, 2, 3, 4 };
    drawn.Append(made);
    captured.Append((Captured)9);
    captured.RestartStrip();
}

[shader("pixel")]
float4 pixel(Drawn given) : SV_Target { return given.color; }
