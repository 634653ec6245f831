#version 450
flat smooth in float twice;
[[inline, noinline]] void both() {}

void main() {
    float one = 1f;
    debugPrintfEXT("\q");
    [[dependency_length(-3)]] while (true) {}
    void inner() {}
}
