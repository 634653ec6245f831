// Variables that conditions declare, and structs that name each other before they are complete.
//~ run: compute
//~ input 0: i32 [0, 3]
#include "lib/results.hlsli"

struct Feet;
struct Yards { float count; Feet in_feet(); };
float total(Feet feet);
struct Feet { float count; Yards in_yards() { Yards made = { count / 3 }; return made; } };
Feet Yards::in_feet() { Feet made = { count * 3 }; return made; }
float twice(Feet feet) { return 2 * total(feet); }
float total(Feet feet) { return feet.count; }

[numthreads(1, 1, 1)]
void main() {
    int x = 7;
    if (given[0] > x) put(-1);
    else if (const int x = given[0]) put(-2);
    else if (float y = given[1] + 0.5) put(x + y);        //~ expect 1: f32 [3.5]
    put(x);                                               //~ expect 1: f32 [7]
    int left = given[1];
    while (int now = left--) put(now);                    //~ expect 1: f32 [3, 2, 1]
    Yards yards = { given[1] };
    put(twice(yards.in_feet()));                          //~ expect 1: f32 [18]
    put(yards.in_feet().in_yards().count);                //~ expect 1: f32 [3]
}
