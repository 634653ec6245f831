Texture2D image;
SamplerState how;
groupshared float total = 1;

[numthreads(1, 1, 1)]
void main() {
    image.SampleLvel(how, 0, 0);
    GroupMemoryBarrierWithGroupSynk();
    WaveReadLaneAt(1);
}
