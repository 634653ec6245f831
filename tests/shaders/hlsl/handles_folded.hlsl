// A resource that can be followed through structs and results costs nothing.
//~ run: compute
//~ input 0: u32 [1, 2]
//~ expect 0: u32 [3, 2]
//~ input 1: u32 [3, 4]
//~ expect 1: u32 [3, 2]
//~ lacks optimized: OpSwitch

RWByteAddressBuffer source : register(u0), target : register(u1);

struct Pointer {
    RWByteAddressBuffer memory;
    uint offset;
    uint read() { return memory.Load(offset); }
};

Pointer pointer(RWByteAddressBuffer memory, uint offset) {
    Pointer made = { memory, offset };
    return made;
}

void write(Pointer to, uint value) { to.memory.Store(to.offset, value); }

[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    write(pointer(target, 4), pointer(source, 4 + id).read());
    write(pointer(source, 0), pointer(target, id).read());
}
