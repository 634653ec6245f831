// Any part of a variable outside functions is used in place, however deep it is.
//~ run: compute
//~ input 0: u32 [0; 8]
//~ expect 0: u32 [0, 2, 0, 2, 4, 6, 1, 1]

struct Tally { uint count; void add() { InterlockedAdd(count, 1); } };
struct Row { uint unused; Tally tally; };
struct Table { Row rows[2]; uint sums[2], seen, kept; };
RWStructuredBuffer<Table> tables : register(u0);
groupshared uint grid[2][2];
groupshared Row row;

struct Inner { uint count; uint read(); };
struct Outer { Inner inner; };
static Outer outer;
void bump() { outer.inner.count++; }
uint Inner::read() { bump(); return count; }

void add(inout uint sum, uint value) { InterlockedAdd(sum, value); }

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    row.tally.count = grid[1][0] = 0;
    GroupMemoryBarrierWithGroupSync();
    tables[0].rows[id % 2].tally.add();
    row.tally.add();
    add(grid[1][0], id);
    GroupMemoryBarrierWithGroupSync();
    if (id > 0) return;
    add(tables[0].sums[0], row.tally.count);
    add(tables[0].sums[1], grid[1][0]);
    tables[0].seen = outer.inner.read();
    tables[0].kept = outer.inner.count;
}
