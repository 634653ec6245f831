// Numbers that the optimiser cannot know come in at binding 0, and results go out at binding 1.
StructuredBuffer<int> given : register(t0);
RWStructuredBuffer<float> results : register(u1);

static uint next;
void put(float x) { results[next++] = x; }
template <typename T, int N> void put_all(vector<T, N> v) { for (int i = 0; i < N; i++) put(v[i]); }
